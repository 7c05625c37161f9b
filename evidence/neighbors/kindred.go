package neighbors

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// place is a line, with the weight of the words around it.
type place struct {
	file   *names.File
	line   int
	weight float64
}

// findKindred finds the places that share most rare words with the edits and their messages.
// It needs no name resolved, and so finds the other half of a pair where nothing is declared, or only a string ties the two.
func (s *search) findKindred(leads []lead) {
	if s.Effort <= FullEffort/4 { // A slice of many files has no room for it.
		return
	}
	words, resolved := s.words(), s.resolved(leads)
	var places []place
	for _, f := range s.holdersOf(words) {
		places = append(places, s.placesIn(f, words, resolved)...)
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.weight, a.weight) })
	var candidates []candidate
	for _, p := range places {
		if len(candidates) > s.Effort/3 {
			break
		}
		isTaken := slices.ContainsFunc(candidates, func(c candidate) bool { return c.holds(p.file, p.line) })
		if !isTaken && !syntax.IsFiller(p.file.Code().Line(p.line)) && !p.file.IsImport(p.line) {
			candidates = append(candidates, ofUse(names.Use{File: p.file, Line: p.line}, cues{isKindred: 1}))
		}
	}
	s.keep(Kindred, "", candidates, len(candidates))
}

func (s *search) words() topic {
	words := maps.Clone(s.topic)
	for word, weight := range s.said {
		words[word] += weight / 2
	}
	return words
}

// resolved holds the names whose meaning is known: the leads that have one, local variables, and what the file declared.
func (s *search) resolved(leads []lead) map[string]bool {
	known := map[string]bool{}
	for word := range s.topic {
		known[word] = len(s.Base.Definitions(word)) > 0
	}
	for _, use := range s.usesOn(s.Head, s.Added) {
		known[use.Name] = known[use.Name] || use.BoundAt() > 0
	}
	for _, l := range leads {
		known[l.Name] = known[l.Name] || len(l.means) > 0
	}
	return known
}

// holdersOf are the changed file, and those others that hold the most of the words for their size.
func (s *search) holdersOf(words topic) []*names.File {
	const framingBytes = 4096
	votes := topic{}
	for _, word := range words.best(s.Effort / 2) {
		for _, f := range s.Near(word, s.near()) {
			if !f.Test && !f.Generated && f.Path != s.Head.Path {
				votes[f.Path] += words[word] / math.Log2(float64(len(f.Text)+framingBytes))
			}
		}
	}
	files := []*names.File{s.Head}
	for _, path := range votes.best(s.Effort / 6) {
		files = append(files, s.Index.File(path))
	}
	return files
}

// placesIn lists the unseen lines that hold a telling word. Those beside them count too, but less.
// A resolved name does not count by itself: the search for its uses has told those from its namesakes.
func (s *search) placesIn(f *names.File, words topic, resolved map[string]bool) (places []place) {
	const telling = 1
	lines := f.Lines()
	for line := 1; line <= lines.Count(); line++ {
		own := words.held(lines.Line(line))
		if words.sum(own) <= telling || s.isSeen(f, line) {
			continue
		}
		if all := words.held(lines.Text(lines.Around(syntax.Span{Start: line, End: line}, besideLines))); len(all) > 1 || !resolved[all[0]] {
			places = append(places, place{f, line, words.sum(own)/2 + words.sum(all)})
		}
	}
	return places
}
