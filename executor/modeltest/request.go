package modeltest

import (
	"encoding/json"
	"slices"
	"strings"
)

// outputTool is the tool through which Claude Code takes an answer that has a schema.
const outputTool = "StructuredOutput"

// wireRequest is the union of what the three APIs send.
type wireRequest struct {
	Model  string
	Stream bool
	Output struct {
		Format struct{ Schema json.RawMessage }
	} `json:"output_config"`
	Input, Messages []turn
	Text            struct {
		Format struct{ Schema json.RawMessage }
	}
	ResponseFormat struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	Tools []struct {
		Name   string
		Schema json.RawMessage `json:"input_schema"`
	}
}

type turn struct {
	Type, Role      string
	Content, Output content
}

// content is a list of blocks, or a string that stands for one.
type content []block

type block struct {
	Type, Text string
	Content    content
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = make(content, 1)
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	var text strings.Builder
	for _, block := range c {
		text.WriteString(block.Text)
	}
	return text.String()
}

func (r *Request) parse() error {
	var wire wireRequest
	if err := json.Unmarshal(r.Body, &wire); err != nil {
		return err
	}
	r.Model, r.Stream = wire.Model, wire.Stream
	r.Schema = slices.Concat(wire.Text.Format.Schema, wire.ResponseFormat.JSONSchema.Schema, wire.Output.Format.Schema)
	for _, tool := range wire.Tools {
		if tool.Name == outputTool {
			r.Schema, r.viaTool = tool.Schema, true
		}
	}
	for _, turn := range append(wire.Input, wire.Messages...) {
		if strings.HasSuffix(turn.Type, "_call_output") {
			r.ToolResults = append(r.ToolResults, turn.Output.String())
		}
		if turn.Role == "user" {
			r.Prompt += turn.Content.String()
		}
		for _, block := range turn.Content {
			if block.Type == "tool_result" {
				r.ToolResults = append(r.ToolResults, block.Content.String())
			}
		}
	}
	return nil
}
