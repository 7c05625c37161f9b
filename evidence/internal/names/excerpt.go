package names

import (
	"cmp"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// maxCommentLines keeps a licence or an essay from coming with the declaration under it.
const maxCommentLines = 8

// Trimmed is a symbol's span without the top of a long comment.
func Trimmed(symbol syntax.Symbol) syntax.Span {
	return syntax.Span{Start: max(symbol.Start, symbol.Line-maxCommentLines), End: symbol.End}
}

// Echoes adds to shown up to room more lines of span: those around the given words, the rarest there first.
func (f *File) Echoes(shown syntax.Spans, span syntax.Span, words []string, margin, room int) syntax.Spans {
	common := max(room/8, 5)
	var echoes [][]int
	text, offset := f.Code().Text(span), f.Code().Offset(span.Start)
	for _, word := range words {
		var lines []int
		for at := range offsetsOf(text, word) {
			lines = append(lines, f.Code().At(offset+at))
		}
		if lines = slices.Compact(lines); len(lines) <= common {
			echoes = append(echoes, lines)
		}
	}
	slices.SortStableFunc(echoes, func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
	for _, line := range slices.Concat(echoes...) {
		window := syntax.Span{Start: max(line-margin, span.Start), End: min(line+margin, span.End)}
		if shown.Has(syntax.Span{Start: line, End: line}) {
			continue
		}
		if room -= window.Len(); room < 0 {
			break
		}
		shown = shown.Add(window)
	}
	return shown
}
