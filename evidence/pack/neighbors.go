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
	// Neighbours of sureScore may take sureNeighborBytes and as much as the hunks, less what the lines around those took.
	// That falls to leastNeighborBytes near idleScore, so that a small change's packet is long only where much is likely to be needed.
	sureNeighborBytes, leastNeighborBytes, sureScore, idleScore = 10_500, 2000, 60, 40
	// Hunks past paidBytes have paid for all that and for a prompt's instructions. Each further byte earns any neighbour
	// earnedBytes, up to mostNeighborBytes in all. Few changes have that many, and prompts stay under four times the diffs.
	paidBytes, earnedBytes, mostNeighborBytes = 9000, 5, 70_000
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

// choose takes the best neighbours that fit, and keeps back reserve bytes. Those inside a folded function of the diff go to unfolded.
func (f *filling) choose(ranked []neighbors.Neighbor, reserve int) {
	allowance, spent := f.allowance(), 0
	for _, n := range ranked {
		parts, reason := f.unshown(n), noRoom
		if len(parts) == 0 || !n.IsWorthwhile() && n.Relation != neighbors.Test || f.isScrap(parts) {
			continue
		}
		switch {
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case !n.IsWorthwhile():
			reason = "ranked too low"
		case spent < allowance(n.Score):
			pieces := f.inPlace(parts)
			isApart := pieces == nil
			size, most := bodyBytes(pieces), sizeOf(pieces)
			if isApart {
				pieces, _ = f.passage(parts)
				size, most = bodyBytes(pieces)+f.headerBytes(n, pieces[0].header), sizeOf(pieces)+f.marginBytes(parts)
			}
			if spent+size <= allowance(n.Score) && most <= f.left-reserve {
				if f.hold(pieces); isApart {
					f.apart = append(f.apart, parts...)
				} else {
					f.unfolded = append(f.unfolded, pieces...)
				}
				spent, f.left = spent+size, f.left-most
				continue
			}
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
}

func bodyBytes(pieces []piece) (bytes int) {
	for _, p := range pieces {
		bytes += len(p.marker) + len(p.body)
	}
	return bytes
}

// addNeighbors shows those that stand apart from the diff, in the order of their files.
func (f *filling) addNeighbors() {
	slices.SortStableFunc(f.apart, func(a, b neighbors.Neighbor) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start) })
	for _, inFile := range runsOf(f.apart, func(a, b neighbors.Neighbor) bool { return a.Path == b.Path }) {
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

// headerBytes is what a neighbour's header adds, which is less where its declaration or its file is named already.
func (f *filling) headerBytes(n neighbors.Neighbor, header string) int {
	switch {
	case slices.ContainsFunc(f.apart, func(other neighbors.Neighbor) bool { return areAlike(other, n) }):
		return len(foldedNote)
	case slices.ContainsFunc(f.apart, func(other neighbors.Neighbor) bool { return other.Path == n.Path }):
		return len(header) - len(sourceRef(report.Head, n.Path, n.Span))
	}
	return len(header)
}

// rankNeighbors gives the best first, for their size. Of the tests, all readers get one, and the others are for whoever analyses tests.
func (f *filling) rankNeighbors() (ranked, tests []neighbors.Neighbor) {
	var all []neighbors.Neighbor
	for _, path := range f.slice.Paths {
		all = append(all, f.plan.files[path].neighbors...)
	}
	for i, n := range all {
		bytes := 0
		for _, part := range f.unshown(n) {
			text := f.textOf(n.Path, part.Span)
			bytes += len(text) - part.Len()*len(marginOf(text))
		}
		all[i].Score -= sizeCost(bytes)
	}
	slices.SortStableFunc(all, func(a, b neighbors.Neighbor) int { return b.Score - a.Score })
	for _, n := range all {
		if n.Relation != neighbors.Test || len(tests) == 0 {
			ranked = append(ranked, n)
		}
		if n.Relation == neighbors.Test {
			n.Score += sureScore
			tests = append(tests, n)
		}
	}
	return ranked, tests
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
	context := bodyBytes(f.slice.pieces) - hunks
	if f.plan.options.Lean {
		most := max(min(leanNeighborBytes, leanPacketBytes-len(f.Text())-hunks-context), (hunks-leanPacketBytes)/3)
		return func(int) int { return most }
	}
	return func(score int) int {
		sure := (sureNeighborBytes + hunks - context) * (min(score, sureScore) - idleScore) / (sureScore - idleScore)
		return min(max(sure, leastNeighborBytes)+earnedBytes*max(0, hunks-paidBytes), mostNeighborBytes)
	}
}

// unshown cuts a neighbour down to the runs of lines that the packet lacks. It joins up with shown lines a short way off, which reads better than a fold.
func (f *filling) unshown(n neighbors.Neighbor) (parts []neighbors.Neighbor) {
	shown, own := f.lines[version{report.Head, n.Path}], n.Span
	reach := syntax.Span{Start: own.Start - shortGap - 1, End: own.End + shortGap + 1}
	for _, gap := range shown.Missing(reach) {
		if !gap.Overlaps(own) {
			continue
		}
		joinsAbove := gap.Start > reach.Start && f.areInOne(n.Path, gap.Start-1, own.Start)
		joinsBelow := gap.End < reach.End && f.areInOne(n.Path, gap.End+1, own.End)
		n.Span = syntax.Span{Start: max(gap.Start, own.Start), End: min(gap.End, own.End)}
		if joinsAbove {
			n.Start = gap.Start
		}
		if joinsBelow {
			n.End = gap.End
		}
		if joinsAbove && joinsBelow || !syntax.IsFiller(f.textOf(n.Path, n.Span)) {
			parts = append(parts, n)
		}
	}
	return parts
}

func (f *filling) areInOne(path string, a, b int) bool {
	outline := f.plan.index.File(path).Outline()
	return outline.At(a).Span == outline.At(b).Span
}

// isScrap knows a line or two from amid a function, which tell nothing unless they join others.
func (f *filling) isScrap(parts []neighbors.Neighbor) bool {
	return !slices.ContainsFunc(parts, func(n neighbors.Neighbor) bool {
		around := syntax.Span{Start: n.Start - 1, End: n.End + 1}
		return n.Len() > 2 || n.Relation != neighbors.Rest && (n.Relation != neighbors.Kindred || n.In == "") ||
			!slices.Equal(f.lines[version{report.Head, n.Path}].Missing(around), []syntax.Span{around})
	})
}
