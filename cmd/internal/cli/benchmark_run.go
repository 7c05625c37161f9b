package cli

import (
	"cmp"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (a *app) benchmarkRunCommand() *cobra.Command {
	var (
		plan           benchmark.Plan
		dataset        string
		shared         configurationFlags
		configurations []string
	)
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Review every case of a dataset, and resume after a stop",
		Example: `  qa-orch benchmark run --dataset dataset.json --repositories clones --repetitions 3 --executor claude \
    --configuration 'large=--model opus' --configuration 'small=--model haiku'`,
		Args: commandAfterDash,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	requiredFlag(cmd, &dataset, "dataset", "the dataset `file`")
	requiredFlag(cmd, &plan.Repositories, "repositories", "the `folder` that holds a clone of each repository")
	flags.StringVar(&plan.Output, "output", "results.json", "the results `file`; reviews that it holds are not made again")
	flags.IntVar(&plan.Repetitions, "repetitions", 1, "how often to review each case")
	flags.StringArrayVar(&plan.CaseIDs, "case", nil, "review only the case with this `id`; may be repeated")
	flags.StringArrayVar(&configurations, "configuration", []string{"default"}, "`NAME=FLAGS`: a way to review, as additions to the flags below; may be repeated")
	shared.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, program []string) (err error) {
		if plan.Dataset, err = benchmark.LoadDataset(dataset); err != nil {
			return err
		}
		shared.program = program
		for _, configuration := range configurations {
			reviewer, err := shared.reviewer(a, configuration)
			if err != nil {
				return err
			}
			plan.Reviewers = append(plan.Reviewers, reviewer)
		}
		progress := terminal.New(cmd.ErrOrStderr())
		plan.Progress = func(step benchmark.Ended) { printBenchmarkStep(progress, step) }
		tally, err := plan.Run(cmd.Context())
		if err := show(a, cmd, tally, err, printTally); err != nil || len(tally.Failures) == 0 {
			return err
		}
		return exitIncomplete
	}
	return cmd
}

// configurationFlags are the flags of review that say how to review, and not what.
type configurationFlags struct {
	executor executorFlags
	route    routeFlags
	rules    string
	program  []string
}

func (f *configurationFlags) add(cmd *cobra.Command) {
	f.executor.register(cmd)
	f.route.add(cmd)
	cmd.Flags().StringVar(&f.rules, "rules", "", "a ruleset `file`, in JSON or YAML")
}

// with returns a copy of f with more flags laid over it.
func (f configurationFlags) with(flags string) (own configurationFlags, err error) {
	var parser cobra.Command
	own.add(&parser)
	own = f
	words, err := shlex.Split(flags)
	if err == nil {
		err = parser.ParseFlags(words)
	}
	given := parser.Flags()
	if given.NArg() > 0 {
		own.program = given.Args()
	}
	if given.Changed("profile") {
		own.route.Bundle = ""
	} else if given.Changed("bundle") {
		own.route.Profile = ""
	}
	return own, cmp.Or(err, commandAfterDash(&parser, given.Args()), parser.ValidateFlagGroups())
}

// reviewer prepares the configuration NAME=FLAGS, so that its mistakes show before any model is paid.
func (f configurationFlags) reviewer(a *app, configuration string) (reviewer benchmark.Reviewer, err error) {
	name, flags, _ := strings.Cut(configuration, "=")
	if strings.TrimSpace(name) == "" || strings.HasPrefix(name, "-") {
		return reviewer, fault.Errorf("--configuration %q has no name; write it as 'NAME=%s'", configuration, strings.TrimPrefix(configuration, "="))
	}
	if f, err = f.with(flags); err == nil {
		reviewer, err = f.open(a)
	}
	if err != nil {
		return reviewer, fault.Errorf("configuration %q: %w", name, err)
	}
	reviewer.ID = name
	return reviewer, nil
}

func (f configurationFlags) open(a *app) (reviewer benchmark.Reviewer, err error) {
	choice, err := f.executor.choice(a, f.program, false)
	if err != nil {
		return reviewer, err
	}
	return choice.Reviewer(f.executor.supervisor(a, choice), f.route.Route, f.rules)
}
