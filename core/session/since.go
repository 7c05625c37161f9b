package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Earlier returns the stored review that a run id, or "last", names.
func (s *Store) Earlier(ctx context.Context, name, repository string) (*review.Review, error) {
	var runID string
	var err error
	if name == "last" {
		runID, err = s.lastReview(ctx, repository)
	} else {
		runID, err = s.Find(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return s.Review(ctx, runID)
}

// lastReview finds the repository's latest review with verdicts, or failing that its latest finished one.
func (s *Store) lastReview(ctx context.Context, repository string) (string, error) {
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

// unsettled lists the earlier findings that this review neither resolved, confirmed nor rejected.
func (s Session) unsettled() []review.Finding {
	var decided []review.Entry
	if s.Final != nil {
		verdicts := map[review.Source]review.Verdict{}
		for _, decision := range s.Final.Decisions {
			verdicts[decision.Source] = decision.Verdict
		}
		decided = slices.DeleteFunc(review.Ledger(s.Reports), func(e review.Entry) bool { return verdicts[e.Source] == review.Unverified })
	}
	return append(review.Unrepeated(s.Terms.Carried, decided), s.Material.Unchecked...)
}

// label marks a finding as open where the earlier review had it, and otherwise as new.
func (s Session) label(findings []review.Finding) {
	earlier, repeats := map[string]bool{}, map[review.Source]bool{}
	for _, finding := range s.Terms.Carried {
		earlier[review.Fingerprint(finding.Candidate)] = true
	}
	for _, entry := range review.Ledger(s.Reports) {
		repeats[entry.Source] = entry.Source.Profile == workflow.Earlier || earlier[review.Fingerprint(entry.Candidate)]
	}
	for i, finding := range findings {
		findings[i].Label = "new"
		if slices.ContainsFunc(finding.Sources, func(source review.Source) bool { return repeats[source] }) {
			findings[i].Label = "open"
		}
	}
}
