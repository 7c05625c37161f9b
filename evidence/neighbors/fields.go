package neighbors

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// findFieldUses finds who else reads what the change writes, and who writes what it reads.
func (s *search) findFieldUses(leads []lead) {
	followed := map[string]bool{}
	assigned := slices.DeleteFunc(slices.Clone(leads), func(l lead) bool { return l.Access != names.Write || l.Key || l.cues[besideEdit] > 0 })
	for _, l := range slices.Concat(assigned, leads) {
		if l.isState() && !followed[l.Name] && len(followed) <= s.Effort/4 {
			followed[l.Name] = true
			s.findUsesOf(l, s.near())
		}
	}
}

func (s *search) findUsesOf(l lead, scope names.Scope) {
	var all []names.Definition
	if len(l.means) > 0 {
		all = s.Definitions(l.Name, scope)
	}
	var candidates []candidate
	for _, use := range s.Uses(l.Name, scope) {
		if use.Test || use.Access == names.Import || s.isSeen(use.File, use.Line) || use.File == l.File && use.Line == l.Line {
			continue
		} else if tie := s.sameState(l, use, all); tie != names.Untied && use.BoundAt() == 0 {
			candidates = append(candidates, ofUse(use, l.weigh(use).tied(tie)))
		}
	}
	s.keepUses(FieldUse, l.Name, candidates)
}

// isState says whether a lead is a field, a variable or a constant. Where fields are not declared, any member that is not called is one.
func (l lead) isState() bool {
	if len(l.means) == 0 {
		isEnd := l.Next() == "" && !l.IsThroughImport() // As c is in a.b.c.
		return l.Access != names.Call && l.Qualifier != "" && (isSelf(l.Qualifier) || names.Distinctive(l.Name) || isEnd)
	}
	d := l.means[0]
	return d.Kind == syntax.Field || d.Kind == syntax.Value && l.Access != names.Call || d.Kind == syntax.Function && d.Owner != "" && l.Access != names.Call && !d.IsConstructor()
}

// sameState says how surely a use is of a lead's state. A common word needs more than its spelling.
func (s *search) sameState(l lead, use names.Use, all []names.Definition) names.Tie {
	const fewFiles = 10
	travels := isConstant(l.Name) || !isSelf(l.Qualifier) && l.Qualifier != "?" // Such a receiver means the same in other files.
	tie, isLike := names.Untied, (use.Path == s.Head.Path || travels) && use.Qualifier != "" && use.Qualifier == l.Qualifier
	switch {
	case len(l.means) > 0:
		tie = s.Tie(use, l.means[0], all)
	case isLike && use.Path == s.Head.Path && use.Outline().At(use.Line).Owner == l.Outline().At(l.Line).Owner:
		tie = names.Own
	case use.Qualifier != "":
		tie = names.Likely
	}
	switch {
	case tie >= names.Resolved, tie > names.Untied && (names.Distinctive(l.Name) || s.Count(l.Name) <= fewFiles):
		return tie
	case isLike:
		return max(tie, names.Likely)
	}
	return names.Untied
}

func isSelf(qualifier string) bool { return qualifier == "self" || qualifier == "this" }

// weigh tells how another use of a lead's state bears on it. Two reads cannot disturb each other.
func (l lead) weigh(use names.Use) cues {
	writes, written := l.Access == names.Write, use.Access == names.Write
	return l.cues.where(isConstantUse, isConstant(l.Name)).where(isFieldUse, !isConstant(l.Name)).
		where(readsWritten, writes && !written).where(writesRead, !writes && written).where(bothWrite, writes && written)
}
