package neighbors

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const (
	mostDefinitions = 3
	// followedLines is how much of a callee is searched for what it calls in turn, and followedCalls how many of those are shown.
	followedLines = 80
	followedCalls = 8
	// mostHops is how far a chain of wrappers is followed.
	mostHops = 3
)

// findDefinitions finds what changed lines call, and the types, constants and fields that they name.
func (s *search) findDefinitions(leads []lead) {
	for _, l := range leads {
		s.define(l.Use, l.means, s.reaching(l.cues, l.Use, l.tie))
	}
}

func (s *search) define(use names.Use, means []names.Definition, route cues) {
	means = fitting(use, means) // Of Type.member, the member is what matters.
	if len(means) > mostDefinitions || len(means) > 0 && means[0].Kind == syntax.Type && use.Access != names.Call && use.Next() != "" ||
		strings.Contains(strings.ToLower(use.Name), "assert") && s.commonness(use.Name) > 0 {
		return
	}
	var candidates []candidate
	for _, d := range means {
		kind := kindOf(use, d)
		c := ofDefinition(d, route.with(kind, 1).where(bareDeclaration, isBare(d)))
		if !s.isSeen(d.File, d.Line) || !s.isSeen(d.File, c.span.End) && d.Kind != syntax.Type {
			candidates = append(candidates, c)
		}
		if kind == isCallee && route[secondHop] == route[throughWrapper] {
			s.keep(Rest, use.Name, s.laterParts(d, c), mostDefinitions+1)
		} else if d.Kind == syntax.Field {
			s.keep(Rest, use.Name, s.siblings(d, c, route), 1)
		}
		if s.Effort > FullEffort/4 && route[secondHop] <= route[throughWrapper] && route[secondHop] < mostHops && route[besideEdit] == 0 && (d.Kind == syntax.Function || d.Kind == syntax.Value) && !s.isSeen(d.File, d.Line) {
			s.follow(d, route.with(secondHop, 1))
		}
		if use.Access == names.Call && route[secondHop] == 0 && isAbstract(d) {
			s.keep(Implementation, use.Name, s.bodiesOf(d, route), mostDefinitions)
		}
	}
	s.keep(Definition, use.Name, candidates, mostDefinitions)
}

func kindOf(use names.Use, d names.Definition) cue {
	switch {
	case d.Kind == syntax.Function && (use.Access == names.Call || d.Owner == ""):
		return isCallee
	case d.Kind == syntax.Type:
		return isType
	}
	return isValue
}

// isBare knows a declaration that tells little more than its name: a field or signature with no comment, or a constant that only numbers a case.
func isBare(d names.Definition) bool {
	words := strings.Fields(strings.TrimRight(d.Code().Line(d.Line), " \t\r\n,;"))
	isOrdinal := len(words) > 0 && len(words[len(words)-1]) <= 2 && strings.Trim(words[len(words)-1], "0123456789") == ""
	return d.Line == d.End && (isOrdinal && isConstant(d.Name) || (d.Kind == syntax.Field || d.Kind == syntax.Signature) && d.Start == d.Line)
}

func isAbstract(d names.Definition) bool {
	return d.Owner != "" && (d.Kind == syntax.Signature || d.Kind == syntax.Function && strings.HasSuffix(strings.TrimSpace(d.Code().Text(d.Header())), ";") && d.Header().End == d.End)
}

// bodiesOf offers what may run when a method with no body is called.
func (s *search) bodiesOf(abstract names.Definition, route cues) (bodies []candidate) {
	all := slices.DeleteFunc(s.Definitions(names.Key(abstract.Name), names.Scope{Home: abstract.File, Files: s.near().Files / 3}), func(d names.Definition) bool {
		return d.Test || d.Kind != syntax.Function || isAbstract(d) || !s.overrides(d, abstract)
	})
	for _, d := range all {
		if !s.isSeen(d.File, d.Line) {
			bodies = append(bodies, ofDefinition(d, route.with(isCallee, 1).with(secondHop, 1).with(amongCalls, doublings(len(all)))))
		}
	}
	return bodies
}

func isMacro(d names.Definition) bool { return strings.HasPrefix(d.Code().Line(d.Line), "#") }

