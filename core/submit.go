package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Submission is a whole review in one call: what was read, and each finding with its verdict.
type Submission struct {
	RunID         string             `json:"run_id"`
	Summary       string             `json:"summary" doc:"What the change does."`
	ReviewedHunks []report.HunkRange `json:"reviewed_diff_hunk_indexes,omitempty" doc:"Hunks read: 3 or \"0-41\"."`
	ReviewedPaths []string           `json:"reviewed_changed_paths,omitempty" doc:"Only paths with no hunks."`
	Findings      []SubmittedFinding `json:"findings,omitempty"`
	Earlier       []EarlierVerdict   `json:"earlier_findings,omitempty" doc:"One for each that start listed."`
	Criteria      []review.Criterion `json:"criterion_coverage,omitempty" doc:"One for each requirement."`
	CoverageGaps  []SubmittedGap     `json:"coverage_gaps,omitempty"`
	AcceptGaps    bool               `json:"accept_gaps,omitempty" doc:"Ends it partial, with hunks unread."`
	StopReason    string             `json:"stop_reason,omitempty" doc:"Ends it partial."`
}

// SubmittedGap is something that the reviewer did not see.
type SubmittedGap struct {
	report.Note
	Kind string `json:"kind" enum:"missing_test,outside_change,could_not_review"`
}

// SubmittedFinding is a candidate that its reviewer has tried to refute.
type SubmittedFinding struct {
	Title            string            `json:"title"`
	Description      string            `json:"description"`
	Locations        []report.Location `json:"source_locations"`
	FailureCondition string            `json:"failure_condition" doc:"The trigger."`
	FlipCondition    string            `json:"flip_condition" doc:"Name the code that could refute it."`
	Verdict          review.Verdict    `json:"verdict" enum:"confirmed,unverified"`
	Severity         review.Severity   `json:"severity,omitempty" enum:"blocker,high,medium,low" doc:"Required when confirmed."`
	Rationale        string            `json:"rationale" doc:"What you checked to refute it."`
	EvidenceRefs     []string          `json:"evidence_refs,omitempty"`
	Origin           report.Origin     `json:"change_origin,omitempty" enum:"introduced,pre_existing,unknown"`
	Fix              []report.Edit     `json:"fix,omitempty"`
	Profile          string            `json:"profile,omitempty" doc:"A required profile whose checklist it is from."`
	Details          json.RawMessage   `json:"details,omitempty"`
}

// EarlierVerdict is the verdict on a finding of the earlier review.
type EarlierVerdict struct {
	ID           string          `json:"id"`
	Verdict      review.Verdict  `json:"verdict" enum:"confirmed,fixed,rejected,unverified"`
	Rationale    string          `json:"rationale"`
	EvidenceRefs []string        `json:"evidence_refs"`
	Severity     review.Severity `json:"severity,omitempty" enum:"blocker,high,medium,low" doc:"Default: what it had."`
}

// Submit takes a session from its start to its end on the default route. It makes the calls of the
// full workflow, so all is checked as strictly, and applies all of them or none.
func (s *Service) Submit(ctx context.Context, in Submission) (Advanced, error) {
	before, err := s.Sessions.Load(ctx, in.RunID)
	if err != nil {
		return Advanced{}, err
	}
	finish := workflow.Finish{Digest: digest.JSON(in)}
	if repeated, _ := before.AdmitFinish(finish, s.Sessions.Now()); repeated {
		return Advanced{Session: before}, nil
	}
	if before.Step != workflow.Finished && (before.Step != workflow.Triage || !before.Bound()) {
		return Advanced{}, fault.List{{Pointer: "/run_id", Kind: workflow.StepLeft,
			Message: "one call ends only a session that has evidence and is still at triage, and this one is at " + string(before.Step)}}
	}
	triage := workflow.Advance{Step: workflow.Triage, Route: routing.Route{Profile: routing.General}}
	routed, err := before.Advance(triage, s.clock())
	if err != nil {
		return Advanced{}, err
	}
	for _, gap := range in.CoverageGaps {
		if gap.Kind == review.CouldNotReview {
			in.StopReason = cmp.Or(in.StopReason, "the reviewer could not review: "+gap.Text)
		}
	}
	u := submitting{Submission: in, Vetting: vetting.New(before.Material), places: map[string]string{}}
	primary := u.Advance(ctx, u.primary(routed.CurrentGroup()), routed)
	finish.Report = new(u.FinalReport(ctx, finalAt, u.final(primary.Reports, routed.Terms.Carried)))
	sites, err := before.Material.SitesOf(ctx, review.Candidates(primary.Reports))
	reviewed, _ := routed.Advance(primary, s.clock()) // Its faults are reported below.
	cleared, clearErr := before.Material.Clear(ctx, reviewed.Reports, finish.Report.Decisions)
	if err = cmp.Or(u.Err, err, clearErr); err != nil {
		return Advanced{}, err
	}
	after, err := s.Sessions.Update(ctx, before, func(stored *session.Session) (err error) {
		for _, call := range []workflow.Advance{triage, primary, {Step: workflow.Synthesis}} {
			if err == nil && (call.Step != workflow.Synthesis || stored.Step == call.Step) { // A stop passes over synthesis.
				stored.State, err = stored.Advance(call, s.clock())
			}
		}
		if stored.Place(sites); err != nil {
			return refusal(err, u.Vetting)
		}
		finish.Outcome, stored.Cleared = stored.AllowedOutcomes()[0], cleared
		return s.end(stored, finish, u.Vetting)
	})
	if faults, refused := errors.AsType[fault.List](err); refused {
		err = u.asSubmitted(faults)
	}
	return Advanced{Session: after, Warnings: u.asSubmitted(u.Warnings)}, err
}

