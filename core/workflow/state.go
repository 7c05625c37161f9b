// Package workflow is the review's state machine. It is pure: no I/O and no clock.
// A transition returns the next session, or every fault of the call, and never changes its receiver.
package workflow

import (
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Step is a stage of the workflow.
type Step string

// The steps, in order.
const (
	Triage          Step = "triage"
	PrimaryReview   Step = "primary_review"
	DeepReview      Step = "deep_review"
	Synthesis       Step = "synthesis"
	AwaitingOutcome Step = "awaiting_host_outcome"
	Finished        Step = "finished"
)

// The reports that no profile writes.
const (
	// Host is the profile of a report from deep review or synthesis.
	Host = "host"
	// Earlier is the profile under which an earlier review's findings are candidates again.
	Earlier = review.EarlierProfile
)

// The faults whose remedy is another call. The interface that the caller uses can name it.
const (
	NoSession     fault.Kind = "no_session"
	LeaseExpired  fault.Kind = "lease_expired"
	StaleRevision fault.Kind = "stale_revision"
	Unserved      fault.Kind = "unserved"
	StepLeft      fault.Kind = "step_left"
	NoStepLeft    fault.Kind = "no_step_left"
)

// Terms is what a session must cover and whom it may ask. They are fixed when it starts.
type Terms struct {
	Evidence review.Evidence `json:"evidence"`
	// Profiles may be selected. Of them, Observers report no findings, and Required join every route.
	Profiles  []string `json:"profiles"`
	Observers []string `json:"observers,omitempty"`
	Required  []string `json:"required,omitempty"`

	Hunks         int      `json:"hunks"`
	HunklessPaths []string `json:"hunkless_paths,omitempty"`
	// Requirements holds the refs of the requirements.
	Requirements []string `json:"requirements,omitempty"`
	// Unregistered holds a host's refs that have no record, any of which may be a requirement.
	Unregistered []string `json:"unregistered,omitempty"`
	// Obstacles are the reasons, known from the start, why the review cannot end completed.
	Obstacles []string `json:"obstacles,omitempty"`
	// UnshownPaths have code that the checks read, but that no reviewer is shown.
	UnshownPaths []string `json:"unshown_paths,omitempty"`
	// Carried are an earlier review's findings whose code still stands.
	Carried []review.Finding `json:"carried,omitempty"`
	Kept    Kept             `json:"kept,omitzero"`
}

// NothingToRead says that a pinned change leaves reviewers nothing, as when no file can be read or none has changed since. No report is then needed.
func (t Terms) NothingToRead() bool {
	return t.Evidence == review.GitVerified && len(t.FreshHunks()) == 0 && len(t.HunklessPaths) == len(t.Kept.Paths)
}

// Assessable lists the refs that a row of criterion_coverage may name.
func (t Terms) Assessable() []string { return slices.Concat(t.Requirements, t.Unregistered) }

// State is where one review stands.
type State struct {
	Terms     Terms     `json:"terms"`
	Revision  int       `json:"revision"`
	Step      Step      `json:"step"`
	ExpiresAt time.Time `json:"expires_at"`

	Route  routing.Route `json:"route,omitzero"`
	Groups [][]string    `json:"groups,omitempty"`
	// Closed counts the groups that are complete.
	Closed int `json:"closed,omitempty"`
	// Reports holds one report for each profile, its parts merged.
	Reports     []report.Report `json:"reports,omitempty"`
	ReportBytes int             `json:"report_bytes,omitempty"`
	// Served are the hunks that the host has been sent.
	Served       []report.HunkRange `json:"served,omitempty"`
	GapsAccepted bool               `json:"gaps_accepted,omitempty"`
	Risk         *RiskSignals       `json:"risk_signals,omitempty"`

	// Outcome is set by an early stop, and then allows no other, or by the finish.
	Outcome    review.Outcome      `json:"outcome,omitempty"`
	StopReason string              `json:"stop_reason,omitempty"`
	Final      *review.FinalReport `json:"final_report,omitempty"`
	Audit      []Transition        `json:"audit"`
}

// Transition is one entry of the audit trail.
type Transition struct {
	Revision  int       `json:"revision"`
	At        time.Time `json:"at"`
	Action    string    `json:"action"`
	From      Step      `json:"from,omitempty"`
	To        Step      `json:"to"`
	Status    string    `json:"status"`
	Profiles  []string  `json:"profiles,omitempty"`
	RequestID string    `json:"request_id,omitempty"`
	// RequestSHA256 tells a repeated call from a different one.
	RequestSHA256 string `json:"request_sha256,omitempty"`
}

// Clock is the time of a call, and the length of the lease that a write earns.
type Clock struct {
	Now   time.Time
	Lease time.Duration
}

// extend never shortens a lease, which a server with other settings may have granted.
func (c Clock) extend(expiry time.Time) time.Time {
	if earned := c.Now.Add(c.Lease); earned.After(expiry) {
		return earned
	}
	return expiry
}

// Start opens a session at triage.
func Start(terms Terms, clock Clock) State {
	return State{Terms: terms, Step: Triage}.record(Transition{Action: "start"}, clock)
}

// Conclude makes a session that is over from its start, as no model is asked or nothing needs one.
// The route is the one that a review would take.
func Conclude(terms Terms, route routing.Route, outcome review.Outcome, reason string, clock Clock) State {
	s := State{Terms: terms, Step: Finished, Outcome: outcome, StopReason: reason}
	if outcome != review.NothingToReview {
		s.follow(route)
	}
	s.reopenCarried()
	return s.record(Transition{Action: "start"}, clock)
}

// Renew extends the lease, also of an expired session. The revision stays.
func (s State) Renew(expectedRevision *int, clock Clock) (State, error) {
	var faults fault.List
	if s.Step == Finished {
		faults.Add("/run_id", "the review has ended %s, and needs no lease", s.Outcome)
	}
	s.checkRevision(expectedRevision, &faults)
	s.ExpiresAt = clock.extend(s.ExpiresAt)
	return s, faults.Err()
}

// Status is active, awaiting_host_outcome, or the final outcome.
func (s State) Status() string {
	switch s.Step {
	case Finished:
		return string(s.Outcome)
	case AwaitingOutcome:
		return string(AwaitingOutcome)
	default:
		return "active"
	}
}

// Bound says whether the session has evidence, and so takes reports.
func (s State) Bound() bool { return s.Terms.Evidence != review.NoEvidence }

// Expired says whether an unfinished session's lease has run out.
func (s State) Expired(now time.Time) bool { return s.Step != Finished && !now.Before(s.ExpiresAt) }

// CurrentGroup lists the profiles that are to report now.
func (s State) CurrentGroup() []string {
	if s.Step != PrimaryReview {
		return nil
	}
	return s.Groups[s.Closed]
}

// OnLastGroup says whether closing the current group ends the primary review.
func (s State) OnLastGroup() bool { return s.Step == PrimaryReview && s.Closed == len(s.Groups)-1 }

// CompletedProfiles lists the profiles of the closed groups.
func (s State) CompletedProfiles() []string { return slices.Concat(s.Groups[:s.Closed]...) }

// EarlierReports are the reports behind the last barrier, the only ones that a reviewer may see.
func (s State) EarlierReports() []report.Report {
	return slices.DeleteFunc(slices.Clone(s.Reports), func(r report.Report) bool {
		return slices.Contains(s.CurrentGroup(), r.Profile)
	})
}

// Obstacles gives every reason why the review cannot end completed.
func (s State) Obstacles() []string {
	obstacles := slices.Clone(s.Terms.Obstacles)
	if len(s.Terms.UnshownPaths) > 0 {
		obstacles = append(obstacles, "no reviewer was shown all of a very long line in "+Some(s.Terms.UnshownPaths)+"; break the line, or have the base exclude the file")
	}
	if s.GapsAccepted {
		obstacles = append(obstacles, "it went on with gaps in its coverage")
	}
	return obstacles
}

// AllowedOutcomes lists the outcomes with which the session can still end.
func (s State) AllowedOutcomes() []review.Outcome {
	switch {
	case s.Outcome != "":
		return []review.Outcome{s.Outcome}
	case len(s.Obstacles()) > 0:
		return []review.Outcome{review.Partial, review.Blocked}
	default:
		return []review.Outcome{review.Completed, review.Partial, review.Blocked}
	}
}

func (s State) record(t Transition, clock Clock) State {
	t.Revision, t.At, t.To, t.Status = s.Revision, clock.Now, s.Step, s.Status()
	s.Audit = append(slices.Clip(s.Audit), t)
	s.ExpiresAt = clock.extend(s.ExpiresAt)
	return s
}

// admit checks what every transition needs: the revision that the caller expects, and a live lease.
func (s State) admit(expectedRevision *int, now time.Time) (faults fault.List) {
	s.checkRevision(expectedRevision, &faults)
	switch {
	case s.Step == Finished:
		faults.Add("/run_id", "the review has already ended %s; start a new one", s.Outcome)
	case s.Expired(now):
		faults.AddKind(LeaseExpired, "/run_id", "the lease expired at %s, and nothing is lost", s.ExpiresAt.Format(time.RFC3339))
	}
	return faults
}

func (s State) checkRevision(expected *int, faults *fault.List) {
	if expected != nil && *expected != s.Revision {
		faults.AddKind(StaleRevision, "/expected_revision", "is %d, but the session is at revision %d", *expected, s.Revision)
	}
}
