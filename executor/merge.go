package executor

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// mergeCandidates is how many fit one prompt in brief.
const mergeCandidates = 200

// mergeTask finds the duplicates among candidates that different verifiers have confirmed.
type mergeTask struct {
	confirmed []review.Entry
	result    []review.Decision
}

// mergeBatches turns confirmed decisions into duplicates, and takes no other word. If it fails, a defect is only shown twice.
func (r *run) mergeBatches(ctx context.Context, ledger []review.Entry, decided map[review.Source]review.Decision) {
	isConfirmed := func(source review.Source) bool { return decided[source].Verdict == review.Confirmed }
	for confirmed := range slices.Chunk(lists.Where(ledger, func(e review.Entry) bool { return isConfirmed(e.Source) }), mergeCandidates) {
		t := &mergeTask{confirmed: confirmed}
		r.pool.tally.update(func(p *Progress) { p.Total++ })
		_ = ask(ctx, r, []*mergeTask{t}) // The attempts record it.
		for _, d := range unchained(t.result) {
			if own, of := decided[d.Source], d.DuplicateOf; d.Verdict == review.Duplicate && of != nil && *of != d.Source && isConfirmed(d.Source) && isConfirmed(*of) {
				own.Verdict, own.DuplicateOf = review.Duplicate, of
				decided[d.Source] = own
			}
		}
	}
}

func (t *mergeTask) label() label { return label{stage: Synthesis, profile: workflow.Host, slice: -1} }

func (t *mergeTask) open(_ context.Context, _ *seen, unasked []string) (Job, error) {
	job := jobOn(Synthesis, t.confirmed)
	unasked = append(unasked, "criterion_coverage", "refutation", "severity", "impact", "affected_area", "next_step")
	job.OutputSchema = schema.Strict(reflect.TypeFor[verifyAnswer](), nil, unasked...)
	briefs := lists.Map(t.confirmed, func(e review.Entry) review.Entry {
		at := e.Locations[0]
		at.Quote = plaintext.Clip(at.Quote, 100)
		e.Candidate = report.Candidate{
			Title: plaintext.Clip(e.Title, 200), Description: plaintext.Clip(e.Description, 300), Locations: []report.Location{at}, EvidenceRefs: e.EvidenceRefs[:1],
		}
		return e
	})
	err := errors.Join(job.add("evidence", newFence("candidates", jsonLines(briefs...))), job.add("merge", nil))
	return job, err
}

func (t *mergeTask) judge(_ context.Context, answer verifyAnswer, _ *seen) (judgement, error) {
	return judgement{grade: sound, keep: func() { t.result = answer.Decisions }}, nil
}
