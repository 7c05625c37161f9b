package executor

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators"
)

// reviewAnswer is the answer of a primary or deep review.
type reviewAnswer struct {
	report.Report
	Risk workflow.RiskSignals `json:"risk_signals" schema:"optional"`
}

// reviewer is a profile, as its jobs need it.
type reviewer struct {
	catalog.Profile
	stage  Stage
	schema json.RawMessage
	// mustAttest says that the review's coverage rests on this profile's attestations.
	mustAttest bool
}

func newReviewer(stage Stage, profile catalog.Profile) *reviewer {
	return &reviewer{Profile: profile, stage: stage, schema: schema.Strict(reflect.TypeFor[reviewAnswer](), profile.DetailsSchema)}
}

func newDeepReviewer() *reviewer {
	return newReviewer(DeepReview, catalog.Profile{Description: sdk.Description{ID: workflow.Host}})
}

// part is one reviewer's accepted report on one slice. Its candidates are numbered from F-01,
// and what it attests is kept beside it.
type part struct {
	report.Report
	hunks []pack.Part
	paths []string
	risk  workflow.RiskSignals
	// unanchored counts the candidates that became notes.
	unanchored int
}

// reviewTask is one reviewer on one slice.
type reviewTask struct {
	material *material.Material
	slice    *slice
	reviewer *reviewer
	result   *part
}

func (t *reviewTask) label() label {
	return label{t.reviewer.stage, t.reviewer.ID, t.slice.number, t.reviewer.SHA256}
}

func (t *reviewTask) packet() *pack.Packet {
	if t.reviewer.stage == DeepReview {
		return t.slice.packet(everyProfile)
	}
	return t.slice.packet(t.reviewer.ID)
}

func (t *reviewTask) job(context.Context) (job Job, err error) {
	job = t.slice.newJob(t.reviewer.stage, t.reviewer.ID)
	data := struct {
		shown
		Earlier, Risk fence
		Profile       sdk.Description
		Hunks, Rules  string
	}{shown: t.slice.show(t.packet()), Profile: t.reviewer.Description, Rules: validators.SharedRules()}
	if count := len(t.slice.Hunks); count > 0 {
		data.Hunks = report.HunkRange{Last: count - 1}.String()
	}
	if job.Stage == DeepReview {
		data.Risk = newFence("risks", jsonLines(joinRisks(t.slice.parts)))
		job.Candidates = append(job.Candidates, review.Ledger(t.slice.reports())...)
	}
	size := data.size() + len(data.Profile.Checklist) + len(data.Profile.DetailsSchema) + len(data.Risk.Text)
	data.Earlier = t.slice.earlier(min(maxPromptBytes-size, maxEarlierBytes))
	job.OutputSchema = t.reviewer.schema
	job.Prompt, err = render("review", data, size+len(data.Earlier.Text))
	return job, err
}
