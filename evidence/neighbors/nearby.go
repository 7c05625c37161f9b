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
				if distance <= reach || s.topic.strength(s.Head.Lines().Text(part), "") > 0 {
					candidates = append(candidates, candidate{s.Head, part.Start, part, function.FullName(), cues{isRest: 1}.with(fromEdit, doublings(distance/8))})
				}
			}
		}
	}
	s.keep(Rest, "", candidates, 2*mostUses)
}

// keepUses keeps the best uses of a name. Of the first few it offers what comes after, where a value is taken further.
func (s *search) keepUses(relation Relation, name string, uses []candidate) {
	const widened = 3
	for i, c := range uses { // The more there are, the less likely any one is to matter.
		uses[i].cues = c.cues.with(amongUses, doublings(len(uses)))
	}
	kept := s.keep(relation, name, uses, mostUses)
	var after []candidate
	for _, c := range kept[:min(len(kept), widened)] {
		function := c.file.Outline().At(c.line)
		span := syntax.Span{Start: c.span.End + 1, End: min(function.End, c.span.End+partLines-1)}
		if function.Kind == syntax.Function && span.Len() > 0 && !syntax.IsFiller(c.file.Code().Text(span)) && !s.isSeen(c.file, span.Start) {
			after = append(after, candidate{c.file, span.Start, span, c.in, c.cues.with(afterUse, 1)})
		}
	}
	s.keep(Rest, name, after, len(after))
}
