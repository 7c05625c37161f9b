package material

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Clear lists the candidates that are rejected or fixed, each with the code on which that rests.
func (m *Material) Clear(ctx context.Context, reports []report.Report, decisions []review.Decision) (cleared []review.Finding, err error) {
	ledger := review.Ledger(reports)
	earlier := review.Repeated(m.Terms.Carried, ledger)
	for _, d := range decisions {
		i := slices.IndexFunc(ledger, func(e review.Entry) bool { return e.Source == d.Source && len(e.Locations) > 0 })
		if i < 0 || m.Handle == nil || d.Verdict != review.Rejected && d.Verdict != review.Fixed {
			continue
		}
		f, isEarlier := earlier[d.Source]
		if !isEarlier {
			f = review.Finding{Candidate: ledger[i].Candidate, Doubted: true}
			f.Fingerprint = review.ShortID(digest.JSON([]string{f.Locations[0].Path, f.Locations[0].Quote, f.Title})) // It gets a whole one if it opens.
		}
		change, err := m.Change(ctx)
		if err != nil {
			return nil, err
		}
		sites, err := change.Sites(ctx, f.Locations[:1])
		if err != nil {
			return nil, err
		}
		f.SetSite(sites[0])
		if f.RestsOn, err = m.grounds(ctx, change, f, d); err != nil {
			return nil, err
		}
		f.EvidenceRefs, f.ClearedBecause, f.ClearedOn = nil, d.Rationale, change.HeadSHA
		cleared = append(cleared, f)
	}
	return cleared, nil
}

// grounds are the functions around a finding, and what its verdict cites.
// One that is called fixed with no word of any other code rests on all that is new in this review.
func (m *Material) grounds(ctx context.Context, change *evidence.Change, f review.Finding, d review.Decision) ([]evidence.Ground, error) {
	reader, err := m.Lookups(ctx)
	if err != nil {
		return nil, err
	}
	var own, cited []report.Location
	for _, at := range f.Locations {
		own = append(own, surroundings(ctx, change, at)...)
	}
	for _, ref := range slices.Concat(d.EvidenceRefs, d.Refutation.EvidenceRefs) {
		lines, err := linesOf(ctx, change, reader, ref)
		if err != nil {
			return nil, err
		}
		cited = append(cited, lines...)
	}
	isElsewhere := func(at report.Location) bool {
		return !slices.ContainsFunc(own, func(o report.Location) bool { return o.Path == at.Path && spanOf(o).Overlaps(spanOf(at)) })
	}
	if d.Verdict == review.Fixed && !slices.ContainsFunc(cited, isElsewhere) {
		for _, file := range m.FilesToRead() {
			if !evidence.IsDocument(file.Path) {
				cited = append(cited, headsOf(change.HunksOf(file.Path))...)
			}
		}
	}
	return change.Grounds(ctx, append(own, cited...))
}

func spanOf(at report.Location) syntax.Span {
	return syntax.Span{Start: at.StartLine, End: at.LastLine()}
}

// surroundings are a location's lines at the head, and the declarations around them.
func surroundings(ctx context.Context, change *evidence.Change, at report.Location) []report.Location {
	around := []report.Location{at}
	if at.Side == report.Base {
		around = headsOf(slices.DeleteFunc(slices.Clone(change.HunksOf(at.Path)), func(h evidence.DiffHunk) bool { return !h.Overlaps(at) }))
	}
	for _, at := range around {
		if source, err := change.Read(ctx, report.Head, at.Path); err == nil {
			for _, symbol := range syntax.ParseOnce(at.Path, source.Text, syntax.Options{}).Enclosing(spanOf(at)) {
				around = append(around, report.Location{Path: at.Path, StartLine: symbol.Start, EndLine: symbol.End})
			}
		}
	}
	return around
}

func headsOf(hunks []evidence.DiffHunk) []report.Location {
	return lists.Map(hunks, func(h evidence.DiffHunk) report.Location {
		return report.Location{Path: h.Path, StartLine: h.NewStart, EndLine: h.NewStart + max(h.NewCount, 1) - 1}
	})
}

// linesOf is the code that a ref shows.
func linesOf(ctx context.Context, change *evidence.Change, reader *lookup.Reader, ref string) (lines []report.Location, err error) {
	const mostResults = 20
	switch scheme, target, _ := strings.Cut(ref, ":"); scheme {
	case "head", "base":
		at, _ := evidence.ParseSourceRef(ref)
		lines = append(lines, at)
	case "diff":
		lines = headsOf(change.HunksOf(target))
	case "def", "uses", "search":
		var answer lookup.Answer
		answer, err = reader.Read(ctx, lookup.Request{Ref: ref})
		for _, found := range answer.Found[:min(len(answer.Found), mostResults)] {
			if lines = append(lines, found.Location); scheme == "uses" {
				lines = append(lines, surroundings(ctx, change, found.Location)...)
			}
		}
	}
	return lines, err
}

// carryCleared keeps the cleared findings whose grounds stand, and returns those whose own line has outlasted them.
// Only a model can judge them again, and only a review of the whole work can tell that a line is gone.
func (g *gathering) carryCleared(ctx context.Context, change *evidence.Change, open, cleared []review.Finding, forModel bool) (reopened []review.Finding, err error) {
	known := lists.Set(lists.Map(open, func(f review.Finding) string { return review.ShortID(f.Fingerprint) }))
	for _, f := range cleared {
		id := review.ShortID(f.Fingerprint)
		if known[id] || len(f.Locations) == 0 {
			continue
		}
		known[id] = true
		holds, err := change.Has(ctx, f.RestsOn...)
		if err != nil {
			return nil, err
		}
		stands := false
		if !holds && forModel && change.Selects()(f.Locations[0].Path) {
			if _, stands, err = relocate(ctx, change, f); err == nil && !stands && !f.Doubted { // Its fix may have been undone.
				_, stands, err = g.rewritten(ctx, change, f)
			}
			if err != nil && !errors.Is(err, fault.ErrBad) {
				return nil, err
			}
		}
		if stands {
			f.RestsOn = nil
			reopened = append(reopened, f)
		} else if holds || !forModel || change.Commits().Lineage.Part {
			g.Cleared = append(g.Cleared, f)
		}
	}
	return reopened, nil
}
