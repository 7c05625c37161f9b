package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

// proofFlags allow tests to be run, and bound them.
type proofFlags struct {
	run    bool
	limits proof.Limits
}

func (f *proofFlags) add(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.limits.Time, "proof-timeout", proof.DefaultTime, "how long one run of a proof's test may take")
	cmd.Flags().IntVar(&f.limits.MemoryMiB, "proof-memory", proof.DefaultMemoryMiB, "the `MiB` of memory that it may use")
}

// site is nil unless tests are to be run.
func (f *proofFlags) site(cmd *cobra.Command, a *app) (*proof.Site, error) {
	if !f.run {
		return nil, nil
	}
	return proof.NewSite(cmd.Context(), a.service.Settings, a.repository, f.limits)
}

func (a *app) proveCommand() *cobra.Command {
	var (
		executor executorFlags
		verdict  verdictFlags
		proofs   = proofFlags{run: true}
	)
	cmd := &cobra.Command{
		Use:   "prove RUN [FINDING...]",
		Short: "Have a model write a test for each finding, and run it",
		Long: `Have a model write a test for each confirmed or unverified finding of a stored review, and run it in a sandbox.
A finding is reproduced if its test fails at the head, and passes at the base or with the finding's fix.
It prints the review, and exits as review does.`,
		Example: "  qa-orch prove last --executor claude\n  qa-orch prove last 3f9a1c2e --fail-on reproduced",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().SortFlags = false
	executor.register(cmd)
	proofs.add(cmd)
	verdict.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var program []string
		if dash := cmd.ArgsLenAtDash(); dash == 0 {
			return fault.Errorf("name the review before --, such as: qa-orch prove last")
		} else if dash > 0 {
			args, program = args[:dash], args[dash:]
		}
		if err := verdict.check(a); err != nil {
			return err
		}
		runID, err := a.service.OwnRunID(cmd.Context(), args[0], a.repository)
		if err != nil {
			return err
		}
		choice, err := executor.choice(a, program, true)
		if err != nil {
			return err
		}
		prove, err := executor.prover(cmd, a, proofs, choice)
		if err != nil {
			return err
		}
		if err = prove(runID, args[1:]...); errors.Is(err, fault.ErrBad) {
			return err
		}
		return verdict.end(cmd, a, runID, err)
	}
	return cmd
}

// prover checks that there is a sandbox, and returns the function that proves a stored review's findings.
func (f *executorFlags) prover(cmd *cobra.Command, a *app, proofs proofFlags, choice builtin.Choice) (func(runID string, findings ...string) error, error) {
	site, err := proofs.site(cmd, a)
	if err != nil {
		return nil, err
	}
	supervisor := f.supervisor(a, choice)
	supervisor.Executor, err = choice.Open()
	supervisor.Progress = progress(cmd.ErrOrStderr())
	return func(runID string, findings ...string) error {
		_, err := supervisor.Prove(cmd.Context(), site, runID, findings...)
		return err
	}, err
}
