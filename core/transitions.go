package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// Start opens a session.
func (s *Service) Start(ctx context.Context, request StartRequest) (Session, error) {
	m, err := s.Prepare(ctx, request)
	if err != nil {
		return Session{}, err
	}
	return s.Begin(ctx, m)
}

// Begin opens a session on prepared material. Where there is nothing to review, it is over at once.
func (s *Service) Begin(ctx context.Context, m *Material) (Session, error) {
	policy, err := s.Policy()
	if err != nil {
		return Session{}, err
	}
	session := workflow.Start(m.Terms, s.clock())
	if reason := m.NothingToReview(); reason != "" {
		session = workflow.Conclude(m.Terms, routing.Route{}, review.NothingToReview, reason, s.clock())
	}
	r, err := s.create(ctx, m, session)
	if err != nil {
		return Session{}, err
	}
	return m.view(r, policy).withChange(m), nil
}

// Check reviews a change with no model: it pins, routes and runs the rule checks, and stores the review.
func (s *Service) Check(ctx context.Context, request ChangeRequest, route routing.Route) (runID string, err error) {
	s.Store.Warm()
	m, err := s.gather(ctx, StartRequest{Change: &request}, false)
	if err != nil {
		return "", err
	}
	if route, err = m.Choose(route); err != nil {
		return "", err
	}
	outcome, reason := review.ChecksOnly, m.NothingToReview()
	if len(m.FailedChecks) > 0 {
		outcome, reason = review.Partial, strings.Join(m.FailedChecks, "; ")
	} else if reason != "" {
		outcome = review.NothingToReview
	}
	r, err := s.create(ctx, m, workflow.Conclude(m.Terms, route, outcome, reason, s.clock()))
	return r.ID, err
}

// Choose completes a user's choice of route with the first recommendation, and checks it.
func (m *Material) Choose(route routing.Route) (routing.Route, error) {
	if route.Profile == "" && route.Bundle == "" {
		first := m.Advice.First()
		route.Profile, route.Bundle = first.Profile, first.Bundle
	}
	if faults := m.Terms.CheckRoute(route); len(faults) > 0 {
		return route, fault.Errorf("%s", faults[0].Message)
	}
	return route, nil
}

// open loads what a reply needs. The policy is read before any change, so that a broken one cannot fail a call that has been applied.
func (s *Service) open(ctx context.Context, runID string) (run, *Material, config.Policy, error) {
	policy, policyErr := s.Policy()
	r, m, err := s.load(ctx, runID)
	return r, m, policy, cmp.Or(policyErr, err)
}

// AdvanceRequest is a call to move a session on.
type AdvanceRequest struct {
	RunID string `json:"run_id"`
	workflow.Advance
}

// Advance checks the call's reports against the evidence, and applies it.
func (s *Service) Advance(ctx context.Context, request AdvanceRequest) (Session, error) {
	r, m, policy, err := s.open(ctx, request.RunID)
	if err != nil {
		return Session{}, err
	}
	call := request.Advance
	if call.RequestID != "" {
		call.Digest = digest.JSON(call)
	}
	repeated, err := r.Admit(call, s.now())
	if err != nil {
		return Session{}, err
	}
	vetting, closed := m.Vet(), r.Closed
	if !repeated {
		if call = vetting.advance(ctx, call, r.Session); vetting.Err != nil {
			return Session{}, vetting.Err
		}
		r, err = s.update(ctx, r.ID, m, func(r *run) (err error) {
			r.Session, err = r.Advance(call, s.clock())
			vetting.register(r)
			return vetting.refusal(err)
		})
		if err != nil {
			return Session{}, err
		}
	}
	view := m.view(r, policy).withWarnings(vetting.Warnings)
	if repeated || call.Step == workflow.Triage || r.Closed > closed {
		view = view.withRoutes(m)
	}
	return view, nil
}

// advance returns the call with its reports anchored.
func (v *Vetting) advance(ctx context.Context, call workflow.Advance, session workflow.Session) workflow.Advance {
	call.Reports, call.StopReason = slices.Clone(call.Reports), secret.Mask(call.StopReason)
	for i, r := range call.Reports {
		if !session.Expects(r.Profile) || workflow.Size(r) > workflow.MaxReportBytes {
			continue // The workflow refuses it.
		}
		at := fault.Pointer("/profile_reports", i)
		call.Reports[i] = v.Report(ctx, at, r)
		if !call.Supervised {
			v.Validate(ctx, at, call.Reports[i], session.EarlierReports())
		}
	}
	if call.Risk != nil && session.Bound() {
		v.Refs(ctx, "/risk_signals/evidence_refs", call.Risk.EvidenceRefs)
		call.Risk = masked(call.Risk)
	}
	return call
}

// FinishRequest is a call to end a review.
type FinishRequest struct {
	RunID string `json:"run_id"`
	workflow.Finish
	// Execution is given by a supervisor. Without it, the host is on record as having decided.
	Execution Execution `json:"-"`
}

// Finish checks the final report against the evidence and the ledger, and ends the review.
func (s *Service) Finish(ctx context.Context, request FinishRequest) (Session, error) {
	r, m, policy, err := s.open(ctx, request.RunID)
	if err != nil {
		return Session{}, err
	}
	call := request.Finish
	call.Digest = digest.JSON(workflow.Finish{Outcome: call.Outcome, Report: call.Report})
	repeated, err := r.AdmitFinish(call, s.now())
	if err == nil && !repeated {
		r, err = s.finish(ctx, r, m, call, request.Execution)
	}
	if err != nil {
		return Session{}, err
	}
	return m.view(r, policy).withFindings(m, r), nil
}

func (s *Service) finish(ctx context.Context, r run, m *Material, call workflow.Finish, execution Execution) (run, error) {
	const at = "/final_review_report"
	vetting := m.Vet()
	if call.Report != nil && r.Bound() {
		if call.Report = new(vetting.FinalReport(ctx, at, *call.Report)); vetting.Err != nil {
			return r, vetting.Err
		}
	}
	return s.update(ctx, r.ID, m, func(r *run) (err error) {
		seen := m.contextOf(*r) // A host cannot know the records that this very call adds.
		r.Session, err = r.Finish(call, s.clock())
		r.Execution = execution
		if vetting.register(r); err != nil || r.Final == nil {
			return vetting.refusal(err)
		}
		contextSHA256 := digest.JSON(m.contextOf(*r))
		for i, d := range r.Final.Decisions {
			if sent := d.Refutation.ContextSHA256; sent != "" && sent != contextSHA256 && sent != digest.JSON(seen) {
				vetting.Faults.Add(fault.Pointer(at, "candidate_decisions", i, "refutation", "context_sha256"),
					"is not the context's digest; leave it out, and the server fills it in")
			}
		}
		r.Final = new(r.Final.Sealed(r.Reports, contextSHA256))
		return vetting.refusal(nil)
	})
}

// RenewRequest is a call to extend a session's lease.
type RenewRequest struct {
	RunID            string `json:"run_id"`
	ExpectedRevision *int   `json:"expected_revision,omitempty"`
}

// Renew extends a session's lease, also after it has expired.
func (s *Service) Renew(ctx context.Context, request RenewRequest) (Session, error) {
	r, m, policy, err := s.open(ctx, request.RunID)
	if err == nil {
		r, err = s.update(ctx, r.ID, m, func(r *run) (err error) {
			r.Session, err = r.Renew(request.ExpectedRevision, s.clock())
			return err
		})
	}
	if err != nil {
		return Session{}, err
	}
	return m.view(r, policy), nil
}
