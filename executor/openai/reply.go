package openai

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// chunk is one event of a stream, or a whole completion.
type chunk struct {
	Choices []struct {
		Delta   message
		Message *message
		Finish  string `json:"finish_reason"`
	}
	Usage       *usage
	Fingerprint string `json:"system_fingerprint"`
}

type message struct {
	Content content
	// Servers that set the reasoning apart use one of two names for it.
	ReasoningContent content `json:"reasoning_content"`
	Reasoning        content
	Refusal          string
	ToolCalls        []struct{ Function struct{ Name string } } `json:"tool_calls"`
}

type usage struct {
	Input   int64  `json:"prompt_tokens"`
	Output  *int64 `json:"completion_tokens"`
	Total   int64  `json:"total_tokens"`
	Details struct {
		Cached *int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	DeepSeekCached *int64 `json:"prompt_cache_hit_tokens"`
}

// content is a message's text, which some endpoints send as a list of parts, with the model's reasoning among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		if json.Unmarshal(data, (*string)(c)) != nil {
			*c = content(data) // Cloudflare hands over the answer as an object.
		}
		return nil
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

// completion is what the chunks have said so far.
type completion struct {
	content, reasoning, refusal []byte
	tool, finish, fingerprint   string
	counts                      usage
}

func (c *completion) Read(event []byte) error {
	var next chunk
	if err := json.Unmarshal(event, &next); err != nil {
		return err
	}
	if c.fingerprint = cmp.Or(next.Fingerprint, c.fingerprint); next.Usage != nil && next.Usage.Input > 0 {
		c.counts = *next.Usage
	}
	if len(next.Choices) == 0 {
		return nil
	}
	choice := next.Choices[0]
	m := choice.Delta
	if c.finish = cmp.Or(choice.Finish, c.finish); choice.Message != nil && m.Content == "" && len(c.content) == 0 {
		m, c.finish = *choice.Message, cmp.Or(c.finish, "stop")
	}
	c.content, c.refusal = append(c.content, m.Content...), append(c.refusal, m.Refusal...)
	c.reasoning = append(c.reasoning, cmp.Or(m.ReasoningContent, m.Reasoning)...)
	if len(m.ToolCalls) > 0 {
		c.tool = cmp.Or(c.tool, m.ToolCalls[0].Function.Name, "unnamed")
	}
	return nil
}

func (c *completion) Whole() bool { return c.finish != "" }

func (c *completion) usage() review.Usage {
	u := c.counts
	if u.Input == 0 {
		return review.Usage{}
	}
	if u.Output != nil { // Gemini and xAI count reasoning only in the total, and charge for it as output.
		u.Output = new(max(*u.Output, u.Total-u.Input))
	}
	return review.Usage{InputTokens: &u.Input, CachedInputTokens: cmp.Or(u.Details.Cached, u.DeepSeekCached), OutputTokens: u.Output}
}

func (c *completion) result(promptBytes int) (executor.Result, error) {
	result := executor.Result{Answer: c.content, Usage: c.usage()}
	// A server that waits for a closing tag which never comes files all that the model says as reasoning.
	if len(bytes.TrimSpace(c.content)) == 0 {
		result.Answer = c.reasoning
	}
	switch {
	case c.wasTruncated(promptBytes):
		return result, executor.Unavailable.Errorf("Ollama read only %d tokens of a prompt of %d bytes; "+
			"raise OLLAMA_CONTEXT_LENGTH, or lower --slice-bytes", c.counts.Input, promptBytes)
	case c.tool != "":
		return result, provider.ToolAction(c.tool)
	case c.finish == "length" || c.finish == "model_length":
		return result, provider.CutOff()
	case c.finish == "content_filter" || len(c.refusal) > 0:
		return result, provider.Declined(cmp.Or(string(c.refusal), c.finish))
	case c.finish == "error" || c.finish == "abort" || c.finish == "insufficient_system_resource":
		return result, executor.Transient.Errorf("the provider failed during the answer (finish_reason %s); try again later", c.finish)
	}
	return result, nil
}

// wasTruncated catches Ollama dropping what does not fit its context, which it does without an error.
// The model would then attest hunks that it never saw.
func (c *completion) wasTruncated(promptBytes int) bool {
	const (
		smallestContext   = 1024
		mostBytesPerToken = 6 // Code and prose take three to five.
	)
	read := c.counts.Input
	return c.fingerprint == "fp_ollama" && read >= smallestContext && read*mostBytesPerToken < int64(promptBytes)
}
