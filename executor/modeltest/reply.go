package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// writeResponse answers in the Responses API, which Codex speaks.
func writeResponse(w http.ResponseWriter, request Request, reply Reply) {
	item := fmt.Sprintf(`{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":%s}]}`, quote(reply.Text))
	if tool := reply.Tool; tool != nil {
		call := fmt.Sprintf(`"call_id":%q,"name":%q`, callID(request), tool.Name)
		if tool.Server != "" {
			call += fmt.Sprintf(`,"namespace":%q`, "mcp__"+strings.ReplaceAll(tool.Server, "-", "_"))
		}
		item = fmt.Sprintf(`{"type":"function_call",%s,"arguments":%s}`, call, quote(tool.Arguments))
		if !json.Valid([]byte(tool.Arguments)) {
			item = fmt.Sprintf(`{"type":"custom_tool_call",%s,"input":%s}`, call, quote(tool.Arguments))
		}
	}
	writeEvent(w, "response.output_item.done", `,"item":%s`, item)
	if reply.CutOff {
		writeEvent(w, "response.incomplete", `,"response":{"id":"r","incomplete_details":{"reason":"max_output_tokens"}}`)
		return
	}
	writeEvent(w, "response.completed", `,"response":{"id":"r","usage":%s}`, reply.usage("null",
		`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}`,
		InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens))
}

// writeMessage answers in the Messages API, as a stream.
func writeMessage(w http.ResponseWriter, request Request, reply Reply) {
	tool := reply.Tool
	if tool == nil && request.viaTool && json.Valid([]byte(reply.Text)) {
		tool = &ToolCall{Name: outputTool, Arguments: reply.Text}
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(reply.Text)+"}", "end_turn"
	if tool != nil {
		name := tool.Name
		if tool.Server != "" {
			name = "mcp__" + tool.Server + "__" + name
		}
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, callID(request), name)
		delta, stop = `{"type":"input_json_delta","partial_json":`+quote(tool.Arguments)+"}", "tool_use"
	}
	if reply.CutOff {
		stop = "max_tokens"
	}
	usage := reply.usage("{}", `{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}`,
		InputTokens-CachedTokens, CachedTokens, OutputTokens)
	writeEvent(w, "message_start", `,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":%s}`,
		callID(request), request.Model, usage)
	writeEvent(w, "content_block_start", `,"index":0,"content_block":%s`, block)
	writeEvent(w, "content_block_delta", `,"index":0,"delta":%s`, delta)
	writeEvent(w, "content_block_stop", `,"index":0`)
	writeEvent(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":%s`, stop, usage)
	writeEvent(w, "message_stop", "")
}

// writeCompletion answers in the chat completions API.
func writeCompletion(w http.ResponseWriter, request Request, reply Reply) {
	message, finish := `"content":`+quote(reply.Text), "stop"
	if tool := reply.Tool; tool != nil {
		message = fmt.Sprintf(`"content":null,"tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]`,
			callID(request), tool.Name, quote(tool.Arguments))
		finish = "tool_calls"
	}
	if reply.CutOff {
		finish = "length"
	}
	usage := reply.usage("null", `{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d}`,
		InputTokens, CachedTokens, OutputTokens)
	if !request.Stream {
		writeJSON(w, http.StatusOK, `{"choices":[{"message":{"role":"assistant",%s},"finish_reason":%q}],"usage":%s}`, message, finish, usage)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"delta":{"role":"assistant",%s}}]}`+"\n\n", message)
	fmt.Fprintf(w, `data: {"choices":[{"delta":{},"finish_reason":%q}]}`+"\n\n", finish)
	fmt.Fprintf(w, `data: {"choices":[],"usage":%s}`+"\n\ndata: [DONE]\n\n", usage)
}

func (r Reply) usage(none, format string, counts ...any) string {
	if r.NoUsage {
		return none
	}
	return fmt.Sprintf(format, counts...)
}

func callID(request Request) string { return fmt.Sprintf("call_%d", len(request.ToolResults)) }

func writeEvent(w http.ResponseWriter, name, members string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(members, args...))
}

func writeJSON(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Every string has a JSON form.
	return string(quoted)
}
