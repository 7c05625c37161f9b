package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// What a fault costs an answer that keeps it after its retry. Any other fault makes the answer unusable.
const (
	// unread leaves a gap in the coverage.
	unread fault.Kind = "unread"
	// unanchored turns its candidate into a note, and leaves the review partial.
	unanchored fault.Kind = "unanchored"
)

func gradeOf(faults fault.List) grade {
	worst := sound
	for _, f := range faults {
		worst = min(worst, map[fault.Kind]grade{unread: incomplete, unanchored: incomplete}[f.Kind])
	}
	return worst
}

// judge holds an answer against what was seen, git and the profiles' validators.
// Claims that the evidence does not bear out are set aside, so that they cost the rest of the answer nothing.
func (t *reviewTask) judge(ctx context.Context, answer reviewAnswer, seen *seen) (judgement, error) {
	v := vetting.New(t.material)
	v.Paths = t.slice.Paths
	result := &part{summary: v.Text(ctx, answer.Summary), risk: answer.Risk}
	result.risk.EvidenceRefs, result.risk.Rationale = seen.only(answer.Risk.EvidenceRefs), v.Text(ctx, answer.Risk.Rationale)
	result.risk.Check(&v.Faults)
	v.Refs(ctx, "/risk_signals/evidence_refs", result.risk.EvidenceRefs)
	refusal := v.Text(ctx, answer.refusal())
	// An answer that is still waiting for code has not finished with its hunks, whatever it lists.
	if refusal == "" && strings.Join(answer.request().Lookups, "") == "" {
		t.takeAttestation(answer, result, &v.Faults)
	}
	if answer.Profile != "" && answer.Profile != t.reviewer.ID {
		v.Faults.Add("/profile", "is %.80q; write %q", answer.Profile, t.reviewer.ID)
	}
	if len(answer.Candidates)+len(answer.Unverified) > maxCandidates {
		return judgement{faults: fault.Errorf("it has over %d candidates; report each root cause once", maxCandidates)}, nil
	}
	result.reports, result.unplaced = t.reports(ctx, v, answer, seen)
	result.records = v.Records
	j := judgement{grade: gradeOf(v.Faults), faults: v.Faults.Err(), cited: v.Records, keep: func() { t.result, t.refusal = result, refusal }}
	if refusal != "" { // Asking again would only press the model to pretend, and a later review should ask afresh.
		j.grade, j.faults = incomplete, nil
	}
	return j, v.Err
}

// refusal is what the model could not review.
func (a reviewAnswer) refusal() (reason string) {
	for _, g := range a.CoverageGaps {
		if g.Kind == review.CouldNotReview {
			reason += cmp.Or(strings.TrimSpace(g.Text), "It gave no reason.") + " "
		}
	}
	return strings.TrimSpace(reason)
}

// takeAttestation reads what the answer claims to have read, in the change's own numbers.
func (t *reviewTask) takeAttestation(answer reviewAnswer, p *part, faults *fault.List) {
	const at = "/reviewed_diff_hunk_indexes"
	read := map[int]bool{}
	for _, hunks := range answer.ReviewedHunks {
		if hunks.Last >= len(t.slice.Hunks) {
			faults.Add(at, "there is no hunk %d; the evidence holds %d, numbered from 0", hunks.Last, len(t.slice.Hunks))
			continue
		}
		for _, hunk := range t.slice.Hunks[hunks.First : hunks.Last+1] {
			read[hunk] = true
		}
	}
	p.hunks = slices.DeleteFunc(slices.Clone(t.slice.Parts), func(piece pack.Part) bool { return !read[piece.Hunk] })
	var missedHunks []int
	for local, hunk := range t.slice.Hunks {
		if !read[hunk] {
			missedHunks = append(missedHunks, local)
		}
	}
	var missedPaths []string
	for _, path := range t.slice.HunklessPaths {
		if slices.Contains(answer.ReviewedPaths, path) {
			p.paths = append(p.paths, path)
		} else {
			missedPaths = append(missedPaths, path)
		}
	}
	if t.reviewer.mustAttest && missedHunks != nil {
		faults.AddKind(unread, at, "leaves out hunk %s; review it too, and list it if you did", workflow.Some(report.Ranges(missedHunks)))
	}
	if t.reviewer.mustAttest && missedPaths != nil {
		faults.AddKind(unread, "/reviewed_changed_paths", "leaves out %s; consider it too, and list it if you did", workflow.Some(missedPaths))
	}
}

