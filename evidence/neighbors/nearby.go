package neighbors

import (
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// findRest offers the parts of the edited functions that folding left out, if they are near the edits or share a name with them.
func (s *search) findRest() {
	const reach = 2 * partLines
	var candidates []candidate
	for _, function := range s.Enclosing {
		for _, gap := range s.Shown.Missing(syntax.Span{Start: function.Line, End: function.End}) {
			for _, part := range partsOf(s.Head, gap) {
				distance := function.Len()
				for _, edit := range s.Edits {
					distance = min(distance, max(part.Start-edit.End, edit.Start-part.End, 0))
				}
				if distance <= reach || s.shared(s.Head, part, "") > 0 {
					candidates = append(candidates, candidate{s.Head, part.Start, part, function.FullName(), cues{isRest: 1}.with(fromEdit, doublings(distance/8))})
				}
			}
		}
	}
	s.keep(Rest, "", candidates, mostUses)
}

// findKindred finds the places in the file that share several names with the edits, or one name and most of their function's.
// It needs no name resolved, and so finds the other half of a pair where nothing is declared.
func (s *search) findKindred() {
	var candidates []candidate
	for _, function := range s.Head.Outline().Symbols {
		if function.Kind != syntax.Function {
			continue
		}
		for _, part := range partsOf(s.Head, syntax.Span{Start: function.Line, End: function.End}) {
			if s.Shown.Overlaps(part) || s.Head.Outline().At(part.Start).Span != function.Span || s.Head.Outline().At(part.End).Span != function.Span {
				continue
			}
			if shared := s.shared(s.Head, part, ""); shared > 1 || (shared > 0 || part.Start == function.Line) && s.isAkin(function) {
				candidates = append(candidates, candidate{s.Head, part.Start, part, function.FullName(), cues{isKindred: 1}})
			}
		}
	}
	s.keep(Kindred, "", candidates, mostUses)
}
