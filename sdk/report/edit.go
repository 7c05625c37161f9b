package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces whole lines of a file at the head. A fix is one or more of them.
type Edit struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line,omitempty"`
	// Text is empty where the lines are deleted.
	Text string `json:"text" schema:"optional" doc:"Replaces the whole lines."`
	// Original is the text of the lines, so that an edit is never applied to others.
	Original string `json:"original,omitempty" schema:"derived"`
}

// LastLine is the end of the range, which for a single line is its start.
func (e Edit) LastLine() int { return max(e.StartLine, e.EndLine) }

// Apply returns text with those of the edits that name path. The new lines end as those that they replace.
// It refuses edits that overlap, lie outside the text, or whose Original is not there.
func Apply(path, text string, edits []Edit) (string, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Path != path })
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.StartLine, b.StartLine) })
	lines := slices.Collect(strings.Lines(text))
	var edited strings.Builder
	done := 0
	for _, e := range edits {
		if e.StartLine <= done || e.LastLine() > len(lines) {
			return "", fmt.Errorf("lines %d-%d of %s are not there, or are edited twice", e.StartLine, e.LastLine(), path)
		}
		old := strings.Join(lines[e.StartLine-1:e.LastLine()], "")
		if e.Original != "" && withEndings(e.Original, old) != old {
			return "", fmt.Errorf("lines %d-%d of %s have changed", e.StartLine, e.LastLine(), path)
		}
		edited.WriteString(strings.Join(lines[done:e.StartLine-1], "") + withEndings(e.Text, old))
		done = e.LastLine()
	}
	return edited.String() + strings.Join(lines[done:], ""), nil
}

// withEndings gives text the line endings of model.
func withEndings(text, model string) string {
	if text == "" || text == model {
		return text
	}
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if strings.HasSuffix(model, "\n") {
		text += "\n"
	}
	if strings.Contains(model, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
