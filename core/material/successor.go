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
	changed, own, err := nearest(ctx, change, f, func(report.Location) bool { return true })
	if err != nil || own < 0 {
		return nil, err
	}
	return &changed[own], nil
}

// rewritten is a finding whose faulty line is gone, at the line that may have taken its place: one that the file has gained
// since the last verdict. Its declaration comes first and, where those lines are not known, alone counts.
func (g *gathering) rewritten(ctx context.Context, change *evidence.Change, f review.Finding) (c report.Candidate, stands bool, err error) {
	was := f.Locations[0]
	if _, isChanged := change.File(was.Path); !isChanged || was.Side == report.Base || was.StartLine == 0 || f.WasReproduced() {
		return c, false, nil
	}
	edits, err := change.Since(ctx, g.sources.DataDir, cmp.Or(f.ClearedOn, cmp.Or(f.JudgedOn...)))(was.Path)
	if err != nil {
		return c, false, err
	}
	gained := map[int]bool{}
	for _, hunk := range edits.Hunks {
		for line := range hunk.Lines() {
			gained[line.New] = line.Op == '+' && evidence.IsCode(strings.TrimSpace(line.Text))
		}
	}
	changed, own, err := nearest(ctx, change, f, func(at report.Location) bool { return at.Side == report.Head && gained[at.StartLine] })
	if err != nil || len(changed) == 0 || own < 0 && edits.FromBase {
		return c, false, err
	}
	anchored, err := change.Anchor(ctx, changed[max(own, 0)])
	c = f.Candidate
	c.Locations, c.EvidenceRefs, c.Fix = []report.Location{anchored.Location}, nil, nil
	for _, at := range f.Locations[1:] {
		if now, found, _ := change.FindQuote(ctx, at, evidence.Site{}); found {
			c.Locations = append(c.Locations, now)
		}
	}
	return c, err == nil, err
}

// nearest lists the wanted of the changed lines in a finding's file, the added and the nearest first. Own is the first in its declaration, or -1.
func nearest(ctx context.Context, change *evidence.Change, f review.Finding, wanted func(report.Location) bool) (changed []report.Location, own int, err error) {
	was := f.Locations[0]
	for _, hunk := range change.HunksOf(was.Path) {
		for line := range hunk.Lines() {
			at := report.Location{Path: hunk.Path, Side: report.Head, StartLine: line.New, Quote: line.Text}
			if line.Op == '-' {
				at.Path, at.Side, at.StartLine = was.Path, report.Base, line.Old
			}
			if line.Op != ' ' && strings.TrimSpace(line.Text) != "" && wanted(at) {
				changed = append(changed, at)
			}
		}
	}
	faulty := max(was.QuoteStart(), f.FaultyLine)
	distance := func(at report.Location) int { return max(at.StartLine-faulty, faulty-at.StartLine) }
	slices.SortStableFunc(changed, func(a, b report.Location) int { return cmp.Or(cmp.Compare(b.Side, a.Side), distance(a)-distance(b)) })
	sites, err := change.Sites(ctx, changed)
	return changed, slices.IndexFunc(sites, func(s evidence.Site) bool { return s.Declaration == f.Declaration }), err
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
