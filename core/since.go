package core

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/input"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// carryOver sorts an earlier review's findings into those whose code is gone and those that still stand.
func (m *Material) carryOver(ctx context.Context, change *evidence.Change, request ChangeRequest) error {
	earlier, err := m.service.earlierReview(ctx, request, change.Repository)
	if err != nil {
		return err
	}
	m.Since = earlier.RunID
	for _, finding := range slices.Concat(earlier.Findings, earlier.DismissedFindings) {
		candidate, stands, err := relocate(ctx, change, finding.Candidate)
		if err != nil {
			return err
		}
		if stands {
			m.Terms.Carried = append(m.Terms.Carried, candidate)
		} else {
			finding.Label = "resolved"
			m.Resolved = append(m.Resolved, finding)
		}
	}
	return nil
}

// relocate moves a candidate to where its code is now. It stands as long as its first quote does.
func relocate(ctx context.Context, change *evidence.Change, c report.Candidate) (report.Candidate, bool, error) {
	locations := c.Locations
	c.Locations, c.EvidenceRefs = nil, nil
	for i, location := range locations {
		now, found, err := change.FindQuote(ctx, location)
		if err != nil || (i == 0 && !found) {
			return c, false, err
		}
		if found {
			c.Locations = append(c.Locations, now)
		}
	}
	if c.Origin == report.Introduced && !slices.ContainsFunc(c.Locations, change.Touches) {
		c.Origin = report.UnknownOrigin
	}
	return c, len(c.Locations) > 0, nil
}

func (s *Service) earlierReview(ctx context.Context, request ChangeRequest, repository string) (*review.Review, error) {
	runID := ""
	switch since := request.Since; {
	case since == "last":
		err := s.eachListing(ctx, "", func(l listing) bool {
			if l.Decided && l.Evidence == review.GitVerified && l.Repository == repository {
				runID = l.RunID
			}
			return runID == ""
		})
		if err != nil {
			return nil, err
		}
		if runID == "" {
			return nil, input.Errorf("no earlier review of %s has verdicts; leave since out for the first one", repository)
		}
	case strings.HasPrefix(since, "qar-") && !strings.ContainsAny(since, `./\`):
		var err error
		if runID, err = s.Find(ctx, since); err != nil {
			return nil, err
		}
	default:
		return review.ReadFile(request.file(since))
	}
	return s.Review(ctx, runID)
}

// label marks a finding as open where the earlier review had it, and otherwise as new.
func (m *Material) label(findings []review.Finding, reports []report.Report) {
	earlier, repeats := map[string]bool{}, map[review.Source]bool{}
	for _, candidate := range m.Terms.Carried {
		earlier[review.Fingerprint(candidate)] = true
	}
	for _, entry := range review.Ledger(reports) {
		repeats[entry.Source] = entry.Source.Profile == workflow.Earlier || earlier[review.Fingerprint(entry.Candidate)]
	}
	for i, finding := range findings {
		findings[i].Label = "new"
		if slices.ContainsFunc(finding.Sources, func(s review.Source) bool { return repeats[s] }) {
			findings[i].Label = "open"
		}
	}
}