// laterParts offers the rest of a function whose start is offered.
func (s *search) laterParts(d names.Definition, start candidate) (later []candidate) {
	for i, part := range partsOf(d.File, syntax.Span{Start: start.span.End + 1, End: d.End}) {
		if !s.isSeen(d.File, part.Start) {
			later = append(later, candidate{d.File, part.Start, part, start.in, start.cues.with(laterPart, 1+doublings(i+1))})
		}
	}
	return later
}

// siblings offers the members declared next to one, which may be its alternatives.
func (s *search) siblings(d names.Definition, own candidate, route cues) []candidate {
	const before, after = 2, 6
	owner := d.Outline().At(d.Line)
	if owner.Kind != syntax.Type || s.isSeen(d.File, d.Line) {
		return nil
	}
	span := syntax.Span{Start: max(owner.Start, min(own.span.Start, d.Line-before)), End: min(owner.End, d.End+after)}
	return []candidate{{d.File, d.Line, span, owner.FullName(), route.with(isSibling, 1)}}
}

// follow goes on to the rarest calls of a callee, and through an alias. It also finds who else uses what a constructor stores, or a getter reads.
func (s *search) follow(d names.Definition, route cues) {
	const wrapperLines = 3
	var calls []names.Use
	isGetter := d.Kind == syntax.Function && strings.HasPrefix(strings.TrimSpace(d.Code().Text(syntax.Span{Start: min(d.Header().End+1, d.End), End: d.End})), "return ") && d.Len() <= partLines
	for _, use := range s.withoutLogging(d.UsesOn(syntax.Span{Start: d.Line, End: min(d.End, d.Line+followedLines)})) {
		// An overload or a facade's method passes the work on to its namesake.
		switch isCommon := s.commonness(use.Name) > 2 && use.Name != d.Name && (use.Access != names.Call || use.Qualifier != "" || len(d.Definitions(use.Name)) == 0); {
		case isCommon && use.Access != names.Write, use.Name == d.Name && use.Access != names.Call, slices.ContainsFunc(calls, func(c names.Use) bool { return c.Name == use.Name }):
		case use.Access == names.Call, d.Kind == syntax.Value && isMacro(d):
			use.Access = names.Call
			calls = append(calls, use)
		case (use.Access == names.Write && d.IsConstructor() || isGetter && use.Line > d.Line) && use.BoundAt() == 0:
			l := lead{Use: use, cues: route.where(throughWrapper, isGetter)}
			if l.means, l.tie = s.Resolve(use); l.isState() {
				s.findUsesOf(l, names.Scope{Home: d.File, Files: 1})
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b names.Use) int { return s.Count(a.Name) - s.Count(b.Name) })
	route = route.with(amongCalls, doublings(len(calls))).where(throughWrapper, len(calls) == 1 && d.End-d.Header().End <= wrapperLines)
	for _, call := range calls[:min(len(calls), followedCalls)] {
		means, tie := s.resolve(call)
		means = slices.DeleteFunc(means, func(other names.Definition) bool { return other == d })
		s.define(call, means, s.reaching(route, call, tie))
	}
}

// fitting prefers a body to a signature or a type, and then the overloads that take as many arguments as a call gives.
func fitting(use names.Use, means []names.Definition) []names.Definition {
	prefer := func(keep func(names.Definition) bool) {
		if slices.ContainsFunc(means, keep) {
			means = slices.DeleteFunc(slices.Clone(means), func(d names.Definition) bool { return !keep(d) })
		}
	}
	if use.Access != names.Call {
		prefer(func(d names.Definition) bool { return !d.IsConstructor() && d.Kind != syntax.Signature })
		return means[:min(len(means), 1)]
	}
	for _, d := range means {
		for _, symbol := range d.Outline().Symbols {
			if member := (names.Definition{File: d.File, Symbol: symbol}); d.Kind == syntax.Type && member.Owner == d.Name && member.IsConstructor() && !slices.Contains(means, member) {
				means = append(slices.Clip(means), member)
			}
		}
	}
	prefer(func(d names.Definition) bool { return d.Kind == syntax.Function })
	prefer(func(d names.Definition) bool { return d.Arity() == use.Arity() })
	prefer(func(d names.Definition) bool { return d.Arity() >= use.Arity() }) // The others may have defaults.
	if len(means) > mostDefinitions {
		prefer(func(d names.Definition) bool { return d.End > d.Line })
	}
	return means
}
