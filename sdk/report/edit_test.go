package report

import (
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	for name, test := range map[string]struct {
		text  string
		edits []Edit
		want  string
	}{
		"out of order":   {"a\nb\nc\n", []Edit{{StartLine: 3, Text: "C"}, {StartLine: 1, Text: "A\nA\n"}}, "A\nA\nb\nC\n"},
		"a deletion":     {"a\nb\nc\n", []Edit{{StartLine: 1, EndLine: 2}}, "c\n"},
		"CRLF":           {"a\r\nb\r\n", []Edit{{StartLine: 2, Text: "B\nB", Original: "b\n"}}, "a\r\nB\r\nB\r\n"},
		"a mark":         {"\ufeffa\nb\n", []Edit{{StartLine: 1, Original: "a\n"}}, "\ufeffb\n"},
		"no last ending": {"a\nb", []Edit{{StartLine: 2, Text: "B\n"}}, "a\nB"},
		"another file":   {"a\n", []Edit{{Path: "other", StartLine: 9}}, "a\n"},
		"overlap":        {"a\nb\n", []Edit{{StartLine: 1, EndLine: 2}, {StartLine: 2}}, "error: edited twice"},
		"past the end":   {"a\n", []Edit{{StartLine: 2}}, "error: not there"},
		"line 0":         {"a\n", []Edit{{}}, "error: not there"},
		"changed since":  {"a\n", []Edit{{StartLine: 1, Original: "b\n"}}, "error: have changed"},
	} {
		got, err := Apply("", test.text, test.edits)
		if refusal, refused := strings.CutPrefix(test.want, "error: "); refused != (err != nil) || (refused && !strings.Contains(err.Error(), refusal)) || (!refused && got != test.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
