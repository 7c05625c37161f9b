// Package report defines what a reviewer hands in and what a rule check finds.
// The host and the profile modules share these types, so each field is defined once.
//
// JSON Schemas are generated from the struct tags: a field without omitempty is
// required, enum lists its values, doc describes it, and schema:"derived" marks
// a field that the server fills in.
package report

import "encoding/json"

// Report is one profile's account of a change, or of one part of it.
type Report struct {
	Profile       string          `json:"profile"`
	Scope         string          `json:"scope" doc:"What was inspected."`
	Candidates    []Candidate     `json:"finding_candidates,omitempty"`
	CoverageGaps  []Note          `json:"coverage_gaps,omitempty" doc:"Missing tests or context."`
	Unverified    []Note          `json:"unverified,omitempty"`
	EvidenceMap   []EvidenceEntry `json:"evidence_map,omitempty"`
	ReviewedHunks []HunkRange     `json:"reviewed_diff_hunk_indexes,omitempty" doc:"Hunks read: 3 or \"0-41\"."`
	ReviewedPaths []string        `json:"reviewed_changed_paths,omitempty" doc:"Only paths with no hunks."`
	RulesSHA256   string          `json:"review_rules_sha256,omitempty" schema:"derived"`
}

// Candidate is a suspected defect. It becomes a finding only when a verdict confirms it.
type Candidate struct {
	ID               string          `json:"candidate_id" schema:"optional" doc:"F-01, F-02, ..."`
	Title            string          `json:"title"`
	Description      string          `json:"description" doc:"The wrong result and its cost."`
	Confidence       string          `json:"confidence,omitempty" enum:"high,medium,low"`
	Origin           Origin          `json:"change_origin,omitempty" enum:"introduced,pre_existing,unknown"`
	Locations        []Location      `json:"source_locations"`
	EvidenceRefs     []string        `json:"evidence_refs,omitempty"`
	FailureCondition string          `json:"failure_condition" doc:"The trigger."`
	FlipCondition    string          `json:"flip_condition" doc:"Name the code that could refute it."`
	ExpectedBehavior string          `json:"expected_behavior,omitempty"`
	ActualBehavior   string          `json:"actual_behavior,omitempty"`
	VerificationGap  string          `json:"verification_gap,omitempty"`
	Impact           string          `json:"impact,omitempty"`
	AffectedArea     string          `json:"affected_area,omitempty"`
	Details          json.RawMessage `json:"details,omitempty" doc:"See the route's details_schema."`
	Fix              []Edit          `json:"fix,omitempty"`
}

// Origin says whether the change brought a defect in.
type Origin string

// The origins of a candidate.
const (
	Introduced    Origin = "introduced"
	PreExisting   Origin = "pre_existing"
	UnknownOrigin Origin = "unknown"
)

// Location is a range of whole lines, counted from 1, in one version of a file.
type Location struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line,omitempty"`
	Side      Side   `json:"side,omitempty" enum:"head,base"`
	Quote     string `json:"quote,omitempty" doc:"Required, verbatim."`
	// QuoteLine is where the quote starts, if that is after StartLine.
	QuoteLine int `json:"quote_line,omitempty" schema:"derived"`
}

// QuoteStart is the line at which the quote starts.
func (l Location) QuoteStart() int { return max(l.StartLine, l.QuoteLine) }

// LastLine is the end of the range, which for a single line is its start.
func (l Location) LastLine() int { return max(l.StartLine, l.EndLine) }

// Side names one of the two versions that a change compares. Empty means Head.
type Side string

// The sides of a change.
const (
	Head Side = "head"
	Base Side = "base"
)

// Note is a statement that is not a finding, such as a missing test.
type Note struct {
	Text         string   `json:"text"`
	EvidenceRefs []string `json:"evidence_refs,omitempty"`
}

// EvidenceEntry says why one piece of evidence matters.
type EvidenceEntry struct {
	EvidenceRef string `json:"evidence_ref"`
	Description string `json:"description"`
}
