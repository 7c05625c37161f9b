package mcp

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/session"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/mcp/internal/paging"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// View is what a host is told after each call: where the session stands, and what the call has changed.
// Its lists are cut to fit one page; its parts have them whole.
type View struct {
	RunID       string        `json:"run_id"`
	Revision    int           `json:"revision"`
	Status      string        `json:"status"`
	CurrentStep workflow.Step `json:"current_step"`
	NextAction  string        `json:"next_action"`
	*Terms
	*ChosenRoute
	CurrentGroup      []string             `json:"current_group,omitzero"`
	CompletedProfiles []string             `json:"completed_profiles,omitzero"`
	Coverage          review.Coverage      `json:"coverage,omitzero"`
	DeepAssessment    *workflow.Assessment `json:"deep_assessment,omitempty"`
	AllowedOutcomes   []review.Outcome     `json:"allowed_outcomes,omitempty"`
	ExpiresAt         time.Time            `json:"expires_at,omitzero"`

	// At the start.
	Change      *ChangeSummary          `json:"change,omitempty"`
	Signals     []review.RecordedSignal `json:"signals,omitempty"`
	SharedRules string                  `json:"shared_rules,omitempty"`
	// Checklist is the default route's. Earlier are the findings that need a verdict again.
	Checklist string         `json:"checklist,omitempty"`
	Earlier   []ShortFinding `json:"earlier_findings,omitempty"`
	// After an advance.
	Warnings fault.List `json:"warnings,omitempty"`
	Routes   []Briefing `json:"routes,omitempty"`
	// At the finish. The headline counts all that is open, of which findings are only a part.
	Headline string         `json:"headline,omitempty"`
	Findings []ShortFinding `json:"findings,omitzero"`
	// Omitted counts the signals, warnings or findings that did not fit.
	Omitted int `json:"omitted,omitempty"`
}

// Terms never change, so only start and get give them.
type Terms struct {
	TaskType            string          `json:"task_type"`
	Evidence            review.Evidence `json:"evidence"`
	RecommendedBundles  []string        `json:"recommended_bundles"`
	RecommendedProfiles []string        `json:"recommended_profiles"`
	RouteReason         string          `json:"route_reason"`
	ModelPolicy         config.Policy   `json:"model_policy"`
	ReadOnly            bool            `json:"read_only"`
	HostOwnsDecisions   bool            `json:"host_owns_decisions"`
}

// ChosenRoute is given by start and get, and after triage.
type ChosenRoute struct {
	SelectedBundle  *string    `json:"selected_bundle" schema:"optional"`
	SelectedProfile *string    `json:"selected_profile" schema:"optional"`
	ExecutionGroups [][]string `json:"execution_groups"`
}

// ChangeSummary says what was compared, and how large it is.
type ChangeSummary struct {
	evidence.Pin
	FileCount int `json:"file_count"`
	Slices    int `json:"slices"`
	// Excluded and Unreadable count paths by their reason.
	Excluded   map[string]int `json:"excluded,omitempty"`
	Unreadable map[string]int `json:"unreadable,omitempty"`
	// Files are the first of FileCount or, in a re-review, of those to read again.
	Files    []evidence.File `json:"files"`
	TestRuns int             `json:"recorded_test_runs"`
}

// ShortFinding is a finding in one line.
type ShortFinding struct {
	ID          string          `json:"id,omitempty"`
	Severity    review.Severity `json:"severity,omitempty"`
	Unverified  bool            `json:"unverified,omitempty"`
	Title       string          `json:"title"`
	Path        string          `json:"path"`
	Line        int             `json:"line"`
	Label       string          `json:"label,omitempty"`
	Fingerprint string          `json:"fingerprint,omitempty"`
	// Also has its further locations, as many as fit.
	Also []string `json:"also_at,omitempty"`
	// Trigger is given for an earlier finding, in place of its fingerprint.
	Trigger string `json:"failure_condition,omitempty"`
	// ReproducedBy names the test that has shown it, which alone can close it.
	ReproducedBy string `json:"reproduced_by,omitempty"`
	// OnceCleared is the rationale of a verdict whose code has changed since.
	OnceCleared string `json:"once_cleared_because,omitempty"`
}

