package material

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// findSuccessors returns the places at which a test may open a resolved finding again.
func (g *gathering) findSuccessors(ctx context.Context, change *evidence.Change) (places []report.Candidate, err error) {
	for i, f := range g.Resolved {
		if !f.WasReproduced() {
			continue
		}
		if g.Resolved[i].Successor, err = successor(ctx, change, f); err != nil && !errors.Is(err, fault.ErrBad) {
			return nil, err
		} else if at := g.Resolved[i].Successor; at != nil {
			places = append(places, report.Candidate{Locations: []report.Location{*at}})
		}
	}
	return places, nil
}

// successor is a finding's faulty line or, where that is gone, the nearest changed line of its declaration. An added one comes first.
func successor(ctx context.Context, change *evidence.Change, f review.Finding) (*report.Location, error) {
	was := f.Locations[0]
	if now, stands, err := change.FindQuote(ctx, was, f.Site()); err != nil {
		return nil, err
	} else if stands {
		return &now, nil
	}
	var changed []report.Location
	for _, hunk := range change.HunksOf(was.Path) {
		for line := range hunk.Lines() {
			at := report.Location{Path: was.Path, Side: report.Head, StartLine: line.New, Quote: line.Text}
			if line.Op == '-' {
				at.Side, at.StartLine = report.Base, line.Old
			}
			if line.Op != ' ' && strings.TrimSpace(line.Text) != "" {
				changed = append(changed, at)
			}
		}
	}
	faulty := max(was.QuoteStart(), f.FaultyLine)
	distance := func(at report.Location) int { return max(at.StartLine-faulty, faulty-at.StartLine) }
	slices.SortStableFunc(changed, func(a, b report.Location) int { return cmp.Or(cmp.Compare(b.Side, a.Side), distance(a)-distance(b)) })
	sites, err := change.Sites(ctx, changed)
	if i := slices.IndexFunc(sites, func(s evidence.Site) bool { return s.Declaration == f.Declaration }); err == nil && i >= 0 {
		return &changed[i], nil
	}
	return nil, err
}

// LacksCodeOf says that only its test holds a finding open, and that the head no longer has its file or its declaration.
func (m *Material) LacksCodeOf(ctx context.Context, f review.Finding) bool {
	change, err := m.Change(ctx)
	if err != nil || !f.Untested {
		return false
	}
	path := f.Locations[0].Path
	if paths, err := change.HeadPaths(ctx); err != nil || !slices.Contains(paths, path) {
		return err == nil
	}
	source, err := change.Read(ctx, report.Head, path)
	if err != nil {
		return false
	}
	lines := make([]report.Location, len(source.Lines()))
	for i := range lines {
		lines[i] = report.Location{Path: path, Side: report.Head, StartLine: i + 1}
	}
	sites, err := change.Sites(ctx, lines)
	return err == nil && !slices.ContainsFunc(sites, func(s evidence.Site) bool { return s.Declaration == f.Declaration })
}
