package builtin

import (
	"cmp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/command"
)

// Amend returns the saved policy with what is set in changes. The model is for each stage that changes leaves out.
// Settings that belonged to a replaced executor or provider are dropped.
func Amend(saved, changes config.Policy, model executor.Model) (config.Policy, error) {
	choice, err := Choose(saved, Options{Executor: changes.Executor, BaseURL: changes.BaseURL, Command: command.Absolute(changes.Command)})
	if err != nil {
		return saved, err
	}
	next := changes
	next.Prices = saved.Prices
	next.Executor, next.BaseURL, next.Command = choice.Name, choice.BaseURL, choice.Command
	usual := saved.Provider
	if choice.Name == "openai" && saved.Executor != "openai" && model.Name != "" {
		usual = "openai" // Or Claude Code would later be handed the new endpoint's model.
	}
	provider := cmp.Or(changes.Provider, Provider(choice.Name), usual)
	if own := Provider(choice.Name); own != "" && own != provider {
		return saved, fault.Errorf("the %s executor runs models of %s, not of %s; change --provider or --executor", choice.Name, own, provider)
	}
	if provider != saved.Provider || changes.Mode == config.HostDefault {
		saved = config.Policy{}
	}
	named := false
	for i, stage := range next.Stages() {
		before := saved.Stages()[i]
		*stage.Model = cmp.Or(*stage.Model, model.Name, *before.Model, changes.PrimaryModel)
		*stage.Reasoning = cmp.Or(*stage.Reasoning, model.Reasoning, *before.Reasoning)
		named = named || *stage.Model+*stage.Reasoning != ""
	}
	if !named && changes.Mode != config.Configured && changes.Provider == "" {
		next.Mode = config.HostDefault
		return next, nil
	}
	if next.PrimaryModel == "" {
		return saved, fault.Errorf("a configured policy needs a model; add --model NAME")
	}
	if provider == "" && choice.Name == "" {
		return saved, fault.Errorf("say whose models these are; add --provider openai or anthropic, or an --executor")
	}
	next.Mode, next.Provider = cmp.Or(changes.Mode, config.Configured), cmp.Or(provider, "openai")
	return next, nil
}
