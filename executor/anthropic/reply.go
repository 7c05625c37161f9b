package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/qa-orch/qa-orch/executor/internal/provider"
)

// event is one event of a stream, or a whole message.
type event struct {
	Message struct{ Usage provider.MessageUsage }
	Usage   provider.MessageUsage
	Block   part `json:"content_block"`
	Delta   part
	Content []part
	Stop    string `json:"stop_reason"`
}

// part is a block or a piece of one. Thinking is not in Text.
type part struct {
	Type, Text, Name string
	Stop             string `json:"stop_reason"`
}

// message is what the events have said so far.
type message struct {
	text       []byte
	tool, stop string
	usage      provider.MessageUsage
}

func (m *message) Read(data []byte) error {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	for _, u := range []provider.MessageUsage{e.Message.Usage, e.Usage} { // Counts are running totals, and an event may leave some out.
		m.usage = provider.MessageUsage{
			Fresh: cmp.Or(u.Fresh, m.usage.Fresh), Written: cmp.Or(u.Written, m.usage.Written),
			Cached: cmp.Or(u.Cached, m.usage.Cached), Output: cmp.Or(u.Output, m.usage.Output),
		}
	}
	for _, p := range append(e.Content, e.Block, e.Delta) {
		if m.text = append(m.text, p.Text...); strings.HasSuffix(p.Type, "tool_use") {
			m.tool = cmp.Or(p.Name, p.Type)
		}
	}
	m.stop = cmp.Or(e.Delta.Stop, e.Stop, m.stop)
	return nil
}

func (m *message) Whole() bool { return m.stop != "" }

func (m *message) failure() error {
	switch {
	case m.tool != "":
		return provider.ToolAction(m.tool)
	case m.stop == "max_tokens":
		return provider.CutOff()
	case m.stop == "model_context_window_exceeded":
		return provider.Refusal{Message: m.stop}.Explain("")
	case m.stop == "refusal":
		return provider.Declined(m.stop)
	}
	return nil
}