// submitting turns a submission into reports and decisions, and their faults back into its own.
type submitting struct {
	Submission
	*vetting.Vetting
	// places gives the submission's pointer for each pointer into the calls.
	places map[string]string
}

func (u submitting) primary(profiles []string) workflow.Advance {
	call := workflow.Advance{Step: workflow.PrimaryReview, AcceptGaps: u.AcceptGaps, Risk: &workflow.RiskSignals{}}
	if u.StopReason != "" {
		call.Status, call.StopReason = review.Partial, u.StopReason
	}
	for i, profile := range profiles {
		call.Reports = append(call.Reports, report.Report{Profile: profile, Scope: "The whole change.", ReviewedHunks: u.ReviewedHunks, ReviewedPaths: u.ReviewedPaths})
		u.places[fault.Pointer("/profile_reports", i)] = ""
	}
	call.Reports[0].CoverageGaps = lists.Map(u.CoverageGaps, func(gap SubmittedGap) report.Note { return gap.Note })
	for i, f := range u.Findings {
		at, owner := fault.Pointer("/findings", i), slices.Index(profiles, cmp.Or(f.Profile, routing.General))
		if owner < 0 {
			u.Faults.Add(at+"/profile", "%.80q is not one of %s; leave it out", f.Profile, workflow.Some(profiles))
			continue
		}
		own := &call.Reports[owner].Candidates
		u.places[fault.Pointer("/profile_reports", owner, "finding_candidates", len(*own))] = at
		*own = append(*own, report.Candidate{
			ID: workflow.CandidateID(i), Title: f.Title, Description: f.Description, Origin: f.Origin, Locations: f.Locations, Fix: f.Fix,
			FailureCondition: f.FailureCondition, FlipCondition: f.FlipCondition, EvidenceRefs: f.EvidenceRefs, Details: f.Details,
		})
	}
	return call
}

// final takes the reports once they are anchored, when each candidate cites its own lines.
func (u submitting) final(reports []report.Report, carried []review.Finding) review.FinalReport {
	final, ledger := review.FinalReport{Summary: u.Summary, Criteria: u.Criteria}, review.Ledger(reports)
	decide := func(at string, d review.Decision) {
		u.places[fault.Pointer(finalAt, "candidate_decisions", len(final.Decisions))] = at
		final.Decisions = append(final.Decisions, d)
	}
	for i, f := range u.Findings {
		if j := slices.IndexFunc(ledger, func(e review.Entry) bool { return e.ID == workflow.CandidateID(i) }); j >= 0 {
			decide(fault.Pointer("/findings", i), review.Decision{
				Source: ledger[j].Source, Verdict: f.Verdict, Severity: f.Severity, Rationale: f.Rationale, EvidenceRefs: ledger[j].EvidenceRefs,
			})
		}
	}
	for i, given := range u.Earlier {
		if !slices.ContainsFunc(carried, func(f review.Finding) bool { return f.ShortID == given.ID }) {
			u.Faults.Add(fault.Pointer("/earlier_findings", i, "id"), "%.40q is not an earlier finding that still stands; leave it out", given.ID)
		}
	}
	for n, earlier := range review.Unrepeated(carried, ledger) {
		d := review.Decision{
			Source:  review.Source{Profile: workflow.Earlier, CandidateID: workflow.CandidateID(n)},
			Verdict: review.Unverified, Rationale: "The review stopped before it was decided.", EvidenceRefs: []string{},
		}
		i := slices.IndexFunc(u.Earlier, func(given EarlierVerdict) bool { return given.ID == earlier.ShortID })
		if i >= 0 {
			given := u.Earlier[i]
			d.Verdict, d.Rationale, d.EvidenceRefs, d.Severity = given.Verdict, given.Rationale, given.EvidenceRefs, cmp.Or(given.Severity, earlier.Severity)
		} else if u.StopReason == "" {
			u.Faults.Add("/earlier_findings", "%s (%.80s) has no verdict; add one, unverified if it cannot be settled", earlier.ShortID, earlier.Title)
		}
		decide(fault.Pointer("/earlier_findings", i), d)
	}
	return final
}

func (u submitting) asSubmitted(faults fault.List) (moved fault.List) {
	u.places[finalAt], u.places["/profile_reports"] = "", ""
	for _, f := range faults {
		for head := f.Pointer; head != ""; head = head[:strings.LastIndexByte(head, '/')] {
			if place, found := u.places[head]; found {
				f.Pointer = place + f.Pointer[len(head):]
				break
			}
		}
		if !slices.Contains(moved, f) {
			moved = append(moved, f)
		}
	}
	// A finding cites its own lines, so it lacks refs only as long as they are at fault.
	return slices.DeleteFunc(slices.Clone(moved), func(f fault.Fault) bool {
		at, cites := strings.CutSuffix(f.Pointer, "/evidence_refs")
		return cites && slices.ContainsFunc(moved, func(g fault.Fault) bool { return strings.HasPrefix(g.Pointer, at+"/source_locations") })
	})
}
