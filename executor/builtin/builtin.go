// Package builtin chooses one of the built-in executors, and its models, from flags and the model policy.
package builtin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/anthropic"
	"github.com/qa-orch/qa-orch/executor/claude"
	"github.com/qa-orch/qa-orch/executor/codex"
	"github.com/qa-orch/qa-orch/executor/command"
	"github.com/qa-orch/qa-orch/executor/openai"
)

// None is the name that overrides a saved executor with no executor.
const None = "none"

// Names lists the built-in executors.
func Names() []string { return []string{"codex", "claude", "openai", "anthropic", "command"} }

// Provider is whose models an executor runs. It is empty where they may be anyone's.
func Provider(name string) string {
	return map[string]string{"codex": "openai", "claude": "anthropic", "anthropic": "anthropic"}[name]
}

// Options are a user's choices for one review. What is empty comes from the policy.
type Options struct {
	Executor string
	BaseURL  string
	// Command is the program and arguments of the command executor.
	Command []string
	// Model is for every stage.
	Model executor.Model
}

// Choice is a checked choice of executor, which may not be installed.
type Choice struct {
	// Name is empty where no executor is given or saved.
	Name    string
	BaseURL string
	Command []string
	Models  executor.Models
}

// Choose lays options over the policy.
func Choose(policy config.Policy, options Options) (Choice, error) {
	c := Choice{Name: cmp.Or(options.Executor, policy.Executor, None), BaseURL: options.BaseURL, Command: options.Command}
	if c.Name == policy.Executor {
		c.BaseURL = cmp.Or(c.BaseURL, policy.BaseURL)
		if len(c.Command) == 0 {
			c.Command = policy.Command
		}
	}
	if provider := Provider(c.Name); provider != "" && provider != policy.Provider {
		policy = config.Policy{Prices: policy.Prices} // Its models are another provider's.
	}
	override := func(name, reasoning string) executor.Model {
		model := executor.Model{Name: cmp.Or(options.Model.Name, name), Reasoning: cmp.Or(options.Model.Reasoning, reasoning)}
		if price, isSet := policy.Prices[cmp.Or(model.Name, config.DefaultModel)]; isSet {
			model.Price = &price
		}
		return model
	}
	c.Models = executor.Models{
		executor.PrimaryReview: override(policy.PrimaryModel, policy.PrimaryReasoning),
		executor.DeepReview:    override(policy.DeepModel, policy.DeepReasoning),
		executor.Synthesis:     override(policy.SynthesisModel, policy.SynthesisReasoning),
	}
	if err := c.check(options); err != nil || c.Name == None {
		return Choice{}, err
	}
	return c, nil
}

func (c Choice) check(options Options) error {
	switch names := strings.Join(Names(), ", "); {
	case c.Name != None && !slices.Contains(Names(), c.Name):
		return fault.Errorf("unknown executor %q; use one of %s, or %s", c.Name, names, None)
	case c.Name != "command" && len(c.Command) > 0:
		return fault.Errorf("a program after -- is for --executor command; add that, or remove %q", c.Command[0])
	case c.Name == None && (options.BaseURL != "" || options.Model != executor.Model{}):
		return fault.Errorf("--model, --reasoning and --base-url need an executor; add --executor with one of %s", names)
	case c.Name == "command" && len(c.Command) == 0:
		return fault.Errorf("the command executor needs a program: --executor command -- PROGRAM ARGS")
	case c.Name == "command" && c.BaseURL != "":
		return fault.Errorf("the command executor takes no --base-url; pass the address to its program")
	}
	named := func(flag string, err error) error {
		if err == nil {
			return nil
		}
		return fault.Errorf("%s %w", flag, err)
	}
	return cmp.Or(
		named("--base-url", config.CheckBaseURL(c.BaseURL)),
		named("--model", config.CheckName(options.Model.Name)),
		named("--reasoning", config.CheckName(options.Model.Reasoning)),
	)
}

// NeedsModel says whether the executor has no model of its own to fall back on.
func NeedsModel(name string) bool { return name == "codex" || name == "openai" || name == "anthropic" }

// Open makes the executor. It fails where a program, a key or a model is missing.
func (c Choice) Open() (executor.Executor, error) {
	config.WithdrawTokens()
	if NeedsModel(c.Name) && c.Models[executor.PrimaryReview].Name == "" && (c.Name != "openai" || !openai.NamesModel(c.BaseURL)) {
		return nil, fault.Errorf("the %s executor needs a model; add --model NAME, or save one with 'qa-orch setup'", c.Name)
	}
	switch c.Name {
	case "codex":
		return codex.New(codex.Options{BaseURL: c.BaseURL})
	case "claude":
		return claude.New(claude.Options{BaseURL: c.BaseURL})
	case "openai":
		return openai.New(openai.Options{BaseURL: c.BaseURL})
	case "anthropic":
		return anthropic.New(anthropic.Options{BaseURL: c.BaseURL})
	case "command":
		return command.New(c.Command[0], c.Command[1:]...)
	default:
		return nil, fault.Errorf("no executor is chosen; save one with 'qa-orch setup --executor NAME'")
	}
}