// reports shares the answer out among the reviewer's profiles, and vets each share once.
func (t *reviewTask) reports(ctx context.Context, v *vetting.Vetting, answer reviewAnswer, seen *seen) (reports []report.Report, unplaced int) {
	profiles := t.reviewer.profiles()
	common := report.Report{
		Scope:        cmp.Or(answer.Scope, "The change."),
		CoverageGaps: seen.onlyIn(lists.Map(answer.CoverageGaps, func(g gap) report.Note { return g.Note })),
		EvidenceMap:  slices.DeleteFunc(answer.EvidenceMap, func(e report.EvidenceEntry) bool { return !seen.Holds(e.EvidenceRef) }),
	}
	for _, note := range seen.onlyIn(answer.Unverified) {
		if suspected, placed := t.place(ctx, note); placed {
			answer.Candidates = append(answer.Candidates, raised{Candidate: suspected})
		} else {
			common.Unverified = append(common.Unverified, note)
		}
	}
	reports = slices.Repeat([]report.Report{v.Report(ctx, "", common)}, len(profiles))
	var setAside []report.Note
	for i, c := range answer.Candidates {
		owner := max(0, slices.IndexFunc(profiles, func(p catalog.Profile) bool { return p.ID == c.Checklist && p.ReportsFindings() }))
		c.ID = t.slice.candidateID(i)
		vetted, err := anchor(ctx, v, c.Candidate, seen)
		if err == nil {
			reports[owner].Candidates = append(reports[owner].Candidates, vetted)
			continue
		}
		v.Faults.AddKind(unanchored, fault.Pointer("/finding_candidates", i, "source_locations"), "%v", err)
		why := "whose quote is not in the code that it cites, or was not shown to it"
		if len(c.Locations) == 0 || strings.TrimSpace(c.Locations[0].Quote) == "" {
			why = "but quotes no line to change"
		}
		setAside = append(setAside, report.Note{Text: fmt.Sprintf("%s suspects %.200q, %s: %.500s", t.reviewer.ID, v.Text(ctx, c.Title), why, v.Text(ctx, c.Description))})
	}
	for i, profile := range profiles {
		reports[i].Profile = profile.ID
		v.Faults = append(v.Faults, workflow.State{Terms: t.material.Terms}.CheckReport(reports[i])...)
		v.Validate(ctx, "", reports[i], t.slice.reports())
	}
	reports[0].Unverified = slices.Concat(reports[0].Unverified, setAside)
	return reports, len(setAside)
}

// anchor vets a candidate. It stands or falls by its first location: a stray ref, a further location
// or an origin that does not hold is dropped, as a retry would cost a call and find nothing new.
func anchor(ctx context.Context, v *vetting.Vetting, c report.Candidate, seen *seen) (report.Candidate, error) {
	stated := c.Locations
	c.Locations, c.EvidenceRefs = nil, seen.only(c.EvidenceRefs)
	for i, location := range stated {
		anchored, err := v.Locate(ctx, &c, location)
		if err == nil && !seen.HoldsLocation(anchored) && (anchored.StartLine > 0 || !seen.Holds("diff:"+anchored.Path)) {
			err = errors.New("lies outside the code that you were shown; quote only lines that stand above")
		}
		if err == nil {
			c.Locations = append(c.Locations, anchored)
		} else if i == 0 {
			return c, err
		}
	}
	if len(c.Locations) == 0 {
		return c, errors.New("is empty; quote the line that has to change")
	}
	if slices.ContainsFunc(c.Fix, func(edit report.Edit) bool {
		return !seen.Shows(report.Location{Path: edit.Path, StartLine: edit.StartLine, EndLine: edit.LastLine()})
	}) {
		c.Fix = nil // It would overwrite lines that the model has not seen.
	}
	if c.Details != nil {
		c.Details = plainDetails(c.Details)
	}
	return v.Mended(ctx, c), nil
}
