package executor

import (
	"context"
	"reflect"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// verifyAnswer is the verifier's answer.
type verifyAnswer struct {
	lookupRequest
	Decisions []review.Decision  `json:"candidate_decisions,omitempty"`
	Criteria  []review.Criterion `json:"criterion_coverage,omitempty"`
}

// verifyTask decides a batch of candidates, and assesses a batch of requirements.
type verifyTask struct {
	plan *plan
	// slice is nil where the candidates come from several.
	slice      *slice
	candidates []review.Entry
	// earlier gives the earlier finding for which a candidate stands.
	earlier      map[review.Source]review.Finding
	requirements []string
	// hunks are the refs of the diffs that the history quotes.
	hunks  []string
	result verifyAnswer
}

func (t *verifyTask) label() label {
	l := label{stage: Synthesis, profile: workflow.Host, slice: -1}
	if t.slice != nil {
		l.slice = t.slice.number
	}
	return l
}

func (t *verifyTask) open(ctx context.Context, seen *seen, unasked []string) (job Job, err error) {
	data := struct {
		Own, Code, History, Candidates, Criteria fence
		Several, Earlier                         bool
	}{
		Candidates: newFence("candidates", jsonLines(t.candidates...)), Criteria: newFence("requirements to assess", jsonLines(t.requirements...)),
		Several: len(t.candidates) > 1,
		Earlier: slices.ContainsFunc(t.candidates, func(e review.Entry) bool { return e.Source.Profile == workflow.Earlier }),
	}
	budget := t.plan.Lookups.Bytes
	if t.slice != nil {
		job, data.Own, err = t.slice.open(Synthesis, workflow.Host, everyProfile, seen)
	} else {
		job, budget = jobOn(Synthesis, t.candidates), max(budget, t.plan.SliceBytes)
		err = job.add("evidence", newFence("evidence", pack.LegendText+t.plan.intent()))
	}
	if err != nil {
		return job, err
	}
	change, err := t.plan.material.Change(ctx)
	if err != nil {
		return job, err
	}
	data.History = newFence("earlier findings", t.history(change, seen))
	refs, err := refsTo(ctx, change, t.candidates, seen)
	if err != nil {
		return job, err
	}
	code, err := seen.offer(ctx, refs, budget)
	if err != nil {
		return job, err
	}
	data.Code = newFence("code that the candidates turn on", code)
	job.Candidates = append([]review.Entry{}, t.candidates...)
	if len(t.requirements) == 0 {
		unasked = append(unasked, "criterion_coverage")
	}
	if !data.Several {
		unasked = append(unasked, "duplicate_of")
	}
	job.OutputSchema = schema.Strict(reflect.TypeFor[verifyAnswer](), nil, append(unasked, "refutation", "impact", "affected_area")...)
	return job, job.add("verify", data)
}

// intent is what the author says of a change of one slice. That of several would tie the verifier's prompt to all of them.
func (p *plan) intent() string {
	if len(p.slices) != 1 {
		return ""
	}
	sections := slices.Clone(p.slices[0].packet(everyProfile).Sections)
	return pack.Text(slices.DeleteFunc(sections, func(s pack.Section) bool { return s.Kind != pack.Intent }))
}

// jobOn starts a job that is about candidates, and about no slice.
func jobOn(stage Stage, candidates []review.Entry) Job {
	paths := lists.Map(candidates, func(c review.Entry) string { return c.Locations[0].Path })
	return Job{Stage: stage, Profile: workflow.Host, HunkIndexes: []int{}, Paths: slices.Compact(slices.Sorted(slices.Values(paths))), Candidates: candidates}
}

// judge holds an answer against the batch and the evidence. Its sound decisions and rows stand whatever the others' faults.
func (t *verifyTask) judge(ctx context.Context, answer verifyAnswer, seen *seen) (judgement, error) {
	// The verifier may repeat a candidate's own refs, whose code did not all fit.
	granted := slices.Clone(t.hunks)
	for _, c := range t.candidates {
		granted = append(granted, c.EvidenceRefs...)
	}
	grounded := func(refs []string) []string { return seen.only(refs, granted...) }
	for i, d := range answer.Decisions {
		answer.Decisions[i].EvidenceRefs = append([]string{}, grounded(d.EvidenceRefs)...)
		answer.Decisions[i].Refutation = review.Refutation{Status: d.Refutation.Status, Rationale: d.Refutation.Rationale, EvidenceRefs: grounded(d.Refutation.EvidenceRefs)}
	}
	for i, row := range answer.Criteria {
		answer.Criteria[i].EvidenceRefs = grounded(row.EvidenceRefs)
	}
	v := vetting.New(t.plan.material)
	final := v.FinalReport(ctx, "", review.FinalReport{Decisions: unchained(answer.Decisions), Criteria: answer.Criteria})
	faults := slices.Concat(v.Faults, final.Check(asReports(t.candidates), t.requirements))
	for _, ref := range t.requirements {
		if !slices.ContainsFunc(final.Criteria, func(row review.Criterion) bool { return row.Ref == ref }) {
			faults.Add("/criterion_coverage", "%.200s has no row; add one, with outcome unverified if it cannot be settled", ref)
		}
	}
	result := verifyAnswer{Decisions: t.soundDecisions(final.Decisions), Criteria: t.soundRows(final.Criteria)}
	j := judgement{grade: sound, faults: faults.Err(), cited: v.Records, keep: func() { t.result = result }}
	switch {
	case faults == nil:
	case len(v.Faults) > 0 || (len(result.Decisions) == 0 && len(t.candidates) > 0):
		j.grade = unusable
	case len(result.Decisions) < len(t.candidates) || len(result.Criteria) < len(t.requirements):
		j.grade = incomplete
	default:
		j.grade = mended
	}
	return j, v.Err
}

// unchained has a duplicate of a duplicate name the candidate at the end of their chain.
func unchained(decisions []review.Decision) []review.Decision {
	next := map[review.Source]*review.Source{}
	for _, d := range slices.SortedStableFunc(slices.Values(decisions), func(a, b review.Decision) int { return gravity(a) - gravity(b) }) {
		next[d.Source] = d.DuplicateOf
	}
	for i := range decisions {
		d := &decisions[i]
		for steps := len(next); steps > 0 && d.DuplicateOf != nil && next[*d.DuplicateOf] != nil; steps-- { // A circle has no end.
			d.DuplicateOf = next[*d.DuplicateOf]
		}
	}
	return decisions
}

func gravity(d review.Decision) int {
	switch d.Verdict {
	case review.Confirmed:
		return 2 + d.Severity.Rank()
	case review.Unverified:
		return 1
	default:
		return 0
	}
}

// soundDecisions keeps each decision that the ledger would take beside those kept before it. A duplicate falls with its original.
// Of two decisions on one candidate, the graver stands.
func (t *verifyTask) soundDecisions(decisions []review.Decision) (kept []review.Decision) {
	var decided []review.Entry
	decisions = slices.SortedStableFunc(slices.Values(decisions), func(a, b review.Decision) int { return gravity(b) - gravity(a) })
	for _, duplicates := range []bool{false, true} {
		for _, d := range decisions {
			i := slices.IndexFunc(t.candidates, func(c review.Entry) bool { return c.Source == d.Source })
			if i < 0 || (d.Verdict == review.Duplicate) != duplicates {
				continue
			}
			with, entries := append(kept, d), append(decided, t.candidates[i]) //nolint:gocritic // Each is kept or written over.
			if (review.FinalReport{Decisions: with}).Check(asReports(entries), nil) == nil {
				kept, decided = with, entries
			}
		}
	}
	return kept
}

func (t *verifyTask) soundRows(rows []review.Criterion) (kept []review.Criterion) {
	for _, ref := range t.requirements {
		if own := lists.Where(rows, func(row review.Criterion) bool { return row.Ref == ref }); len(own) > 0 {
			kept = append(kept, gravestRow(own))
		}
	}
	return kept
}

// asReports presents candidates as reports, which is how a final report is checked.
func asReports(entries []review.Entry) (reports []report.Report) {
	for _, entry := range entries {
		reports = append(reports, report.Report{Profile: entry.Source.Profile, Candidates: []report.Candidate{entry.Candidate}})
	}
	return reports
}
