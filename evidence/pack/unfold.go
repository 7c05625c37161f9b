package pack

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// inPlace writes a neighbour as lines of the diff, if it lies in a function that is folded there. A stale use keeps its caption, which is a warning.
func (f *filling) inPlace(parts []neighbors.Neighbor) []piece {
	n := parts[0]
	l, span := f.plan.files[n.Path], syntax.Span{Start: n.Start, End: parts[len(parts)-1].End}
	if l == nil || n.Relation == neighbors.StaleUse || !f.slice.holdsAll(n.Path) || !slices.ContainsFunc(l.folded, func(function syntax.Symbol) bool {
		header := syntax.Span{Start: function.Line, End: function.Line}
		return function.FullName() == n.In && function.Line < span.Start && span.End <= function.End && l.Shown.Has(header)
	}) {
		return nil
	}
	w := l.newWriter(f.plan, l.Head.Lines().Count(), "")
	for _, part := range parts {
		w.next.marker = foldedNote
		w.source(l.Head.Lines(), part.Span)
		w.cut(sameFunction)
	}
	return w.pieces
}

// unfold puts each of some pieces after the lines above it, and drops the notes of the folds that this closes.
func unfold(diff, unfolded []piece) []piece {
	diff = slices.Clone(diff)
	for _, p := range unfolded {
		for i, above := range slices.Backward(diff) {
			if above.path == p.path && above.head.Start > 0 && above.head.End < p.head.Start {
				diff = slices.Insert(diff, i+1, p)
				break
			}
		}
	}
	for i, p := range diff {
		if p.marker == foldedNote && i > 0 && diff[i-1].head.End+1 == p.head.Start {
			diff[i].marker = ""
		}
	}
	return diff
}
