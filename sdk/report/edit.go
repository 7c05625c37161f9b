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
	Text string `json:"text" schema:"optional" doc:"Replaces whole head lines."`
	// Original is the text of the lines, so that an edit is never applied to others.
	Original string `json:"original,omitempty" schema:"derived"`
	// Parts are what must each be read as one piece. The host puts round brackets around those that need them.
	Parts []Part `json:"parts,omitempty" schema:"unlisted"`
}

// Part is a range of bytes in an Edit's Text.
type Part struct {
	Start int `json:"start" schema:"optional"`
	End   int `json:"end" schema:"optional"`
	// From and To, if not both 0, are where it stood in the lines that the edit replaces.
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Replaces says that the part is all that is new in the edit. It comes last, and holds the others.
	Replaces bool `json:"replaces,omitempty"`
}

// Suggest gives a signal its fix, or has its message say why that is withheld.
func (s *Signal) Suggest(fix []Edit, withheld error) {
	if s.Fix = fix; withheld != nil {
		s.Fix, s.Message = nil, fmt.Sprintf("%s (no fix: %v)", s.Message, withheld)
	}
}

// LastLine is the end of the range, which for a single line is its start.
func (e Edit) LastLine() int { return max(e.StartLine, e.EndLine) }

// Apply returns text with those of the edits that name path. The new lines end as those that they replace, and a byte order mark stays.
// It refuses edits that overlap, lie outside the text, or whose Original is not there.
func Apply(path, text string, edits []Edit) (string, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Path != path })
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.StartLine, b.StartLine) })
	lines := slices.Collect(strings.Lines(unmarked(text)))
	var edited strings.Builder
	edited.WriteString(strings.TrimSuffix(text, unmarked(text)))
	done := 0
	for _, e := range edits {
		if e.StartLine <= done || e.LastLine() > len(lines) {
			return "", fmt.Errorf("lines %d-%d of %s are not there, or are edited twice", e.StartLine, e.LastLine(), path)
		}
		old := strings.Join(lines[e.StartLine-1:e.LastLine()], "")
		if e.Original != "" && withEndings(unmarked(e.Original), old) != old {
			return "", fmt.Errorf("lines %d-%d of %s have changed", e.StartLine, e.LastLine(), path)
		}
		edited.WriteString(strings.Join(lines[done:e.StartLine-1], "") + withEndings(unmarked(e.Text), old))
		done = e.LastLine()
	}
	return edited.String() + strings.Join(lines[done:], ""), nil
}

func unmarked(text string) string { return strings.TrimPrefix(text, "\ufeff") }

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
