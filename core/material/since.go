package material

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// carryFindings sorts an earlier review's findings into those whose code is gone,
// those that still stand, and those of which this change can say nothing.
func (g *gathering) carryFindings(ctx context.Context, change *evidence.Change, earlier *review.Baseline, forModel bool) (err error) {
	g.Since = earlier.RunID
	returned, err := g.returned(ctx, change, earlier.Gone)
	if err != nil {
		return err
	}
	reopened, err := g.carryCleared(ctx, change, slices.Concat(earlier.Findings, returned), earlier.Cleared, forModel)
	if err != nil {
		return err
	}
	wider := map[string]*evidence.Change{}
	for _, finding := range slices.Concat(earlier.Findings, returned, reopened) {
		if len(finding.Locations) == 0 || len(finding.Fingerprint) < review.IDLength {
			return fault.Errorf("the finding %.200q of the earlier review has no location or fingerprint; export that review again", finding.Title)
		}
		candidate, stands, err := relocate(ctx, change, finding)
		finding.ShortID, finding.DismissedReason = finding.Fingerprint[:review.IDLength], ""
		finding.Label, finding.Successor, finding.Replaced = "open", nil, nil
		if err == nil && !stands && earlier.OfOtherWork {
			g.Caveats = append(g.Caveats, fmt.Sprintf("The earlier review is of another branch or repository. Its finding %.200q is not in this code, and was not judged.", finding.Title))
			continue
		}
		if err == nil && !stands {
			candidate, stands, err = g.lookWider(ctx, change, finding, wider)
		}
		if err == nil && !stands {
			candidate, stands, err = g.atReplacement(ctx, change, &finding, forModel)
		}
		switch {
		case errors.Is(err, fault.ErrBad):
			cause, _, _ := strings.Cut(err.Error(), "; ") // The advice that follows is for a reviewer.
			g.Unchecked = append(g.Unchecked, finding)
			g.Caveats = append(g.Caveats, fmt.Sprintf("The earlier finding %.200q could not be rechecked: %s.", finding.Title, cause))
		case err != nil:
			return err
		case stands:
			finding.Candidate, finding.Base = candidate, ""
			g.carry(finding)
		case finding.WasReproduced() && (&review.Change{Pin: g.Handle.Pin, CodeSHA256: g.CodeSHA256}).IsAsJudged(finding):
			g.Unchecked = append(g.Unchecked, finding) // Its test has failed on this very code.
		default:
			finding.Label = "resolved"
			g.Resolved = append(g.Resolved, finding)
		}
	}
	successors, err := g.findSuccessors(ctx, change)
	if err != nil {
		return err
	}
	if g.Sites, err = g.SitesOf(ctx, append(carriedCandidates(g.Terms.Carried), successors...)); err == nil {
		g.markDismissed()
	}
	return err
}

// carry leaves out a finding that another covers. Reviews that did not go on from each other give one defect two ids once its line is edited.
func (g *gathering) carry(f review.Finding) {
	at := f.Locations[0]
	covers := func(other review.Finding) bool {
		there := other.Locations[0]
		return other.Title == f.Title && there.Path == at.Path && there.StartLine == at.StartLine && there.Side == at.Side &&
			other.Doubted == f.Doubted && other.Severity.Rank() >= f.Severity.Rank()
	}
	if f.Proof != nil || len(f.Locations) > 1 || !slices.ContainsFunc(g.Terms.Carried, covers) {
		g.Terms.Carried = append(g.Terms.Carried, f)
	}
}

// atReplacement notes a finding whose faulty line is gone and, for a verifier, guesses which line took its place.
func (g *gathering) atReplacement(ctx context.Context, change *evidence.Change, f *review.Finding, forModel bool) (c report.Candidate, stands bool, err error) {
	if g.lineless = append(g.lineless, *f); !forModel {
		return c, false, nil
	}
	if c, stands, err = g.rewritten(ctx, change, *f); stands {
		f.Replaced = &f.Locations[0]
	}
	return c, stands, err
}

// lookWider seeks code that this change lacks in the change from the finding's own base, which it keeps in wider.
// Where the code stands, or went, out of this review's sight, the error is bad input.
func (g *gathering) lookWider(ctx context.Context, change *evidence.Change, finding review.Finding, wider map[string]*evidence.Change) (
	c report.Candidate, stands bool, err error,
) {
	base, at, isPart := cmp.Or(finding.Base, change.BaseSHA), finding.Locations[0], change.Commits().Lineage.Part
	if !change.Selects()(at.Path) {
		return c, false, fault.Errorf("%s is outside the paths of this review", at.Path)
	}
	if wider[base] == nil {
		if wider[base], err = change.From(ctx, g.sources.DataDir, base); errors.Is(err, fault.ErrBad) && !isPart {
			wider[base] = change // That base is rewritten or far behind, and this is the whole of the work.
		} else if err != nil {
			return c, false, err
		}
	}
	c, stands, err = relocate(ctx, wider[base], finding)
	file, isEdited := wider[base].File(at.Path)
	_, isShown := change.File(file.Path)
	// Only code at the head can be put before a verifier.
	if stands && (at.Side == report.Base || at.StartLine == 0) || err == nil && !stands && isPart && isEdited && !isShown {
		return c, false, fault.Errorf("%s was changed before this review's base, so review from the base %.12s", at.Path, base)
	}
	if err == nil && !stands && g.isOfIndex && !isEdited {
		return c, false, fault.Errorf("the index has no edit to %s, so review the working tree", at.Path)
	}
	c.Locations = slices.DeleteFunc(c.Locations, func(l report.Location) bool { return l.Side == report.Base })
	c.Origin = report.UnknownOrigin
	return c, stands, err
}

