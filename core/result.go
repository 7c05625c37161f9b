package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Review returns the record of a session, finished or not. It needs no repository.
func (s *Service) Review(ctx context.Context, runID string) (*review.Review, error) {
	r, m, err := s.load(ctx, runID)
	if err != nil {
		return nil, err
	}
	return m.review(r), nil
}

// Hunks returns the text of a session's hunks, or nil where it has no repository, or no longer.
func (s *Service) Hunks(ctx context.Context, runID string) []evidence.Hunk {
	if _, m, err := s.load(ctx, runID); err == nil {
		if change, err := m.Change(ctx); err == nil {
			return list(change.Hunks)
		}
	}
	return nil
}

// GetRequest asks for a session, or for a page of one of its parts.
type GetRequest struct {
	RunID  string `json:"run_id"`
	Part   string `json:"part,omitempty" enum:"files,signals,context,reports,findings,audit"`
	Cursor string `json:"cursor,omitempty"`
}

// Get returns a session as it stands.
func (s *Service) Get(ctx context.Context, runID string) (Session, error) {
	r, m, policy, err := s.open(ctx, runID)
	if err != nil {
		return Session{}, err
	}
	return m.view(r, policy), nil
}

// Part returns a page of one part of a session. While a group is open, its reports are held back.
func (s *Service) Part(ctx context.Context, request GetRequest) (page.Page, error) {
	r, m, err := s.load(ctx, request.RunID)
	if err != nil {
		return page.Page{}, err
	}
	switch request.Part {
	case "files":
		return page.Of(m.Files, request.Cursor)
	case "signals":
		return page.Of(m.Signals, request.Cursor)
	case "context":
		if !r.Bound() {
			return page.Of([]evidence.Context{}, request.Cursor)
		}
		return page.Of([]evidence.Context{*m.contextOf(r)}, request.Cursor)
	case "reports":
		return page.Of(r.EarlierReports(), request.Cursor)
	case "findings":
		findings, dismissed := m.findings(r)
		return page.Of(slices.Concat(findings, dismissed, m.Resolved), request.Cursor)
	default:
		return page.Of(r.Audit, request.Cursor)
	}
}

func (m *Material) review(r run) *review.Review {
	result := &review.Review{
		SchemaVersion: review.SchemaVersion, RunID: r.ID, CreatedAt: r.CreatedAt, Outcome: review.InProgress, StopReason: r.StopReason,
		Evidence: r.Terms.Evidence, Groups: r.Groups, Observers: r.Terms.Observers, RouteReason: m.Advice.Reason,
		Context: m.contextOf(r), Coverage: r.Coverage(), Signals: m.activeSignals(), Since: m.Since, Resolved: m.Resolved,
		Reports: list(r.Reports), Tests: m.Tests, Modules: m.Modules, Attempts: list(r.Execution.Attempts), Reused: r.Execution.Reused,
	}
	if r.Step == workflow.Finished {
		result.Outcome = r.Outcome
	}
	if m.Handle != nil {
		result.Change = &review.Change{Pin: m.Handle.Pin, Files: list(m.Files)}
	}
	if advised := m.Advice.First(); r.Groups != nil && (r.Route.Profile != advised.Profile || r.Route.Bundle != advised.Bundle) {
		result.RouteReason = cmp.Or(r.Route.Bundle, r.Route.Profile) + " was chosen."
	}
	result.Findings, result.DismissedFindings = m.findings(r)
	result.Unsettled = m.unsettled(r)
	result.DismissedSignals = slices.DeleteFunc(slices.Clone(m.Signals), func(s review.Signal) bool { return s.DismissedReason == "" })

	var final review.FinalReport
	if r.Final != nil {
		final, result.DecidedBy = *r.Final, cmp.Or(r.Execution.DecidedBy, workflow.Host)
	}
	result.Summary, result.Decisions, result.Criteria = final.Summary, list(final.Decisions), criteria(final.Criteria, r.Terms.Requirements)
	result.CoverageGaps, result.Unverified = m.notes(r, final)
	return result
}

// findings returns the confirmed candidates: those that count, and those that the repository has dismissed.
func (m *Material) findings(r run) (active, dismissed []review.Finding) {
	if active = []review.Finding{}; r.Final == nil {
		return active, nil
	}
	all := review.Findings(r.Reports, r.Final.Decisions)
	if m.Since != "" {
		m.label(all, r.Reports)
	}
	for _, finding := range all {
		if finding.DismissedReason = m.Dismissed[finding.Fingerprint]; finding.DismissedReason == "" {
			active = append(active, finding)
		} else {
			dismissed = append(dismissed, finding)
		}
	}
	return active, dismissed
}

// contextOf is the context with every record that has been cited so far.
func (m *Material) contextOf(r run) *evidence.Context {
	if m.Context == nil {
		return nil
	}
	c := *m.Context
	c.Registry, c.EvidenceRefs = slices.Concat(c.Registry, r.Cited), slices.Clip(c.EvidenceRefs)
	for _, record := range r.Cited {
		c.EvidenceRefs = append(c.EvidenceRefs, record.Ref)
	}
	return &c
}

// criteria adds a row for each requirement that has none.
func criteria(rows []review.Criterion, requirements []string) []review.Criterion {
	for _, ref := range requirements {
		if !slices.ContainsFunc(rows, func(row review.Criterion) bool { return row.Ref == ref }) {
			rows = append(slices.Clip(rows), review.Criterion{Ref: ref, Outcome: "unverified", Rationale: "Nobody assessed it."})
		}
	}
	return list(rows)
}

// notes gathers the gaps and the unverified remarks of all reports. A candidate with no verdict is one of them.
func (m *Material) notes(r run, final review.FinalReport) (gaps, unverified []report.Note) {
	for _, caveat := range m.Caveats {
		gaps = append(gaps, report.Note{Text: caveat})
	}
	for _, profile := range r.Reports {
		gaps, unverified = append(gaps, profile.CoverageGaps...), append(unverified, profile.Unverified...)
	}
	if r.Final == nil {
		for _, entry := range review.Ledger(r.Reports) {
			at := entry.Locations[0]
			unverified = append(unverified, report.Note{
				Text:         fmt.Sprintf("%s has no verdict: %s (%s:%d)", entry.Source, entry.Title, at.Path, at.StartLine),
				EvidenceRefs: entry.EvidenceRefs,
			})
		}
	}
	return distinct(append(gaps, final.CoverageGaps...)), distinct(append(unverified, final.Unverified...))
}

func distinct(notes []report.Note) []report.Note {
	seen := map[string]bool{}
	return list(slices.DeleteFunc(notes, func(note report.Note) bool {
		key := fmt.Sprint(note)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}))
}
