package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	shownUses = 24
	useMargin = 2
	// maxJudged bounds the pairs of a use and a definition that are judged. Later uses count as unsure.
	maxJudged = 50_000
)

// usage is a name's uses, best first.
type usage struct {
	// tied ends with the unsure uses. The foreign ones are tied to another type or package.
	tied, foreign []names.Use
	unsure        int
	// lines are those of all the uses, the foreign ones too.
	lines map[line]bool
}

func (a *reading) uses(ctx context.Context, target string) error {
	s, q, err := a.seek(ctx, target)
	switch {
	case err != nil:
		return err
	case names.IsOperator(q.name):
		return fault.Errorf("the uses of an operator cannot be told without types; ask for the uses of its type, or for def:%s", target)
	case q.isPhrase():
		return fault.Errorf("the uses of a name in backticks are not indexed; use search:%s", q.written)
	}
	found := s.uses(q)
	others, err := s.mentions(ctx, q, found.lines)
	if err != nil {
		return err
	}
	notes, counts := []string{fmt.Sprint(len(found.tied), " in all")}, map[names.Access]int{}
	if len(others.unread) > 0 {
		notes[0] = fmt.Sprint(len(found.tied), " in the languages that are read")
	} else if len(others.lines) > 0 {
		notes[0] = fmt.Sprint(len(found.tied), " in code")
	}
	for i, use := range found.tied {
		if counts[use.Access]++; i < maxFound {
			a.found(use.Path, use.Line, use.Line, use.Outline().At(use.Line).FullName(), string(use.Access), use.Lines().Line(use.Line))
		}
	}
	a.answer.Total = len(found.tied)
	for _, access := range accessOrder {
		if counts[access] > 0 {
			notes[0] += ", " + terminal.Count(counts[access], string(access))
		}
	}
	if found.unsure > 0 {
		notes = append(notes, fmt.Sprintf("the last %d may be of a namesake", found.unsure))
	}
	if len(found.foreign) > 0 {
		notes = append(notes, fmt.Sprintf("left out as a namesake's: %d", len(found.foreign)))
	}
	if others.defining > 0 {
		notes = append(notes, fmt.Sprintf("left out as definitions: %d", others.defining))
	}
	if notes = append(notes, others.note(), others.searched); len(found.lines)+others.count()+others.defining == 0 {
		notes = append(notes, "nor is it defined", suggest(s, q.spelled))
	}
	a.title(notes...)
	a.excerpts(found.tied, min(shownUses, len(found.tied)-found.unsure+shownUses/3))
	a.List("a namesake's, by line", byFile(lists.Map(found.foreign, lineOf)), listBytes/2)
	a.listMentions(others)
	return nil
}

func lineOf(use names.Use) line { return line{use.Path, use.Line} }

var accessOrder = []names.Access{names.Write, names.Call, names.Read, names.Import}

func (s *surroundings) uses(q query) usage {
	all := s.UsesSpelled(q.name, q.marked, names.Scope{})
	found := s.sorted(q, all)
	found.lines = lists.Set(lists.Map(all, lineOf))
	return found
}

func (s *surroundings) sorted(q query, all []names.Use) usage {
	nearness := s.nearness()
	order := func(use names.Use) int {
		rank := slices.Index(accessOrder, use.Access)
		if use.Test || use.Generated {
			rank += len(accessOrder)
		}
		return rank*10_000 - nearness(use.File)
	}
	slices.SortStableFunc(all, func(a, b names.Use) int { return cmp.Compare(order(a), order(b)) })
	meant, _ := s.narrowed(q, s.declarations(q))
	if len(meant) == 0 { // A type has members that it does not declare, such as Ruby's new.
		if i := slices.IndexFunc(all, func(use names.Use) bool { return q.owner != "" && use.Qualifier == q.owner }); i >= 0 && all[i].Language.Family != "go" {
			isStranger := s.Strangers(names.Definition{File: all[i].File, Symbol: syntax.Symbol{Owner: q.owner}})
			return sortOut(all, func(use names.Use) likelihood {
				if isStranger(use) {
					return foreign
				}
				return tied
			})
		}
		return usage{tied: all}
	} else if q.owner != "" {
		return sortOut(all, s.judge(q.owner, meant, s.Definitions(q.name, names.Scope{})))
	}
	return sortOut(all, func(use names.Use) likelihood {
		if s.isLibrarys(use, meant) {
			return unsure
		}
		return tied
	})
}

