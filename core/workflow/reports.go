package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The limits on reports, as JSON.
const (
	MaxReportBytes  = 256 << 10
	MaxSessionBytes = 8 << 20
)

// Size is a report's length as JSON.
func Size(r report.Report) int { return len(page.Marshal(r)) }

// Expects says whether the session takes a report from the profile now.
func (s State) Expects(profile string) bool { return slices.Contains(s.reporters(), profile) }

func (s State) reporters() []string {
	switch {
	case !s.Bound():
		return nil
	case s.Step == DeepReview || s.Step == Synthesis:
		return []string{Host}
	default:
		return s.CurrentGroup()
	}
}

func (s *State) addReports(a Advance, faults *fault.List) {
	if len(a.Reports) == 0 || a.Step == Triage {
		return
	}
	if !s.Bound() {
		faults.Add("/profile_reports", "this session has no evidence to check a report against; "+
			"send completed_profiles alone, or start a session with change or review_context")
		return
	}
	s.Reports = slices.Clone(s.Reports)
	for i, r := range a.Reports {
		at := fault.Pointer("/profile_reports", i)
		sameProfile := func(other report.Report) bool { return other.Profile == r.Profile }
		switch {
		case !s.Expects(r.Profile):
			faults.Add(at+"/profile", "%.80q does not report now; use one of %s", r.Profile, strings.Join(s.reporters(), ", "))
		case !a.More && !a.stops() && !a.Supervised && slices.ContainsFunc(a.Reports[:i], sameProfile):
			faults.Add(at+"/profile", "%s reports twice in this call; join the reports, or send parts with more: true", r.Profile)
		default:
			found, size := s.CheckReport(r).Under(at), Size(r)
			if size > MaxReportBytes {
				found[0].Message += ", or send it in parts with more: true"
			}
			*faults = append(*faults, found...)
			s.ReportBytes += size
			s.merge(r)
		}
	}
	if s.ReportBytes > MaxSessionBytes {
		faults.Add("/profile_reports", "the session's reports would pass the limit of 8 MiB; "+
			"shorten them, or stop with status partial and review the rest apart")
	}
}

// CheckReport names the faults of a report that need no evidence to see. Pointers start at the report.
func (s State) CheckReport(r report.Report) (faults fault.List) {
	if size := Size(r); size > MaxReportBytes {
		faults.Add("", "is %d bytes, and the limit is 256 KiB; shorten it", size)
		return faults
	}
	if len(r.Candidates) > 0 && slices.Contains(s.Terms.Observers, r.Profile) {
		faults.Add("/finding_candidates", "%s reports no candidates; put the concern in unverified or coverage_gaps", r.Profile)
	}
	taken := map[string]bool{}
	if i := s.reportOf(r.Profile); i >= 0 {
		for _, candidate := range s.Reports[i].Candidates {
			taken[candidate.ID] = true
		}
	}
	for i, candidate := range r.Candidates {
		at := fault.Pointer("/finding_candidates", i)
		if digits, ok := strings.CutPrefix(candidate.ID, "F-"); !ok || len(digits) < 2 || len(digits) > 9 || strings.Trim(digits, "0123456789") != "" {
			faults.Add(at+"/candidate_id", "%.40q is not an id; write it like F-01", candidate.ID)
		} else if taken[candidate.ID] {
			faults.Add(at+"/candidate_id", "%s has already used %s; number on from %s", r.Profile, candidate.ID, CandidateID(len(taken)))
		}
		taken[candidate.ID] = true
		if len(candidate.Locations) == 0 {
			faults.Add(at+"/source_locations", "is empty; quote the line that has to change")
		}
	}
	s.checkAttestation(r, &faults)
	return faults
}

// CandidateID is the id of a profile's candidate at an index from 0.
func CandidateID(index int) string { return fmt.Sprintf("F-%02d", index+1) }

func (s State) reportOf(profile string) int {
	return slices.IndexFunc(s.Reports, func(r report.Report) bool { return r.Profile == profile })
}

// merge adds a part to its profile's report. The caller has cloned s.Reports.
func (s *State) merge(part report.Report) {
	i := s.reportOf(part.Profile)
	if i < 0 {
		i = len(s.Reports)
		s.Reports = append(s.Reports, report.Report{Profile: part.Profile, Scope: part.Scope, RulesSHA256: part.RulesSHA256})
	}
	whole := &s.Reports[i]
	if !strings.Contains(whole.Scope, part.Scope) {
		whole.Scope += "\n" + part.Scope
	}
	whole.Candidates = slices.Concat(whole.Candidates, part.Candidates)
	whole.CoverageGaps = slices.Concat(whole.CoverageGaps, part.CoverageGaps)
	whole.Unverified = slices.Concat(whole.Unverified, part.Unverified)
	whole.EvidenceMap = slices.Concat(whole.EvidenceMap, part.EvidenceMap)
	whole.ReviewedHunks = union(whole.ReviewedHunks, part.ReviewedHunks)
	whole.ReviewedPaths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(whole.ReviewedPaths, part.ReviewedPaths))))
}

// reopenCarried makes a candidate of each earlier finding that no reviewer has repeated.
func (s *State) reopenCarried() {
	if s.reportOf(Earlier) >= 0 {
		return
	}
	reopened := report.Report{Profile: Earlier, Scope: "Findings of the earlier review whose code still stands."}
	for i, finding := range review.Unrepeated(s.Terms.Carried, review.Ledger(s.Reports)) {
		finding.ID = CandidateID(i)
		reopened.Candidates = append(reopened.Candidates, finding.Candidate)
	}
	if len(reopened.Candidates) > 0 {
		s.Reports = append(slices.Clip(s.Reports), reopened)
	}
}
