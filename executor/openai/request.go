package openai

import (
	"encoding/json"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/internal/endpoint"
	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

type request struct {
	Model     string `json:"model"`
	Reasoning string `json:"reasoning_effort,omitempty"`
	Messages  [1]struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
	Format struct {
		Type   string `json:"type"`
		Schema struct {
			Name   string          `json:"name"`
			Strict bool            `json:"strict"`
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema,omitzero"`
	} `json:"response_format,omitzero"`
	Stream  bool `json:"stream,omitempty"`
	Options struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
}

// dialect is what an endpoint has refused. The prompt shows the answer's shape, so a model can do without any of it.
type dialect struct{ noSchema, noFormat, noOptions, noStream bool }

func (d dialect) Request(job executor.Job) any {
	r := request{Model: job.Name, Reasoning: job.Reasoning, Stream: !d.noStream}
	r.Messages[0].Role, r.Messages[0].Content = "user", job.Prompt
	r.Options.Usage = r.Stream && !d.noOptions
	switch {
	case !d.noSchema:
		r.Format.Type = "json_schema"
		r.Format.Schema.Name, r.Format.Schema.Strict, r.Format.Schema.Schema = "answer", true, job.OutputSchema
	case !d.noFormat:
		r.Format.Type = "json_object"
	}
	return r
}

func (d dialect) Without(r provider.Refusal) dialect {
	switch {
	case r.Says(`stream_options|include_usage`) && !d.noOptions:
		d.noOptions = true
	case r.Says(`\bstream(ing)?\b`) && !d.noStream:
		d.noStream = true
	case endpoint.RefusesSchema(r):
		d.noFormat, d.noSchema = d.noSchema, true
	}
	return d
}
