package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

type request struct {
	Model     string    `json:"model"`
	Reasoning string    `json:"reasoning_effort,omitempty"`
	Messages  []message `json:"messages"`
	Format    struct {
		Type   string `json:"type"`
		Schema struct {
			Name   string          `json:"name"`
			Strict bool            `json:"strict"`
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

type message struct {
	Role      string                                     `json:"role"`
	Content   content                                    `json:"content"`
	Refusal   string                                     `json:"refusal,omitempty"`
	ToolCalls []struct{ Function struct{ Name string } } `json:"tool_calls,omitempty"`
}

// content is a message's text, which some endpoints send as a list of parts, with the model's reasoning among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return err
}

func newRequest(job executor.Job) request {
	r := request{Model: job.Name, Reasoning: job.Reasoning, Messages: []message{{Role: "user", Content: content(job.Prompt)}}}
	r.Format.Type = "json_schema"
	r.Format.Schema.Name, r.Format.Schema.Strict, r.Format.Schema.Schema = "answer", true, job.OutputSchema
	return r
}

type completion struct {
	Choices []struct {
		Message message
		Finish  string `json:"finish_reason"`
	}
	Usage struct {
		Input   *int64 `json:"prompt_tokens"`
		Output  *int64 `json:"completion_tokens"`
		Details struct {
			Cached *int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Fingerprint string `json:"system_fingerprint"`
	Error       apiError
}

type apiError struct {
	Message string
	Type    string
}

func (e apiError) String() string {
	if e.Type == "insufficient_quota" { // It comes with the status of a rate limit.
		return e.Type + ": " + e.Message
	}
	return e.Message
}

func (c completion) result(promptBytes int) (executor.Result, error) {
	choice := c.Choices[0]
	result := executor.Result{Answer: []byte(withoutThinking(string(choice.Message.Content)))}
	if input := c.Usage.Input; input != nil && *input > 0 {
		result.Usage = review.Usage{InputTokens: input, CachedInputTokens: c.Usage.Details.Cached, OutputTokens: c.Usage.Output}
	}
	switch {
	case c.wasTruncated(promptBytes):
		return result, executor.Unavailable.Errorf("Ollama read only %d tokens of a prompt of %d bytes; "+
			"raise OLLAMA_CONTEXT_LENGTH, or lower --slice-bytes", *c.Usage.Input, promptBytes)
	case len(choice.Message.ToolCalls) > 0:
		return result, provider.ToolAction(choice.Message.ToolCalls[0].Function.Name)
	case choice.Finish == "length":
		return result, provider.CutOff()
	case choice.Finish == "content_filter" || choice.Message.Refusal != "":
		return result, executor.Failed.Errorf("the model refused to answer (%.300s)", cmp.Or(choice.Message.Refusal, choice.Finish))
	}
	return result, nil
}

// wasTruncated catches Ollama dropping what does not fit its context, which it does without an error.
// The model would then attest hunks that it never saw.
func (c completion) wasTruncated(promptBytes int) bool {
	const (
		smallestContext   = 1024
		mostBytesPerToken = 6 // Code and prose take three to five.
	)
	read := c.Usage.Input
	return c.Fingerprint == "fp_ollama" && read != nil && *read >= smallestContext && *read*mostBytesPerToken < int64(promptBytes)
}

// withoutThinking drops the reasoning that some local servers leave in front of the answer.
func withoutThinking(content string) string {
	if _, answer, found := strings.Cut(content, "</think>"); found && strings.HasPrefix(strings.TrimSpace(content), "<think>") {
		return answer
	}
	return content
}
