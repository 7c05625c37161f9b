package workflow

import (
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Advance reports a step as done, or stops the review at it.
type Advance struct {
	Step             Step           `json:"completed_step" enum:"triage,primary_review,deep_review,synthesis"`
	Status           review.Outcome `json:"status,omitempty" enum:"completed,partial,blocked"`
	StopReason       string         `json:"stop_reason,omitempty" doc:"With partial or blocked."`
	RequestID        string         `json:"request_id,omitempty" doc:"Makes a retry safe. Needs expected_revision."`
	ExpectedRevision *int           `json:"expected_revision,omitempty"`
	routing.Route
	CompletedProfiles []string        `json:"completed_profiles,omitempty"`
	Reports           []report.Report `json:"profile_reports,omitempty"`
	More              bool            `json:"more,omitempty" doc:"Further parts of this group's reports follow."`
	AcceptGaps        bool            `json:"accept_gaps,omitempty" doc:"Rules out completed."`
	Risk              *RiskSignals    `json:"risk_signals,omitempty" doc:"Required on the last group; {} will do."`
	SkipSynthesis     bool            `json:"skip_synthesis,omitempty"`

	// Digest identifies the call as it was sent, before its reports were anchored.
	Digest string `json:"-"`
	// Supervised is for a caller in this process that has itself shown each hunk to the model, and
	// validated each report. It may send several parts of one profile's report in any call.
	Supervised bool `json:"-"`
}

func (a Advance) stops() bool { return a.Status == review.Partial || a.Status == review.Blocked }

// Admit checks that the call comes in its turn, before anything is spent on its reports.
// Repeated says that this very call has been applied already.
func (s State) Admit(a Advance, now time.Time) (repeated bool, err error) {
	var faults fault.List
	if i := slices.IndexFunc(s.Audit, func(t Transition) bool { return t.RequestID == a.RequestID }); a.RequestID != "" && i >= 0 {
		if s.Audit[i].RequestSHA256 != a.Digest {
			faults.Add("/request_id", "%.80q was already used with other arguments; give a new request_id", a.RequestID)
		}
		return faults == nil, faults.Err()
	}
	faults = s.admit(a.ExpectedRevision, now)
	if a.RequestID != "" && a.ExpectedRevision == nil {
		faults.Add("/expected_revision", "is needed beside request_id; the session is at revision %d", s.Revision)
	}
	switch {
	case s.Step == AwaitingOutcome:
		faults.AddKind(NoStepLeft, "/completed_step", "no step is left")
	case s.Step != Finished && a.Step != s.Step:
		faults.Add("/completed_step", "is %s, but the current step is %s; complete that one", a.Step, s.Step)
	}
	return false, faults.Err()
}

// Advance applies the call. A repeated call returns the session as it is.
func (s State) Advance(a Advance, clock Clock) (State, error) {
	if repeated, err := s.Admit(a, clock.Now); repeated || err != nil {
		return s, err
	}
	next, faults := s, s.misplacedArguments(a)
	if a.Supervised {
		next = next.Serve(s.AllHunks())
	}
	next.addReports(a, &faults)
	switch {
	case a.stops():
		next.stop(a, &faults)
	case a.Step == Triage:
		faults = append(faults, s.Terms.CheckRoute(a.Route)...)
		next.follow(a.Route)
		next.Step = PrimaryReview
	case a.Step == PrimaryReview && !a.More:
		next.closeGroup(a, &faults)
	case a.Step == DeepReview:
		next.Step = Synthesis
	case a.Step == Synthesis:
		next.Step = AwaitingOutcome
	}
	if len(faults) > 0 {
		return s, faults
	}
	next.Revision++
	return next.record(Transition{
		Action: "advance", From: s.Step, Profiles: s.CurrentGroup(), RequestID: a.RequestID, RequestSHA256: a.Digest,
	}, clock), nil
}

// misplacedArguments refuses what the step would otherwise ignore.
func (s State) misplacedArguments(a Advance) (faults fault.List) {
	triage, primary := a.Step == Triage, a.Step == PrimaryReview
	closing := primary && !a.More
	for _, argument := range []struct {
		name         string
		given, taken bool
		when         string
	}{
		{"selected_profile", a.Profile != "", triage, "at triage"},
		{"selected_bundle", a.Bundle != "", triage, "at triage"},
		{"extra_profiles", len(a.Extra) > 0, triage, "at triage"},
		{"profile_reports", len(a.Reports) > 0, !triage, "after triage"},
		{"more", a.More, primary && !a.stops() && len(a.Reports) > 0, "beside profile_reports, while primary_review goes on"},
		{"completed_profiles", len(a.CompletedProfiles) > 0, closing, "when a group of primary_review is closed"},
		{"accept_gaps", a.AcceptGaps, closing, "when a group of primary_review is closed"},
		{"risk_signals", a.Risk != nil, closing && s.OnLastGroup(), "when the last group of primary_review is closed"},
		{"skip_synthesis", a.SkipSynthesis, closing && s.OnLastGroup(), "when the last group of primary_review is closed"},
		{"stop_reason", a.StopReason != "", a.stops(), "with status partial or blocked"},
	} {
		if argument.given && !argument.taken {
			faults.Add("/"+argument.name, "is taken only %s; leave it out here", argument.when)
		}
	}
	return faults
}

func (s *State) stop(a Advance, faults *fault.List) {
	if strings.TrimSpace(a.StopReason) == "" {
		faults.Add("/stop_reason", "is missing; say why the review is %s", a.Status)
	}
	s.reopenCarried()
	s.Step, s.Outcome, s.StopReason = AwaitingOutcome, a.Status, a.StopReason
}

// CheckRoute names what is wrong with a choice of route.
func (t Terms) CheckRoute(route routing.Route) (faults fault.List) {
	known := func(pointer, kind, name string, names []string) {
		if !slices.Contains(names, name) {
			faults.Add(pointer, "there is no %s %.80q; use one of %s", kind, name, strings.Join(fault.Nearest(name, names, 30), ", "))
		}
	}
	switch {
	case (route.Profile == "") == (route.Bundle == ""):
		faults.Add("/selected_profile", "give exactly one of selected_profile and selected_bundle")
	case route.Profile != "":
		known("/selected_profile", "profile", route.Profile, t.Profiles)
	default:
		var names []string
		for _, bundle := range routing.Bundles() {
			names = append(names, bundle.Name)
		}
		known("/selected_bundle", "bundle", route.Bundle, names)
	}
	for i, profile := range route.Extra {
		known(fault.Pointer("/extra_profiles", i), "profile", profile, t.Profiles)
	}
	return faults
}

// Groups lays a route out, with the profiles that the repository requires.
func (t Terms) Groups(route routing.Route) [][]string {
	route.Extra = slices.Concat(route.Extra, t.Required)
	return route.Groups()
}

// DefaultGroups lays out the route for which evidence is served before triage.
func (t Terms) DefaultGroups() [][]string { return t.Groups(routing.Route{Profile: routing.General}) }

func (s *State) follow(route routing.Route) {
	if s.Route, s.Groups = route, s.Terms.Groups(route); !s.Terms.Kept.Serves(s.Groups) {
		if s.Terms.Kept.Serves(s.Terms.DefaultGroups()) {
			s.Served = nil // Those hunks were sent without their carried passages.
		}
		s.Terms.Kept = Kept{}
	}
}

func (s *State) closeGroup(a Advance, faults *fault.List) {
	group := s.CurrentGroup()
	if (len(a.CompletedProfiles) > 0 || !s.Bound()) && !slices.Equal(a.CompletedProfiles, group) {
		faults.Add("/completed_profiles", "must be the current group, in order: %s", strings.Join(group, ", "))
	}
	for _, profile := range group {
		if s.Bound() && s.reportOf(profile) < 0 && !s.Terms.NothingToRead() {
			faults.Add("/profile_reports", "has no report from %s; add it, send parts with more: true, or stop with status partial", profile)
		}
	}
	if s.Closed == routing.LastReviewGroup(s.Groups) {
		s.requireCoverage(a.AcceptGaps, faults)
	}
	if s.OnLastGroup() {
		s.endPrimaryReview(a, faults)
	}
	s.Closed++
}

func (s *State) endPrimaryReview(a Advance, faults *fault.List) {
	if a.Risk == nil {
		faults.Add("/risk_signals", "is required on the last group; send {} where no signal is true")
		return
	}
	a.Risk.Check(faults)
	s.Risk = a.Risk
	s.reopenCarried()
	switch {
	case a.SkipSynthesis:
		if reason := s.needsSynthesis(); reason != "" {
			faults.Add("/skip_synthesis", "is for a clean review by one profile, and this one has %s; leave skip_synthesis out", reason)
		}
		s.Step = AwaitingOutcome
	case a.Risk.Assess().ShouldEscalate:
		s.Step = DeepReview
	default:
		s.Step = Synthesis
	}
}

func (s State) needsSynthesis() string {
	has := func(count func(report.Report) int) bool {
		return slices.ContainsFunc(s.Reports, func(r report.Report) bool { return count(r) > 0 })
	}
	switch {
	case s.Route.Bundle != "":
		return "a bundle"
	case s.Risk.Any():
		return "a true risk signal"
	case has(func(r report.Report) int { return len(r.Candidates) }):
		return "a candidate"
	case s.GapsAccepted || has(func(r report.Report) int { return len(r.CoverageGaps) }):
		return "a coverage gap"
	case has(func(r report.Report) int { return len(r.Unverified) }):
		return "an unverified note"
	default:
		return ""
	}
}
