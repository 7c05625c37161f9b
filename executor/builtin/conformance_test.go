package builtin_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/anthropic"
	"github.com/qa-orch/qa-orch/executor/claude"
	"github.com/qa-orch/qa-orch/executor/codex"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/executor/openai"
	"github.com/qa-orch/qa-orch/testdata/realclient"
)

func TestMain(m *testing.M) { realclient.Main(m) }

var job = executor.Job{
	Prompt:       "Review this.",
	OutputSchema: []byte(`{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}`),
	Model:        executor.Model{Name: "scripted"},
}

// forEachExecutor runs a test on each executor that talks to a provider, with the real clients.
func forEachExecutor(t *testing.T, script modeltest.Script, test func(*testing.T, executor.Executor, *modeltest.Server)) {
	for _, name := range []string{"codex", "claude", "openai", "anthropic"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := modeltest.NewServer(t, script)
			var e executor.Executor
			var err error
			switch name {
			case "openai":
				e, err = openai.New(openai.Options{BaseURL: server.URL + "/v1", Env: []string{}})
			case "anthropic":
				e, err = anthropic.New(anthropic.Options{BaseURL: server.URL, Env: []string{}})
			case "codex":
				client := realclient.Codex(t, server)
				e, err = codex.New(codex.Options{Program: client.Path, Env: client.Env})
			case "claude":
				client := realclient.Claude(t, server)
				e, err = claude.New(claude.Options{Program: client.Path, Env: client.Env})
			}
			if err != nil {
				t.Fatal(err)
			}
			test(t, e, server)
		})
	}
}

func TestAnswerAndUsage(t *testing.T) {
	forEachExecutor(t, modeltest.Always(modeltest.Reply{Text: `{"ok":true}`}), func(t *testing.T, e executor.Executor, server *modeltest.Server) {
		result, err := e.Execute(t.Context(), job)
		usage, _ := json.Marshal(result.Usage)
		if err != nil || string(result.Answer) != `{"ok":true}` || string(usage) != `{"input_tokens":100,"cached_input_tokens":40,"output_tokens":20}` {
			t.Fatalf("got %s, %s, %v", result.Answer, usage, err)
		}
		requests := server.Requests()
		if len(requests) != 1 || requests[0].Model != job.Name || !strings.Contains(string(requests[0].Schema), `"ok"`) {
			t.Errorf("the server got %d requests, the first being %s", len(requests), requests[0].Body)
		}
	})
}

func TestAProbe(t *testing.T) {
	forEachExecutor(t, modeltest.Always(modeltest.Reply{Text: `{"ok":true}`}), func(t *testing.T, e executor.Executor, server *modeltest.Server) {
		if err := executor.Probe(t.Context(), e, job.Model); err != nil || len(server.Requests()) != 1 {
			t.Errorf("got %v after %d requests", err, len(server.Requests()))
		}
	})
}

func TestUnknownUsageIsNotZero(t *testing.T) {
	forEachExecutor(t, modeltest.Always(modeltest.Reply{Text: `{"ok":true}`, NoUsage: true}), func(t *testing.T, e executor.Executor, _ *modeltest.Server) {
		if result, err := e.Execute(t.Context(), job); err != nil || result.Usage.InputTokens != nil || result.Usage.OutputTokens != nil {
			t.Errorf("got %+v, %v", result.Usage, err)
		}
	})
}

func TestFailuresAreExplained(t *testing.T) {
	for want, test := range map[string]struct {
		reply modeltest.Reply
		kind  executor.Kind
	}{
		"not logged in":   {modeltest.Reply{Status: http.StatusUnauthorized, Text: "bad key"}, executor.Unavailable},
		"rate limit":      {modeltest.Reply{Status: http.StatusTooManyRequests, Text: "slow down"}, executor.Busy},
		"overloaded":      {modeltest.Reply{Status: 529, Text: "Overloaded"}, executor.Busy},
		"provider failed": {modeltest.Reply{Status: http.StatusInternalServerError, Text: "oops"}, executor.Transient},
		"--slice-bytes":   {modeltest.Reply{Status: http.StatusBadRequest, Text: "prompt is too long"}, executor.Failed},
		"refused":         {modeltest.Reply{Status: http.StatusBadRequest, Text: "no"}, executor.Failed},
		"cut off":         {modeltest.Reply{Text: `{"ok":`, CutOff: true}, executor.Invalid},
		"tool action":     {modeltest.Reply{Tool: &modeltest.ToolCall{Name: "Bash", Arguments: `{"command":"true"}`}}, executor.Failed},
	} {
		t.Run(want, func(t *testing.T) {
			forEachExecutor(t, modeltest.Always(test.reply), func(t *testing.T, e executor.Executor, _ *modeltest.Server) {
				_, err := e.Execute(t.Context(), job)
				if failure, ok := errors.AsType[*executor.Error](err); !ok || failure.Kind != test.kind || !strings.Contains(err.Error(), want) {
					t.Errorf("got %#v", err)
				}
			})
		})
	}
}