// carryContradictions keeps a review from ending complete if it cannot assess what an earlier one found contradicted.
func (g *gathering) carryContradictions(earlier *review.Baseline, forModel, inRequest bool) {
	g.Contradicted = earlier.Contradicted
	for _, ref := range g.Contradicted {
		if !forModel || !slices.Contains(RequirementRefs(*g.Context), ref) {
			escape := "review without since"
			if inRequest {
				escape = fmt.Sprintf("if it no longer holds, comment `/qa-orch dismiss %s REASON`", review.RequirementWord(ref))
			}
			g.Terms.Obstacles = append(g.Terms.Obstacles, fmt.Sprintf("an earlier review found the requirement %.200q contradicted; "+
				"give that requirement again, to a review with a model, or %s", strings.TrimPrefix(ref, "req:"), escape))
		}
	}
}

// returned picks the findings whose faulty line is back, as after a revert.
func (g *gathering) returned(ctx context.Context, change *evidence.Change, gone []review.Finding) (back []review.Finding, err error) {
	for _, finding := range gone {
		candidate, stands, err := relocate(ctx, change, finding)
		var sites review.Sites
		if err == nil && stands {
			sites, err = g.SitesOf(ctx, []report.Candidate{candidate})
		}
		if err != nil && !errors.Is(err, fault.ErrBad) {
			return nil, err
		} else if err == nil && stands && sites.HasLineOf(candidate.Locations[0], finding.Fingerprint) {
			back = append(back, finding)
		}
	}
	return back, nil
}

// markDismissed marks the earlier findings that the repository waives, which no verifier is then asked about.
func (g *gathering) markDismissed() {
	unverified := review.Review{SchemaVersion: g.Format, Earlier: g.Terms.Carried, Dismissed: g.DismissedFindings}
	unverified.Settle(nil, g.Sites, g.Dismissed, nil)
	reasons := map[string]string{}
	for _, finding := range unverified.DismissedFindings {
		reasons[finding.ShortID] = finding.DismissedReason
	}
	for i, finding := range g.Terms.Carried {
		g.Terms.Carried[i].DismissedReason = reasons[finding.ShortID]
	}
}

func carriedCandidates(findings []review.Finding) []report.Candidate {
	return lists.Map(findings, func(finding review.Finding) report.Candidate { return finding.Candidate })
}

// SitesOf finds the sites of candidates whose locations have been anchored. A host's own evidence has none.
func (m *Material) SitesOf(ctx context.Context, candidates []report.Candidate) (review.Sites, error) {
	var locations []report.Location
	for _, candidate := range candidates {
		locations = append(locations, candidate.Locations[:min(1, len(candidate.Locations))]...)
	}
	sites := review.Sites{}
	if m.Handle == nil || len(locations) == 0 {
		return sites, nil
	}
	change, err := m.Change(ctx)
	if err != nil {
		return nil, err
	}
	found, err := change.Sites(ctx, locations)
	for i, site := range found {
		sites.Set(locations[i], site)
	}
	return sites, err
}

// relocate moves a finding's candidate to where its code is now. It stands as long as its faulty line does.
func relocate(ctx context.Context, change *evidence.Change, finding review.Finding) (report.Candidate, bool, error) {
	c, locations, site := finding.Candidate, finding.Locations, finding.Site()
	c.Locations, c.EvidenceRefs = nil, nil
	for i, location := range locations {
		now, found, err := change.FindQuote(ctx, location, site)
		site = evidence.Site{}
		if (i == 0 && !found) || (err != nil && !errors.Is(err, fault.ErrBad)) {
			return c, false, err
		}
		if found {
			c.Locations = append(c.Locations, now)
		}
	}
	c.Fix = movedFix(ctx, change, c.Fix, locations[0], c.Locations[0])
	if c.Origin == report.Introduced && !slices.ContainsFunc(c.Locations, change.Touches) {
		c.Origin = report.UnknownOrigin
	}
	return c, len(c.Locations) > 0, nil
}

// movedFix moves a fix along with its finding, and drops one that then no longer applies.
func movedFix(ctx context.Context, change *evidence.Change, fix []report.Edit, from, to report.Location) []report.Edit {
	fix = slices.Clone(fix)
	for i, edit := range fix {
		if shift := to.QuoteStart() - from.QuoteStart(); edit.Path == from.Path {
			fix[i].Path, fix[i].StartLine, fix[i].EndLine = to.Path, edit.StartLine+shift, edit.LastLine()+shift
		}
	}
	for _, edit := range fix {
		source, err := change.Read(ctx, report.Head, edit.Path)
		if err != nil {
			return nil
		}
		if _, err := report.Apply(edit.Path, source.Text, fix); err != nil {
			return nil
		}
	}
	return fix
}

// baseline is nil for a first review.
func (g Gatherer) baseline(ctx context.Context, request ChangeRequest, change *evidence.Change) (*review.Baseline, error) {
	var earlier *review.Review
	var err error
	switch {
	case request.Since == "":
		return request.Baseline, nil
	case request.Since == "last":
		return g.Reviews.Last(ctx, change.Repository, cmp.Or(request.Repository, "."), change.Commits().Lineage.Continues(ctx, request.Repository))
	case request.sinceFile() != "":
		earlier, err = review.ReadFile(request.file(request.Since))
	default:
		earlier, err = g.Reviews.Named(ctx, request.Since)
	}
	if err != nil {
		return nil, err
	}
	baseline := earlier.Baseline()
	if earlier.Change != nil && earlier.Context != nil {
		baseline.OfOtherWork = change.Commits().Lineage.IsApartFrom(ctx, request.Repository, earlier.Context.Repository, earlier.Change.Branch, earlier.Change.Pin)
	}
	return baseline, nil
}
