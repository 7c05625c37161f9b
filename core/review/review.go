// Package review defines the record of a review. Every export is made from it, and verify checks it.
package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// SchemaVersion is the version of the review file's format.
const SchemaVersion = 2

// Review is all that a review found, what it covered, and who decided.
type Review struct {
	SchemaVersion int       `json:"schema_version"`
	RunID         string    `json:"run_id"`
	CreatedAt     time.Time `json:"created_at"`
	Outcome       Outcome   `json:"outcome" enum:"completed,partial,blocked,checks_only,nothing_to_review,in_progress"`
	StopReason    string    `json:"stop_reason,omitempty"`
	Evidence      Evidence  `json:"evidence" enum:"git_verified,host_declared,none"`
	Summary       string    `json:"summary,omitempty"`
	// DecidedBy is "host", or the executor and model that gave the verdicts.
	DecidedBy string `json:"decided_by,omitempty"`
	// Groups is the route: the profiles that were to run, group by group.
	Groups [][]string `json:"execution_groups,omitempty"`
	// Observers are the profiles that report no findings, and whose attestations do not count.
	Observers   []string `json:"observer_profiles,omitempty"`
	RouteReason string   `json:"route_reason,omitempty"`

	Change   *Change           `json:"change,omitempty"`
	Context  *evidence.Context `json:"context,omitempty"`
	Coverage Coverage          `json:"coverage"`
	// Read is set once a review of a git change is completed.
	Read *Read `json:"read,omitempty"`

	Findings []Finding `json:"findings"`
	// Duplicates stand at another place than their finding, which lists that among its locations. A later review carries each by itself.
	Duplicates []Finding `json:"duplicate_findings,omitempty"`
	// Doubts are the candidates that were neither confirmed nor refuted.
	Doubts  []Finding        `json:"unverified_candidates,omitempty"`
	Signals []RecordedSignal `json:"signals"`
	// UncheckedLanguages are those of the change for which only the checks of any text ran.
	UncheckedLanguages []string `json:"languages_without_checks,omitempty"`
	// DismissedFindings and DismissedSignals were waived by the repository, and fail nothing.
	DismissedFindings []Finding         `json:"dismissed_findings,omitempty"`
	DismissedSignals  []RecordedSignal  `json:"dismissed_signals,omitempty"`
	UnusedDismissals  []UnusedDismissal `json:"unused_dismissals,omitempty"`
	// Dismissed is what the dismissals in force say of the findings that they waive.
	Dismissed []Dismissed `json:"-"`
	// PendingDismissals are those that the change itself adds to the settings. They waive nothing until it is merged.
	PendingDismissals Dismissals `json:"pending_dismissals,omitempty"`
	// RequestDismissals were given in the pull request's comments. Git cannot vouch for them.
	RequestDismissals Dismissals `json:"request_dismissals,omitempty"`
	// RequestDismissed are the findings for which they were given.
	RequestDismissed []Dismissed `json:"request_dismissed,omitempty"`
	// Since is the earlier review that findings are labelled against.
	Since string `json:"since,omitempty"`
	// NoEarlier says that the last review was asked for, and that there was none.
	NoEarlier bool `json:"no_earlier_review,omitempty"`
	// Earlier are that review's findings whose code still stands, where it now is. Each needs a verdict of its own.
	Earlier []Finding `json:"earlier_findings,omitempty"`
	// Resolved are that review's findings whose faulty line is gone, or whose verdict is fixed.
	Resolved []Finding `json:"resolved_findings,omitempty"`
	// Unsettled are that review's findings that got no verdict but unverified, or could not be rechecked. They are still open.
	Unsettled []Finding `json:"unsettled_findings,omitempty"`
	// Cleared were rejected or fixed, here or earlier. Each is a candidate again once the code on which that rests has changed.
	Cleared []Finding `json:"cleared_findings,omitempty"`
	// UnsettledRequirements are the refs of those that it found contradicted, and that got no verdict but unverified.
	UnsettledRequirements []string `json:"unsettled_requirements,omitempty"`

	Reports      []report.Report `json:"profile_reports"`
	Decisions    []Decision      `json:"candidate_decisions"`
	Criteria     []Criterion     `json:"criterion_coverage"`
	CoverageGaps []report.Note   `json:"coverage_gaps"`
	Unverified   []report.Note   `json:"unverified"`
	// Tests is nil where no test run was recorded for the reviewed code.
	Tests *Tests `json:"tests,omitempty"`

	Modules  []Module  `json:"modules"`
	Attempts []Attempt `json:"execution_attempts"`
	// Reused counts the answers that came from checkpoints.
	Reused int `json:"reused"`
}

