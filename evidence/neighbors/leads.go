package neighbors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

const (
	// maxLeads is how many names on a file's changed lines are followed, the rarest first.
	maxLeads  = 32
	maxFields = 8
	// nearFiles is how many files are searched for the uses of one name.
	nearFiles = 16
	// besideLines is how far from an edit the names on unchanged lines are followed too.
	besideLines = 3
)

// lead is a name on or beside a changed line, with what it means.
type lead struct {
	names.Use
	// fresh says that the name is on added lines and on no removed one, gone the opposite, and beside that it is on neither.
	fresh, gone, beside bool
	means               []names.Definition
	tie                 names.Tie
}

func (s *search) leads() (leads []lead) {
	leads = s.withBeside(s.throughLocals(s.namesOnChangedLines()))
	// A bare word that is neither called nor declared in the file is a local variable, or else is told by its spelling.
	leads = slices.DeleteFunc(leads, func(l lead) bool {
		return l.Qualifier == "" && l.Access != names.Call && !l.Key && len(l.Definitions(l.Name)) == 0 && l.Name == strings.ToLower(l.Name) && !strings.Contains(l.Name, "_")
	})
	slices.SortStableFunc(leads, func(a, b lead) int {
		return cmp.Compare(s.commonness(a.Name)+a.distance(), s.commonness(b.Name)+b.distance())
	})
	leads = leads[:min(len(leads), maxLeads)]
	for i := range leads {
		leads[i].means, leads[i].tie = s.Resolve(leads[i].Use)
	}
	s.topic = map[string]bool{}
	for _, span := range s.Shown {
		for _, use := range s.Head.UsesOn(span) {
			s.topic[use.Name] = s.topic[use.Name] || (use.Qualifier != "" || use.Access == names.Call || isConstant(use.Name)) && s.commonness(use.Name) <= 12
		}
	}
	return leads
}

// distance is the cost of a lead that the change did not bring in.
func (l lead) distance() int {
	switch {
	case l.fresh:
		return 0
	case l.beside:
		return 22
	case l.gone:
		return 18
	}
	return 14
}

func isConstant(name string) bool { return name == strings.ToUpper(name) }

// withBeside adds the names around the edits: the rest of their statements, their guards, and what takes their results.
func (s *search) withBeside(leads []lead) []lead {
	var around syntax.Spans
	for _, span := range s.Added {
		around = around.Add(s.Head.Lines().Around(span, besideLines))
	}
	for _, use := range s.usesOn(s.Head, around) {
		isInside := slices.ContainsFunc(s.Enclosing, func(f syntax.Symbol) bool { return f.Kind == syntax.Function && f.Line < use.Line && use.Line <= f.End })
		if isInside && len(leads) < 4*maxLeads && len(use.Name) > 1 && !slices.ContainsFunc(leads, func(l lead) bool { return l.Name == use.Name }) && use.BoundAt() == 0 {
			leads = append(leads, lead{Use: use, beside: true})
		}
	}
	return leads
}

// throughLocals puts, in place of each parameter and local variable, the calls that give it its value on an unchanged line.
func (s *search) throughLocals(all []lead) (leads []lead) {
	var sources syntax.Spans
	for _, l := range all {
		line := l.BoundAt()
		if span := (syntax.Span{Start: line, End: line}); line == 0 {
			leads = append(leads, l)
		} else if !l.gone && !s.Added.Has(span) {
			sources = sources.Add(span)
		}
	}
	for _, use := range s.usesOn(s.Head, sources) {
		if use.Access == names.Call && use.BoundAt() == 0 && !slices.ContainsFunc(leads, func(l lead) bool { return l.Name == use.Name }) {
			leads = append(leads, lead{Use: use})
		}
	}
	return leads
}

// namesOnChangedLines has each name once, for each receiver and number of arguments.
func (s *search) namesOnChangedLines() (leads []lead) {
	type identity struct {
		qualifier, name string
		arity           int
	}
	index := map[identity]int{}
	for _, use := range slices.Concat(s.usesOn(s.Head, s.Added), s.usesOn(s.Base, s.Removed)) {
		id, isAdded := identity{use.Qualifier, use.Name, use.Arity()}, use.File == s.Head
		if use.Access == names.Import || len(use.Name) < 2 {
			continue
		} else if _, isKnown := index[id]; !isKnown {
			index[id], leads = len(leads), append(leads, lead{Use: use, fresh: isAdded, gone: !isAdded})
		}
		l := &leads[index[id]]
		if l.fresh = l.fresh && isAdded; use.Access == names.Write {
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
		if use.Line > until && use.Access == names.Call && logs(use) && len(s.Holders(use.Name)) > 8 {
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
