package neighbors

import (
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// findRest offers the parts of the edited functions that folding left out, if they are near the edits or share a word with them.
func (s *search) findRest() {
	const reach = 3 * partLines
	var candidates []candidate
	for _, function := range s.Enclosing {
		for _, gap := range s.Shown.Missing(syntax.Span{Start: function.Line, End: function.End}) {
			for _, part := range partsOf(s.Head, gap) {
				distance := function.Len()
				for _, edit := range s.Edits {
					distance = min(distance, max(part.Start-edit.End, edit.Start-part.End, 0))
				}
				if shared := s.topic.strength(s.Head.Lines().Text(part), ""); distance <= reach || shared > 0 {
					candidates = append(candidates, candidate{s.Head, part.Start, part, function.FullName(), cues{isRest: 1}.with(fromEdit, doublings(distance/8)).with(sharedInFunction, shared)})
				}
			}
		}
	}
	s.keep(Rest, "", candidates, 2*mostUses)
}

// flanks offers the lines on either side of a likely excerpt, as far as its declaration goes: the guard before a use, and what takes its value after it.
// A slice of many files has no room for them.
func (s *search) flanks(n Neighbor) (found []Neighbor) {
	const likely, cost = 52, 10
	if s.Effort <= FullEffort/4 || n.Score < likely || n.Relation == Rest || n.Relation == Test || n.Relation == StaleUse {
		return nil
	}
	f := s.Index.File(n.Path)
	around := f.Outline().At((n.Start + n.End) / 2)
	if around.Kind == syntax.Type { // Its other members have nothing to do with this one.
		return nil
	}
	for _, span := range []syntax.Span{{Start: n.Start - partLines + 1, End: n.Start - 1}, {Start: n.End + 1, End: n.End + partLines - 1}} {
		span = syntax.Span{Start: max(span.Start, around.Line, 1), End: min(span.End, around.End)}
		if span.Len() > 0 && !syntax.IsFiller(f.Code().Text(span)) && (!s.isSeen(f, span.Start) || !s.isSeen(f, span.End)) {
			found = append(found, Neighbor{Of: n.Of, Relation: Rest, Symbol: n.Symbol, Path: n.Path, Span: candidate{file: f, span: span}.trimmed(), In: around.FullName(), Score: n.Score - cost})
		}
	}
	return found
}