// Outcome is how a review ended.
type Outcome string

// The outcomes of a review.
const (
	// Completed means that the workflow was completed, not that the change may ship.
	Completed       Outcome = "completed"
	Partial         Outcome = "partial"
	Blocked         Outcome = "blocked"
	ChecksOnly      Outcome = "checks_only"
	NothingToReview Outcome = "nothing_to_review"
	// InProgress stands in until a session is finished.
	InProgress Outcome = "in_progress"
)

// Evidence says who vouches for what a review cites.
type Evidence string

// The kinds of evidence.
const (
	GitVerified  Evidence = "git_verified"
	HostDeclared Evidence = "host_declared"
	NoEvidence   Evidence = "none"
)

// Change is what was compared, with every changed path.
type Change struct {
	evidence.Pin
	// Branch is the one that was reviewed, if the head was one.
	Branch string          `json:"branch,omitempty"`
	Files  []evidence.File `json:"files"`
	// CodeSHA256 is the digest of the head without its documents.
	CodeSHA256 string `json:"code_sha256,omitempty"`
}

// Coverage counts what reviewers claim to have read. It is no proof of their reasoning.
type Coverage struct {
	ReviewableHunks int   `json:"reviewable_hunks"`
	AttestedHunks   int   `json:"attested_hunks"`
	Unattested      Scope `json:"unattested"`
	// Carried is the part of what is attested that an earlier review read, and that has not changed since.
	CarriedHunks int   `json:"carried_hunks,omitempty"`
	Carried      Scope `json:"carried,omitzero"`
	// Note says what limits the claim, such as a route whose profiles report no findings.
	Note string `json:"note,omitempty"`
}

// Scope is a part of a change: hunks, and changed paths that have none.
type Scope struct {
	Hunks []report.HunkRange `json:"hunks,omitempty"`
	Paths []string           `json:"paths,omitempty"`
	// More counts what a short reply left out of the two lists.
	More int `json:"more,omitempty"`
}

// Finding is a confirmed candidate or, where it is Doubted, one that may yet be.
type Finding struct {
	// ShortID is the start of the fingerprint. It stays with the finding in each review since this one.
	ShortID string `json:"id,omitempty"`
	report.Candidate
	// Severity may be absent from a doubt.
	Severity Severity `json:"severity,omitempty" enum:"blocker,high,medium,low"`
	Doubted  bool     `json:"unverified,omitempty"`
	// Sources names the confirmed candidate first, and then its duplicates.
	Sources  []Source `json:"source_candidates"`
	NextStep string   `json:"next_step,omitempty"`
	// Fingerprint survives rewording and moved lines. It changes with the faulty line, its declaration and the severity.
	Fingerprint string `json:"fingerprint"`
	// FaultyLine, Declaration, Lookalikes, Copies and Kin are those of the first location's [evidence.Site].
	FaultyLine  int      `json:"faulty_line,omitempty"`
	Declaration string   `json:"declaration,omitempty"`
	Lookalikes  []string `json:"lookalikes,omitempty"`
	Copies      []string `json:"copies,omitempty"`
	Kin         []string `json:"kin,omitempty"`
	// Label is set only in a review since an earlier one.
	Label           string `json:"label,omitempty" enum:"new,open,resolved"`
	DismissedReason string `json:"dismissed_reason,omitempty"`
	Proof           *Proof `json:"proof,omitempty"`
	// Untested says that it would be closed, but that the test which reproduced it has given no result since.
	Untested bool `json:"untested,omitempty"`
	// Base is that of the last review that saw an earlier finding's code, where this one does not.
	Base string `json:"base_sha,omitempty"`
	// JudgedOn names the code on which an earlier finding last got a verdict.
	JudgedOn []string `json:"judged_on,omitempty"`
	// DuplicateOf is the id of the finding that an earlier one was last held to be a part of.
	DuplicateOf string `json:"duplicate_of,omitempty"`
	// Successor is the line at which a closed finding opens again, should its test still fail.
	Successor *report.Location `json:"successor,omitempty"`
	// Replaced is the faulty line as it was, where an earlier finding is judged at the line that took its place.
	Replaced *report.Location `json:"replaced,omitempty"`
	// FixedBecause is the rationale of the verdict fixed.
	FixedBecause string `json:"fixed_because,omitempty"`
	// ClearedBecause is the rationale of the last verdict that cleared it, ClearedOn its head, and RestsOn the code which it needs.
	ClearedBecause string            `json:"cleared_because,omitempty"`
	ClearedOn      string            `json:"cleared_on,omitempty"`
	RestsOn        []evidence.Ground `json:"rests_on,omitempty"`
}

