package neighbors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const (
	// FullEffort is the most names of one file that are followed, the most promising first.
	FullEffort = 48
	// besideLines is how far from an edit the names on unchanged lines are followed too.
	besideLines = 3
)

// lead is a name on or beside a changed line, with what it means.
type lead struct {
	names.Use
	// cues say how the name stands to the edits. It has none where the change brought it in.
	cues    cues
	promise int
	means   []names.Definition
	tie     names.Tie
}

func (s *search) leads() (leads []lead) {
	shown, removed := s.usesOn(s.Head, s.Shown), s.usesOn(s.Base, s.Removed)
	added := slices.DeleteFunc(slices.Clone(shown), func(use names.Use) bool { return !s.Added.Has(lineOf(use)) })
	leads = s.withUnchanged(slices.DeleteFunc(changedNames(added, removed), func(l lead) bool { return l.BoundAt() > 0 }), shown)
	// A bare word that is neither called nor declared in the file is a local variable, or else is told by its spelling.
	leads = slices.DeleteFunc(leads, func(l lead) bool {
		return l.Qualifier == "" && l.Access != names.Call && !l.Key && len(l.Definitions(l.Name)) == 0 && l.Name == strings.ToLower(l.Name) && !strings.Contains(l.Name, "_")
	})
	for i, l := range leads {
		leads[i].promise = l.cues.with(commonName, s.commonness(l.Name)).score()
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.promise, a.promise) })
	leads = leads[:min(len(leads), s.Effort)]
	for i := range leads {
		leads[i].means, leads[i].tie = s.resolve(leads[i].Use)
	}
	return leads
}

// near is the files that are searched for the uses of one name: 40 at full effort.
func (s *search) near() names.Scope { return names.Scope{Home: s.Head, Files: 4 + s.Effort*3/4} }

func lineOf(use names.Use) syntax.Span { return syntax.Span{Start: use.Line, End: use.Line} }

func isConstant(name string) bool { return name == strings.ToUpper(name) }

// withUnchanged adds the names beside the edits, such as their guards and what takes their results.
func (s *search) withUnchanged(leads []lead, shown []names.Use) []lead {
	var beside syntax.Spans
	for _, edit := range s.Edits {
		beside = beside.Add(s.Head.Lines().Around(edit, besideLines))
	}
	for _, use := range shown {
		if !isAmong(leads, use) && len(use.Name) > 1 && beside.Has(lineOf(use)) && s.isInEdited(use) && use.BoundAt() == 0 {
			leads = append(leads, lead{Use: use, cues: cues{besideEdit: 1}})
		}
	}
	return leads
}

// isAmong says whether a name is followed already. A call is not the variable of the same name.
func isAmong(leads []lead, use names.Use) bool {
	return slices.ContainsFunc(leads, func(l lead) bool { return l.Name == use.Name && (l.Access == names.Call) == (use.Access == names.Call) })
}

func (s *search) isInEdited(use names.Use) bool {
	return slices.ContainsFunc(s.Enclosing, func(e syntax.Symbol) bool { return e.Kind != syntax.Type && e.Line < use.Line && use.Line <= e.End })
}

// changedNames has each name on changed lines once, for each receiver and number of arguments.
func changedNames(added, removed []names.Use) (leads []lead) {
	type identity struct {
		qualifier, name string
		arity           int
	}
	index, removedLines, removedNames := map[identity]int{}, map[string]bool{}, map[identity]bool{}
	identify := func(use names.Use) identity { return identity{use.Qualifier, use.Name, use.Arity()} }
	textOf := func(use names.Use) string { return strings.TrimSpace(use.Code().Line(use.Line)) }
	for _, use := range removed {
		removedLines[textOf(use)], removedNames[identify(use)] = true, true
	}
	for i, use := range slices.Concat(added, removed) {
		if use.Access == names.Import || len(use.Name) < 2 {
			continue
		}
		id, c := identify(use), cues{onRemovedLine: 1}
		if i < len(added) {
			c = cues{}.where(onMovedLine, removedLines[textOf(use)]).where(onAlteredLine, removedNames[id] && !removedLines[textOf(use)])
		}
		if _, isKnown := index[id]; !isKnown {
			index[id], leads = len(leads), append(leads, lead{Use: use, cues: c})
		}
		l := &leads[index[id]]
		if i < len(added) && c[onMovedLine] == 0 {
			l.cues = c
		}
		if use.Access == names.Write {
			l.Access = names.Write
		}
	}
	return leads
}

func (s *search) usesOn(f *names.File, spans syntax.Spans) (uses []names.Use) {
	for _, span := range spans {
		uses = append(uses, s.withoutLogging(f.UsesOn(span))...)
	}
	return uses
}

// withoutLogging drops the statements that only log, with their arguments: what they call and read decides nothing.
func (s *search) withoutLogging(uses []names.Use) []names.Use {
	until := 0
	return slices.DeleteFunc(uses, func(use names.Use) bool {
		if use.Line > until && use.Access == names.Call && logs(use) && s.Count(use.Name) > 8 {
			depth := 0
			for until = use.Line; until < min(use.Code().Count(), use.Line+10); until++ {
				if depth += strings.Count(use.Code().Line(until), "(") - strings.Count(use.Code().Line(until), ")"); depth <= 0 {
					break
				}
			}
		}
		return use.Line <= until
	})
}

func logs(call names.Use) bool {
	name, receiver := strings.ToLower(call.Name), strings.ToLower(strings.Trim(call.Qualifier, "_"))
	return slices.Contains([]string{"log", "logger", "logging", "slog", "console"}, receiver) || strings.HasSuffix(call.Name, "Log") || strings.HasSuffix(name, "_log") ||
		slices.Contains([]string{"log", "logf", "flog", "debug", "debugf", "infof", "failf", "warn", "warnf", "trace"}, name)
}
