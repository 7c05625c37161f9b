package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Draft is a file with some fixes applied. Each is kept as a range of bytes, so that several can share a line.
type Draft struct {
	original, current *file
	taken             []splice
}

// A splice puts text in place of a range of bytes.
type splice struct {
	start, end int
	text       string
}

// NewDraft has no fixes yet.
func NewDraft(path, text string) Draft {
	f := newFile(path, text)
	return Draft{original: f, current: f}
}

// Text is the file with its fixes.
func (d Draft) Text() string { return d.current.text }

// With adds those of a fix's edits that are for this file. They count the lines of the file as it first was.
// The fix lays claim to the columns of its signal, if it has one, so that a match and one within it are never both rewritten.
func (d Draft) With(edits []report.Edit, of report.Signal) (Draft, error) {
	f := d.original
	d.taken = slices.Clone(d.taken)
	for _, edit := range edits {
		if edit.Path != f.path {
			continue
		}
		fixed, err := report.Apply(f.path, f.text, []report.Edit{edit})
		if err != nil {
			return d, err
		}
		start, end := f.span(edit)
		was, now := f.text[start:end], fixed[start:len(fixed)-len(f.text)+end]
		mostBefore, mostAfter := len(was), len(was)
		if of.Column > 0 && len(edits) == 1 && of.Path == f.path && of.EndLine-of.Line == edit.LastLine()-edit.StartLine {
			mostBefore, mostAfter = f.offset(edit.StartLine, of.Column)-start, end-f.offset(edit.LastLine(), of.EndColumn)
		}
		s := narrowed(was, now, mostBefore, mostAfter)
		d.taken = append(d.taken, splice{start + s.start, start + s.end, s.text})
	}
	slices.SortStableFunc(d.taken, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var text strings.Builder
	done := 0
	for i, s := range d.taken {
		if s.start < done || i > 0 && s.start == d.taken[i-1].start {
			return d, fmt.Errorf("another fix changes the same code in %s", f.path)
		}
		if i > 0 && f.joins(f.text[done:s.start], s.text) {
			return d, fmt.Errorf("it and the fix above it in %s could be read as one statement", f.path)
		}
		text.WriteString(f.text[done:s.start] + s.text)
		done = s.end
	}
	fixed := text.String() + f.text[done:]
	if err := d.current.accepts(fixed); err != nil {
		return d, err
	}
	d.current = newFile(f.path, fixed)
	return d, nil
}

// joins says whether a text could carry on the statement that ends before a gap, as [a] does in JavaScript.
func (f *file) joins(gap, text string) bool {
	if strings.IndexAny(text, "([`+-/<") != 0 || !strings.Contains(gap, "\n") {
		return false
	}
	row := language.ForText(f.path, f.text)
	return !slices.Contains([]string{"go", "kotlin", "python", "ruby"}, row.Name) && strings.TrimSpace(row.Syntax.File(gap).Code) == ""
}

func (f *file) offset(line, column int) int {
	characters := []rune(strings.TrimPrefix(f.text[f.starts[line-1]:f.starts[line]], "\ufeff"))
	return f.starts[line] - len(string(characters[min(max(column-1, 0), len(characters)):]))
}

// narrowed is what two texts do not share at their start and their end, of which it leaves out at most so many bytes.
func narrowed(was, now string, mostBefore, mostAfter int) splice {
	shorter, before, after := min(len(was), len(now)), 0, 0
	for before < min(mostBefore, shorter) && was[before] == now[before] {
		before++
	}
	for after < min(mostAfter, shorter-before) && was[len(was)-1-after] == now[len(now)-1-after] {
		after++
	}
	return splice{before, len(was) - after, now[before : len(now)-after]}
}
