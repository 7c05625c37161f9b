package neighbors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const (
	// maxLeads is how many names on a file's changed lines are followed, the rarest first.
	maxLeads  = 32
	maxFields = 8
	// nearFiles is how many files are searched for the uses of one name.
	nearFiles = 16
)

// lead is a name on a changed line, with what it means.
type lead struct {
	names.Use
	// fresh says that the name is on added lines and on no removed one, and gone the opposite.
	fresh, gone bool
	means       []names.Definition
	tie         names.Tie
}

func (s *search) leads() (leads []lead) {
	type identity struct {
		qualifier, name string
		arity           int
	}
	index := map[identity]int{}
	note := func(f *names.File, spans syntax.Spans) {
		for _, span := range spans {
			for _, use := range f.UsesOn(span) {
				i, isKnown := index[identity{use.Qualifier, use.Name, use.Arity()}]
				switch {
				case use.Access == names.Import, len(use.Name) < 2:
				case !isKnown:
					index[identity{use.Qualifier, use.Name, use.Arity()}] = len(leads)
					leads = append(leads, lead{Use: use, fresh: f == s.Head, gone: f == s.Base})
				case use.Access == names.Write:
					leads[i].Access = names.Write
					fallthrough
				default:
					leads[i].fresh = leads[i].fresh && f == s.Head
				}
			}
		}
	}
	note(s.Head, s.Added)
	note(s.Base, s.Removed)
	// A bare word that is neither called nor declared in the file is a local variable, or else is told by its spelling.
	leads = slices.DeleteFunc(leads, func(l lead) bool {
		return l.Qualifier == "" && l.Access != names.Call && !l.Key && len(l.Definitions(l.Name)) == 0 && l.Name == strings.ToLower(l.Name) && !strings.Contains(l.Name, "_")
	})
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(s.commonness(a.Name), s.commonness(b.Name)) })
	leads = leads[:min(len(leads), maxLeads)]
	for i := range leads {
		leads[i].means, leads[i].tie = s.Resolve(leads[i].Use)
	}
	s.topic = map[string]bool{}
	for _, span := range s.Shown {
		for _, use := range s.Head.UsesOn(span) {
			s.topic[use.Name] = s.topic[use.Name] || (use.Qualifier != "" || use.Access == names.Call) && s.commonness(use.Name) <= 12
		}
	}
	return leads
}

// findDefinitions finds what changed lines call, and the types, constants and fields that they name.
func (s *search) findDefinitions(leads []lead) {
	for _, l := range leads {
		score := -s.commonness(l.Name) - doubt(l.tie)
		if l.gone {
			score -= 18
		} else if !l.fresh {
			score -= 14
		}
		s.define(l.Use, l.means, score, true)
	}
}

// doubt is the cost of a tie that may lead to a namesake.
func doubt(tie names.Tie) int { return map[names.Tie]int{names.Likely: 12, names.Typed: 3}[tie] }

// reports says whether a call only logs or asserts, which a reader need not see inside.
func reports(use names.Use) bool {
	callee := strings.ToLower(use.Qualifier + "." + use.Name)
	return slices.ContainsFunc([]string{"log.", "logger.", "logging.", ".log", "debug", "assert", "printf", "infof", "warn", "trace"}, func(mark string) bool {
		return strings.Contains(callee, mark) && !strings.Contains(callee, "logi") || strings.HasPrefix(callee, "logging.")
	})
}

func (s *search) define(use names.Use, means []names.Definition, score int, follows bool) {
	const most = 3
	means = fitting(use, means) // Of Type.member, the member is what matters.
	if len(means) > most || len(means) > 0 && means[0].Kind == syntax.Type && use.Access != names.Call && use.Next() != "" || reports(use) && s.commonness(use.Name) > 0 {
		return
	}
	var candidates []candidate
	for _, d := range means {
		c := ofDefinition(d, score+typeScore)
		switch {
		case d.Kind == syntax.Function && (use.Access == names.Call || d.Owner == ""), d.Kind == syntax.Signature:
			c.score = score + calleeScore
		case d.Kind != syntax.Type && c.span.Len() <= typeLines && (d.Kind != syntax.Field || d.Start < d.Line): // A field tells little without a comment.
			c.score = score + fieldScore
		}
		if c.score += min(s.closeness(d.File), 0); !s.isSeen(d.File, d.Line) || !s.isSeen(d.File, c.span.End) && d.Kind != syntax.Type {
			candidates = append(candidates, c)
		}
		if follows && (d.Kind == syntax.Function || d.Kind == syntax.Value) && !s.isSeen(d.File, d.Line) {
			s.follow(d, c.span, score)
		}
	}
	s.keep(Definition, use.Name, candidates, most)
}

