package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// reviewAnswer is the answer of a primary or deep review. A job's schema asks for only a part of it.
type reviewAnswer struct {
	lookupRequest
	Profile       string                 `json:"profile,omitempty"`
	Scope         string                 `json:"scope,omitempty"`
	Summary       string                 `json:"summary,omitempty"`
	Candidates    []raised               `json:"finding_candidates,omitempty"`
	CoverageGaps  []gap                  `json:"coverage_gaps,omitempty"`
	Unverified    []report.Note          `json:"unverified,omitempty"`
	EvidenceMap   []report.EvidenceEntry `json:"evidence_map,omitempty"`
	ReviewedHunks []report.HunkRange     `json:"reviewed_diff_hunk_indexes,omitempty"`
	ReviewedPaths []string               `json:"reviewed_changed_paths,omitempty"`
	Risk          workflow.RiskSignals   `json:"risk_signals,omitzero"`
}

// gap is something that a reviewer did not see. A program that was written before it had kinds gives none.
type gap struct {
	report.Note
	Kind string `json:"kind" schema:"optional" enum:"missing_test,outside_change,could_not_review"`
}

// request keeps among the notes any candidates that came with look-ups, or the next call would not know of them.
func (a reviewAnswer) request() lookupRequest {
	for _, c := range a.Candidates {
		a.Notes += fmt.Sprintf("\nA candidate, which counts only if your final answer has it: %s. Trigger: %s", c.Title, c.FailureCondition)
	}
	return a.lookupRequest
}

// raised is a candidate as a model gives it.
type raised struct {
	report.Candidate
	// Checklist names the joined profile that it belongs to, if any.
	Checklist string `json:"checklist,omitempty"`
}

// reviewer is a profile, as its jobs need it.
type reviewer struct {
	catalog.Profile
	stage Stage
	// general says that this is the default route's one reviewer, which carries every checklist that applies.
	general bool
	// joined are the other profiles of the route that it answers for. Each gets a report, which its own module judges.
	joined []catalog.Profile
	// mustAttest says that the review's coverage rests on this profile's attestations.
	mustAttest bool
}

func (r *reviewer) profiles() []catalog.Profile {
	return append([]catalog.Profile{r.Profile}, r.joined...)
}

// schema asks for what a reader uses. A profile that we did not write may read any field, so it is asked for all.
func (r *reviewer) schema(unasked []string) json.RawMessage {
	unasked = append(unasked, "profile", "scope", "candidate_id")
	if !slices.ContainsFunc(r.profiles(), func(p catalog.Profile) bool { return !p.BuiltIn }) {
		unasked = append(unasked, "expected_behavior", "actual_behavior", "verification_gap", "impact", "affected_area")
		if r.ReportsFindings() {
			unasked = append(unasked, "unverified", "evidence_map")
		}
	}
	if !r.ReportsFindings() {
		unasked = append(unasked, "finding_candidates")
	}
	if r.general {
		unasked = append(unasked, "risk_signals")
	}
	details := r.DetailsSchema
	if len(r.joined) == 0 {
		unasked = append(unasked, "checklist")
	} else if slices.ContainsFunc(r.joined, func(p catalog.Profile) bool { return p.DetailsSchema != nil }) {
		details = json.RawMessage(`{"type":"object"}`) // Each checklist gives its own.
	}
	return schema.Strict(reflect.TypeFor[reviewAnswer](), details, unasked...)
}

// part is one reviewer's accepted answer on one slice.
type part struct {
	// reports has one for each of the reviewer's profiles. What they attest is kept beside them.
	reports []report.Report
	records []evidence.Record
	hunks   []pack.Part
	paths   []string
	summary string
	risk    workflow.RiskSignals
	// unplaced counts the candidates that could not be placed, and so get no verdict.
	unplaced int
}

// reviewTask is one reviewer on one slice.
type reviewTask struct {
	material *material.Material
	slice    *slice
	reviewer *reviewer
	result   *part
	// refusal is the model's reason, if it said that it could not review.
	refusal string
}

func (t *reviewTask) label() label {
	l := label{stage: t.reviewer.stage, profile: t.reviewer.ID, slice: t.slice.number}
	for _, profile := range t.reviewer.profiles() {
		l.module += profile.SHA256
	}
	return l
}

func (t *reviewTask) open(_ context.Context, seen *seen, unasked []string) (Job, error) {
	view := t.reviewer.ID
	if t.reviewer.stage == DeepReview || t.reviewer.general {
		view = everyProfile
	}
	job, own, err := t.slice.open(t.reviewer.stage, t.reviewer.ID, view, seen)
	if err != nil {
		return job, err
	}
	if len(t.slice.HunklessPaths) == 0 {
		unasked = append(unasked, "reviewed_changed_paths")
	}
	job.OutputSchema = t.reviewer.schema(unasked)
	data := struct {
		Own, Earlier, Risk fence
		Profile            sdk.Description
		Carried            []material.Checklist
		Hunks, Rules       string
		Hunkless, AsksRisk bool
	}{
		Own: own, Profile: t.reviewer.Description, Rules: validators.SharedRules(),
		Hunkless: len(t.slice.HunklessPaths) > 0, AsksRisk: !t.reviewer.general,
	}
	if count := len(t.slice.Hunks); count > 0 {
		data.Hunks = report.HunkRange{Last: count - 1}.String()
	}
	if data.Carried, err = t.carried(); err != nil {
		return job, err
	}
	if job.Stage == DeepReview {
		data.Risk = newFence("risks", jsonLines(joinRisks(t.slice.parts)))
		job.Candidates = append(job.Candidates, review.Ledger(t.slice.reports())...)
	}
	const instructionBytes = 60_000
	data.Earlier = t.slice.earlier(min(maxPromptBytes-len(job.Prompt)-len(own.Text)-instructionBytes, maxEarlierBytes))
	return job, job.add("review", data)
}

// carried are the checklists beside the reviewer's own.
func (t *reviewTask) carried() (checklists []material.Checklist, err error) {
	if t.reviewer.general {
		checklists, err = t.material.Checklists(t.slice.Paths)
	}
	for _, p := range t.reviewer.joined {
		text := p.Checklist
		if p.ReportsFindings() {
			text += fmt.Sprintf("\nA candidate from this checklist has the `checklist` %q.", p.ID)
		}
		if p.DetailsSchema != nil {
			text += fmt.Sprintf(" Its `details` must fit this schema: %s", p.DetailsSchema)
		}
		checklists = slices.DeleteFunc(checklists, func(c material.Checklist) bool { return c.Profile == p.ID })
		checklists = append(checklists, material.Checklist{Profile: p.ID, Title: cmp.Or(p.Focus, p.ID), Text: text})
	}
	return checklists, err
}
