package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/terminal"
	"github.com/qa-orch/qa-orch/evidence/input"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

// executorFlags choose who reads the change.
type executorFlags struct {
	options builtin.Options
	limits  executor.Supervisor
	dryRun  bool
}

// register adds the flags that choose an executor and bound its work.
func (f *executorFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.options.Executor, "executor", "", "the `name` of what runs the model: codex, claude, openai, command or none (default: the saved one)")
	flags.StringVar(&f.options.Model.Name, "model", "", "the `model` for every stage (default: the saved ones)")
	flags.StringVar(&f.options.Model.Reasoning, "reasoning", "", "the reasoning `level` for every stage, such as low or high")
	flags.StringVar(&f.options.BaseURL, "base-url", "", "the provider's `address`, such as http://localhost:11434/v1 for Ollama")
	flags.IntVar(&f.limits.Jobs, "jobs", executor.DefaultJobs, "how many model calls run at once")
	flags.DurationVar(&f.limits.JobTimeout, "job-timeout", executor.DefaultJobTimeout, "how long one call may take")
	flags.IntVar(&f.limits.SliceBytes, "slice-bytes", executor.DefaultSliceBytes, "the most evidence in one prompt; a larger change is sliced")
	flags.Int64Var(&f.limits.MaxPromptBytes, "max-prompt-bytes", executor.DefaultMaxPromptBytes, "the most that all prompts of a review may hold")
	flags.BoolVar(&f.limits.NoCache, "no-cache", false, "ask the model even where an earlier answer could be reused")
}

func (f *executorFlags) add(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "build every prompt and print their sizes, but call no model")
}

// supervisor is nil where no executor is given or saved. The program is what follows "--".
func (f *executorFlags) supervisor(a *app, cmd *cobra.Command, program []string) (*executor.Supervisor, error) {
	if l := f.limits; min(int64(l.Jobs), int64(l.JobTimeout), int64(l.SliceBytes), l.MaxPromptBytes) <= 0 {
		return nil, input.Errorf("--jobs, --job-timeout, --slice-bytes and --max-prompt-bytes must each be above 0")
	}
	policy, err := a.service.Policy()
	if err != nil {
		return nil, err
	}
	f.options.Command = program
	choice, err := builtin.Choose(policy, f.options)
	if err != nil {
		return nil, err
	}
	supervisor := f.limits
	supervisor.Service, supervisor.Models = a.service, choice.Models
	if f.dryRun {
		return &supervisor, nil
	}
	if choice.Name == "" {
		return nil, nil
	}
	supervisor.Progress = newProgress(cmd.ErrOrStderr()).show
	supervisor.Executor, err = choice.Open()
	return &supervisor, err
}

// review returns the id of the stored review, also beside an error. It is empty where there is none to print.
func (f *executorFlags) review(cmd *cobra.Command, a *app, change core.ChangeRequest, route routing.Route, program []string) (string, error) {
	supervisor, err := f.supervisor(a, cmd, program)
	request := executor.Request{Change: change, Route: route}
	switch {
	case err != nil:
		return "", err
	case supervisor == nil:
		return a.service.Check(cmd.Context(), change, route)
	case f.dryRun:
		estimate, err := supervisor.DryRun(cmd.Context(), request)
		if err != nil {
			return "", err
		}
		return "", a.print(cmd, estimate, func(p *terminal.Printer) { printEstimate(p, estimate) })
	}
	result, err := supervisor.Review(cmd.Context(), request)
	if result == nil {
		return "", err
	}
	return result.RunID, err
}

func printEstimate(p *terminal.Printer, e executor.Estimate) {
	groups := make([]string, len(e.Groups))
	for i, group := range e.Groups {
		groups[i] = strings.Join(group, " + ")
	}
	p.Table("", [][]any{
		{"compared", e.Compared},
		{"route", strings.Join(groups, " > ")},
		{"hunks", e.Hunks},
		{"slices", e.Slices},
		{"jobs", e.Jobs},
		{"prompt_bytes", e.PromptBytes},
	})
	p.Printf("\n%v\n", terminal.Dim.Of(cmp.Or(e.NothingToReview,
		"No model was called. Earlier reports, synthesis and retries add to this, and reused answers take from it.")))
	if err := e.Check(); err != nil {
		p.Printf("%v %v\n", terminal.Yellow.Of("Over the limit:"), err)
	}
}
