package neighbors

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// resolve finds what a use means at the head. One on a removed line leads at first to the base's version of the file.
func (s *search) resolve(use names.Use) (means []names.Definition, tie names.Tie) {
	found, tie := s.Resolve(use)
	if tie == names.Untied && s.isTelling(use) {
		found, tie = s.Definitions(use.Name, s.near()), names.Likely
		found = slices.DeleteFunc(found, func(d names.Definition) bool { return d.Test || d.Kind != syntax.Function })
	}
	for _, d := range found {
		versions := []names.Definition{d}
		if d.File == s.Base {
			versions = s.Head.Definitions(names.Key(d.Name))
		}
		for _, now := range versions {
			if now.Owner == d.Owner && !slices.Contains(means, now) {
				means = append(means, now)
			}
		}
	}
	return means, tie
}

// isTelling knows a method's call whose name is too rare to be a library's, and so needs no receiver's type.
func (s *search) isTelling(use names.Use) bool {
	const fewFiles, longName = 16, 12
	if use.Access != names.Call || use.Qualifier == "" || use.IsThroughImport() {
		return false
	}
	return (names.Distinctive(use.Name) || len(use.Name) >= longName || use.Qualifier == "this") && s.Count(use.Name) <= fewFiles
}

// tiedUses are those that mean a definition at least as surely as they mean any other. With alone, more surely.
// Otherwise a call of the method that it overrides counts too.
func (s *search) tiedUses(d names.Definition, files int, alone bool) (uses []names.Use, ties []names.Tie) {
	name, scope := calledAs(d), names.Scope{Home: d.File, Files: files}
	all := s.Definitions(name, scope)
	if s.Count(name) > files {
		s.omit("uses of "+name+" in other places", "common name", "uses:"+name)
	}
	overridden := slices.DeleteFunc(slices.Clone(all), func(other names.Definition) bool { return alone || !s.overrides(d, other) })
	for _, use := range s.Uses(name, scope) {
		if s.isSeen(use.File, use.Line) || d.IsConstructor() && use.Access != names.Call || use.BoundAt() > 0 {
			continue
		}
		tie := s.Tie(use, d, all)
		for _, base := range overridden {
			tie = max(tie, s.Tie(use, base, all))
		}
		// A file that has lost a definition no longer hides others, such as that one where it has moved to.
		if d.File == s.Base && use.Path == s.Head.Path && tie > names.Untied || tie == names.Untied && !alone && s.isTelling(use) {
			tie = names.Likely
		}
		if tie > names.Untied && !s.meansAnother(use, d, all, func(other names.Tie) bool { return other > tie || alone && other == tie }) {
			uses, ties = append(uses, use), append(ties, tie)
		}
	}
	return uses, ties
}

func (s *search) meansAnother(use names.Use, d names.Definition, all []names.Definition, wins func(names.Tie) bool) bool {
	return slices.ContainsFunc(slices.Concat(all, use.Definitions(use.Name)), func(other names.Definition) bool {
		isSame := other.Path == d.Path && (other.Owner == d.Owner || d.IsConstructor())
		return !isSame && other.Kind != syntax.Signature && wins(s.Tie(use, other, all))
	})
}

func (s *search) isOverride(d names.Definition) bool {
	return d.Kind == syntax.Function && d.Owner != "" && !d.Test && len(s.Bases(d.Owner, d.File)) > 0 &&
		slices.ContainsFunc(s.Definitions(names.Key(d.Name), s.near()), func(other names.Definition) bool { return s.overrides(d, other) })
}

func (s *search) overrides(d, other names.Definition) bool {
	return d.Owner != "" && (slices.Contains(s.Bases(d.Owner, d.File), other.Owner) || other.Kind == syntax.Signature && mayImplement(d, other))
}

// mayImplement is for Go, which names no interfaces, so that the same name and parameters must do.
func mayImplement(d, namesake names.Definition) bool {
	return d.Language.Family == "go" && d.Arity() == namesake.Arity()
}
