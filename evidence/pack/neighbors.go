package pack

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// Neighbours of sureScore may take sureNeighborBytes and a quarter as much as the hunks.
	// That falls to leastNeighborBytes near idleScore, so that a small change's packet is long only where much is likely to be needed.
	sureNeighborBytes, leastNeighborBytes, sureScore, idleScore = 10_500, 2000, 60, 44
	// Hunks past paidBytes have paid for all that and for a prompt's instructions. Each further byte earns any neighbour
	// earnedBytes, up to mostNeighborBytes in all, which keeps prompts under four times the diffs.
	paidBytes, earnedBytes, mostNeighborBytes = 7500, 4, 40_000
	// A lean packet gets leanNeighborBytes, while it stays within leanPacketBytes, or else a share of the hunks beyond that.
	leanNeighborBytes, leanPacketBytes = 1500, 2000
	// sliceEffort is how many names are followed for one slice, which is several times what it has room to show.
	sliceEffort = 3 * neighbors.FullEffort
)

// shareEffort divides the search for neighbours among a slice's files: evenly, and with tests last.
func (s *Slice) shareEffort() {
	var code, tests []*layout
	for _, path := range s.Paths {
		if l := s.plan.files[path]; len(l.Edits) > 0 && l.Head.Test {
			tests = append(tests, l)
		} else if len(l.Edits) > 0 && l.Head.Language.Family != "" {
			code = append(code, l)
		}
	}
	const testShare = 8
	for i, l := range slices.Concat(code, tests) {
		effort := max(sliceEffort/max(len(code), 1), 1)
		if i >= len(code) {
			effort = sliceEffort / (testShare*len(code) + 1) / len(tests)
		}
		l.Effort = max(l.Effort, min(effort, neighbors.FullEffort))
	}
}

// sizeCost weighs an excerpt's bytes against its score, so that the budget goes to what is likeliest to be needed for each byte.
func sizeCost(bytes int) int {
	const framingBytes, usual = 200, 27
	size := uint64(min(bytes, 1<<20) + framingBytes)
	return bits.Len64(size*size*size) - usual // Three points for each doubling, and none at about 500 bytes.
}

// addNeighbors adds the best neighbours that fit, and then shows them in the order of their files.
func (f *filling) addNeighbors(profile string) {
	allowance, spent, reserve, hasTest := f.allowance(), 0, min(maxOmissionBytes, f.left/4), false
	var chosen []neighbors.Neighbor
	for _, n := range f.rankNeighbors(profile) {
		parts, reason := f.unshown(n), noRoom
		if len(parts) == 0 || !n.IsWorthwhile() && n.Relation != neighbors.Test ||
			isScrap(parts) && !slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool { return touch(other, n) }) {
			continue
		}
		switch {
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case !n.IsWorthwhile(), n.Relation == neighbors.Test && hasTest && profile != testAnalyzer:
			reason = "ranked too low"
		case spent < allowance(n.Score):
			pieces, _ := f.passage(parts)
			size := sizeOf(pieces) - len(pieces)*hunkNumberBytes - (len(pieces)-1)*len(pieces[0].header) - sharedBytes(chosen, n, pieces[0].header)
			if most := sizeOf(pieces) + f.marginBytes(parts); spent+size <= allowance(n.Score) && most <= f.left-reserve {
				f.hold(pieces)
				chosen, hasTest = append(chosen, parts...), hasTest || n.Relation == neighbors.Test
				spent, f.left = spent+size, f.left-most
				continue
			}
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
	slices.SortStableFunc(chosen, func(a, b neighbors.Neighbor) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start) })
	for _, inFile := range runsOf(chosen, func(a, b neighbors.Neighbor) bool { return a.Path == b.Path }) {
		f.add(f.underOneHeader(inFile))
	}
	for _, path := range f.slice.Paths {
		f.Omissions = append(f.Omissions, f.plan.files[path].omissions...)
	}
	for _, omission := range f.plan.Neighbors.Omissions {
		if omission.Of != "" {
			break
		}
		f.Omissions = append(f.Omissions, omission)
	}
}

// sharedBytes is what a neighbour saves of its header, where its declaration or its file is named already.
func sharedBytes(chosen []neighbors.Neighbor, n neighbors.Neighbor, header string) int {
	switch {
	case slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool { return areAlike(other, n) }):
		return len(header) - len(foldedNote)
	case slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool { return other.Path == n.Path }):
		return len(sourceRef(report.Head, n.Path, n.Span))
	}
	return 0
}

func (f *filling) rankNeighbors(profile string) (ranked []neighbors.Neighbor) {
	for _, path := range f.slice.Paths {
		ranked = append(ranked, f.plan.files[path].neighbors...)
	}
	for i, n := range ranked {
		bytes := 0
		for _, part := range f.unshown(n) {
			text := f.textOf(n.Path, part.Span)
			bytes += len(text) - part.Len()*len(marginOf(text))
		}
		if ranked[i].Score -= sizeCost(bytes); n.Relation == neighbors.Test && profile == testAnalyzer {
			ranked[i].Score += 100
		}
	}
	slices.SortStableFunc(ranked, func(a, b neighbors.Neighbor) int { return b.Score - a.Score })
	return ranked
}

func (f *filling) textOf(path string, span syntax.Span) string {
	return f.plan.index.File(path).Lines().Text(span)
}

// allowance gives the most bytes that neighbours may take in all, by the score of the next one.
func (f *filling) allowance() func(score int) int {
	hunks := 0
	for _, p := range f.slice.pieces {
		if p.part.Of > 0 && (!f.plan.options.Lean || !f.plan.files[p.path].Head.Test) {
			hunks += len(p.body)
		}
	}
	if f.plan.options.Lean {
		most := max(min(leanNeighborBytes, leanPacketBytes-len(f.Text())), (hunks-leanPacketBytes)/3)
		return func(int) int { return most }
	}
	return func(score int) int {
		sure := (sureNeighborBytes + hunks/4) * (min(score, sureScore) - idleScore) / (sureScore - idleScore)
		return min(max(sure, leastNeighborBytes)+earnedBytes*max(0, hunks-paidBytes), mostNeighborBytes)
	}
}

// unshown cuts a neighbour down to the runs of lines that the packet lacks.
func (f *filling) unshown(n neighbors.Neighbor) (parts []neighbors.Neighbor) {
	for _, n.Span = range f.lines[version{report.Head, n.Path}].Missing(n.Span) {
		if !syntax.IsFiller(f.textOf(n.Path, n.Span)) {
			parts = append(parts, n)
		}
	}
	return parts
}

// isScrap knows a line or two from amid a function, which tell nothing by themselves.
func isScrap(parts []neighbors.Neighbor) bool {
	return !slices.ContainsFunc(parts, func(n neighbors.Neighbor) bool {
		return n.Len() > 2 || n.Relation != neighbors.Rest && (n.Relation != neighbors.Kindred || n.In == "")
	})
}
