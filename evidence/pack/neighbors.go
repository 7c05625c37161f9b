package pack

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// baseNeighborBytes lets a change of one line have what it calls. A larger change gets a share of its own size on top.
	baseNeighborBytes = 4050
	// A lean packet gets leanNeighborBytes, while it stays within leanPacketBytes.
	leanNeighborBytes, leanPacketBytes = 1500, 3200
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
	allowance, reserve, hasTest := f.neighborBytes(), min(maxOmissionBytes, f.left/4), false
	var chosen []neighbors.Neighbor
	for _, n := range f.rankNeighbors(profile) {
		parts, reason := f.unshown(n), noRoom
		pieces := f.neighborPieces(parts)
		size := sizeOf(pieces) - len(pieces)*hunkNumberBytes
		if slices.ContainsFunc(chosen, func(other neighbors.Neighbor) bool { return other.Path == n.Path }) {
			size -= len(parts) * len(sourceRef(report.Head, n.Path, n.Span)) // It will need no header of its own.
		}
		switch {
		case len(parts) == 0, n.Score < neighbors.Worthwhile && n.Relation != neighbors.Test:
			continue
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case n.Score < neighbors.Worthwhile, n.Relation == neighbors.Test && hasTest && profile != testAnalyzer:
			reason = "ranked too low"
		case size <= allowance && sizeOf(pieces) <= f.left-reserve:
			f.hold(pieces)
			chosen, hasTest = append(chosen, parts...), hasTest || n.Relation == neighbors.Test
			allowance, f.left = allowance-size, f.left-sizeOf(pieces)
			continue
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
	f.add(f.neighborPieces(f.joinTouching(chosen)))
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
		if ranked[i].Score -= sizeCost(len(f.textOf(n.Path, n.Span))); n.Relation == neighbors.Test && profile == testAnalyzer {
			ranked[i].Score += 100
		}
	}
	slices.SortStableFunc(ranked, func(a, b neighbors.Neighbor) int { return b.Score - a.Score })
	return ranked
}

func (f *filling) textOf(path string, span syntax.Span) string {
	return f.plan.index.File(path).Lines().Text(span)
}

func (f *filling) neighborBytes() int {
	hunks := 0
	for _, p := range f.slice.pieces {
		if p.part.Of > 0 && !f.plan.files[p.path].Head.Test {
			hunks += len(p.body)
		}
	}
	if f.plan.options.Lean {
		return min(leanNeighborBytes, leanPacketBytes-len(f.Text()))
	}
	return baseNeighborBytes + hunks/5
}

// unshown cuts a neighbour down to the runs of lines that the packet lacks.
func (f *filling) unshown(n neighbors.Neighbor) (parts []neighbors.Neighbor) {
	for _, n.Span = range f.lines[version{report.Head, n.Path}].Missing(n.Span) {
		if strings.Trim(f.textOf(n.Path, n.Span), " \t\r\n{}();") != "" {
			parts = append(parts, n)
		}
	}
	return parts
}

// joinTouching orders neighbours by their files, and makes one of those that follow on in the same declaration or for the same name.
func (f *filling) joinTouching(all []neighbors.Neighbor) (joined []neighbors.Neighbor) {
	slices.SortStableFunc(all, func(a, b neighbors.Neighbor) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start) })
	for _, n := range all {
		if last := len(joined) - 1; last >= 0 && joined[last].Path == n.Path && areAlike(joined[last], n) && f.touch(n.Path, joined[last].Span, n.Span) {
			if joined[last].End = n.End; joined[last].In != n.In && joined[last].Relation != neighbors.Definition {
				joined[last].In = ""
			}
		} else {
			joined = append(joined, n)
		}
	}
	return joined
}

// touch says whether nothing stands between two excerpts but one blank line, which is shorter than a note that it was left out.
func (f *filling) touch(path string, first, second syntax.Span) bool {
	gap := syntax.Span{Start: first.End + 1, End: second.Start - 1}
	return gap.Len() == 0 || gap.Len() == 1 && f.textOf(path, gap) == "\n" && !f.lines[version{report.Head, path}].Has(gap)
}

// areAlike keeps a stale use apart, as its header is a warning.
func areAlike(a, b neighbors.Neighbor) bool {
	isStale := a.Relation == neighbors.StaleUse || b.Relation == neighbors.StaleUse
	return a.Symbol == b.Symbol && a.Symbol != "" || a.In == b.In && !isStale
}

// neighborPieces writes excerpts. Those that follow in the same file share the header of the first.
func (f *filling) neighborPieces(all []neighbors.Neighbor) (pieces []piece) {
	for i, n := range all {
		own := f.plan.excerpt(Neighbor, report.Head, n.Path, f.plan.index.File(n.Path).Lines(), syntax.Spans{n.Span}, header(sourceRef(report.Head, n.Path, n.Span), describe(n)))
		if i > 0 && all[i-1].Path == n.Path {
			namesItself := n.Relation == neighbors.Definition && n.In == n.Symbol && n.Len() == 1
			if own[0].sequel = "@@ " + oneLine(describe(n)) + "\n"; namesItself || n.In == all[i-1].In && n.In != "" && n.Relation != neighbors.StaleUse {
				own[0].sequel = foldedNote
			}
		}
		pieces = append(pieces, own...)
	}
	return pieces
}

func describe(n neighbors.Neighbor) string {
	in := ""
	if n.In != "" {
		in = ", in " + n.In
	}
	switch n.Relation {
	case neighbors.StaleUse:
		return "a use of the removed " + n.Symbol + in
	case neighbors.Caller, neighbors.FieldUse:
		return "a use of " + n.Symbol + in
	case neighbors.Definition:
		return "the definition of " + n.In
	case neighbors.Rest:
		return "more of " + n.In
	case neighbors.Kindred:
		return "similar code" + in
	case neighbors.Implementation:
		return "the related " + cmp.Or(n.In, n.Symbol)
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}
