package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// Span is a run of lines, counted from 1, with both ends included.
type Span struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

// Len is the number of lines.
func (s Span) Len() int { return s.End - s.Start + 1 }

// Contains says whether all of other lies in s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps says whether the two share a line.
func (s Span) Overlaps(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Spans is a set of lines. Its spans are in order, and no two touch.
type Spans []Span

// from is the index of the first span that ends at or after line.
func (set Spans) from(line int) int {
	i, _ := slices.BinarySearchFunc(set, line, func(s Span, line int) int { return cmp.Compare(s.End, line) })
	return i
}

// Add returns the set with the lines of span. Like append, it may reuse the set's memory.
func (set Spans) Add(span Span) Spans {
	if span.Len() <= 0 {
		return set
	}
	first := set.from(span.Start - 1)
	last := first
	for ; last < len(set) && set[last].Start <= span.End+1; last++ {
		span = Span{min(span.Start, set[last].Start), max(span.End, set[last].End)}
	}
	return slices.Replace(set, first, last, span)
}

// Missing returns the parts of span that the set lacks.
func (set Spans) Missing(span Span) []Span {
	var missing []Span
	for _, held := range set[set.from(span.Start):] {
		if held.Start > span.End {
			break
		}
		if held.Start > span.Start {
			missing = append(missing, Span{span.Start, held.Start - 1})
		}
		span.Start = held.End + 1
	}
	if span.Len() > 0 {
		missing = append(missing, span)
	}
	return missing
}

// Has says whether the set holds every line of span.
func (set Spans) Has(span Span) bool {
	i := set.from(span.Start)
	return i < len(set) && set[i].Contains(span)
}

// Overlaps says whether the set holds any line of span.
func (set Spans) Overlaps(span Span) bool {
	i := set.from(span.Start)
	return i < len(set) && set[i].Overlaps(span)
}

// Lines is a text, indexed by its LF-delimited lines.
type Lines struct {
	text string
	// starts holds the offset of each line, and then the text's length.
	starts []int
}

// NewLines indexes text.
func NewLines(text string) Lines {
	starts := make([]int, 1, strings.Count(text, "\n")+2)
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return Lines{text, starts}
}

// Count is the number of lines.
func (l Lines) Count() int { return len(l.starts) - 1 }

// Text returns the lines of span with their terminators.
func (l Lines) Text(span Span) string { return l.text[l.starts[span.Start-1]:l.starts[span.End]] }

// Whole is the text.
func (l Lines) Whole() string { return l.text }

// Line returns one line with its terminator.
func (l Lines) Line(number int) string { return l.Text(Span{number, number}) }

// At is the number of the line that holds the byte at offset.
func (l Lines) At(offset int) int {
	number, _ := slices.BinarySearch(l.starts, offset+1)
	return number
}

// Around widens span by margin lines at each end, within the text.
func (l Lines) Around(span Span, margin int) Span {
	return Span{max(span.Start-margin, 1), min(span.End+margin, l.Count())}
}

// Offset is where a line begins, or the text's length for a line past the end.
func (l Lines) Offset(number int) int { return l.starts[min(number-1, l.Count())] }

// Indent is the width of a line's leading white space, or -1 for a blank line.
func Indent(line string) int {
	rest := strings.TrimLeft(line, " \t\r")
	if rest == "" || rest[0] == '\n' {
		return -1
	}
	return len(line) - len(rest)
}

// IsFiller says whether code holds nothing but white space, brackets and semicolons.
func IsFiller(code string) bool { return strings.Trim(code, " \t\r\n{}();") == "" }
