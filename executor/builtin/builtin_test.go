package builtin_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

func TestOptionsOverrideThePolicy(t *testing.T) {
	policy := config.Policy{Executor: "openai", BaseURL: "http://127.0.0.1:1/v1", Provider: "openai", DeepModel: "deep", DeepReasoning: "high"}
	for _, test := range []struct {
		options builtin.Options
		name    string
		baseURL string
		deep    executor.Model
	}{
		{builtin.Options{}, "openai", policy.BaseURL, executor.Model{Name: "deep", Reasoning: "high"}},
		{builtin.Options{Model: executor.Model{Name: "other"}}, "openai", policy.BaseURL, executor.Model{Name: "other", Reasoning: "high"}},
		{builtin.Options{Executor: "codex"}, "codex", "", executor.Model{Name: "deep", Reasoning: "high"}},
		{builtin.Options{Executor: "claude"}, "claude", "", executor.Model{}},
		{builtin.Options{Executor: builtin.None}, "", "", executor.Model{}},
	} {
		got, err := builtin.Choose(policy, test.options)
		if err != nil || got.Name != test.name || got.BaseURL != test.baseURL || got.Models[executor.DeepReview] != test.deep {
			t.Errorf("%+v: got %+v, %v", test.options, got, err)
		}
	}
}

func TestBadChoices(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	model := executor.Model{Name: "m"}
	for want, options := range map[string]builtin.Options{
		`unknown executor "gemini"`:  {Executor: "gemini"},
		"need an executor":           {Model: model},
		"needs a program":            {Executor: "command"},
		"is for --executor command":  {Executor: "claude", Command: []string{"x"}},
		"--base-url is not a web":    {Executor: "openai", BaseURL: "localhost"},
		"codex executor needs a mod": {Executor: "codex"},
		"cannot run codex":           {Executor: "codex", Model: model},
		"cannot run claude":          {Executor: "claude"},
		"cannot run absent":          {Executor: "command", Command: []string{"absent"}},
	} {
		choice, err := builtin.Choose(config.Policy{}, options)
		if err == nil {
			_, err = choice.Open()
		}
		if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANewEndpointsModelIsNotTheOldProviders(t *testing.T) {
	saved, _ := builtin.Amend(config.Policy{}, config.Policy{Executor: "claude"}, executor.Model{Name: "sonnet"})
	got, err := builtin.Amend(saved, config.Policy{Executor: "openai"}, executor.Model{Name: "qwen3-coder"})
	if err != nil || saved.Provider != "anthropic" || got.Provider != "openai" {
		t.Errorf("got %+v, %v", got, err)
	}
}
