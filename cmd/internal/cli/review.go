package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/profiles/authoring"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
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
	quiet     bool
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
	// What an interrupted review has found is still printed.
	result, err := a.service.Recall(context.WithoutCancel(cmd.Context()), runID, a.repository)
	if err != nil {
		return err
	}
	if code := result.ExitCode(f.threshold); code != review.Clean {
		failure = cmp.Or[error](failure, exitCode(code))
	}
	if f.quiet && failure == nil && len(result.Open())+len(result.Signals)+len(result.Contradicted()) == 0 {
		cmd.SetOut(io.Discard)
	}
	return cmp.Or(f.output.write(cmd, result), failure)
}

func (a *app) reviewCommand() *cobra.Command {
	var (
		change   changeFlags
		route    routeFlags
		executor executorFlags
		proofs   proofFlags
		verdict  verdictFlags
		pull     pullFlags

		syncProfiles bool
	)
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Review a git change",
		Long: `Review a git change: by default the current branch's work, committed or not.

With no executor, the change is pinned, routed and run through the rule checks, and no model reads it.

Exit 0 means that everything in scope was looked at, and that nothing is open at the threshold.
It is 1 for an open finding at or above --fail-on, an error-level signal or a contradicted requirement,
2 for bad input, 3 where something was not looked at or could not be posted, and 130 when cancelled.`,
		Example: `  qa-orch review --uncommitted
  qa-orch review --base main --executor claude
  qa-orch review --commit HEAD --output review.html
  qa-orch review --pr 12 --post`,
	}
	cmd.Flags().SortFlags = false
	change.addSelection(cmd)
	change.addInputs(cmd)
	cmd.Flags().StringVar(&change.change.Since, "since", "", "go on from an earlier `review`: a run id, a file, or \"last\" for this branch's")
	route.add(cmd)
	cmd.Flags().BoolVar(&syncProfiles, "sync-profiles", false, "first install the profiles that the base requires, as 'profile sync' does")
	executor.add(cmd)
	cmd.Flags().BoolVar(&proofs.run, "prove", false, "have the model write a test for each finding, and run it in a sandbox")
	proofs.add(cmd)
	verdict.add(cmd)
	cmd.Flags().BoolVarP(&verdict.quiet, "quiet", "q", false, "show no progress, and print nothing where all was looked at and nothing is open")
	pull.add(cmd)
	cmd.Args = commandAfterDash
	cmd.RunE = func(cmd *cobra.Command, program []string) error {
		request, err := change.request(a.repository)
		if err = cmp.Or(err, verdict.check(a)); err != nil {
			return err
		}
		if !proofs.run && verdict.threshold == review.OnlyReproduced {
			return fault.Errorf("--fail-on reproduced needs --prove, as nothing else reproduces a finding")
		}
		if verdict.quiet {
			cmd.SetErr(io.Discard)
		}
		// An executor copies the environment, so none is opened before a forge's token has been taken out of it.
		done, err := pull.review(cmd, a, request, verdict.threshold, func(change core.ChangeRequest) (runID string, err error) {
			prove := func(string, ...string) error { return nil }
			if proofs.run && !executor.dryRun {
				if prove, err = executor.prover(cmd, a, proofs, program); err != nil {
					return "", err
				}
			}
			var unsynced error
			if syncProfiles {
				options := authoring.SyncOptions{DataDir: a.service.Settings.DataDir, Repository: a.repository, Base: change.Base}
				_, unsynced = authoring.Sync(cmd.Context(), a.service.Catalog, options)
			}
			// A change that repairs the settings is reviewed though they could not be synced.
			if runID, err = executor.review(cmd, a, change, route.Route, program); runID == "" {
				return "", cmp.Or(unsynced, err)
			} else if err != nil {
				return runID, err
			}
			return runID, prove(runID)
		})
		if done.RunID != "" {
			err = verdict.end(cmd, a, done.RunID, err)
		}
		if done.Posted != "" {
			terminal.New(cmd.ErrOrStderr()).Printf("%s\n", done.Posted)
		}
		return err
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
