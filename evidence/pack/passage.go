package pack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// areAlike says whether two excerpts can share a caption. A stale use keeps its own, which is a warning.
func areAlike(a, b neighbors.Neighbor) bool {
	return a.Path == b.Path && a.In == b.In && (a.In != "" || touch(a, b)) &&
		(a.Symbol == b.Symbol || a.Relation != neighbors.StaleUse && b.Relation != neighbors.StaleUse)
}

// touch says whether at most a line lies between two excerpts.
func touch(a, b neighbors.Neighbor) bool {
	return a.Path == b.Path && a.Overlaps(syntax.Span{Start: b.Start - 2, End: b.End + 2})
}

// runsOf cuts a list where two that follow each other do not belong together.
func runsOf(all []neighbors.Neighbor, together func(a, b neighbors.Neighbor) bool) (runs [][]neighbors.Neighbor) {
	for start, end := 0, 1; end <= len(all); end++ {
		if end == len(all) || !together(all[end-1], all[end]) {
			runs, start = append(runs, all[start:end]), end
		}
	}
	return runs
}

// passage writes the excerpts of one declaration, without the indentation that they share. Quotes are compared without it.
func (f *filling) passage(all []neighbors.Neighbor) (pieces []piece, why string) {
	var spans syntax.Spans
	path, text := all[0].Path, ""
	for _, n := range all {
		spans, text = spans.Add(n.Span), text+f.textOf(path, n.Span)
	}
	margin := marginOf(text)
	why = caption(all, margin)
	return f.plan.excerpt(Neighbor, report.Head, path, f.plan.index.File(path).Lines(), spans, header(refOf(all), why), margin), why
}

func refOf(all []neighbors.Neighbor) string {
	return sourceRef(report.Head, all[0].Path, syntax.Span{Start: all[0].Start, End: all[len(all)-1].End})
}

// marginBytes is the most that excerpts grow in a longer passage, where they may keep their indentation and get a wider gutter.
func (f *filling) marginBytes(all []neighbors.Neighbor) (bytes int) {
	const widerGutter = 4
	for _, n := range all {
		bytes += n.Len() * (len(marginOf(f.textOf(n.Path, n.Span))) + widerGutter)
	}
	return bytes
}

// marginOf is the indentation that all lines of a text share, where that takes more bytes than a note of it.
func marginOf(text string) string {
	const noteBytes = 12
	margin, count := "", 0
	for line := range strings.Lines(text) {
		if width := syntax.Indent(line); width >= 0 {
			if count++; count == 1 {
				margin = line[:width]
			}
			for !strings.HasPrefix(line, margin) {
				margin = margin[:len(margin)-1]
			}
		}
	}
	if len(margin)*count <= noteBytes {
		return ""
	}
	return margin
}

// caption gives the best reason for some excerpts, and how much of their indentation is not shown, which a fix has to put back.
func caption(all []neighbors.Neighbor, margin string) string {
	promise := func(n neighbors.Neighbor) int {
		if n.Relation == neighbors.Rest || n.Relation == neighbors.Kindred {
			return 0
		}
		return n.Score
	}
	reason := describe(slices.MaxFunc(all, func(a, b neighbors.Neighbor) int { return promise(a) - promise(b) }))
	if margin != "" {
		return reason + "; indent -" + strconv.Itoa(len(margin))
	}
	return reason
}

// underOneHeader names a file once for all its excerpts. The line above each passage then says why it is shown.
func (f *filling) underOneHeader(all []neighbors.Neighbor) (pieces []piece) {
	passages := runsOf(all, areAlike)
	if len(passages) == 1 {
		pieces, _ = f.passage(all)
		return pieces
	}
	for _, passage := range passages {
		own, why := f.passage(passage)
		own[0].marker = "@@ " + oneLine(why) + "\n"
		pieces = append(pieces, own...)
	}
	shared := header(refOf(all), "excerpts")
	for i := range pieces {
		pieces[i].header = shared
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
		return "uses the removed " + n.Symbol + in
	case neighbors.Caller, neighbors.FieldUse:
		return "uses " + n.Symbol + in
	case neighbors.Definition:
		return "defines " + n.In
	case neighbors.Rest:
		return "more of " + n.In
	case neighbors.Kindred:
		return "mentions " + n.Symbol + in
	case neighbors.Implementation:
		return "the related " + cmp.Or(n.In, n.Symbol)
	}
	return "a test of " + cmp.Or(n.Symbol, oneLine(n.Of))
}
