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
	baseNeighborBytes = 4000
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
	var chosen [][]piece
	for _, n := range ranked {
		pieces, reason := f.neighborPieces(n), noRoom
		switch size := sizeOf(pieces); {
		case size == 0, n.Score < neighbors.Worthwhile && n.Relation != neighbors.Test:
			continue
		case f.plan.files[n.Path] != nil && !f.slice.holds(n.Path):
			reason = "changed, and reviewed in another slice" // Its text would make a fix to that file change this slice too.
		case n.Score < neighbors.Worthwhile, n.Relation == neighbors.Test && hasTest && profile != testAnalyzer:
			reason = "ranked too low"
		case size <= allowance:
			f.hold(pieces)
			chosen, hasTest = append(chosen, pieces), hasTest || n.Relation == neighbors.Test
			allowance, f.left = allowance-size, f.left-size
			continue
		}
		if omission := (Omission{Of: n.Of, What: describe(n) + " in " + n.Path, Reason: reason, Lookup: n.Lookup()}); !slices.Contains(f.Omissions[max(0, len(f.Omissions)-50):], omission) {
			f.Omissions = append(f.Omissions, omission)
		}
	}
	slices.SortStableFunc(chosen, func(a, b []piece) int {
		return cmp.Or(cmp.Compare(a[0].path, b[0].path), a[0].head.Start-b[0].head.Start)
	})
	f.add(slices.Concat(chosen...))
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

// neighborPieces writes the lines of a neighbour that the packet lacks.
func (f *filling) neighborPieces(n neighbors.Neighbor) (pieces []piece) {
	lines := f.plan.index.File(n.Path).Lines()
	for _, span := range f.lines[version{report.Head, n.Path}].Missing(n.Span) {
		if strings.Trim(lines.Text(span), " \t\r\n{}();") != "" {
			pieces = append(pieces, f.plan.excerpt(Neighbor, report.Head, n.Path, lines, syntax.Spans{span}, header(sourceRef(report.Head, n.Path, span), describe(n)))...)
		}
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
		return "the related " + n.In
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}
