package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// An excerpt is a lexed run of lines from one side of a file: a hunk, or the whole file.
type excerpt struct {
	links map[int]link
	lex.Source
	// firstLine is the number in the file of the line with index 0.
	firstLine int
	// starts holds the offset of each line, and then the end of the text.
	starts []int
	states []lineState
}

// lineState is what the change did to a line.
type lineState uint8

const (
	untouched lineState = iota
	// followsCut is an untouched line right below removed ones.
	followsCut
	// changed is added, or on the base side removed.
	changed
)

func stateOf(mark, previousMark byte) lineState {
	switch {
	case mark != ' ':
		return changed
	case previousMark == '-':
		return followsCut
	}
	return untouched
}

// excerptsOf is the whole file if its text is there, and else one side of each hunk.
func excerptsOf(syntax *lex.Syntax, file report.File, mark byte) (all []*excerpt) {
	if file.HeadText != "" {
		return []*excerpt{fileExcerpt(syntax, file)}
	}
	for _, hunk := range file.Hunks {
		all = append(all, hunkExcerpt(syntax, hunk, mark))
	}
	return all
}

// hunkExcerpt is one side of a hunk: its context and its lines with the given mark.
func hunkExcerpt(syntax *lex.Syntax, hunk report.Hunk, mark byte) *excerpt {
	x := &excerpt{firstLine: hunk.NewStart}
	if mark == '-' {
		x.firstLine = hunk.OldStart
	}
	var text strings.Builder
	text.Grow(len(hunk.Text))
	previous := byte(' ')
	for line := range sdk.Lines(hunk) {
		if line.Mark == mark || line.Mark == ' ' {
			x.addLine(&text, line.Text, stateOf(line.Mark, previous))
		}
		previous = line.Mark
	}
	return x.lex(syntax, text.String())
}

// fileExcerpt is the whole new file, which leaves no doubt about where a hunk starts.
func fileExcerpt(syntax *lex.Syntax, file report.File) *excerpt {
	x := &excerpt{firstLine: 1}
	var text strings.Builder
	text.Grow(len(file.HeadText) + 1)
	for line := range strings.Lines(file.HeadText) {
		x.addLine(&text, strings.TrimRight(line, "\r\n"), untouched)
	}
	for _, hunk := range file.Hunks {
		previous := byte(' ')
		for line := range sdk.Lines(hunk) {
			if line.Mark != '-' && 0 < line.Number && line.Number <= len(x.states) {
				x.states[line.Number-1] = stateOf(line.Mark, previous)
			}
			previous = line.Mark
		}
	}
	return x.lex(syntax, text.String())
}

func (x *excerpt) addLine(text *strings.Builder, line string, state lineState) {
	x.starts, x.states = append(x.starts, text.Len()), append(x.states, state)
	text.WriteString(line)
	text.WriteByte('\n')
}

func (x *excerpt) lex(syntax *lex.Syntax, text string) *excerpt {
	x.starts, x.links = append(x.starts, len(text)), map[int]link{}
	if x.firstLine <= 1 {
		x.Source = syntax.File(text)
	} else {
		x.Source = syntax.Fragment(text)
	}
	if syntax.CaselessCalls {
		x.lowerCalls()
	}
	return x
}

// mayBeMisread says whether a hunk's start decides that an offset is no code. A comment that its own line shows is sure.
func (x *excerpt) mayBeMisread(line, at int) bool {
	return x.firstLine > 1 && (x.Code[at] == lex.Filler || !strings.ContainsAny(x.Text[max(x.starts[line], at-nearBytes):at], "#/*"))
}

// lowerCalls spells each name that arguments follow as the patterns do.
func (x *excerpt) lowerCalls() {
	text, code := []byte(x.Text), []byte(x.Code)
	for at, word := range lex.Words(x.Code) {
		after, lower := strings.TrimLeft(x.Code[at+len(word):], " "), strings.ToLower(word)
		if lower != word && len(lower) == len(word) && hasPrefix(after, "(", "'", `"`, "$") && !strings.HasSuffix(x.Code[:at], "$") {
			copy(text[at:], lower)
			copy(code[at:], lower)
		}
	}
	x.Text, x.Code = string(text), string(code)
}

// nearsChange says whether a match that starts on the line could reach one that the change touched.
func (x *excerpt) nearsChange(line int) bool {
	const usualContext = 3
	return slices.Max(x.states[line:min(line+usualContext+1, len(x.states))]) > untouched
}

// lineAt is the index of the line that holds an offset.
func (x *excerpt) lineAt(offset int) int {
	next, _ := slices.BinarySearch(x.starts, offset+1)
	return min(next, len(x.states)) - 1
}

// lineSpan is a line without its end, cut short if it is very long. It is empty for a line out of view.
func (x *excerpt) lineSpan(index int) lex.Range {
	if index < 0 || index >= len(x.states) {
		return lex.Range{}
	}
	return lex.Range{Start: x.starts[index], End: min(x.starts[index+1]-1, x.starts[index]+farBytes)}
}

func (x *excerpt) codeLine(index int) string { return x.code(x.lineSpan(index)) }

// textLine is a line as it was written, without the space around it.
func (x *excerpt) textLine(index int) string { return strings.TrimSpace(x.text(x.lineSpan(index))) }

func (x *excerpt) code(r lex.Range) string { return x.Code[r.Start:r.End] }
func (x *excerpt) text(r lex.Range) string { return x.Text[r.Start:r.End] }
