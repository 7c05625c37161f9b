package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Review is the record of the session, finished or not.
func (s Session) Review() *review.Review {
	m := s.Material
	result := &review.Review{
		SchemaVersion: max(m.Format, 1), RunID: s.ID, CreatedAt: s.CreatedAt, Outcome: review.InProgress, StopReason: s.StopReason,
		Evidence: s.Terms.Evidence, Groups: s.Groups, Observers: s.Terms.Observers, RouteReason: m.Advice.Reason,
		Context: s.Context(), Coverage: s.Coverage(), Signals: m.ActiveSignals(), Since: m.Since, Earlier: s.Terms.Carried, Resolved: m.Resolved,
		Reports: list(s.Reports), Tests: m.Tests, Modules: m.Modules, Attempts: list(s.Execution.Attempts), Reused: s.Execution.Reused, NoEarlier: m.NoEarlier,
	}
	if s.Step == workflow.Finished {
		result.Outcome = s.Outcome
	}
	if m.Handle != nil {
		result.Change = &review.Change{Pin: m.Handle.Pin, Branch: m.Handle.Lineage.Branch, Files: list(m.Files), CodeSHA256: m.CodeSHA256}
		result.UncheckedLanguages = review.LanguagesWithoutChecks(m.Files)
	}
	if advised := m.Advice.First(); s.Groups != nil && (s.Route.Profile != advised.Profile || s.Route.Bundle != advised.Bundle) {
		result.RouteReason = cmp.Or(s.Route.Bundle, s.Route.Profile) + " was chosen."
	}
	result.PendingDismissals, result.RequestDismissals, result.RequestDismissed, result.Dismissed = m.Pending, m.Requested, m.RequestedFor, m.DismissedFindings
	result.DismissedSignals = slices.DeleteFunc(slices.Clone(m.Signals), func(signal review.RecordedSignal) bool { return signal.DismissedReason == "" })

	var final review.FinalReport
	if s.Final != nil {
		final, result.DecidedBy = *s.Final, cmp.Or(s.Execution.DecidedBy, workflow.Host)
	}
	result.Summary, result.Decisions, result.Criteria = final.Summary, list(final.Decisions), criteria(s.withCarried(final.Criteria), s.Terms.Requirements)
	result.UnsettledRequirements = slices.DeleteFunc(slices.Clone(m.Contradicted), func(ref string) bool {
		return slices.ContainsFunc(result.Criteria, func(row review.Criterion) bool {
			// What contradicts it may lie outside a part of the work.
			return row.Ref == ref && row.Outcome != "unverified" && (row.Outcome != "not_applicable_to_diff" || !m.Handle.Lineage.Part)
		})
	})
	result.CoverageGaps, result.Unverified = s.notes(final)
	if result.Outcome == review.Completed && result.LookedAtAll() && m.Passages != nil {
		result.Read = &review.Read{Profiles: slices.Concat(s.Groups...), Files: m.Passages}
	}
	unchecked := m.Unchecked
	if s.Step == workflow.Finished && m.Format > 1 {
		unchecked = slices.Concat(unchecked, result.ReopenUnread())
	}
	result.Settle(unchecked, s.Sites.With(m.Sites), m.Dismissed, s.Proofs)
	result.Cleared = slices.DeleteFunc(slices.Concat(s.Cleared, m.Cleared), func(f review.Finding) bool { // Its verdict did not hold.
		return slices.ContainsFunc(result.Unsettled, func(open review.Finding) bool { return open.ShortID == f.ShortID })
	})
	return result
}

// Context is the context with every record that has been cited so far.
func (s Session) Context() *evidence.Context {
	if s.Material.Context == nil {
		return nil
	}
	c := *s.Material.Context
	c.Registry, c.EvidenceRefs = slices.Concat(c.Registry, s.Cited), append(slices.Clip(c.EvidenceRefs), evidence.RefsOf(s.Cited)...)
	return &c
}

// withCarried keeps the earlier review's row for each requirement on which the code that was read again has no bearing.
func (s Session) withCarried(rows []review.Criterion) []review.Criterion {
	carry := s.Material.For(s.Groups).Carry
	if carry == nil {
		return rows
	}
	rows = slices.Clone(rows)
	for _, earlier := range carry.Criteria {
		switch i := slices.IndexFunc(rows, func(row review.Criterion) bool { return row.Ref == earlier.Ref }); {
		case i < 0 && slices.Contains(s.Terms.Requirements, earlier.Ref):
			rows = append(rows, earlier)
		case i >= 0 && rows[i].Outcome == "not_applicable_to_diff":
			rows[i] = earlier
		}
	}
	return rows
}

const notAssessed = "Nobody assessed it."

// Unassessed lists the requirements that neither these rows nor an earlier review's assess.
func (s Session) Unassessed(rows []review.Criterion) (refs []string) {
	for _, row := range criteria(s.withCarried(rows), s.Terms.Requirements) {
		if row.Rationale == notAssessed {
			refs = append(refs, row.Ref)
		}
	}
	return refs
}

// criteria adds a row for each requirement that has none.
func criteria(rows []review.Criterion, requirements []string) []review.Criterion {
	for _, ref := range requirements {
		if !slices.ContainsFunc(rows, func(row review.Criterion) bool { return row.Ref == ref }) {
			rows = append(slices.Clip(rows), review.Criterion{Ref: ref, Outcome: "unverified", Rationale: notAssessed})
		}
	}
	return list(rows)
}

// notes gathers the gaps and the unverified remarks of all reports. A candidate with no verdict is one of them.
func (s Session) notes(final review.FinalReport) (gaps, unverified []report.Note) {
	for _, caveat := range s.Material.Caveats {
		gaps = append(gaps, report.Note{Text: caveat})
	}
	for _, profile := range s.Reports {
		gaps, unverified = append(gaps, profile.CoverageGaps...), append(unverified, profile.Unverified...)
	}
	if s.Final == nil {
		for _, entry := range review.Ledger(s.Reports) {
			unverified = append(unverified, entry.Undecided())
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

// list makes an absent list an empty one, which JSON writes as [].
func list[S ~[]T, T any](items S) S { return append(S{}, items...) }
