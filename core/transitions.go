package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Start opens a session.
func (s *Service) Start(ctx context.Context, request material.Request) (session.Session, error) {
	m, err := s.Gatherer().Gather(ctx, request)
	if err != nil {
		return session.Session{}, err
	}
	return s.Begin(ctx, m)
}

// Begin opens a session on gathered material. Where there is nothing to review, it is over at once.
func (s *Service) Begin(ctx context.Context, m *material.Material) (session.Session, error) {
	state := workflow.Start(m.Terms, s.clock())
	if m.NothingToReview() != "" {
		state = s.conclude(m, routing.Route{Profile: routing.General})
	}
	return s.Sessions.Create(ctx, m, state)
}

// Check reviews a change with no model: it pins, routes and runs the rule checks, and stores the review.
func (s *Service) Check(ctx context.Context, request ChangeRequest, route routing.Route) (runID string, err error) {
	m, err := s.Gatherer().GatherUnpacked(ctx, request)
	if err != nil {
		return "", err
	}
	if route, err = m.Choose(route); err != nil {
		return "", err
	}
	created, err := s.Sessions.Create(ctx, m, s.conclude(m, route))
	return created.ID, err
}

// conclude ends a review that no model reads.
func (s *Service) conclude(m *material.Material, route routing.Route) workflow.State {
	outcome, reason := review.ChecksOnly, m.NothingToReview()
	if len(m.Terms.Obstacles) > 0 {
		outcome, reason = review.Partial, strings.Join(m.Terms.Obstacles, "; ")
	} else if reason != "" {
		outcome = review.NothingToReview
	}
	return workflow.Conclude(m.Terms, route, outcome, reason, s.clock())
}

// AdvanceRequest is a call to move a session on.
type AdvanceRequest struct {
	RunID string `json:"run_id"`
	workflow.Advance
}

// Advanced is a session after a call to move it on.
type Advanced struct {
	session.Session
	// Warnings are about reports that were accepted all the same.
	Warnings fault.List
	// SameGroup says that the profiles that are to report are those of the call before.
	SameGroup bool
}

// Advance checks the call's reports against the evidence, and applies it.
func (s *Service) Advance(ctx context.Context, request AdvanceRequest) (Advanced, error) {
	before, err := s.Sessions.Load(ctx, request.RunID)
	if err != nil {
		return Advanced{}, err
	}
	call := request.Advance
	if call.RequestID != "" {
		call.Digest = digest.JSON(call)
	}
	if repeated, err := before.Admit(call, s.Sessions.Now()); repeated || err != nil {
		return Advanced{Session: before}, err
	}
	v := vetting.New(before.Material)
	if call = v.Advance(ctx, call, before.State); v.Err != nil {
		return Advanced{}, v.Err
	}
	after, err := s.advance(ctx, before, call, v)
	return Advanced{after, v.Warnings, call.Step != workflow.Triage && after.Closed == before.Closed}, err
}

// AdvanceVetted applies a call whose reports a supervisor has vetted already. Records are those of what they cite.
func (s *Service) AdvanceVetted(ctx context.Context, before session.Session, call workflow.Advance, records []evidence.Record) (session.Session, error) {
	return s.advance(ctx, before, call, &vetting.Vetting{Records: records})
}

func (s *Service) advance(ctx context.Context, before session.Session, call workflow.Advance, v *vetting.Vetting) (session.Session, error) {
	sites, err := before.Material.SitesOf(ctx, review.Candidates(call.Reports))
	if err != nil {
		return before, err
	}
	return s.Sessions.Update(ctx, before, func(stored *session.Session) (err error) {
		stored.State, err = stored.Advance(call, s.clock())
		stored.Register(v.Records)
		stored.Place(sites)
		return refusal(err, v)
	})
}

// refusal joins a vetting's faults to those of the workflow, so that a host gets all at once.
func refusal(workflowErr error, v *vetting.Vetting) error {
	faults, _ := errors.AsType[fault.List](workflowErr)
	return slices.Concat(faults, v.Faults).Err()
}

// FinishRequest is a call to end a review.
type FinishRequest struct {
	RunID string `json:"run_id"`
	workflow.Finish
	// Execution is given by a supervisor. Without it, the host is on record as having decided.
	Execution session.Execution `json:"-"`
}

// Finish checks the final report against the evidence and the ledger, and ends the review.
func (s *Service) Finish(ctx context.Context, request FinishRequest) (session.Session, error) {
	before, err := s.Sessions.Load(ctx, request.RunID)
	if err != nil {
		return before, err
	}
	call := request.Finish
	call.Digest = digest.JSON(workflow.Finish{Outcome: call.Outcome, Report: call.Report})
	if repeated, err := before.AdmitFinish(call, s.Sessions.Now()); repeated || err != nil {
		return before, err
	}
	v := vetting.New(before.Material)
	var cleared []review.Finding
	if call.Report != nil && before.Bound() {
		call.Report = new(v.FinalReport(ctx, finalAt, *call.Report))
		if cleared, err = before.Material.Clear(ctx, before.Reports, call.Report.Decisions); cmp.Or(v.Err, err) != nil {
			return before, cmp.Or(v.Err, err)
		}
	}
	return s.Sessions.Update(ctx, before, func(stored *session.Session) error {
		stored.Execution, stored.Cleared = request.Execution, cleared
		return s.end(stored, call, v)
	})
}

const finalAt = "/final_review_report"

// end applies a vetted finish, and seals its decisions.
func (s *Service) end(stored *session.Session, call workflow.Finish, v *vetting.Vetting) (err error) {
	seen := stored.Context() // A host cannot know the records that this very call adds.
	if call.Outcome == review.Completed && call.Report != nil && stored.AllowedOutcomes()[0] == review.Completed && !stored.Terms.NothingToRead() {
		if refs := stored.Unassessed(call.Report.Criteria); len(refs) > 0 { // No refusal: a host has always been free to leave a row out.
			call.Outcome, stored.StopReason = review.Partial, "criterion_coverage has no row for "+workflow.Some(refs)
		}
	}
	stored.State, err = stored.Finish(call, s.clock())
	if stored.Register(v.Records); err != nil || stored.Final == nil {
		return refusal(err, v)
	}
	contextSHA256 := digest.JSON(stored.Context())
	for i, d := range stored.Final.Decisions {
		if sent := d.Refutation.ContextSHA256; sent != "" && sent != contextSHA256 && sent != digest.JSON(seen) {
			v.Faults.Add(fault.Pointer(finalAt, "candidate_decisions", i, "refutation", "context_sha256"),
				"is not the context's digest; leave it out, and the server fills it in")
		}
	}
	stored.Final = new(stored.Final.Sealed(stored.Reports, contextSHA256))
	return v.Faults.Err()
}

// RenewRequest is a call to extend a session's lease.
type RenewRequest struct {
	RunID            string `json:"run_id"`
	ExpectedRevision *int   `json:"expected_revision,omitempty"`
}

// Renew extends a session's lease, also after it has expired.
func (s *Service) Renew(ctx context.Context, request RenewRequest) (session.Session, error) {
	before, err := s.Sessions.Load(ctx, request.RunID)
	if err != nil {
		return before, err
	}
	return s.Sessions.Update(ctx, before, func(stored *session.Session) (err error) {
		stored.State, err = stored.Renew(request.ExpectedRevision, s.clock())
		return err
	})
}
