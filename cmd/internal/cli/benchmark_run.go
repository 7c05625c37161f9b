package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/builtin"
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
		plan.Progress = func(step benchmark.Step) { printBenchmarkStep(progress, step) }
		tally, err := plan.Run(cmd.Context())
		if err != nil {
			return err
		}
		if err := a.print(cmd, tally, func(p *terminal.Printer) { printTally(p, tally) }); err != nil || len(tally.Failures) == 0 {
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
	choice, err := f.executor.choice(a, f.program)
	if err != nil {
		return reviewer, err
	}
	supervisor := f.executor.supervisor(a, choice)
	supervisor.NoCache = true
	if supervisor.Executor, err = choice.Open(); err != nil {
		return reviewer, err
	}
	profiles, err := a.service.Catalog.Current()
	if err != nil {
		return reviewer, err
	}
	if err := checkRouteNames(f.route.Route, profiles); err != nil {
		return reviewer, err
	}
	model := choice.Models[executor.PrimaryReview]
	reviewer.Inputs = benchmark.Inputs{Model: model.Name, Reasoning: model.Reasoning}
	reviewer.Inputs.SettingsSHA256, err = f.digest(choice, profiles.Modules())
	reviewer.Review = func(ctx context.Context, selection evidence.Selection) (*review.Review, error) {
		change := changeFlags{change: core.ChangeRequest{Selection: selection, Rules: f.rules}}
		request, err := change.request(selection.Repository)
		if err != nil {
			return nil, err
		}
		return supervisor.Review(ctx, executor.Request{Change: request, Route: f.route.Route})
	}
	return reviewer, err
}

func checkRouteNames(route routing.Route, profiles *catalog.Set) error {
	var terms workflow.Terms
	for _, profile := range profiles.Profiles() {
		terms.Profiles = append(terms.Profiles, profile.ID)
	}
	if route.Profile == "" { // Each change chooses its own bundle, so any will do here.
		route.Bundle = cmp.Or(route.Bundle, routing.Bundles()[0].Name)
	}
	if faults := terms.CheckRoute(route); len(faults) > 0 {
		return fault.Errorf("%s", faults[0].Message)
	}
	return nil
}

// digest covers what can change a review's findings or its time. Limits are left out, so that a failure can be retried with more.
func (f configurationFlags) digest(choice builtin.Choice, modules []review.Module) (string, error) {
	settings := []any{choice, f.route.Route, f.executor.limits.Jobs, f.executor.limits.SliceBytes, modules}
	if f.rules == "" {
		return digest.JSON(settings), nil
	}
	rules, err := config.ReadRuleset(f.rules)
	return digest.JSON(append(settings, rules)), err
}

func printBenchmarkStep(p *terminal.Printer, step benchmark.Step) {
	p.Printf("[%d/%d] ", step.Number, step.Total)
	if step.Failure != nil {
		p.Printf("%v: %v\n", step.Failure.Slot, terminal.Red.Of("failed"))
		p.Block("  ", step.Failure.Reason)
		return
	}
	p.Printf("%v: %s in %s\n", step.Run.Slot, terminal.Count(len(step.Run.Candidates), "finding"), timeFigure(step.Run.ElapsedMS))
}

func printTally(p *terminal.Printer, tally *benchmark.Tally) {
	p.Printf("%s: %d completed, %d already done, %d failed.\n", tally.Results, tally.Completed, tally.Resumed, len(tally.Failures))
	if len(tally.Failures) > 0 {
		p.Printf("Run the same command again to retry the failures.\n")
	}
	if tally.Unverified > 0 {
		p.Printf("Give a verdict to its %s, and then run 'qa-orch benchmark score'.\n", terminal.Count(tally.Unverified, "unverified candidate"))
	}
}
