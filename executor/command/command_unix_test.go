//go:build unix

package command_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/command"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// script makes an executor of a script in the current folder, as a user would name it.
func script(t *testing.T, text string) *command.Executor {
	t.Helper()
	testkit.WriteFile(t, "model.sh", text)
	e, err := command.New("sh", "model.sh", "calls.log")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTheJobGoesInAndTheAnswerComesOut(t *testing.T) {
	t.Chdir(t.TempDir())
	e := script(t, `echo "{\"answer\": $(cat), \"usage\": {\"output_tokens\": 7}}"`)
	result, err := e.Execute(t.Context(), executor.Job{Stage: executor.Synthesis, Round: 1, Attempt: 2, OutputSchema: []byte("{}")})
	if err != nil || !strings.HasPrefix(string(result.Answer), `{"stage":"synthesis","profile":"","round":1,"attempt":2,`) {
		t.Fatalf("got %s, %v", result.Answer, err)
	}
	if result.Usage.InputTokens != nil || *result.Usage.OutputTokens != 7 {
		t.Errorf("the usage is %+v", result.Usage)
	}
}

func TestFailuresAreSorted(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]executor.Kind{
		"exit 75":         executor.Transient,
		"echo Looks good": executor.Invalid,
		"echo {}":         executor.Invalid,
		"exit 1":          executor.Failed,
		"kill -9 $$":      executor.Failed,
	} {
		_, err := script(t, text).Execute(t.Context(), executor.Job{})
		got := executor.Failed
		if failure, ok := errors.AsType[*executor.Error](err); ok {
			got = failure.Kind
		}
		if err == nil || got != want {
			t.Errorf("%s: got %#v", text, err)
		}
	}
}

func TestIdentityFollowsTheScriptAndNotItsLog(t *testing.T) {
	t.Chdir(t.TempDir())
	identify := func(text string) executor.Identity {
		identity, _ := script(t, text).Identify(t.Context())
		return identity
	}
	first := identify("one")
	testkit.WriteFile(t, "calls.log", "a call")
	if identify("one") != first || identify("two") == first {
		t.Error("the identity should change with the script alone")
	}
}