// likelihood is how a use stands to the definitions that were asked for.
type likelihood int

const (
	tied likelihood = iota
	unsure
	unlikely
	foreign
)

// sortOut leaves a line out only if each use of the name on it is foreign, as a reader may conclude that there are no more.
func sortOut(uses []names.Use, judge func(names.Use) likelihood) usage {
	var by [foreign + 1][]names.Use
	for _, use := range uses {
		best := judge(use)
		if best == foreign {
			for _, twin := range use.UsesOn(syntax.Span{Start: use.Line, End: use.Line}) {
				if twin.Name == use.Name && twin != use {
					best = min(best, judge(twin))
				}
			}
		}
		by[best] = append(by[best], use)
	}
	return usage{tied: slices.Concat(by[:foreign]...), foreign: by[foreign], unsure: len(by[unsure]) + len(by[unlikely])}
}

// isLibrarys knows a use such as net.Dial: through an import that is neither a definition's module nor declared in the repository.
func (s *surroundings) isLibrarys(use names.Use, meant []names.Definition) bool {
	if !use.IsThroughImport() || slices.ContainsFunc(meant, func(d names.Definition) bool { return d.Module == use.Qualifier }) {
		return false
	}
	return use.Language.Family == "go" || len(s.Definitions(use.Qualifier, names.Scope{Home: use.File, Files: 3})) == 0
}

// judge calls a use foreign only where it is tied to another type or package than the owner.
func (s *surroundings) judge(owner string, meant, all []names.Definition) func(names.Use) likelihood {
	bases := s.Bases(meant[0].Owner, meant[0].File) // A call through one of them may reach it.
	tests, judged := lists.Map(meant, s.Strangers), 0
	return func(use names.Use) likelihood {
		if use.Qualifier != owner && !slices.ContainsFunc(tests, func(isStranger func(names.Use) bool) bool { return !isStranger(use) }) {
			return foreign
		}
		judged += len(all)
		own, other := names.Untied, names.Untied
		for _, d := range all {
			switch {
			case judged > maxJudged:
			case slices.Contains(meant, d):
				own = max(own, s.Tie(use, d, all))
			case d.Kind != syntax.Signature && !slices.Contains(bases, d.Owner):
				other = max(other, s.Tie(use, d, all))
			}
		}
		// A key, a shorthand or a pattern names a member of any type, whatever else is in scope.
		mayBeField := meant[0].Owner != "" && use.Qualifier == "" && use.Access != names.Call && (use.Key || use.Language.NamesReceiver)
		switch {
		case own > names.Untied && own >= other, use.Qualifier == owner:
			return tied
		case other >= names.Resolved && own < names.Typed && !mayBeField:
			return foreign
		case use.Language.Family != meant[0].Language.Family, meant[0].Owner != "" && !use.MayBeMember():
			return unlikely
		}
		return unsure
	}
}

// excerpts shows the first uses with the lines around them, and lists the others.
func (a *reading) excerpts(uses []names.Use, most int) {
	var unshown []line
	shown := 0
	for _, use := range uses {
		if a.Shows(report.Location{Path: use.Path, StartLine: use.Line}) {
			continue
		}
		if shown < most && a.Left > listBytes/5 && a.excerpt(use) {
			shown++
		} else {
			unshown = append(unshown, lineOf(use))
		}
	}
	a.List("the others, by line", byFile(unshown), listBytes)
}

func (a *reading) excerpt(use names.Use) bool {
	span, what := syntax.Span{Start: use.Line, End: use.Line}, string(use.Access)
	if around := use.Outline().At(use.Line); around.Kind != "" {
		span = syntax.Span{Start: max(use.Line-useMargin, min(around.Line, use.Line)), End: min(use.Line+useMargin, around.End)}
		what += " in " + around.FullName()
	} else if use.Access != names.Import {
		span = use.Lines().Around(span, useMargin)
	}
	for a.Shows(report.Location{Path: use.Path, StartLine: span.Start}) {
		span.Start++
	}
	return len(use.Lines().Text(span)) < listBytes && a.Source(report.Head, use.Path, use.Lines(), syntax.Spans{span}, what)
}
