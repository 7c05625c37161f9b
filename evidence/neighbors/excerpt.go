package neighbors

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// The sizes of excerpts, in lines.
const (
	// partLines is the length of the parts into which a longer function is cut, so that each can earn its place.
	partLines    = 12
	commentLines = 4
	userLines    = 10
	testLines    = 24
	// A use comes with nearLines on one side and farLines on the other.
	nearLines = 2
	farLines  = 4
)

// candidate is a place that may become a neighbour.
type candidate struct {
	file *names.File
	line int
	span syntax.Span
	in   string
	cues cues
}

// ofDefinition shows the start of a definition. A long comment is left out where there is a body to read instead.
func ofDefinition(d names.Definition, c cues) candidate {
	span := names.Trimmed(d.Symbol)
	if d.Kind == syntax.Function && d.Line-span.Start > commentLines {
		span.Start = d.Line
	}
	if parts := partsOf(d.File, syntax.Span{Start: d.Header().End, End: d.End}); len(parts) > 0 {
		span.End = parts[0].End
	}
	return candidate{d.File, d.Line, span, d.FullName(), c}
}

// partsOf cuts lines into runs of about partLines, at blank lines where it can, and leaves out those that hold no code.
func partsOf(f *names.File, span syntax.Span) (parts []syntax.Span) {
	for span.Len() > 0 {
		part := span
		if span.Len() > partLines*3/2 {
			part.End = span.Start + partLines - 1
			for end := part.End - partLines/3; end < part.End+partLines/3; end++ {
				if syntax.Indent(f.Lines().Line(end+1)) < 0 {
					part.End = end
					break
				}
			}
		}
		if span.Start = part.End + 1; !isFiller(f.Code().Text(part)) {
			parts = append(parts, part)
		}
	}
	return parts
}

func isFiller(code string) bool { return strings.Trim(code, " \t\r\n{}();") == "" }

// ofUse shows a use's function where that is short, and otherwise the lines around it.
func ofUse(use names.Use, c cues) candidate {
	line := syntax.Span{Start: use.Line, End: use.Line}
	around, span, limit := use.Outline().At(use.Line), use.Lines().Around(line, nearLines), userLines
	if use.Test {
		limit = testLines
	}
	switch body := (syntax.Span{Start: min(around.Line, use.Line), End: around.End}); {
	case use.Access == names.Import:
		span = line
	case around.Kind == "", around.Len() == 1:
	case body.Len() <= limit:
		span = body
	case use.Access == names.Read: // What is done with a value comes after it.
		span = syntax.Span{Start: max(use.Line-nearLines, body.Start), End: min(use.Line+farLines, body.End)}
	default:
		span = syntax.Span{Start: max(min(span.Start-1, guardOf(use)), body.Start), End: min(span.End, body.End)}
	}
	return candidate{use.File, use.Line, span, around.FullName(), c}
}

// guardOf is the line that opens the block around a write, if that is near: when it happens says as much as what it does.
func guardOf(use names.Use) int {
	const reach = 8
	depth := syntax.Indent(use.Code().Line(use.Line))
	for line := use.Line - 1; use.Access == names.Write && line >= max(1, use.Line-reach); line-- {
		if text := use.Code().Line(line); 0 <= syntax.Indent(text) && syntax.Indent(text) < depth && strings.TrimSpace(text) != "{" {
			return line
		}
	}
	return use.Line
}

// trimmed drops the blank lines at the ends of an excerpt, and the closing brackets with which it begins.
func (c candidate) trimmed() syntax.Span {
	span := c.span
	for span.Len() > 1 && isFiller(c.file.Lines().Line(span.Start)) {
		span.Start++
	}
	for span.Len() > 1 && syntax.Indent(c.file.Lines().Line(span.End)) < 0 {
		span.End--
	}
	return span
}
