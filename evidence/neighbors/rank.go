package neighbors

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

const (
	// Worthwhile is the least score for which a packet spends bytes.
	Worthwhile = 28
	// mostUses is how many callers, or users of a field, one name may have.
	mostUses = 6
)

// doublings is how often 1 can be doubled without passing count.
func doublings(count int) int { return max(0, bits.Len(uint(count))-1) }

// commonness grows with the files that use a name. A reader knows a common one, such as a logger's, or can guess it.
func (s *search) commonness(name string) int {
	if name == "super" || name == "this" {
		return 0
	}
	return max(0, doublings(s.Count(name))-3)
}

func (c cues) tied(tie names.Tie) cues { return c.where(mayBeNamesake, tie == names.Likely) }

// among marks the uses of one name with their number: the more there are, the less likely any one is to matter.
func among(uses []candidate) []candidate {
	for i, c := range uses {
		uses[i].cues = c.cues.with(amongUses, doublings(len(uses)))
	}
	return uses
}

// appraise adds the cues that any excerpt may have: where it lies, and what it has in common with the edits.
func (s *search) appraise(c candidate, name string) cues {
	around, isHere := c.file.Outline().At(c.line), c.file.Path == s.Head.Path
	isNear := !isHere && c.file.Folder == s.Head.Folder || c.file.Test && testedStem(c.file.Path) == names.Stem(s.Head.Path)
	return c.cues.with(sharedNames, doublings(1+s.shared(c.file, c.span, name))).with(crowded, s.crowd).with(longFunction, doublings(1+around.Len()/20)).
		where(mentioned, s.said[name] || names.Distinctive(around.Name) && s.said[around.Name]).where(akinName, s.isAkin(around)).
		where(sameFile, isHere).where(sameFolder, isNear).where(aside, asideOf(s.Head) != "" || asideOf(c.file) != "").
		where(accessor, isAccessor(c.file, around)).where(forTest, s.Head.Test && c.cues[isStale] == 0)
}

// shared counts the telling names of the changed lines that some others hold, beside one.
func (s *search) shared(f *names.File, span syntax.Span, beside string) int {
	var shared []string
	for _, word := range lex.Words(f.Code().Text(span)) {
		if s.topic[word] && word != beside && !slices.Contains(shared, word) {
			shared = append(shared, word)
		}
	}
	return len(shared)
}

// readSaid gathers the words of the commit messages, and the names in the comments and strings of the edits.
func (s *search) readSaid() {
	s.said = map[string]bool{}
	for _, word := range lex.Words(s.Messages) {
		s.said[word] = true
	}
	for f, spans := range map[*names.File]syntax.Spans{s.Head: s.Added, s.Base: s.Removed} {
		for _, span := range spans {
			code := f.Code().Text(span)
			for at, word := range lex.Words(f.Lines().Text(span)) {
				if at < len(code) && code[at] == ' ' && names.Distinctive(word) {
					s.said[word] = true
				}
			}
		}
	}
}

// rank raises the excerpts of functions to which several names lead, and puts the best first.
func (s *search) rank() {
	leading := map[[2]string][]string{}
	for _, n := range s.found {
		if place := [2]string{n.Path, n.In}; n.In != "" && n.Symbol != "" && !slices.Contains(leading[place], n.Symbol) {
			leading[place] = append(leading[place], n.Symbol)
		}
	}
	for i, n := range s.found {
		others := len(leading[[2]string{n.Path, n.In}])
		if n.Symbol == "" {
			others++
		}
		s.found[i].Score += cues{}.with(converging, doublings(others)).score()
	}
	slices.SortStableFunc(s.found, func(a, b Neighbor) int { return cmp.Compare(b.Score, a.Score) })
}

// isAkin says whether a function is named like an edited one, as removeNode is like mountNode.
func (s *search) isAkin(function syntax.Symbol) bool {
	own := wordsOf(function.Name)
	return function.Kind == syntax.Function && slices.ContainsFunc(s.Enclosing, func(edited syntax.Symbol) bool {
		other := wordsOf(edited.Name)
		shared := len(slices.DeleteFunc(slices.Clone(own), func(word string) bool { return !slices.Contains(other, word) }))
		return edited.Name != function.Name && shared > 0 && shared >= max(len(own), len(other))-1
	})
}

// wordsOf splits a name in snake_case or camelCase.
func wordsOf(name string) []string {
	var spaced []rune
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 && unicode.IsLower(rune(name[i-1])) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, unicode.ToLower(r))
	}
	return strings.FieldsFunc(string(spaced), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isAccessor knows a function that only gets or sets a field, as its name already says.
func isAccessor(f *names.File, function syntax.Symbol) bool {
	if function.Kind != syntax.Function || (names.Definition{Symbol: function}).IsConstructor() || function.End-function.Line > 2 || function.End == function.Line {
		return false
	}
	body := f.Code().Text(syntax.Span{Start: function.Line + 1, End: function.End})
	return !strings.ContainsAny(strings.ReplaceAll(body, "->", "."), "([?!<>&|+-*")
}

// asideOf is the part of a file's folder that marks it as a sample, a benchmark or borrowed code, or else empty.
func asideOf(f *names.File) string {
	for _, aside := range []string{"/example", "/docs/", "/bench", "/microbench", "/deps/", "/third", "/extern", "/contrib/"} {
		if strings.Contains("/"+f.Folder+"/", aside) {
			return aside
		}
	}
	return ""
}

// isSeen says whether a reviewer is shown a line anyway.
func (s *search) isSeen(f *names.File, line int) bool {
	span := syntax.Span{Start: line, End: line}
	return f.Path == s.Head.Path && s.Shown.Has(span) || s.added[f.Path].Has(span)
}

// keep turns the best candidates for one name into neighbours.
func (s *search) keep(relation Relation, name string, candidates []candidate, limit int) {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.file.Generated || s.Index.File(c.file.Path) != c.file })
	for i, c := range candidates {
		candidates[i].cues = s.appraise(c, name)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.cues.score(), a.cues.score()) })
	first := len(s.found)
	for i, c := range candidates {
		kept := s.found[first:]
		if slices.ContainsFunc(kept, func(n Neighbor) bool { return n.Path == c.file.Path && n.Start <= c.line && c.line <= n.End }) {
			continue
		}
		c.cues = c.cues.with(repeated, doublings(len(kept)+1))
		n := Neighbor{Of: s.File.Path, Relation: relation, Symbol: name, Path: c.file.Path, Span: c.trimmed(), In: c.in, Score: c.cues.score()}
		if len(kept) == limit {
			s.omit(fmt.Sprintf("%d more for %s, as in %s", len(candidates)-i, name, n.Path), "limit for one name", n.Lookup())
			return
		}
		s.found = append(s.found, n)
	}
}
