package neighbors

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// search finds the neighbours of one changed file.
type search struct {
	*survey
	Subject
	leads   leads
	home    *file
	found   []Neighbor
	omitted []Omission
}

// candidate is a place that may become a neighbour.
type candidate struct {
	place
	score int
}

func (s *search) run() {
	if s.home = s.byPath[s.File.Path]; s.home == nil {
		s.home = newFile(s.File.Path, nil)
	}
	for _, e := range s.leads.changed {
		s.findUses(e)
	}
	s.findImporters()
	if s.home.source != nil {
		s.findDefinitions()
	}
	s.findTestFile()
	slices.SortStableFunc(s.found, func(a, b Neighbor) int { return cmp.Compare(b.Score, a.Score) })
	if extra := len(s.found) - maxNeighbors; extra > 0 {
		s.omit(fmt.Sprintf("%d lower-ranked neighbours", extra), "limit for one file")
		s.found = s.found[:maxNeighbors]
	}
	for i, n := range s.found {
		s.found[i].SHA256 = s.byPath[n.Path].source.Record(n.Start, n.End).SHA256
	}
}

func (s *search) placesOf(name string) *places { return s.names[s.home.lang.Family][name] }

func (s *search) omit(what, reason string) {
	s.omitted = append(s.omitted, Omission{Of: s.File.Path, What: what, Reason: reason})
}

func (s *search) isShown(p place) bool {
	line := syntax.Span{Start: p.line, End: p.line}
	return p.file == s.home && s.Shown.Has(line)
}

// closeness prefers a test that is named after the file, then the same folder, and puts samples last.
func (s *search) closeness(p place) int {
	switch {
	case p.test && testedStem(p.path) == stem(s.home.path):
		return 8
	case p.folder == s.home.folder:
		return 2
	case strings.HasPrefix(p.path, "example"), strings.HasPrefix(p.path, "docs/"):
		return -15
	}
	return 0
}

func (s *search) findUses(e edit) {
	all := s.placesOf(e.name)
	definition := place{s.home, e.mention}
	rivals := len(all.definitions)
	if !e.removed {
		rivals = max(rivals-1, 0)
	}
	nearby := sample(all.uses, s.home)
	if len(nearby) < len(all.uses) {
		s.omit("uses of "+e.name+" in other places", "common name")
	}
	var callers, stale, tests []candidate
	for _, use := range nearby {
		link := linkOf(use, definition, rivals)
		if link == unlinked || s.isShown(use) {
			continue
		}
		rival := s.bestRival(use, e)
		c := candidate{use, 10*int(link) + s.closeness(use)}
		if use.use == calls {
			c.score += 10
		}
		if e.redeclared {
			c.score += 20
		}
		switch {
		case rival > link, e.removed && rival == link:
		case e.removed:
			stale = append(stale, c)
		case use.use == imports, s.added[use.path].Has(syntax.Span{Start: use.line, End: use.line}):
		case use.test:
			tests = append(tests, c)
		default:
			callers = append(callers, c)
		}
	}
	s.keep(StaleUse, e.name, stale, 60, maxStaleUses)
	s.keep(Caller, e.name, callers, 25, maxCallers)
	s.keep(Test, e.name, tests, 10, maxTests)
}

// bestRival is the strongest link from a use to a definition other than the edited one.
func (s *search) bestRival(use place, e edit) link {
	best := unlinked
	definitions := s.placesOf(e.name).definitions
	for _, other := range narrow(definitions, use.file, maxRivals) {
		switch {
		case other.file == s.home && other.owner == e.owner:
		case other.file == use.file && other.owner == "" && use.qualifier == "" && use.file != s.home:
			return resolved + 1 // A file's own definition hides all others.
		default:
			best = max(best, linkOf(use, other, len(definitions)-1))
		}
	}
	return best
}

func (s *search) findImporters() {
	module := s.oldModule()
	if module == "" || s.modules[module] > 0 {
		return
	}
	var importers []candidate
	for _, use := range sample(s.placesOf(module).uses, s.home) {
		if use.use == imports {
			importers = append(importers, candidate{use, s.closeness(use)})
		}
	}
	s.keep(StaleUse, module, importers, 100, maxStaleUses)
}

func (s *search) findDefinitions() {
	for _, call := range s.leads.called {
		all := s.placesOf(call.name).definitions
		best, candidates := likely, []candidate(nil)
		for _, definition := range narrow(all, s.home, maxRivals) {
			link := linkOf(place{s.home, call}, definition, len(all)-1)
			if link == resolved && definition.file == s.home {
				link++
			}
			if link > best {
				best, candidates = link, nil
			}
			if link == best {
				candidates = append(candidates, candidate{definition, 10*int(min(link, resolved)) + s.closeness(definition)})
			}
		}
		if len(candidates) > maxDefinitions || slices.ContainsFunc(candidates, func(c candidate) bool { return s.isShown(c.place) }) {
			continue
		}
		base := 30
		if s.home.test {
			base = 15
		}
		s.keep(Definition, call.name, candidates, base, maxDefinitions)
	}
}

// findTestFile points to the test that is named after the file, where no test names a changed symbol.
func (s *search) findTestFile() {
	if s.home.test || s.File.Status == report.Deleted || slices.ContainsFunc(s.found, func(n Neighbor) bool { return n.Relation == Test }) {
		return
	}
	named := s.tests[stem(s.home.path)]
	for _, test := range s.ownTests(named) {
		if _, isChanged := s.added[test.path]; !isChanged && test.lines().Count() > 0 {
			span := syntax.Span{Start: 1, End: min(test.lines().Count(), maxTestLines)}
			s.found = append(s.found, Neighbor{Of: s.File.Path, Relation: Test, Path: test.path, Span: span, Score: 10})
			return
		}
	}
}

// ownTests picks, among the tests with the file's name, those that are not a namesake's. One beside the file rules out the rest.
func (s *search) ownTests(named []*file) (own []*file) {
	folder := path.Base(s.home.folder)
	for _, test := range named[:min(len(named), maxUses)] {
		switch {
		case test.lang.Family != s.home.lang.Family:
		case test.folder == s.home.folder:
			return []*file{test}
		case s.home.lang.Family == "go":
		case len(named) == 1 && s.modules[s.home.module] == 1:
			own = append(own, test)
		case s.home.module != stem(s.home.path): // An index is known by its folder, which any test may mention.
			if strings.Contains(test.folder, folder) {
				own = append(own, test)
			}
		case test.speaksOf(folder):
			own = append(own, test)
		}
	}
	return own
}

// keep turns the best candidates for one name into neighbours. Each scores less than the one
// before it, so that one name does not crowd out the others.
func (s *search) keep(relation Relation, name string, candidates []candidate, base, limit int) {
	for i := 1; i < len(candidates); i++ {
		if candidates[i].file == candidates[i-1].file {
			candidates[i].score -= 4 // Another file tells more than the same one again.
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	kept := 0
	for i, c := range candidates {
		line := syntax.Span{Start: c.line, End: c.line}
		if slices.ContainsFunc(s.found, func(n Neighbor) bool { return n.Path == c.path && n.Contains(line) && n.Relation == relation }) {
			continue
		}
		if kept == limit {
			s.omit(fmt.Sprintf("%d more uses of %s, as in %s", len(candidates)-i, name, c.path), "limit for one name")
			return
		}
		s.found = append(s.found, Neighbor{
			Of: s.File.Path, Relation: relation, Symbol: name, Path: c.path, Span: excerpt(c.place), Score: base + c.score - 12*kept})
		kept++
	}
}
