package neighbors

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// findFieldUses finds who else reads what the change writes, and who writes what it reads.
func (s *search) findFieldUses(leads []lead) {
	followed := map[string]bool{}
	for _, l := range slices.Concat(slices.DeleteFunc(slices.Clone(leads), func(l lead) bool { return l.Access != names.Write || l.Key || l.beside }), leads) { // What is assigned comes first.
		if !l.isState() || followed[l.Name] || len(followed) == maxFields {
			continue
		}
		followed[l.Name] = true
		all := s.Definitions(l.Name, names.Scope{Home: s.Head, Files: nearFiles})
		uses := slices.DeleteFunc(s.Uses(l.Name, names.Scope{Home: s.Head, Files: nearFiles}), func(use names.Use) bool {
			return use.Test || use.Access == names.Import || s.isSeen(use.File, use.Line) || s.sameState(l, use, all) == names.Untied || use.BoundAt() > 0
		})
		var candidates []candidate
		for _, use := range uses {
			candidates = append(candidates, s.ofUse(use, l.weigh(use)-min(len(uses)/2, 15)-s.commonness(l.Name)/3-doubt(s.sameState(l, use, all))))
		}
		s.keep(FieldUse, l.Name, candidates, mostUses)
	}
}

// isState says whether a lead is a field, a variable or a constant. Where fields are not declared, any member of self that is not called is one.
func (l lead) isState() bool {
	if len(l.means) == 0 {
		return l.Access != names.Call && (l.Qualifier == "self" || l.Qualifier == "this" || l.Qualifier != "" && names.Distinctive(l.Name))
	}
	d := l.means[0]
	return d.Kind == syntax.Field || d.Kind == syntax.Value && l.Access != names.Call || d.Kind == syntax.Function && d.Owner != "" && l.Access != names.Call && !d.IsConstructor()
}

// sameState says how surely a use is of a lead's state. A plain word needs more than its spelling.
func (s *search) sameState(l lead, use names.Use, all []names.Definition) names.Tie {
	tie, isLike := names.Untied, (use.Path == s.Head.Path || isConstant(l.Name)) && use.Qualifier != "" && use.Qualifier == l.Qualifier
	switch {
	case len(l.means) > 0:
		tie = s.Tie(use, l.means[0], all)
	case isLike && use.Outline().At(use.Line).Owner == l.Outline().At(l.Line).Owner:
		tie = names.Own
	case use.Qualifier != "":
		tie = names.Likely
	}
	switch {
	case tie >= names.Resolved, tie > names.Untied && names.Distinctive(l.Name):
		return tie
	case isLike:
		return max(tie, names.Likely)
	}
	return names.Untied
}

// weigh scores another use of a lead's state. Two reads cannot disturb each other, unless one makes a choice that the other acts on.
func (l lead) weigh(use names.Use) int {
	score, code := fieldScore, use.Code().Line(use.Line)
	switch writes := l.Access == names.Write; {
	case isConstant(l.Name) && l.Qualifier != "":
		score += 6
	case isConstant(l.Name):
		score -= 18
	case writes && l.Next() != "" && l.Next() == use.Next():
		score += 15 // The two set the same thing.
	case writes && use.Access == names.Write:
		score -= 10
	case !writes && use.Access != names.Write:
		score -= 25
	}
	if use.Access != names.Write && slices.ContainsFunc([]string{"if ", "if(", "case ", "while", "==", "&&"}, func(test string) bool { return strings.Contains(code, test) }) {
		score += 4
	}
	if strings.Contains(code, l.Name+" = ") {
		score += 6
	}
	if l.gone || l.beside {
		score -= l.distance() - 8
	}
	return score
}
