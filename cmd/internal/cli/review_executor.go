package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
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
	flags.StringVar(&f.options.Executor, "executor", "", "the `name` of what runs the model: codex, claude, openai, anthropic, command or none (default: the saved one)")
	flags.StringVar(&f.options.Model.Name, "model", "", "the `model` for every stage (default: the saved ones)")
	flags.StringVar(&f.options.Model.Reasoning, "reasoning", "", "the reasoning `level` for every stage, such as low or high")
	flags.StringVar(&f.options.BaseURL, "base-url", "", "the provider's `address`, such as http://localhost:11434/v1 for Ollama")
	flags.IntVar(&f.limits.Jobs, "jobs", executor.DefaultJobs, "how many model calls run at once")
	flags.DurationVar(&f.limits.JobTimeout, "job-timeout", executor.DefaultJobTimeout, "how long one call may take")
	flags.IntVar(&f.limits.SliceBytes, "slice-bytes", executor.DefaultSliceBytes, "the most evidence in one prompt; a larger change is sliced")
	flags.Int64Var(&f.limits.MaxPromptBytes, "max-prompt-bytes", executor.DefaultMaxPromptBytes, "the most that all prompts of a review may hold")
	flags.IntVar(&f.limits.Lookups.Rounds, "lookup-rounds", executor.DefaultLookupRounds, "how often a job may ask for code; 0 for never")
	flags.IntVar(&f.limits.Lookups.Count, "lookups", executor.DefaultLookupCount, "the most look-ups in one round")
	flags.IntVar(&f.limits.Lookups.Bytes, "lookup-bytes", executor.DefaultLookupBytes, "the most code that one round is served")
	flags.StringVar(&f.limits.Language, "language", "", "the `language` of the summary and the findings, such as German")
	flags.BoolVar(&f.limits.NoCache, "no-cache", false, "ask the model even where an earlier answer could be reused")
}

func (f *executorFlags) add(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "build every prompt and print their sizes and tokens, but call no model")
}

// choice checks the flags and lays them over the policy. The program is what follows "--".
func (f *executorFlags) choice(a *app, program []string, proves bool) (builtin.Choice, error) {
	if l := f.limits; min(int64(l.Jobs), int64(l.JobTimeout), int64(min(l.SliceBytes, l.Lookups.Count, l.Lookups.Bytes, l.Lookups.Rounds+1)), l.MaxPromptBytes) <= 0 {
		return builtin.Choice{}, fault.Errorf("--jobs, --job-timeout, --slice-bytes, --lookups, --lookup-bytes and --max-prompt-bytes must each be above 0, and --lookup-rounds 0 or more")
	}
	policy, err := a.service.Policy()
	if err != nil {
		return builtin.Choice{}, err
	}
	options := f.options
	options.Command = program
	choice, err := builtin.Choose(policy, options)
	if err == nil && proves && choice.Name == "" {
		err = fault.Errorf("a proof needs a model to write its test; add --executor, or run qa-orch setup")
	}
	return choice, err
}

// supervisor has no executor yet, which is all that a dry run needs.
func (f *executorFlags) supervisor(a *app, choice builtin.Choice) executor.Supervisor {
	supervisor := f.limits
	supervisor.Service, supervisor.Models = a.service, choice.Models
	supervisor.Lookups.Off = supervisor.Lookups.Rounds == 0
	return supervisor
}

// review returns the id of the stored review, also beside an error. It is empty where there is none to print.
func (f *executorFlags) review(cmd *cobra.Command, a *app, change core.ChangeRequest, route routing.Route, choice builtin.Choice) (string, error) {
	supervisor, request := f.supervisor(a, choice), executor.Request{Change: change, Route: route}
	if f.dryRun {
		estimate, err := supervisor.DryRun(cmd.Context(), request)
		return "", show(a, cmd, estimate, err, printEstimate)
	}
	if choice.Name == "" {
		return a.service.Check(cmd.Context(), change, route)
	}
	var err error
	if supervisor.Executor, err = choice.Open(); err != nil {
		return "", err
	}
	supervisor.Progress = progress(cmd.ErrOrStderr())
	result, err := supervisor.Review(cmd.Context(), request)
	if result == nil {
		return "", err
	}
	return result.RunID, err
}

func printEstimate(p *terminal.Printer, e executor.Estimate) {
	groups := lists.Map(e.Groups, func(group []string) string { return strings.Join(group, " + ") })
	tokens := fmt.Sprint("about ", e.InputTokens)
	if e.InputCost != nil {
		tokens += ", or " + review.Dollars(*e.InputCost)
	}
	p.Table("", [][]any{
		{"compared", e.Compared},
		{"route", strings.Join(groups, " > ")},
		{"hunks", e.Hunks},
		{"slices", e.Slices},
		{"jobs", e.Jobs},
		{"prompt_bytes", e.PromptBytes},
		{"input_tokens", tokens},
	})
	p.Printf("\n%v\n", terminal.Dim.Of(cmp.Or(e.NothingToReview,
		"No model was called. Look-ups, the verifier and retries add to this, and reused answers take from it.")))
	if err := e.Check(); err != nil {
		p.Printf("%v %v\n", terminal.Yellow.Of("Over the limit:"), err)
	}
}
