package neighbors

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// The longest excerpts, in lines, and the margin around a use whose block is longer.
const (
	maxDefinitionLines = 40
	maxCallerLines     = 24
	maxTestLines       = 36
	useMargin          = 4
)

// continues says whether a line belongs to the block before it, though it is indented no deeper.
func continues(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.IndexByte(")]}{", line[0]) >= 0 || line == "end" || line == "where" || strings.HasPrefix(line, "rescue")
}

func isPreamble(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.IndexByte("@#/*", line[0]) >= 0
}

// block returns the lines that the one at head opens, going by indentation, and a few comments
// and decorators above it. It stops one line past limit.
func block(lines syntax.Lines, head, limit int) syntax.Span {
	span, depth := syntax.Span{Start: head, End: head}, syntax.Indent(lines.Line(head))
	for span.Start > max(1, head-6) && isPreamble(lines.Line(span.Start-1)) {
		span.Start--
	}
	for next := head + 1; next <= lines.Count() && span.Len() <= limit; next++ {
		line := lines.Line(next)
		switch width := syntax.Indent(line); {
		case width > depth, width == depth && continues(line):
			span.End = next
		case width >= 0:
			return span
		}
	}
	return span
}

// around returns the widest block of at most limit lines that holds a line, which is its function where that is short.
func around(lines syntax.Lines, line, limit int) syntax.Span {
	here := syntax.Span{Start: line, End: line}
	best, depth := here, syntax.Indent(lines.Line(line))+1
	for head := line; head > max(0, line-limit) && depth > 0; head-- {
		text := lines.Line(head)
		if width := syntax.Indent(text); width >= 0 && width < depth && !continues(text) {
			span := block(lines, head, limit)
			if span.Len() > limit {
				break
			}
			if depth = width; span.Contains(here) {
				best = span
			}
			if head != line && opensFunction(text) {
				return best
			}
		}
	}
	if depth == 0 && best.Len() > 1 {
		return best
	}
	margin := lines.Around(here, useMargin)
	return syntax.Span{Start: min(best.Start, margin.Start), End: max(best.End, margin.End)}
}

func opensFunction(line string) bool {
	line = strings.TrimSpace(line)
	switch line[:max(0, strings.IndexAny(line, " ("))] {
	case "def", "async", "fn", "pub", "fun", "func", "function", "public", "private", "protected", "it", "test":
		return true
	}
	return false
}

// excerpt returns the lines to show for a place.
func excerpt(p place) syntax.Span {
	switch {
	case p.use == defines:
		return block(p.lines(), p.line, maxDefinitionLines)
	case p.use == imports:
		return syntax.Span{Start: p.line, End: p.line}
	case p.test:
		return around(p.lines(), p.line, maxTestLines)
	}
	return around(p.lines(), p.line, maxCallerLines)
}
