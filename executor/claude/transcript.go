package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/process"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// outputTool is the tool through which the model hands in its answer.
const outputTool = "StructuredOutput"

// transcript is what Claude Code's stream of events has said so far.
type transcript struct{ last *event }

type event struct {
	Type    string
	Message struct {
		Content []struct{ Type, Name string }
	}

	// The rest belongs to the result.
	IsError bool   `json:"is_error"`
	Reason  string `json:"terminal_reason"`
	Status  int    `json:"api_error_status"`
	Result  string
	Answer  json.RawMessage `json:"structured_output"`
	Usage   provider.MessageUsage
}

func (t *transcript) read(line []byte) error {
	var e event
	_ = json.Unmarshal(line, &e) // Other events have other shapes, and say nothing.
	if e.Type == "result" {
		t.last = &e
	}
	// An attempt at a disabled tool is not listed among the result's denials.
	for _, block := range e.Message.Content {
		if strings.HasSuffix(block.Type, "tool_use") && block.Name != outputTool {
			return provider.ToolAction(block.Name)
		}
	}
	return nil
}

func (t *transcript) result(err error) (executor.Result, error) {
	e := t.last
	if e == nil {
		return executor.Result{}, cmp.Or(err, errors.New("claude ended without a result"))
	}
	result := executor.Result{Answer: e.Answer, Usage: e.Usage.Counts()}
	if _, exited := errors.AsType[*process.ExitError](err); e.IsError && (exited || err == nil) {
		return result, e.explain()
	}
	if e.Answer == nil {
		result.Answer = []byte(e.Result) // Prose, which the supervisor sends back.
	}
	return result, err
}

func (e *event) explain() error {
	status := e.Status
	switch {
	case e.Reason == "max_turns" || e.Reason == "structured_output_retry_exhausted":
		return executor.Invalid.Errorf("no answer fitted the output schema; hand in one JSON object that does")
	case strings.Contains(e.Result, "output token maximum"):
		return provider.CutOff()
	case e.Reason == "prompt_too_long" || e.Reason == "blocking_limit":
		status = http.StatusRequestEntityTooLarge
	}
	return provider.Refusal{Status: status, Message: cmp.Or(e.Result, e.Reason)}.Explain("run 'claude auth login', or set ANTHROPIC_API_KEY")
}