func shortFinding(f review.Finding) ShortFinding {
	at := f.Locations[0]
	also := lists.Map(f.Locations[1:], func(l report.Location) string { return fmt.Sprint(l.Path, ":", l.StartLine) })
	short := ShortFinding{
		ID: f.ShortID, Severity: f.Severity, Unverified: f.Doubted, Title: paging.CutText(f.Title, 200), Path: at.Path, Line: at.StartLine,
		Label: f.Label, Fingerprint: f.Fingerprint, Also: page.First(also, 600), OnceCleared: paging.CutText(f.ClearedBecause, 200),
	}
	if f.WasReproduced() {
		short.ReproducedBy = paging.CutText(f.Proof.Test, 100)
	}
	return short
}

// newView has the whole state of a session.
func newView(r session.Session, policy config.Policy, now time.Time) View {
	m := r.Material
	view := View{
		RunID: r.ID, Revision: r.Revision, Status: r.Status(), CurrentStep: r.Step, NextAction: nextAction(r, now),
		Terms: &Terms{
			TaskType: m.TaskType, Evidence: r.Terms.Evidence, RecommendedBundles: m.Advice.Bundles, RecommendedProfiles: m.Advice.Profiles,
			RouteReason: paging.CutText(m.Advice.Reason, 600), ModelPolicy: policy, ReadOnly: true, HostOwnsDecisions: true,
		},
		ChosenRoute:  &ChosenRoute{orNull(r.Route.Bundle), orNull(r.Route.Profile), list(r.Groups)},
		CurrentGroup: list(r.CurrentGroup()), CompletedProfiles: list(r.CompletedProfiles()),
		Coverage: r.Coverage(), AllowedOutcomes: r.AllowedOutcomes(), ExpiresAt: r.ExpiresAt.Truncate(time.Second),
	}
	if r.Risk != nil {
		view.DeepAssessment = new(r.Risk.Assess())
	}
	view.Coverage.Carried = review.Scope{} // Their count is enough.
	gaps := &view.Coverage.Unattested
	hunks, paths := page.First(gaps.Hunks, 400), page.First(gaps.Paths, 600)
	view.Coverage.Unattested = review.Scope{Hunks: hunks, Paths: paths, More: len(gaps.Hunks) - len(hunks) + len(gaps.Paths) - len(paths)}
	return view
}

// after leaves out what a call at this step cannot have changed.
func (s View) after(step workflow.Step) View {
	if s.Terms = nil; step != workflow.Triage {
		s.ChosenRoute = nil
	}
	if step != workflow.Triage && step != workflow.PrimaryReview {
		s.CurrentGroup, s.CompletedProfiles, s.Coverage, s.DeepAssessment = nil, nil, review.Coverage{}, nil
	}
	if s.CurrentStep == workflow.Finished {
		s.AllowedOutcomes, s.ExpiresAt = nil, time.Time{}
	}
	return s
}

func (s View) room() int { return paging.ItemBytes - len(page.Marshal(s)) }

