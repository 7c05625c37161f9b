package codex

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/process"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// transcript is what the events of 'codex exec --json' have said so far.
type transcript struct {
	executor.Result
	failure string
}

type event struct {
	Type  string
	Item  struct{ Type, Text string }
	Error struct{ Message string }
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func (t *transcript) read(line []byte) error {
	var e event
	_ = json.Unmarshal(line, &e) // A line that is no event says nothing.
	switch {
	case e.Type == "turn.completed":
		t.Usage = provider.Usage(e.Usage.Input, e.Usage.Cached, e.Usage.Output)
	case e.Type == "turn.failed":
		t.failure = e.Error.Message
	case e.Item.Type == "agent_message":
		t.Answer = []byte(e.Item.Text)
	case !slices.Contains([]string{"", "reasoning", "error", "todo_list"}, e.Item.Type):
		return provider.ToolAction(e.Item.Type)
	}
	return nil
}

// logToolCalls has Codex log each tool call. A refused patch, a disabled tool and JavaScript leave no event.
const logToolCalls = "RUST_LOG=error,codex_core::stream_events_utils=info"

func findToolCall(line []byte) error {
	if _, call, found := strings.Cut(string(line), " ToolCall: "); found {
		name, _, _ := strings.Cut(call, " ")
		return provider.ToolAction(name)
	}
	return nil
}

func (t *transcript) result(err error, lacksLogin bool) (executor.Result, error) {
	if _, exited := errors.AsType[*process.ExitError](err); exited && t.failure != "" {
		err = explain(t.failure, lacksLogin)
	}
	return t.Result, err
}

// explain sorts a failed turn. Codex gives only prose, in which some failures have lost their status.
func explain(failure string, lacksLogin bool) error {
	status := http.StatusBadRequest
	match := regexp.MustCompile(`status:? (\d{3})`).FindStringSubmatch(failure)
	switch {
	case match != nil:
		status, _ = strconv.Atoi(match[1])
	case strings.Contains(failure, "max_output_tokens"):
		return provider.CutOff()
	case strings.Contains(failure, "high demand"): // Its words for any status 500.
		status = http.StatusInternalServerError
	case strings.Contains(failure, "at capacity"):
		status = http.StatusServiceUnavailable
	case strings.Contains(strings.ToLower(failure), "rate limit"):
		status = http.StatusTooManyRequests
	case strings.Contains(failure, "Missing environment variable"):
		status = http.StatusUnauthorized
	case strings.Contains(failure, "disconnected"), strings.Contains(failure, "onnection"), strings.Contains(failure, "timed out"):
		status = 0
		if lacksLogin {
			failure += "; Codex is not logged in either"
		}
	}
	return provider.Refusal{Status: status, Message: failure}.Explain(loginAdvice)
}
