package workflow

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var clock = Clock{Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), Lease: time.Hour}

func terms(hunks int) Terms {
	return Terms{
		Evidence: review.GitVerified, Hunks: hunks, Observers: []string{"code_explorer", "pr_test_analyzer"},
		Profiles: []string{"code_explorer", "pr_test_analyzer", "code_reviewer", "python_reviewer", "omission_auditor"},
	}
}

func candidate(id, quote string) report.Candidate {
	return report.Candidate{
		ID: id, Title: "t", Description: "d", Confidence: "high", Impact: "i", AffectedArea: "a",
		Locations:        []report.Location{{Path: "a.py", StartLine: 1, Quote: quote}},
		FailureCondition: "f", FlipCondition: "f", ExpectedBehavior: "e", ActualBehavior: "a",
	}
}

// host drives a session with calls written as JSON, in which $F01 stands for a candidate.
type host struct {
	*testing.T
	State
}

func begin(t *testing.T, terms Terms, route string) *host {
	h := &host{t, Start(terms, clock).Serve([]report.HunkRange{{First: 0, Last: 99}})}
	h.advance(`"completed_step": "triage", `+route, "")
	return h
}

func (h *host) decode(arguments string, into any) string {
	h.Helper()
	one, _ := json.Marshal(candidate("F-01", "x = 1"))
	if err := schema.Decode([]byte("{"+strings.ReplaceAll(arguments, "$F01", string(one))+"}"), into); err != nil {
		h.Fatal(err)
	}
	return digest.JSON(into)
}

func (h *host) expect(refusal string, next State, err error) {
	h.Helper()
	if (err == nil) != (refusal == "") || (err != nil && !strings.Contains(err.Error(), refusal)) {
		h.Fatalf("got %v, want refusal %q", err, refusal)
	}
	h.State = next
}

func (h *host) advance(arguments, refusal string) {
	h.Helper()
	var a Advance
	a.Digest = h.decode(arguments, &a)
	next, err := h.Advance(a, clock)
	h.expect(refusal, next, err)
}

func (h *host) primary(arguments, refusal string) {
	h.Helper()
	h.advance(`"completed_step": "primary_review", `+arguments, refusal)
}

func (h *host) finish(arguments, refusal string) {
	h.Helper()
	var f Finish
	f.Digest = h.decode(arguments, &f)
	next, err := h.Finish(f, clock)
	h.expect(refusal, next, err)
}

func reports(profile, fields string) string {
	return fmt.Sprintf(`"profile_reports": [{"profile": %q, "scope": "s"%s}]`, profile, fields)
}

func TestOnlyProfilesThatReportFindingsCoverHunks(t *testing.T) {
	h := begin(t, terms(2), `"selected_bundle": "requirements"`)
	h.primary(reports("code_explorer", `, "reviewed_diff_hunk_indexes": ["0-1"]`), "")
	h.primary(reports("code_reviewer", `, "reviewed_diff_hunk_indexes": [0]`), "attested hunk 1")
	h.primary(reports("code_reviewer", `, "reviewed_diff_hunk_indexes": [0]`)+`, "accept_gaps": true`, "")
	h.primary(reports("omission_auditor", `, "reviewed_diff_hunk_indexes": [1]`)+`, "risk_signals": {}`, "")
	h.advance(`"completed_step": "synthesis"`, "")
	h.finish(`"outcome": "completed", "final_review_report": {"summary": "s"}`, "it went on with gaps in its coverage")
	h.finish(`"outcome": "partial"`, "")
}

func TestARouteOfObserversSaysSo(t *testing.T) {
	h := begin(t, terms(1), `"selected_profile": "code_explorer"`)
	h.primary(reports("code_explorer", `, "finding_candidates": [$F01]`)+`, "risk_signals": {}`, "reports no candidates")
	h.primary(reports("code_explorer", `, "reviewed_diff_hunk_indexes": [0]`)+`, "risk_signals": {}`, "")
	if c := h.Coverage(); c.AttestedHunks != 1 || c.Note == "" {
		t.Errorf("coverage is %+v", c)
	}
}

func TestPartsAreMerged(t *testing.T) {
	all := terms(4)
	all.HunklessPaths = []string{"moved.py"}
	h := begin(t, all, `"selected_profile": "code_reviewer"`)
	h.primary(reports("code_reviewer", `, "reviewed_diff_hunk_indexes": ["2-3"], "finding_candidates": [$F01]`)+`, "more": true`, "")
	h.primary(reports("code_reviewer", `, "finding_candidates": [$F01]`)+`, "more": true`, "number on from F-02")
	h.primary(reports("code_reviewer", `, "reviewed_diff_hunk_indexes": ["0-4"]`)+`, "more": true`, "there is no hunk 4")
	h.primary(reports("code_reviewer", `, "reviewed_diff_hunk_indexes": [1, 0]`)+`, "more": true`, "")
	h.primary(`"risk_signals": {}`, "moved.py")
	h.primary(reports("code_reviewer", `, "reviewed_changed_paths": ["moved.py"]`)+`, "risk_signals": {}`, "")
	if got := fmt.Sprint(len(h.Reports), h.Reports[0].ReviewedHunks, len(h.Reports[0].Candidates)); got != "1 [0-3] 1" {
		t.Errorf("reports, hunks and candidates are %s", got)
	}
}

