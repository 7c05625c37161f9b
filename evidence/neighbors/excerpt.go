package neighbors

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// The sizes of excerpts, in lines.
const (
	// partLines is the length of the parts into which a longer function is cut, so that each can earn its place.
	partLines = 9
	// wholeLines is the most that are not cut.
	wholeLines   = partLines * 3 / 2
	commentLines = 4
	userLines    = 10
	testLines    = 24
)

// candidate is a place that may become a neighbour.
type candidate struct {
	file *names.File
	line int
	span syntax.Span
	in   string
	cues cues
}

func (c candidate) holds(f *names.File, line int) bool {
	return c.file == f && c.span.Start <= line && line <= c.span.End
}

// ofDefinition shows the start of a definition. A long comment is left out where there is a body to read instead.
func ofDefinition(d names.Definition, c cues) candidate {
	span := names.Trimmed(d.Symbol)
	if d.Kind == syntax.Function && d.Line-span.Start > commentLines {
		span.Start = d.Line
	}
	if body := d.Header().End; d.End-body > wholeLines {
		span.End = body + partLines - 1
	}
	return candidate{d.File, d.Line, span, d.FullName(), c}
}

// partsOf cuts lines into runs of about partLines, at blank lines where it can, and leaves out those that hold no code.
func partsOf(f *names.File, span syntax.Span) (parts []syntax.Span) {
	for span.Len() > 0 {
		part := span
		if span.Len() > wholeLines {
			part.End = span.Start + partLines - 1
			for end := part.End - partLines/3; end < part.End+partLines/3; end++ {
				if syntax.Indent(f.Lines().Line(end+1)) < 0 {
					part.End = end
					break
				}
			}
		}
		if span.Start = part.End + 1; !syntax.IsFiller(f.Code().Text(part)) {
			parts = append(parts, part)
		}
	}
	return parts
}

// ofUse shows a use's function where that is short, and otherwise the lines around it.
func ofUse(use names.Use, c cues) candidate {
	line := syntax.Span{Start: use.Line, End: use.Line}
	around, span, limit := use.Outline().At(use.Line), use.Lines().Around(line, besideLines), userLines
	if use.Test {
		limit = testLines
	}
	switch body := (syntax.Span{Start: min(around.Line, use.Line), End: around.End}); {
	case use.Access == names.Import:
		span = line
	case around.Kind == "", around.Len() == 1:
	case body.Len() <= limit:
		span = body
	default:
		span = syntax.Span{Start: max(span.Start, body.Start), End: min(span.End, body.End)}
	}
	return candidate{use.File, use.Line, span, around.FullName(), c}
}

// trimmed drops the closing brackets with which an excerpt begins, and the blank lines and comments with which it ends.
func (c candidate) trimmed() syntax.Span {
	span := c.span
	for span.Len() > 1 && syntax.IsFiller(c.file.Lines().Line(span.Start)) {
		span.Start++
	}
	for span.Len() > 1 && span.End > c.line && strings.TrimSpace(c.file.Code().Line(span.End)) == "" {
		span.End--
	}
	return span
}
