package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/bits"
	"regexp"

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
		Cached  *int64 `json:"cached_tokens"`
		Written int64  `json:"cache_write_tokens"`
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
	return review.Usage{
		InputTokens: &u.Input, OutputTokens: u.Output,
		CachedInputTokens: cmp.Or(u.Details.Cached, u.DeepSeekCached), CacheWriteTokens: u.Details.Written,
	}
}

func (c *completion) result(promptBytes int) (executor.Result, error) {
	result := executor.Result{Answer: c.content, Usage: c.usage()}
	// A server that waits for a closing tag which never comes files all that the model says as reasoning.
	// The opening tag is put back, so that a draft in it is not taken for the answer.
	if len(bytes.TrimSpace(c.content)) == 0 && len(c.reasoning) > 0 {
		result.Answer = append([]byte("<think>"), c.reasoning...)
	}
	switch {
	case c.wasTruncated(promptBytes):
		return result, executor.Unavailable.Errorf("Ollama read only %d tokens of a prompt of %d bytes; "+
			"raise OLLAMA_CONTEXT_LENGTH, or lower --slice-bytes", c.counts.Input, promptBytes)
	case c.tool != "":
		return result, provider.ToolAction(c.tool)
	case c.endedFor(`length|max_tokens`):
		return result, provider.CutOff()
	case c.endedFor(`filter|safety|recitation|prohibited|blocklist|spii|sensitive|refusal`) || len(c.refusal) > 0:
		return result, provider.Declined(cmp.Or(string(c.refusal), c.finish))
	case c.endedFor(`error|abort|insufficient_system_resource`):
		return result, executor.Transient.Errorf("the provider failed during the answer (finish_reason %s); try again later", c.finish)
	case len(result.Answer) == 0 && c.finish != "stop": // LM Studio says no more of a prompt that does not fit.
		return result, executor.Transient.Errorf("the provider sent an empty answer (finish_reason %.80q); try again later, or lower --slice-bytes", c.finish)
	}
	return result, nil
}

// endedFor matches the finish_reason, for which gateways pass on each maker's own words.
func (c *completion) endedFor(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(c.finish)
}

// wasTruncated catches Ollama dropping what does not fit its context, which it does without an error.
// The model would then attest hunks that it never saw.
func (c *completion) wasTruncated(promptBytes int) bool {
	const (
		smallestContext = 512
		// Code and prose take three to five bytes for a token, and seldom over four and a half.
		manyBytes, tooManyBytes = 4.5, 6.0
	)
	read, perToken := c.counts.Input, tooManyBytes
	// A prompt that was cut fills the context or half of it, to within a token or two, and a context is mostly a power of two.
	if bits.OnesCount64(uint64(read+1)&^3) == 1 {
		perToken = manyBytes
	}
	return c.fingerprint == "fp_ollama" && read >= smallestContext && float64(read)*perToken < float64(promptBytes)
}
