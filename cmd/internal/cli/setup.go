package cli

import (
	"bufio"
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

// setupChoices are the changes to the model policy that flags or answers ask for.
type setupChoices struct {
	config.Policy
	model  executor.Model
	prices []string
	try    bool
}

func (a *app) setupCommand() *cobra.Command {
	var choices setupChoices
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Choose an executor and models",
		Long: `Save the executor and the models that reviews use. No credential is asked for or saved.

With flags, only what they name is changed. With none, setup asks, and replaces what was saved.

The executor "command" runs your program for each call. It reads one JSON object on stdin, and prints {"answer": ...}.
A model needs only the object's "prompt" and "output_schema", which the answer must fit. A script can go by "stage":
primary_review reports on "hunk_indexes", synthesis judges "candidates", and proof writes a test.`,
		Example: `  qa-orch setup
  qa-orch setup --executor claude --model sonnet --deep-model opus
  qa-orch setup --executor openai --base-url http://localhost:11434/v1 --model qwen3-coder --try
  qa-orch setup --executor command -- python3 model.py
  qa-orch setup --executor none --mode host_default`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 {
				return nil
			}
			return cobra.NoArgs(cmd, args)
		},
	}
	choices.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, program []string) (err error) {
		var saved config.Policy
		var broken error
		choices.Command = append(choices.Command, program...)
		if reflect.ValueOf(choices).IsZero() {
			err = choices.ask(cmd)
		} else {
			saved, broken = a.service.Policy() // Setup is how a broken file is replaced.
		}
		if broken != nil && reflect.DeepEqual(choices, setupChoices{try: true}) {
			return broken // There is nothing to replace it with.
		}
		if err != nil {
			return err
		}
		policy, err := builtin.Amend(saved, choices.Policy, choices.model)
		if err := cmp.Or(err, policy.SetPrices(choices.prices)); err != nil {
			return err
		}
		if err := policy.Save(a.service.Settings.PolicyPath); err != nil {
			return err
		}
		notes := terminal.New(cmd.ErrOrStderr())
		if broken != nil {
			notes.Printf("%v\n", terminal.Yellow.Of("The saved policy was not valid, so none of it was kept."))
		}
		return cmp.Or(a.printSettings(cmd, policy), choices.check(cmd.Context(), notes, policy))
	}
	return cmd
}

// check fails only where a trial was asked for: the policy may be for a machine that is still being set up.
func (c *setupChoices) check(ctx context.Context, notes *terminal.Printer, policy config.Policy) error {
	result, err := builtin.Check(ctx, policy, c.try)
	switch {
	case err != nil:
		notes.Printf("%v %v\n", terminal.Yellow.Of("Saved, but not yet usable:"), err)
	case c.try:
		notes.Block("", result)
	}
	return exitFailed.when(err != nil && c.try)
}

func (c *setupChoices) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.Executor, "executor", "", "the `name` of what runs the model: codex, claude, openai, anthropic, command or none")
	flags.StringVar(&c.model.Name, "model", "", "the `model` for every stage")
	flags.StringVar(&c.model.Reasoning, "reasoning", "", "the reasoning `level` for every stage, such as low or high")
	flags.StringVar(&c.BaseURL, "base-url", "", "the provider's `address`")
	flags.StringVar(&c.Provider, "provider", "", "the models' `maker`: openai or anthropic (default: the executor's)")
	flags.StringVar(&c.Mode, "mode", "", "host_default forgets the saved models; naming a model makes the `mode` configured")
	flags.StringArrayVar(&c.prices, "price", nil, "dollars for a million tokens, as `MODEL=IN,OUT`[,CACHE_READ[,CACHE_WRITE]], or MODEL=none")
	flags.BoolVar(&c.try, "try", false, tryUsage)
	for _, stage := range c.Stages() {
		flags.StringVar(stage.Model, stage.Name+"-model", "", "the `model` for the "+stage.Name+" stage")
		flags.StringVar(stage.Reasoning, stage.Name+"-reasoning", "", "the reasoning `level` for the "+stage.Name+" stage")
	}
}

func (c *setupChoices) ask(cmd *cobra.Command) error {
	q := questions{ctx: cmd.Context(), answers: bufio.NewScanner(plaintext.Reader(cmd.InOrStdin())), printer: terminal.New(cmd.ErrOrStderr())}
	c.Executor = q.choose("What should run the model?", "claude", "codex", "openai", "anthropic", builtin.None)
	if c.Executor == "openai" {
		c.BaseURL = q.ask("Base URL, such as http://localhost:11434/v1 (empty for OpenAI's):")
	}
	if !builtin.NeedsModel(c.Executor) {
		c.model.Name = q.ask("Model (empty for the client's own default):")
	}
	for builtin.NeedsModel(c.Executor) && c.model.Name == "" && q.err == nil {
		c.model.Name = q.ask("Model:")
	}
	if c.model.Name != "" {
		c.model.Reasoning = q.ask("Reasoning level, such as low or high (empty for the model's default):")
	}
	if c.model.Name != "" && c.Executor == builtin.None {
		c.Provider = q.choose("Whose model is that?", "openai", "anthropic")
	}
	if c.Executor != builtin.None && terminal.Is(cmd.InOrStdin()) {
		c.try = !strings.HasPrefix(strings.ToLower(q.ask("Try it with one tiny job? [Y/n]:")), "n")
	}
	return q.err
}

// questions asks one after another, and keeps the first error.
type questions struct {
	ctx     context.Context
	answers *bufio.Scanner
	printer *terminal.Printer
	err     error
}

func (q *questions) ask(question string) string {
	if q.err != nil {
		return ""
	}
	q.printer.Printf("%v ", terminal.Bold.Of(question))
	answered := make(chan bool, 1)
	go func() { answered <- q.answers.Scan() }() // A read cannot be cancelled, and Ctrl-C must end the wait.
	select {
	case <-q.ctx.Done():
		q.err = q.ctx.Err()
	case ok := <-answered:
		if ok {
			return strings.TrimSpace(q.answers.Text())
		}
		q.err = fault.Errorf("the input ended, and nothing was saved; answer each question, or give flags such as --executor")
	}
	q.printer.Printf("\n")
	return ""
}

func (q *questions) choose(question string, options ...string) (answer string) {
	for q.err == nil && !slices.Contains(options, answer) {
		answer = cmp.Or(strings.ToLower(q.ask(question+" "+strings.Join(options, ", ")+" ["+options[0]+"]:")), options[0])
	}
	return answer
}
