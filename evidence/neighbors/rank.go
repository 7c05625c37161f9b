package neighbors

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

// mostUses is how many callers, or users of a field, one name may have.
const mostUses = 12

// IsWorthwhile says whether a packet should spend bytes on a neighbour. One that no name leads to must promise more.
func (n Neighbor) IsWorthwhile() bool {
	const least, leastKindred = 28, 50
	return n.Score >= least && (n.Relation != Kindred || n.Score >= leastKindred)
}

// doublings is how often 1 can be doubled without passing count.
func doublings(count int) int { return max(0, bits.Len(uint(count))-1) }

// commonness grows with the files that use a name. A reader knows a common one, such as a logger's, or can guess it.
func (s *search) commonness(name string) int {
	if name == "super" || name == "this" {
		return 0
	}
	return max(0, doublings(s.Count(name))-3)
}

// reaching adds the cues of the step from a use to what it means. A function of the same file is no library's, however common its name.
func (s *search) reaching(route cues, use names.Use, tie names.Tie) cues {
	if tie == names.Own && use.Access == names.Call {
		return route.with(commonName, s.commonness(use.Name)/3)
	}
	return route.with(commonName, s.commonness(use.Name)).tied(tie)
}

func (c cues) tied(tie names.Tie) cues { return c.where(mayBeNamesake, tie == names.Likely) }

// appraise adds the cues that any excerpt may have: where it lies, and what it has in common with the edits.
func (s *search) appraise(c candidate, name string) cues {
	text, around, isHere := c.file.Lines().Text(c.span), c.file.Outline().At(c.line), c.file.Path == s.Head.Path
	isNear := isHere || c.file.Folder == s.Head.Folder || c.file.Test && testedStem(c.file.Path) == names.Stem(s.Head.Path)
	_, isMentioned := s.said[name]
	_, isChanged := s.added[c.file.Path]
	mayRely := len(s.lost.held(text)) > 0
	if around.Kind == syntax.Function && around.Name != name && (!isHere || !slices.Contains(s.Enclosing, around)) {
		c.cues = c.cues.with(sharedStems, s.likeness(around.Name))
	}
	return c.cues.with(sharedWords, s.topic.strength(text, name)).with(saidWords, s.said.strength(text, name)).
		where(mentioned, isMentioned || names.Distinctive(around.Name) && s.said[around.Name] > 0).
		where(holdsLost, mayRely).where(sameFile, isHere).where(changedToo, isChanged && !isHere).where(strayKindred, !isChanged && !mayRely && c.cues[isKindred] > 0).
		where(nearby, isNear).where(aside, isAside(s.Head) || isAside(c.file)).where(forTest, s.Head.Test && c.cues[isStale] == 0)
}

// rank puts the best first. A place to which another name leads too gains that one's odds, and needs no kindred code beside it.
func (s *search) rank() {
	const doubled = 7
	bestFirst := func(a, b Neighbor) int { return cmp.Compare(b.Score, a.Score) }
	slices.SortStableFunc(s.found, bestFirst)
	var ranked []Neighbor
	for _, n := range s.found {
		i := slices.IndexFunc(ranked, func(better Neighbor) bool {
			return better.Path == n.Path && 2*(min(better.End, n.End)-max(better.Start, n.Start)+1) >= n.Len()
		})
		if i >= 0 && ranked[i].Symbol != n.Symbol {
			ranked[i].Score += max(0, doubled-(ranked[i].Score-n.Score)*2/5)
		}
		if i < 0 || n.Relation != Kindred {
			ranked = append(ranked, n)
		}
	}
	s.favourMeetings(ranked)
	for _, n := range ranked {
		for _, flank := range s.flanks(n) {
			if !slices.ContainsFunc(ranked, func(other Neighbor) bool {
				return other.Score >= flank.Score && other.Path == flank.Path && other.Contains(flank.Span)
			}) {
				ranked = append(ranked, flank)
			}
		}
	}
	slices.SortStableFunc(ranked, bestFirst)
	s.found = ranked
}

// favourMeetings raises all excerpts of a declaration to which several names lead. In an edited one, that is a matter of course.
func (s *search) favourMeetings(ranked []Neighbor) {
	const plausible, points = 36, 3
	leading := map[[2]string][]string{}
	for _, n := range ranked {
		if at := [2]string{n.Path, n.In}; n.In != "" && n.Symbol != "" && n.Score >= plausible && !slices.Contains(leading[at], n.Symbol) {
			leading[at] = append(leading[at], n.Symbol)
		}
	}
	for _, edited := range s.Enclosing {
		delete(leading, [2]string{s.Head.Path, edited.FullName()})
	}
	for i, n := range ranked {
		ranked[i].Score += points * doublings(len(leading[[2]string{n.Path, n.In}]))
	}
}

// isAside knows a sample, a benchmark or borrowed code by its folder.
func isAside(f *names.File) bool {
	return slices.ContainsFunc([]string{"/example", "/docs/", "/bench", "/microbench", "/deps/", "/third", "/extern", "/contrib/"}, func(folder string) bool {
		return strings.Contains("/"+f.Folder+"/", folder)
	})
}

// isSeen says whether a reviewer is shown a line anyway.
func (s *search) isSeen(f *names.File, line int) bool {
	span := syntax.Span{Start: line, End: line}
	return f.Path == s.Head.Path && s.Shown.Has(span) || s.added[f.Path].Has(span)
}

// keepUses keeps the best uses of a name. The more there are, the less likely any one is to matter.
func (s *search) keepUses(relation Relation, name string, uses []candidate) {
	for i, c := range uses {
		uses[i].cues = c.cues.with(amongUses, doublings(len(uses)))
	}
	s.keep(relation, name, uses, mostUses)
}

// keep turns the best candidates for one name into neighbours.
func (s *search) keep(relation Relation, name string, candidates []candidate, limit int) {
	type appraised struct {
		candidate
		score int
	}
	var ranked []appraised
	for _, c := range candidates {
		if !c.file.Generated && s.Index.File(c.file.Path) == c.file {
			ranked = append(ranked, appraised{c, s.appraise(c, name).score()})
		}
	}
	slices.SortStableFunc(ranked, func(a, b appraised) int { return cmp.Compare(b.score, a.score) })
	var kept []candidate
	for i, c := range ranked {
		if slices.ContainsFunc(kept, func(other candidate) bool { return other.holds(c.file, c.line) }) {
			continue
		}
		n := Neighbor{Of: s.File.Path, Relation: relation, Symbol: name, Path: c.file.Path, Span: c.trimmed(), In: c.in, Score: c.score}
		if len(kept) == limit {
			s.omit(fmt.Sprintf("%d more for %s, as in %s", len(ranked)-i, name, n.Path), "limit for one name", n.Lookup())
			break
		}
		s.found, kept = append(s.found, n), append(kept, c.candidate)
	}
}
