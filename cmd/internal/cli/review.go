package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// routeFlags choose the profiles of a review.
type routeFlags struct{ routing.Route }

func (f *routeFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Profile, "profile", "", "review with this one `profile` (default: what suits the change)")
	cmd.Flags().StringVar(&f.Bundle, "bundle", "", "review with this `bundle` of profiles")
	cmd.Flags().StringSliceVar(&f.Extra, "extra-profile", nil, "add this `profile` to the route; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("profile", "bundle")
}

// verdictFlags say how a review is printed, and what fails it.
type verdictFlags struct {
	output    outputFlags
	failOn    string
	threshold review.Threshold
}

func (f *verdictFlags) add(cmd *cobra.Command) {
	f.output.add(cmd)
	cmd.Flags().StringVar(&f.failOn, "fail-on", "high", "exit 1 on a finding of this `severity` or above: blocker, high, medium or low; or reproduced, or never")
}

func (f *verdictFlags) check(a *app) (err error) {
	f.threshold, err = review.ParseThreshold(f.failOn)
	err = cmp.Or(err, f.output.check(a.json))
	a.json = f.output.format == "json"
	return err
}

// end prints a stored review, also beside a failure, and returns that failure or else the review's exit code.
func (f *verdictFlags) end(cmd *cobra.Command, a *app, runID string, failure error) error {
	result, err := f.output.write(cmd, a, runID)
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	if code := result.ExitCode(f.threshold); code != review.Clean {
		return exitCode(code)
	}
	return nil
}

func (a *app) reviewCommand() *cobra.Command {
	var (
		change   changeFlags
		route    routeFlags
		executor executorFlags
		proofs   proofFlags
		verdict  verdictFlags
	)
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Review a git change",
		Long: `Review a git change: by default the current branch's work, committed or not.

With no executor, the change is pinned, routed and run through the rule checks, and no model reads it.

Exit 0 means that everything in scope was looked at, and that nothing is open at the threshold.
It is 1 for an open finding at or above --fail-on, an error-level signal or a contradicted requirement,
2 for bad input, 3 where something was not looked at, and 130 when cancelled.`,
		Example: `  qa-orch review --uncommitted
  qa-orch review --base main --executor claude
  qa-orch review --commit HEAD --output review.html`,
	}
	cmd.Flags().SortFlags = false
	change.addSelection(cmd)
	change.addInputs(cmd)
	cmd.Flags().StringVar(&change.change.Since, "since", "", "go on from an earlier `review`: a run id, a file, or \"last\" for this branch's")
	route.add(cmd)
	executor.add(cmd)
	cmd.Flags().BoolVar(&proofs.run, "prove", false, "have the model write a test for each finding, and run it in a sandbox")
	proofs.add(cmd)
	verdict.add(cmd)
	cmd.Args = commandAfterDash
	cmd.RunE = func(cmd *cobra.Command, program []string) error {
		request, err := change.request(a.repository)
		if err = cmp.Or(err, verdict.check(a)); err != nil {
			return err
		}
		prove := func(string, ...string) error { return nil }
		if proofs.run && !executor.dryRun {
			prove, err = executor.prover(cmd, a, proofs, program)
		} else if !proofs.run && verdict.threshold == review.OnlyReproduced {
			err = fault.Errorf("--fail-on reproduced needs --prove, as nothing else reproduces a finding")
		}
		if err != nil {
			return err
		}
		runID, err := executor.review(cmd, a, request, route.Route, program)
		if runID == "" {
			return err
		}
		if err == nil {
			err = prove(runID)
		}
		return verdict.end(cmd, a, runID, err)
	}
	return cmd
}

// commandAfterDash allows only the arguments that follow "--", which are the command executor's.
func commandAfterDash(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fault.Errorf("%q is not a flag; choose the change with --base, --head, --commit or --paths", args[0])
	}
	return nil
}
