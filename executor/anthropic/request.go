package anthropic

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/endpoint"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

const (
	// The API wants a limit on the answer with its thinking. A model that allows less gets half, and so on.
	mostOutputTokens  = 64_000
	leastOutputTokens = 4_000
	maxCacheMarks     = 4
)

type request struct {
	Model     string `json:"model"`
	MaxTokens int    `json:"max_tokens"`
	Stream    bool   `json:"stream"`
	Messages  [1]struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	} `json:"messages"`
	Thinking typed `json:"thinking,omitzero"`
	Output   struct {
		Effort string `json:"effort,omitempty"`
		Format struct {
			typed
			Schema json.RawMessage `json:"schema"`
		} `json:"format,omitzero"`
	} `json:"output_config,omitzero"`
}

type typed struct {
	Type string `json:"type"`
}

type block struct {
	typed
	Text  string `json:"text"`
	Cache typed  `json:"cache_control,omitzero"`
}

// dialect is what a model or a gateway has refused.
type dialect struct {
	noSchema, noThinking, noCache bool
	halvings                      int
}

func (d dialect) Request(job executor.Job) any {
	r := request{Model: job.Name, MaxTokens: mostOutputTokens >> d.halvings, Stream: true}
	r.Messages[0].Role, r.Messages[0].Content = "user", blocks(job.Prompt, job.PrefixBytes, !d.noCache)
	if r.Output.Effort = job.Reasoning; job.Reasoning != "" && !d.noThinking {
		r.Thinking.Type = "adaptive"
	}
	if !d.noSchema {
		r.Output.Format.Type, r.Output.Format.Schema = "json_schema", job.OutputSchema
	}
	return r
}

func (d dialect) Without(r provider.Refusal) dialect {
	switch {
	case r.Says(`max_tokens`) && mostOutputTokens>>d.halvings > leastOutputTokens:
		d.halvings++
	case r.Says(`thinking`) && !d.noThinking:
		d.noThinking = true
	case r.Says(`cache_control|prompt caching`):
		d.noCache = true
	case r.Says(`effort`): // The user asked for it, and is told.
	case endpoint.RefusesSchema(r) || r.Says(`output format`):
		d.noSchema = true
	}
	return d
}

// blocks cuts a prompt where other calls' prompts end or part from it, as the cache holds whole blocks.
// The first is marked, which other jobs share, and the last ones, which this job's next call does.
func blocks(prompt string, prefixes []int, mark bool) []block {
	var all []block
	start := 0
	for _, end := range append(slices.Sorted(slices.Values(prefixes)), len(prompt)) {
		isCut := start < end && end < len(prompt) && utf8.RuneStart(prompt[end]) &&
			strings.TrimSpace(prompt[start:end]) != "" && strings.TrimSpace(prompt[end:]) != "" // A blank block is refused.
		if isCut || (end == len(prompt) && start < end) {
			all, start = append(all, block{typed: typed{"text"}, Text: prompt[start:end]}), end
		}
	}
	for i := range all {
		if mark && (i == 0 || i > len(all)-maxCacheMarks) {
			all[i].Cache.Type = "ephemeral"
		}
	}
	return all
}
