package workflow

import (
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Finish ends a review.
type Finish struct {
	Outcome          review.Outcome      `json:"outcome" enum:"completed,partial,blocked"`
	Report           *review.FinalReport `json:"final_review_report,omitempty" doc:"Required to complete a review of a change."`
	ExpectedRevision *int                `json:"expected_revision,omitempty"`

	// Digest identifies the outcome and the report as they were sent.
	Digest string `json:"-"`
}

// AdmitFinish checks that the call comes in its turn. Repeated says that this very finish has been applied already.
func (s State) AdmitFinish(f Finish, now time.Time) (repeated bool, err error) {
	if last := s.Audit[len(s.Audit)-1]; last.Action == "finish" && last.RequestSHA256 == f.Digest {
		return true, nil
	}
	faults := s.admit(f.ExpectedRevision, now)
	if s.Step != AwaitingOutcome && s.Step != Finished {
		faults.AddKind(StepLeft, "/outcome", "the current step is %s", s.Step)
	}
	return false, faults.Err()
}

// Finish applies the call. A repeated call returns the session as it is.
func (s State) Finish(f Finish, clock Clock) (State, error) {
	if repeated, err := s.AdmitFinish(f, clock.Now); repeated || err != nil {
		return s, err
	}
	const at = "/final_review_report"
	var faults fault.List
	reason := strings.Join(s.Obstacles(), "; ")
	if s.StopReason != "" {
		reason = strings.TrimSuffix(s.StopReason+"; "+reason, "; ")
	}
	if allowed := s.AllowedOutcomes(); !slices.Contains(allowed, f.Outcome) {
		faults.Add("/outcome", "%s is not allowed (%.500s); use one of %s", f.Outcome, reason, Some(allowed))
	}
	switch {
	case f.Report != nil && !s.Bound():
		faults.Add(at, "this session has no evidence to check a report against; leave final_review_report out")
	case f.Report != nil:
		faults = append(faults, f.Report.Check(s.Reports, s.Terms.Assessable()).Under(at)...)
	case s.Bound() && f.Outcome == review.Completed:
		faults.Add(at, "is missing; a completed review needs a summary, and a decision on each candidate")
	}
	if len(faults) > 0 {
		return s, faults
	}
	s.Step, s.Outcome, s.StopReason, s.Final = Finished, f.Outcome, reason, f.Report
	s.Revision++
	return s.record(Transition{Action: "finish", From: AwaitingOutcome, RequestSHA256: f.Digest}, clock), nil
}
