package neighbors

import (
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// The longest excerpts, in lines, and the margin around a use whose block is longer.
const (
	maxDefinitionLines = 40
	maxCallerLines     = 24
	maxTestLines       = 36
	useMargin          = 4
)

// excerpt returns the lines to show for a place: its declaration where that is short, or else a window.
func excerpt(p place) syntax.Span {
	line, limit := syntax.Span{Start: p.line, End: p.line}, maxCallerLines
	if p.use == imports {
		return line
	} else if p.test {
		limit = maxTestLines
	}
	for _, symbol := range p.outline().Enclosing(line) {
		if p.use == defines {
			return syntax.Span{Start: symbol.Start, End: min(symbol.End, p.line+maxDefinitionLines)}
		} else if symbol.Len() <= limit && symbol.Len() > 1 {
			return symbol.Span
		}
	}
	return p.lines().Around(line, useMargin)
}
