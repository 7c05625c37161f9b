package neighbors

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const mostDefinitions = 3

// findDefinitions finds what changed lines call, and the types, constants and fields that they name.
func (s *search) findDefinitions(leads []lead) {
	for _, l := range leads {
		s.define(l.Use, l.means, -s.commonness(l.Name)-doubt(l.tie)-l.distance(), !l.beside)
	}
}

// doubt is the cost of a tie that may lead to a namesake.
func doubt(tie names.Tie) int { return map[names.Tie]int{names.Likely: 12, names.Typed: 3}[tie] }

func (s *search) define(use names.Use, means []names.Definition, score int, follows bool) {
	means = fitting(use, means) // Of Type.member, the member is what matters.
	if len(means) > mostDefinitions || len(means) > 0 && means[0].Kind == syntax.Type && use.Access != names.Call && use.Next() != "" ||
		strings.Contains(strings.ToLower(use.Name), "assert") && s.commonness(use.Name) > 0 {
		return
	}
	var candidates []candidate
	for _, d := range means {
		c := ofDefinition(d, score+typeScore)
		switch {
		case d.Kind == syntax.Function && (use.Access == names.Call || d.Owner == ""):
			c.score = score + calleeScore
		case d.Kind != syntax.Type && c.span.Len() <= typeLines && (d.Kind != syntax.Field && d.Kind != syntax.Signature || d.Start < d.Line): // These two tell little without a comment.
			c.score = score + fieldScore
		}
		if c.score += min(s.closeness(d.File), 0); !s.isSeen(d.File, d.Line) || !s.isSeen(d.File, c.span.End) && d.Kind != syntax.Type {
			candidates = append(candidates, c)
		}
		if follows && (d.Kind == syntax.Function || d.Kind == syntax.Value) && !s.isSeen(d.File, d.Line) {
			s.follow(d, c.span, score)
		}
	}
	s.keep(Definition, use.Name, candidates, mostDefinitions)
}

// follow goes on through a wrapper or an alias, which by itself tells nothing. Of a longer function it follows, for a low score, the first rare call.
func (s *search) follow(d names.Definition, shown syntax.Span, score int) {
	const wrapperLines = 3
	uses := slices.DeleteFunc(s.withoutLogging(d.UsesOn(syntax.Span{Start: d.Line, End: shown.End})), func(use names.Use) bool {
		isAlias := d.Kind == syntax.Value && strings.HasPrefix(d.Code().Line(use.Line), "#")
		return use.Access != names.Call && !isAlias || use.Name == d.Name || s.commonness(use.Name) > 7
	})
	if score -= 5; len(uses) > 1 || d.End-d.Line > wrapperLines {
		score -= 25
	}
	if len(uses) > 0 && score+calleeScore >= Worthwhile {
		means, tie := s.Resolve(uses[0])
		uses[0].Access = names.Call
		s.define(uses[0], means, score-s.commonness(uses[0].Name)-doubt(tie), false)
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
