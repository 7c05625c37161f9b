package builtin_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/builtin"
)

func TestTheSameMistakesGiveTheSameError(t *testing.T) {
	options := builtin.Options{Executor: "openai", BaseURL: "nowhere", Model: executor.Model{Name: "-a", Reasoning: "-b"}}
	for range 50 {
		if _, err := builtin.Choose(config.Policy{}, options); err == nil || !strings.HasPrefix(err.Error(), "--base-url ") {
			t.Fatalf("got %v", err)
		}
	}
}