// LostItsLine says that a resolved finding's faulty line is gone, and so may come back.
func (f Finding) LostItsLine() bool { return f.FixedBecause == "" || f.Replaced != nil }

// Site is where the finding stood in its own review.
func (f Finding) Site() evidence.Site {
	return evidence.Site{Declaration: f.Declaration, Line: f.FaultyLine, Lookalikes: f.Lookalikes, Copies: f.Copies, Kin: f.Kin}
}

// SetSite notes where the finding stands.
func (f *Finding) SetSite(site evidence.Site) {
	f.FaultyLine, f.Declaration, f.Lookalikes, f.Copies, f.Kin = site.Line, site.Declaration, site.Lookalikes, site.Copies, site.Kin
}

// RecordedSignal is a signal with its identity in a review. It is cited as "signal:" and its ID.
type RecordedSignal struct {
	report.Signal
	ID          string `json:"signal_id"`
	Fingerprint string `json:"fingerprint"`
	// Imported marks a linter's result, which no check of ours can give again.
	Imported        bool   `json:"imported,omitempty"`
	DismissedReason string `json:"dismissed_reason,omitempty"`
}

// Tests is what recorded test runs say about the reviewed code. Git cannot vouch for it.
type Tests struct {
	Runs    []TestRun    `json:"runs"`
	Results []TestResult `json:"results,omitempty"`
	// Omitted counts the results that a limit left out.
	Omitted int `json:"omitted,omitempty"`
	// Coverage is nil where no coverage report was given.
	Coverage *LineCoverage `json:"coverage,omitempty"`
}

// ServerGap is the coverage gap of a review that went on without its team server.
const ServerGap = "The team server was out of reach or refused the token" + serverUnseen

// serverUnseen also ends the gap in reviews of earlier builds.
const serverUnseen = ", so the test runs and earlier reviews that it holds were not looked at."

// LacksServer tells whether there may be test runs that the review could not see.
func (r *Review) LacksServer() bool {
	return slices.ContainsFunc(r.CoverageGaps, func(gap report.Note) bool { return strings.HasSuffix(gap.Text, serverUnseen) })
}

// TestRun is one run of the reviewed code. It is cited as "test:" and its ID.
type TestRun struct {
	ID          string `json:"run_id"`
	Cycle       string `json:"cycle"`
	Environment string `json:"environment,omitempty"`
	Outcome     string `json:"outcome"`
	Tests       int    `json:"tests"`
	Failed      int    `json:"failed"`
	// PassedOnRetry counts the flakes that were let through.
	PassedOnRetry int `json:"passed_on_retry,omitempty"`
	// Gate is the outcome with the base's quarantined failures aside, where that is another.
	Gate string `json:"gate,omitempty"`
	// Problem is the first thing that keeps the run from passing, beyond its failing tests, or else that it ran few of them.
	Problem string `json:"problem,omitempty"`
}

// Verdict is the gate's.
func (t TestRun) Verdict() string { return cmp.Or(t.Gate, t.Outcome) }

// TestResult is a failure, or a flaky test that passed on a retry or is in a changed file. It is cited as "test:" and its ID.
type TestResult struct {
	ID   string `json:"test_id"`
	Name string `json:"name"`
	Kind string `json:"kind" enum:"new_failure,failure,quarantined_failure,flaky"`
	// Failing says that it fails at the head, as a flaky test may or may not.
	Failing bool   `json:"failing,omitempty"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
}

// Module identifies the code behind one profile.
type Module struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	SHA256  string `json:"sha256"`
}
