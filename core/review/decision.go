package review

import (
	"slices"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// FinalReport is the host's last word: a verdict on each candidate and on each requirement.
type FinalReport struct {
	Summary      string        `json:"summary"`
	Decisions    []Decision    `json:"candidate_decisions,omitempty" doc:"Exactly one for each candidate."`
	Criteria     []Criterion   `json:"criterion_coverage,omitempty" doc:"One for each requirement."`
	CoverageGaps []report.Note `json:"coverage_gaps,omitempty"`
	Unverified   []report.Note `json:"unverified,omitempty"`
}

// CouldNotReview is the kind of coverage gap that lies in the change itself. It ends a review partial, whatever is attested beside it.
const CouldNotReview = "could_not_review"

// Source names a candidate within a review.
type Source struct {
	Profile     string `json:"profile"`
	CandidateID string `json:"candidate_id"`
}

func (s Source) String() string { return s.Profile + "/" + s.CandidateID }

// EarlierProfile is the profile under which an earlier review's findings are candidates again.
const EarlierProfile = "earlier_review"

// Decision is the verdict on one candidate.
type Decision struct {
	Source       Source     `json:"source"`
	Verdict      Verdict    `json:"verdict" enum:"confirmed,duplicate,rejected,unverified,fixed"`
	Rationale    string     `json:"rationale"`
	EvidenceRefs []string   `json:"evidence_refs"`
	Refutation   Refutation `json:"refutation,omitzero" doc:"The search for counterevidence."`
	Severity     Severity   `json:"severity,omitempty" enum:"blocker,high,medium,low" doc:"Required when confirmed. An unverified candidate without one counts as high."`
	Impact       string     `json:"impact,omitempty"`
	AffectedArea string     `json:"affected_area,omitempty"`
	NextStep     string     `json:"next_step,omitempty"`
	DuplicateOf  *Source    `json:"duplicate_of,omitempty" doc:"For a duplicate: a confirmed candidate."`
}

// Verdict is what a decision concludes.
type Verdict string

// The verdicts.
const (
	Confirmed  Verdict = "confirmed"
	Duplicate  Verdict = "duplicate"
	Rejected   Verdict = "rejected"
	Unverified Verdict = "unverified"
	// Fixed is for an earlier review's finding whose code stands, but which a change elsewhere has mended.
	Fixed Verdict = "fixed"
)

// RefutationStatus is the status that goes with the verdict.
func (v Verdict) RefutationStatus() string {
	switch v {
	case Confirmed, Duplicate:
		return "not_refuted"
	case Rejected, Fixed:
		return "refuted"
	default:
		return "unverified"
	}
}

// Refutation records the search for counterevidence. Its status follows from the verdict, and its rationale and refs default to the decision's.
type Refutation struct {
	Status          string   `json:"status,omitempty" enum:"not_refuted,refuted,unverified" doc:"not_refuted if confirmed or duplicate, refuted if rejected or fixed."`
	Rationale       string   `json:"rationale,omitempty"`
	EvidenceRefs    []string `json:"evidence_refs,omitempty"`
	ContextSHA256   string   `json:"context_sha256,omitempty" schema:"derived"`
	CandidateSHA256 string   `json:"candidate_sha256,omitempty" schema:"derived"`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Blocker Severity = "blocker"
	High    Severity = "high"
	Medium  Severity = "medium"
	Low     Severity = "low"
)

// Rank orders severities from 1 for Low to 4 for Blocker. Anything else is 0.
func (s Severity) Rank() int {
	return 1 + slices.Index([]Severity{Low, Medium, High, Blocker}, s)
}

// Criterion says how the change stands against one requirement.
type Criterion struct {
	Ref          string   `json:"criterion_ref" doc:"req:LOCATOR"`
	Outcome      string   `json:"outcome" enum:"confirmed,contradicted,unverified,not_applicable_to_diff"`
	Rationale    string   `json:"rationale"`
	EvidenceRefs []string `json:"evidence_refs,omitempty"`
}
