package pack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// baseNeighborBytes lets a change of one line have what it calls. A larger change gets a share of its own size on top.
	baseNeighborBytes = 5500
	leanNeighborBytes = 1500
	// bytesPerPoint is the size for which an excerpt loses a point of its score.
	bytesPerPoint = 120
)

// addNeighbors adds the best neighbours that fit, and then shows them in the order of their files.
func (f *filling) addNeighbors(profile string) {
	var ranked []neighbors.Neighbor
	var limits []Omission
	for _, path := range f.slice.Paths {
		l := f.plan.files[path]
		ranked, limits = append(ranked, l.neighbors...), append(limits, l.omissions...)
	}
	for i, n := range ranked {
		if ranked[i].Score -= len(f.plan.index.File(n.Path).Lines().Text(n.Span)) / bytesPerPoint; n.Relation == neighbors.Test && profile == testAnalyzer {
			ranked[i].Score += 100
		}
	}
	slices.SortStableFunc(ranked, func(a, b neighbors.Neighbor) int { return b.Score - a.Score })
	allowance, hasTest := f.neighborBytes(), false
	var chosen []neighbors.Neighbor
	for _, n := range ranked {
		parts, reason := f.unshown(n), noRoom
		pieces := f.neighborPieces(parts)
		switch size := sizeOf(pieces); {
		case size == 0, n.Score < neighbors.Worthwhile && n.Relation != neighbors.Test:
			continue
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case n.Score < neighbors.Worthwhile, n.Relation == neighbors.Test && hasTest && profile != testAnalyzer:
			reason = "ranked too low"
		case size <= allowance:
			f.hold(pieces)
			chosen, hasTest = append(chosen, parts...), hasTest || n.Relation == neighbors.Test
			allowance, f.left = allowance-size, f.left-size
			continue
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
	f.add(f.neighborPieces(joinTouching(chosen)))
	f.Omissions = append(f.Omissions, limits...)
	for _, omission := range f.plan.Neighbors.Omissions {
		if omission.Of != "" {
			break
		}
		f.Omissions = append(f.Omissions, omission)
	}
}

func (f *filling) neighborBytes() int {
	hunks := 0
	for _, p := range f.slice.pieces {
		if p.part.Of > 0 && !f.plan.files[p.path].Head.Test {
			hunks += len(p.body)
		}
	}
	allowance := baseNeighborBytes + hunks/5
	if f.plan.options.Lean {
		allowance = leanNeighborBytes
	}
	return min(allowance, f.left-min(maxOmissionBytes, f.left/4))
}

// unshown cuts a neighbour down to the runs of lines that the packet lacks.
func (f *filling) unshown(n neighbors.Neighbor) (parts []neighbors.Neighbor) {
	for _, n.Span = range f.lines[version{report.Head, n.Path}].Missing(n.Span) {
		if strings.Trim(f.plan.index.File(n.Path).Lines().Text(n.Span), " \t\r\n{}();") != "" {
			parts = append(parts, n)
		}
	}
	return parts
}

// joinTouching orders neighbours by their files, and makes one of those that follow on in the same declaration or for the same name.
func joinTouching(all []neighbors.Neighbor) (joined []neighbors.Neighbor) {
	slices.SortStableFunc(all, func(a, b neighbors.Neighbor) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start) })
	for _, n := range all {
		if last := len(joined) - 1; last >= 0 && joined[last].Path == n.Path && joined[last].End+1 == n.Start && areAlike(joined[last], n) {
			if joined[last].End = n.End; joined[last].In != n.In && joined[last].Relation != neighbors.Definition {
				joined[last].In = ""
			}
		} else {
			joined = append(joined, n)
		}
	}
	return joined
}

// areAlike keeps a stale use apart, as its header is a warning.
func areAlike(a, b neighbors.Neighbor) bool {
	isStale := a.Relation == neighbors.StaleUse || b.Relation == neighbors.StaleUse
	return a.Symbol == b.Symbol || a.In == b.In && !isStale
}

func (f *filling) neighborPieces(all []neighbors.Neighbor) (pieces []piece) {
	for _, n := range all {
		title := header(sourceRef(report.Head, n.Path, n.Span), describe(n))
		pieces = append(pieces, f.plan.excerpt(Neighbor, report.Head, n.Path, f.plan.index.File(n.Path).Lines(), syntax.Spans{n.Span}, title)...)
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
	case neighbors.Implementation:
		return "the related " + cmp.Or(n.In, n.Symbol)
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}
