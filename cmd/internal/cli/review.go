package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/profiles/authoring"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor/builtin"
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
		if unproved := result.Unproved(); code == review.Incomplete && result.LookedAtAll() && len(unproved) > 0 {
			failure = cmp.Or(failure, fmt.Errorf("no test gave a result for %s; try again with 'qa-orch prove last %s', or dismiss it",
				terminal.Count(len(unproved), "finding"), unproved[0].ShortID))
		}
		failure = cmp.Or[error](failure, exitCode(code))
	}
	if f.quiet && failure == nil && !result.HasRemarks() {
		cmd.SetOut(io.Discard)
	}
	return cmp.Or(f.output.write(cmd, result), failure)
}

// reviewFlags are all those of the review command.
type reviewFlags struct {
	change   changeFlags
	route    routeFlags
	executor executorFlags
	proofs   proofFlags
	verdict  verdictFlags
	pull     pullFlags

	plainHTTP    bool
	syncProfiles bool
}

func (a *app) reviewCommand() *cobra.Command {
	var f reviewFlags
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
	f.change.addSelection(cmd)
	f.change.addInputs(cmd)
	cmd.Flags().StringVar(&f.change.change.Since, "since", "", "go on from an earlier `review`: a run id, a file, or \"last\" for this branch's")
	f.route.add(cmd)
	cmd.Flags().BoolVar(&f.syncProfiles, "sync-profiles", false, "first install the profiles that the base requires, as 'profile sync' does")
	addPlainHTTP(cmd, &f.plainHTTP)
	f.executor.add(cmd)
	cmd.Flags().BoolVar(&f.proofs.run, "prove", false, "have the model write a test for each finding, and run it in a sandbox")
	f.proofs.add(cmd)
	f.verdict.add(cmd)
	cmd.Flags().BoolVarP(&f.verdict.quiet, "quiet", "q", false, "show no progress, and print nothing where all was looked at and nothing is open")
	f.pull.add(cmd)
	cmd.Args = commandAfterDash
	cmd.RunE = func(cmd *cobra.Command, program []string) error {
		request, err := f.change.request(a.repository)
		if err = cmp.Or(err, f.verdict.check(a)); err != nil {
			return err
		}
		if !f.proofs.run && f.verdict.threshold == review.OnlyReproduced {
			return fault.Errorf("--fail-on reproduced needs --prove, as nothing else reproduces a finding")
		}
		// Chosen before anything is posted, so that a slip in a flag leaves the request's status alone.
		choice, err := f.executor.choice(a, program, f.proofs.run && !f.executor.dryRun)
		if err != nil {
			return err
		}
		if f.verdict.quiet {
			cmd.SetErr(io.Discard)
		}
		var unproved error
		done, err := f.pull.review(cmd, a, request, f.verdict.threshold, func(change core.ChangeRequest) (runID string, err error) {
			runID, unproved, err = f.run(cmd, a, change, choice)
			return runID, err
		})
		if done.RunID != "" {
			err = f.verdict.end(cmd, a, done.RunID, errors.Join(err, unproved))
		}
		if told := plaintext.JoinGiven(" ", done.Posted, done.Unpushed); told != "" {
			terminal.New(cmd.ErrOrStderr()).Printf("%s\n", told)
		}
		return err
	}
	return cmd
}

// run reviews one change. Opening an executor withdraws the forge's token, so that happens only here, once it has been read.
// A failure of the proofs is returned apart, as the review is whole without them.
func (f *reviewFlags) run(cmd *cobra.Command, a *app, change core.ChangeRequest, choice builtin.Choice) (runID string, unproved, err error) {
	prove := func(string, ...string) error { return nil }
	if f.proofs.run && !f.executor.dryRun {
		if prove, err = f.executor.prover(cmd, a, f.proofs, choice); err != nil {
			return "", nil, err
		}
	}
	// A change that repairs the settings is reviewed, though they could not be synced.
	var unsynced error
	if f.syncProfiles {
		options := authoring.SyncOptions{DataDir: a.service.Settings.DataDir, Repository: a.repository, Base: change.Base, PlainHTTP: f.plainHTTP}
		_, unsynced = authoring.Sync(cmd.Context(), a.service.Catalog, options)
	}
	switch runID, err = f.executor.review(cmd, a, change, f.route.Route, choice); {
	case runID == "":
		return "", nil, cmp.Or(unsynced, err)
	case err != nil:
		return runID, nil, err
	}
	return runID, prove(runID), nil
}

// commandAfterDash allows only the arguments that follow "--", which are the command executor's.
func commandAfterDash(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fault.Errorf("%q is not a flag; choose the change with --base, --head, --commit or --paths", args[0])
	}
	return nil
}
