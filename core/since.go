package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// carryOver sorts an earlier review's findings into those whose code is gone,
// those that still stand, and those of which this change can say nothing.
func (m *Material) carryOver(ctx context.Context, change *evidence.Change, request ChangeRequest) error {
	earlier, err := m.service.earlierReview(ctx, request, change.Repository)
	if err != nil {
		return err
	}
	m.Since = earlier.RunID
	for _, finding := range slices.Concat(earlier.Findings, earlier.DismissedFindings, earlier.Unsettled) {
		candidate, stands, err := relocate(ctx, change, finding.Candidate)
		finding.Label = "open"
		switch {
		case errors.Is(err, fault.ErrBad):
			cause, _, _ := strings.Cut(err.Error(), "; ") // The advice that follows is for a reviewer.
			m.Unchecked = append(m.Unchecked, finding)
			m.Caveats = append(m.Caveats, fmt.Sprintf("The earlier finding %.200q could not be rechecked: %s.", finding.Title, cause))
		case err != nil:
			return err
		case stands:
			finding.Candidate = candidate
			m.Terms.Carried = append(m.Terms.Carried, finding)
		default:
			finding.Label = "resolved"
			m.Resolved = append(m.Resolved, finding)
		}
	}
	return nil
}

// unsettled lists the earlier findings that this review neither resolved, confirmed nor rejected.
func (m *Material) unsettled(r run) []review.Finding {
	var decided []review.Entry
	if r.Final != nil {
		verdicts := map[review.Source]review.Verdict{}
		for _, decision := range r.Final.Decisions {
			verdicts[decision.Source] = decision.Verdict
		}
		decided = slices.DeleteFunc(review.Ledger(r.Reports), func(e review.Entry) bool { return verdicts[e.Source] == review.Unverified })
	}
	return append(review.Unrepeated(m.Terms.Carried, decided), m.Unchecked...)
}

// relocate moves a candidate to where its code is now. It stands as long as its first quote does.
func relocate(ctx context.Context, change *evidence.Change, c report.Candidate) (report.Candidate, bool, error) {
	locations := c.Locations
	c.Locations, c.EvidenceRefs = nil, nil
	for i, location := range locations {
		now, found, err := change.FindQuote(ctx, location)
		if (i == 0 && !found) || (err != nil && !errors.Is(err, fault.ErrBad)) {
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
	var runID string
	var err error
	switch {
	case request.sinceFile() != "":
		return review.ReadFile(request.file(request.Since))
	case request.Since == "last":
		runID, err = s.lastReview(ctx, repository)
	default:
		runID, err = s.Find(ctx, request.Since)
	}
	if err != nil {
		return nil, err
	}
	return s.Review(ctx, runID)
}

// sinceFile is Since where that names a file, and not a stored review.
func (c ChangeRequest) sinceFile() string {
	if c.Since == "last" || (strings.HasPrefix(c.Since, "qar-") && !strings.ContainsAny(c.Since, `./\`)) {
		return ""
	}
	return c.Since
}

// lastReview finds the repository's latest review with verdicts, or failing that its latest finished one.
func (s *Service) lastReview(ctx context.Context, repository string) (string, error) {
	var decided, finished string
	err := s.eachListing(ctx, "", func(l listing) bool {
		if l.Evidence == review.GitVerified && l.Repository == repository && l.CurrentStep == workflow.Finished {
			if finished = cmp.Or(finished, l.RunID); l.Decided {
				decided = l.RunID
			}
		}
		return decided == ""
	})
	if err == nil && finished == "" {
		err = fault.Errorf("there is no earlier review of %s; leave since out for the first one", repository)
	}
	return cmp.Or(decided, finished), err
}

// label marks a finding as open where the earlier review had it, and otherwise as new.
func (m *Material) label(findings []review.Finding, reports []report.Report) {
	earlier, repeats := map[string]bool{}, map[review.Source]bool{}
	for _, finding := range m.Terms.Carried {
		earlier[review.Fingerprint(finding.Candidate)] = true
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