// follow goes on through a wrapper or an alias, which by itself tells nothing. Of a longer function it follows, for a low score, the first rare call.
func (s *search) follow(d names.Definition, shown syntax.Span, score int) {
	const wrapperLines = 3
	uses := slices.DeleteFunc(d.UsesOn(syntax.Span{Start: d.Line, End: shown.End}), func(use names.Use) bool {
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
	prefer(func(d names.Definition) bool { return d.End > d.Line })
	return means
}

// findFieldUses finds who else reads what the change writes, and who writes what it reads.
func (s *search) findFieldUses(leads []lead) {
	followed := map[string]bool{}
	for _, l := range leads {
		if !l.isState() || followed[l.Name] || len(followed) == maxFields {
			continue
		}
		followed[l.Name] = true
		all := s.Definitions(l.Name, names.Scope{Home: s.Head, Files: nearFiles})
		uses := slices.DeleteFunc(s.Uses(l.Name, names.Scope{Home: s.Head, Files: nearFiles}), func(use names.Use) bool {
			return use.Test || use.Access == names.Import || s.isSeen(use.File, use.Line) || s.sameState(l, use, all) == names.Untied
		})
		var candidates []candidate
		for _, use := range uses {
			candidates = append(candidates, s.ofUse(use, l.weigh(use)-min(len(uses)/2, 15)-s.commonness(l.Name)/3-doubt(s.sameState(l, use, all))))
		}
		s.keep(FieldUse, l.Name, candidates, 4)
	}
}

// isState says whether a lead is a field or a variable. Where fields are not declared, any member of self that is not called is one.
func (l lead) isState() bool {
	if len(l.means) == 0 {
		return l.Access != names.Call && (l.Qualifier == "self" || l.Qualifier == "this" || l.Qualifier != "" && names.Distinctive(l.Name))
	}
	d := l.means[0]
	if l.Name == strings.ToUpper(l.Name) && (l.Qualifier == "" || d.Kind == syntax.Value) && l.Access != names.Write {
		return false // It is a constant.
	}
	return d.Kind == syntax.Field || d.Kind == syntax.Value && l.Access != names.Call || d.Kind == syntax.Function && d.Owner != "" && l.Access != names.Call && !d.IsConstructor()
}

// sameState says how surely a use is of a lead's state. A plain word needs more than its spelling.
func (s *search) sameState(l lead, use names.Use, all []names.Definition) names.Tie {
	tie, isLike := names.Untied, use.Path == s.Head.Path && use.Qualifier != "" && use.Qualifier == l.Qualifier
	if len(l.means) > 0 {
		tie = s.Tie(use, l.means[0], all)
	} else if isLike && use.Outline().At(use.Line).Owner == l.Outline().At(l.Line).Owner {
		tie = names.Own
	} else if use.Qualifier != "" {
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
	isChoice := l.Qualifier != "" && l.Name == strings.ToUpper(l.Name)
	if isChoice {
		score += 6
	} else if l.Access != names.Write && use.Access != names.Write {
		score -= 25
	}
	if method := l.Next(); method != "" && method == use.Next() && l.Access == names.Write {
		score += 15 // The two set the same thing.
	}
	if use.Access != names.Write && slices.ContainsFunc([]string{"if ", "if(", "case ", "while", "==", "&&"}, func(test string) bool { return strings.Contains(code, test) }) {
		score += 4
	}
	if strings.Contains(code, l.Name+" = ") {
		score += 6
	}
	if l.gone {
		score -= 8
	}
	return score
}
