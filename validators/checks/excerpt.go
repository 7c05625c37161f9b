package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators/internal/lex"
)

// An excerpt is a lexed run of lines from one side of a file: a hunk, or the whole file.
type excerpt struct {
	lex.Source
	// firstLine is the number in the file of the line with index 0.
	firstLine int
	// starts holds the offset of each line, and then the end of the text.
	starts []int
	// changed says which lines were added, or on the base side removed.
	changed []bool
	// followsCut says above which lines of the head side something was removed.
	followsCut []bool
}

// hunkExcerpt is one side of a hunk: its context and its lines with the given mark.
func hunkExcerpt(syntax *lex.Syntax, hunk report.Hunk, mark byte) *excerpt {
	var text strings.Builder
	text.Grow(len(hunk.Text))
	for line := range sdk.Lines(hunk) {
		if line.Mark == mark || line.Mark == ' ' {
			text.WriteString(line.Text)
			text.WriteByte('\n')
		}
	}
	firstLine := hunk.NewStart
	if mark == '-' {
		firstLine = hunk.OldStart
	}
	x := newExcerpt(syntax, text.String(), firstLine)
	x.markChanges(hunk, mark)
	return x
}

// fileExcerpt is the whole new file, which leaves no doubt about where a hunk starts.
func fileExcerpt(syntax *lex.Syntax, file report.File) *excerpt {
	x := newExcerpt(syntax, strings.TrimSuffix(strings.ReplaceAll(file.HeadText, "\r\n", "\n"), "\n")+"\n", 1)
	for _, hunk := range file.Hunks {
		x.markChanges(hunk, '+')
	}
	return x
}

// newExcerpt takes a text whose every line ends with a line feed.
func newExcerpt(syntax *lex.Syntax, text string, firstLine int) *excerpt {
	text = strings.TrimPrefix(text, "\ufeff")
	x := &excerpt{firstLine: firstLine, starts: []int{0}}
	for line := range strings.Lines(text) {
		x.starts = append(x.starts, x.starts[len(x.starts)-1]+len(line))
	}
	x.changed, x.followsCut = make([]bool, len(x.starts)-1), make([]bool, len(x.starts)-1)
	if firstLine <= 1 {
		x.Source = syntax.File(text)
	} else {
		x.Source = syntax.Fragment(text)
	}
	return x
}

func (x *excerpt) markChanges(hunk report.Hunk, mark byte) {
	previous := byte(' ')
	for line := range sdk.Lines(hunk) {
		switch i := line.Number - x.firstLine; {
		case i < 0 || i >= len(x.changed):
		case line.Mark == mark:
			x.changed[i] = true
		case line.Mark == ' ' && previous == '-' && mark == '+':
			x.followsCut[i] = true
		}
		previous = line.Mark
	}
}

// nearsChange says whether a match that starts on the line could reach one that the change touched.
func (x *excerpt) nearsChange(line int) bool {
	const usualContext = 3
	end := min(line+usualContext+1, len(x.changed))
	return slices.Contains(x.changed[line:end], true) || slices.Contains(x.followsCut[line:end], true)
}

// lineAt is the index of the line that holds an offset.
func (x *excerpt) lineAt(offset int) int {
	next, _ := slices.BinarySearch(x.starts, offset+1)
	return min(next, len(x.changed)) - 1
}

// codeLine is the code of a line, and "" for a line out of view.
func (x *excerpt) codeLine(index int) string {
	if index < 0 || index >= len(x.changed) {
		return ""
	}
	return x.Code[x.starts[index] : x.starts[index+1]-1]
}

// textLine is a line as it was written, without the space around it.
func (x *excerpt) textLine(index int) string {
	return strings.TrimSpace(x.Text[x.starts[index]:x.starts[index+1]])
}

func (x *excerpt) code(r lex.Range) string { return x.Code[r.Start:r.End] }
func (x *excerpt) text(r lex.Range) string { return x.Text[r.Start:r.End] }