func (s View) withChange(m *material.Material) View {
	if m.Context != nil && s.CurrentStep != workflow.Finished {
		s.SharedRules = validators.SharedRules()
	}
	if m.Handle == nil {
		return s
	}
	s.Change = &ChangeSummary{Pin: m.Handle.Pin, FileCount: len(m.Files), Slices: m.Slices, Excluded: map[string]int{}, Unreadable: map[string]int{}}
	s.Change.Paths, s.Change.Skipped = page.First(s.Change.Paths, 600), page.First(s.Change.Skipped, 600)
	for _, file := range m.Files {
		if file.Excluded != "" {
			s.Change.Excluded[file.Excluded]++
		} else if file.Unreadable != "" {
			s.Change.Unreadable[file.Unreadable]++
		}
	}
	if m.Tests != nil {
		s.Change.TestRuns = len(m.Tests.Runs)
	}
	if m.NoEarlier {
		s.Warnings.Add("/change/since", review.NoEarlierNote)
	}
	for _, caveat := range m.Caveats {
		s.Warnings.Add("/change", "%s", paging.CutText(caveat, 500))
	}
	s = s.withWarnings(s.Warnings).withEarlier(m).withChecklist(m)
	signals := m.ActiveSignals()
	slices.SortStableFunc(signals, func(a, b review.RecordedSignal) int { return b.Level.Rank() - a.Level.Rank() })
	s.Signals = page.First(signals, s.room()/2)
	s.Omitted += len(signals) - len(s.Signals)
	s.Change.Files = list(page.First(m.FilesToRead(), s.room()))
	return s
}

func (s View) withEarlier(m *material.Material) View {
	var earlier []ShortFinding
	for _, f := range review.Unrepeated(m.Terms.Carried, nil) {
		short := shortFinding(f)
		short.Label, short.Fingerprint, short.Trigger = "", "", paging.CutText(f.FailureCondition, 200)
		earlier = append(earlier, short)
	}
	s.Earlier = page.First(earlier, s.room()/3)
	s.Omitted += len(earlier) - len(s.Earlier)
	return s
}

// withChecklist adds what the default route's one reviewer looks for. Those checklists that do not fit are named.
func (s View) withChecklist(m *material.Material) View {
	if s.CurrentStep == workflow.Finished || m.Terms.NothingToRead() {
		s.SharedRules = ""
		return s
	}
	checklists, err := m.DefaultChecklists()
	if err != nil {
		s.Warnings.Add("", "the profiles cannot be loaded: %v", err)
	}
	const roomForLists = 1500
	for _, c := range checklists {
		text := "## " + c.Profile + "\n" + strings.TrimSpace(c.Text) + "\n"
		if len(page.Marshal(text)) > s.room()-roomForLists {
			text = "## " + c.Profile + "\nGet it from prepare_qa_orchestration.\n"
		}
		s.Checklist += text
	}
	return s
}

func (s View) withWarnings(warnings fault.List) View {
	s.Warnings = page.First(warnings, 2000)
	s.Omitted = len(warnings) - len(s.Warnings)
	return s
}

// withRoutes adds the current group's routes. A checklist that does not fit says where to get it.
func (s View) withRoutes(m *material.Material) View {
	set, err := m.Profiles()
	if err != nil {
		s.Warnings.Add("", "the profiles cannot be loaded: %v", err)
		return s
	}
	for _, id := range s.CurrentGroup {
		profile, _ := set.Profile(id)
		s.Routes = append(s.Routes, briefingOf(profile))
	}
	for i := len(s.Routes) - 1; i >= 0 && len(page.Marshal(s)) > page.MaxBytes; i-- {
		s.Routes[i].Checklist = "It does not fit here. Call prepare_qa_orchestration with this agent_profile."
		s.Routes[i].DetailsSchema = nil
	}
	return s
}

func (s View) withFindings(r session.Session) View {
	record, short := r.Review(), []ShortFinding{}
	s.Headline = export.Headline(record)
	for _, f := range record.Open() {
		short = append(short, shortFinding(f))
	}
	s.Findings = page.First(short, s.room())
	s.Omitted += len(short) - len(s.Findings)
	return s
}

// list makes an absent list an empty one, which JSON writes as [].
func list[S ~[]T, T any](items S) S { return append(S{}, items...) }

// orNull makes an empty name a null, so that a session has the same keys at every step.
func orNull(name string) *string {
	if name == "" {
		return nil
	}
	return &name
}
