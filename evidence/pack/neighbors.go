package pack

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// Neighbours of sureScore may take sureNeighborBytes and a quarter as much as the hunks.
	// That falls to leastNeighborBytes near idleScore, so that a small change's packet is long only where much is likely to be needed.
	sureNeighborBytes, leastNeighborBytes, sureScore, idleScore = 8500, 2000, 56, 44
	// Hunks past paidBytes have paid for all that and for a prompt's instructions. Each further byte earns any neighbour
	// earnedBytes, up to mostNeighborBytes in all, which keeps prompts under four times the diffs.
	paidBytes, earnedBytes, mostNeighborBytes = 7500, 3, 40_000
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
		pieces := f.neighborPieces(parts)
		size := sizeOf(pieces) - len(pieces)*hunkNumberBytes
		switch {
		case f.extends(chosen, parts):
			size -= len(pieces[0].header)
		case isScrap(parts):
			continue
		case slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool { return other.Path == n.Path }):
			size -= len(sourceRef(report.Head, n.Path, n.Span))
		}
		switch {
		case !n.IsWorthwhile() && n.Relation != neighbors.Test:
			continue
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case !n.IsWorthwhile(), n.Relation == neighbors.Test && hasTest && profile != testAnalyzer:
			reason = "ranked too low"
		case spent+size <= allowance(n.Score) && sizeOf(pieces) <= f.left-reserve:
			f.hold(pieces)
			chosen, hasTest = append(chosen, parts...), hasTest || n.Relation == neighbors.Test
			spent, f.left = spent+size, f.left-sizeOf(pieces)
			continue
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
	for joined := f.joinTouching(chosen); len(joined) > 0; {
		count := lists.Count(joined, func(n neighbors.Neighbor) bool { return n.Path == joined[0].Path })
		f.add(f.underOneHeader(joined[:count]))
		joined = joined[count:]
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

func (f *filling) rankNeighbors(profile string) (ranked []neighbors.Neighbor) {
	for _, path := range f.slice.Paths {
		ranked = append(ranked, f.plan.files[path].neighbors...)
	}
	for i, n := range ranked {
		bytes := 0
		for _, part := range f.unshown(n) {
			bytes += len(f.textOf(n.Path, part.Span))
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
		return min(max(sure+earnedBytes*max(0, hunks-paidBytes), leastNeighborBytes), mostNeighborBytes)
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

// extends says whether the parts of a neighbour go on from one that is chosen, or lead up to one.
func (f *filling) extends(chosen, parts []neighbors.Neighbor) bool {
	return len(parts) > 0 && slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool {
		return f.canJoin(other, parts[0]) || f.canJoin(parts[len(parts)-1], other)
	})
}

// isScrap knows a line or two from amid a function, or none, which tell nothing by themselves.
func isScrap(parts []neighbors.Neighbor) bool {
	return !slices.ContainsFunc(parts, func(n neighbors.Neighbor) bool {
		return n.Len() > 2 || n.Relation != neighbors.Rest && (n.Relation != neighbors.Kindred || n.In == "")
	})
}

// joinTouching orders neighbours by their files, and makes one of those that follow on in the same declaration or for the same name.
func (f *filling) joinTouching(all []neighbors.Neighbor) (joined []neighbors.Neighbor) {
	slices.SortStableFunc(all, func(a, b neighbors.Neighbor) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start) })
	for _, n := range all {
		if last := len(joined) - 1; last >= 0 && f.canJoin(joined[last], n) {
			if n.Relation == neighbors.Definition && joined[last].In == n.In || joined[last].Relation == neighbors.Rest || joined[last].Relation == neighbors.Kindred {
				joined[last].Relation, joined[last].Symbol = n.Relation, n.Symbol // It is the better reason.
			}
			if joined[last].End = n.End; joined[last].In != n.In && joined[last].Relation != neighbors.Definition {
				joined[last].In = ""
			}
		} else {
			joined = append(joined, n)
		}
	}
	return joined
}

// canJoin says whether two excerpts can stand as one: they are alike, and the lines between them are shorter than a header.
func (f *filling) canJoin(first, second neighbors.Neighbor) bool {
	const gapLines, gutterBytes = 3, 9
	gap := syntax.Span{Start: first.End + 1, End: second.Start - 1}
	if first.Path != second.Path || gap.Len() < 0 || gap.Len() > gapLines || !areAlike(first, second) {
		return false
	}
	isShorter := len(f.textOf(first.Path, gap))+gutterBytes*gap.Len() <= len(headerOf(second))
	return gap.Len() == 0 || isShorter && !f.lines[version{report.Head, first.Path}].Overlaps(gap)
}

// areAlike keeps a stale use apart, as its header is a warning.
func areAlike(a, b neighbors.Neighbor) bool {
	isStale := a.Relation == neighbors.StaleUse || b.Relation == neighbors.StaleUse
	return a.Symbol == b.Symbol && a.Symbol != "" || a.In == b.In && !isStale
}

func (f *filling) neighborPieces(all []neighbors.Neighbor) (pieces []piece) {
	for _, n := range all {
		pieces = append(pieces, f.plan.excerpt(Neighbor, report.Head, n.Path, f.plan.index.File(n.Path).Lines(), syntax.Spans{n.Span}, headerOf(n))...)
	}
	return pieces
}

// underOneHeader names a file once for all its excerpts. The line above each then says why it is shown.
func (f *filling) underOneHeader(all []neighbors.Neighbor) (pieces []piece) {
	if len(all) == 1 {
		return f.neighborPieces(all)
	}
	shared := header(sourceRef(report.Head, all[0].Path, syntax.Span{Start: all[0].Start, End: all[len(all)-1].End}), "excerpts")
	for i, n := range all {
		own := f.neighborPieces(all[i : i+1])
		own[0].marker = "@@ " + oneLine(describe(n)) + "\n"
		pieces = append(pieces, own...)
	}
	for i := range pieces {
		pieces[i].header = shared
	}
	return pieces
}

func headerOf(n neighbors.Neighbor) string {
	return header(sourceRef(report.Head, n.Path, n.Span), describe(n))
}

func describe(n neighbors.Neighbor) string {
	in := ""
	if n.In != "" {
		in = ", in " + n.In
	}
	switch n.Relation {
	case neighbors.StaleUse:
		return "uses the removed " + n.Symbol + in
	case neighbors.Caller, neighbors.FieldUse:
		return "uses " + n.Symbol + in
	case neighbors.Definition:
		return "defines " + n.In
	case neighbors.Rest:
		return "more of " + n.In
	case neighbors.Kindred:
		return "similar code" + in
	case neighbors.Implementation:
		return "the related " + cmp.Or(n.In, n.Symbol)
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}