func TestAnEarlyStopKeepsReportsAndFixesTheOutcome(t *testing.T) {
	h := begin(t, terms(1), `"selected_bundle": "python_backend"`)
	h.primary(`"status": "blocked"`, "/stop_reason")
	h.primary(reports("python_reviewer", `, "finding_candidates": [$F01]`)+`, "status": "blocked", "stop_reason": "no quota"`, "")
	h.finish(`"outcome": "partial"`, "use one of blocked")
	h.finish(`"outcome": "blocked"`, "")
	h.finish(`"outcome": "partial"`, "already ended blocked")
	if len(h.Reports) != 1 || len(h.CompletedProfiles()) != 0 || h.StopReason != "no quota" {
		t.Errorf("session is %+v", h.State)
	}
}

func TestSkipSynthesisNeedsACleanReview(t *testing.T) {
	for fields, refusal := range map[string]string{
		``:                                   "",
		`, "finding_candidates": [$F01]`:     "a candidate",
		`, "coverage_gaps": [{"text": "t"}]`: "a coverage gap",
		`, "unverified": [{"text": "t"}]`:    "an unverified note",
	} {
		h := begin(t, terms(0), `"selected_profile": "code_reviewer"`)
		h.primary(reports("code_reviewer", fields)+`, "risk_signals": {}, "skip_synthesis": true`, refusal)
	}
}

func TestDeepReviewRules(t *testing.T) {
	for want, signals := range map[string]RiskSignals{
		"[]":                            {HighRiskDomain: true, NonReproducible: true},
		"[high_risk_with_uncertainty]":  {HighRiskDomain: true, EvidenceUncertain: true},
		"[multiple_complexity_signals]": {MultiplePlausibleCauses: true, NonReproducible: true, EvidenceConflict: true},
		"[critical_evidence_conflict]":  {EvidenceConflict: true, HighBlastRadius: true},
	} {
		if got := signals.Assess(); fmt.Sprint(got.TriggeredRules) != want || got.ShouldEscalate != (want != "[]") {
			t.Errorf("%+v gives %+v, want %s", signals, got, want)
		}
	}
}

func TestAnExpiredSessionWaitsForRenewal(t *testing.T) {
	later := Clock{clock.Now.Add(2 * time.Hour), time.Hour}
	triage := Advance{Step: Triage, Route: routing.Route{Profile: "code_reviewer"}}
	s := Start(terms(0), clock)
	if _, err := s.Advance(triage, later); err == nil || !strings.Contains(err.Error(), "the lease expired") {
		t.Fatalf("got %v", err)
	}
	s, err := s.Renew(nil, later)
	if err != nil || s.Revision != 0 {
		t.Fatalf("revision %d, %v", s.Revision, err)
	}
	if _, err := s.Advance(triage, later); err != nil {
		t.Fatal(err)
	}
}

func TestUnrepeatedEarlierFindingsAreCandidatesAgain(t *testing.T) {
	since := terms(0)
	since.Carried = []review.Finding{{Candidate: candidate("F-07", "  x  = 1")}, {Candidate: candidate("F-09", "y = 2")}}
	h := begin(t, since, `"selected_profile": "code_reviewer"`)
	h.primary(reports("code_reviewer", `, "finding_candidates": [$F01]`)+`, "risk_signals": {}`, "")
	var got []string
	for _, entry := range review.Ledger(h.Reports) {
		got = append(got, entry.Source.String()+" "+entry.Locations[0].Quote)
	}
	if want := []string{"code_reviewer/F-01 x = 1", "earlier_review/F-01 y = 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReportsHaveLimits(t *testing.T) {
	h := begin(t, terms(0), `"selected_profile": "code_reviewer"`)
	part := func(size int) string {
		return reports("code_reviewer", `, "unverified": [{"text": "`+strings.Repeat("x", size)+`"}]`) + `, "more": true`
	}
	h.primary(part(MaxReportBytes), "256 KiB; shorten it, or send it in parts")
	for range MaxSessionBytes / MaxReportBytes {
		h.primary(part(MaxReportBytes-100), "")
	}
	h.primary(part(10_000), "8 MiB")
}
