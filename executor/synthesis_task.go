package executor

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/schema"
	"github.com/qa-orch/qa-orch/core/vetting"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// excerptMargin is how many lines around a location an excerpt shows.
	excerptMargin   = 15
	maxExcerptBytes = 60_000

	decisionsAt = "/candidate_decisions"
	criteriaAt  = "/criterion_coverage"
)

// synthesisAnswer is the answer of a synthesis job.
type synthesisAnswer struct {
	Decisions []review.Decision  `json:"candidate_decisions" schema:"optional"`
	Criteria  []review.Criterion `json:"criterion_coverage" schema:"optional"`
}

// synthesisTask decides a batch of candidates, and assesses a batch of requirements, against one slice.
type synthesisTask struct {
	material *material.Material
	slice    *slice
	// candidates are numbered within the batch, so that its prompt depends on no other. sources gives their names in the review.
	candidates   []review.Entry
	sources      map[review.Source]review.Source
	requirements []string
	// excerpts are the ranges that the prompt shows beside the packet.
	excerpts []report.Location
	result   synthesisAnswer
}

func newSynthesisTask(material *material.Material, s *slice, entries []review.Entry, requirements []string) *synthesisTask {
	t := &synthesisTask{material: material, slice: s, sources: map[review.Source]review.Source{}, requirements: requirements}
	numbered := map[string]int{}
	for _, entry := range entries {
		source := entry.Source
		entry.ID = workflow.CandidateID(numbered[source.Profile])
		entry.Source.CandidateID = entry.ID
		numbered[source.Profile]++
		if at := entry.Locations[0]; len(entry.EvidenceRefs) == 0 { // A reopened finding has lost its refs.
			entry.EvidenceRefs = []string{fmt.Sprintf("%s:%s:%d-%d", at.Side, at.Path, at.StartLine, at.LastLine())}
		}
		t.candidates, t.sources[entry.Source] = append(t.candidates, entry), source
	}
	return t
}

func (t *synthesisTask) label() label {
	return label{stage: Synthesis, profile: workflow.Host, slice: t.slice.number}
}

func (t *synthesisTask) job(ctx context.Context) (Job, error) {
	job := t.slice.newJob(Synthesis, workflow.Host)
	job.Candidates = append(job.Candidates, t.candidates...)
	job.OutputSchema = schema.Strict(reflect.TypeFor[synthesisAnswer](), nil)
	packet := t.slice.packet(everyProfile)
	excerpts, err := t.excerpt(ctx, packet)
	if err != nil {
		return job, err
	}
	data := struct {
		shown
		Excerpts, Candidates, Criteria fence
	}{
		t.slice.show(packet), newFence("excerpts", excerpts),
		newFence("candidates", jsonLines(t.candidates...)), newFence("requirements to assess", jsonLines(t.requirements...)),
	}
	job.Prompt, err = render("synthesis", data, data.size()+len(excerpts)+len(data.Candidates.Text))
	return job, err
}

// excerpt shows the code around each location that the packet lacks, such as an earlier review's.
func (t *synthesisTask) excerpt(ctx context.Context, packet *pack.Packet) (string, error) {
	change, err := t.material.Change(ctx)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, candidate := range t.candidates {
		for _, l := range candidate.Locations {
			if packet.HoldsLocation(l) || t.excerpted(l) {
				continue
			}
			source, err := change.Read(ctx, l.Side, l.Path)
			if err != nil {
				return "", err
			}
			l.StartLine, l.EndLine = max(l.StartLine-excerptMargin, 1), min(l.LastLine()+excerptMargin, len(source.Lines()))
			ref := source.Record(l.StartLine, l.EndLine).Ref
			_, lines, err := change.Cite(ctx, ref)
			if err != nil {
				return "", err
			}
			if text.Len()+len(lines) <= maxExcerptBytes {
				fmt.Fprintf(&text, "== %q\n%s", ref, lines)
				t.excerpts = append(t.excerpts, l)
			}
		}
	}
	return text.String(), nil
}

func (t *synthesisTask) excerpted(l report.Location) bool {
	return slices.ContainsFunc(t.excerpts, func(e report.Location) bool {
		return e.Path == l.Path && e.Side == l.Side && e.StartLine <= l.StartLine && l.LastLine() <= e.EndLine
	})
}

// shows says whether the prompt held what a ref names, or the ref itself as a candidate's.
func (t *synthesisTask) shows(packet *pack.Packet, ref string) bool {
	location, isSource := evidence.ParseSourceRef(ref)
	return packet.Holds(ref) || (isSource && t.excerpted(location)) ||
		slices.ContainsFunc(t.candidates, func(c review.Entry) bool { return slices.Contains(c.EvidenceRefs, ref) })
}

// check holds an answer against the batch and the evidence. Its sound decisions and rows stand whatever the others' faults.
func (t *synthesisTask) check(ctx context.Context, text []byte) (judgement, error) {
	var answer synthesisAnswer
	if faults := decode(text, &answer); faults != nil {
		return judgement{faults: faults}, nil //nolint:nilerr // The answer is at fault, and the check is not.
	}
	vetting := vetting.New(t.material)
	final := vetting.FinalReport(ctx, "", review.FinalReport{Decisions: answer.Decisions, Criteria: answer.Criteria})
	if vetting.Err != nil {
		return judgement{}, vetting.Err
	}
	faults := slices.Concat(vetting.Faults, t.checkRefs(final), final.Check(t.batch(), t.requirements))
	for _, ref := range t.requirements {
		if !slices.ContainsFunc(final.Criteria, func(row review.Criterion) bool { return row.Ref == ref }) {
			faults.Add(criteriaAt, "%.200s has no row; add one, with outcome unverified if it cannot be settled", ref)
		}
	}
	result := synthesisAnswer{
		Decisions: t.inReview(without(final.Decisions, decisionsAt, faults)),
		Criteria:  without(final.Criteria, criteriaAt, faults),
	}
	j := judgement{grade: sound, faults: faults.Err(), keep: func() { t.result = result }}
	switch {
	case faults == nil:
	case len(result.Decisions) == 0 && len(t.candidates) > 0:
		j.grade = unusable
	case len(result.Decisions) < len(t.candidates) || len(result.Criteria) < len(t.requirements):
		j.grade = incomplete
	default:
		j.grade = mended
	}
	return j, nil
}

func (t *synthesisTask) checkRefs(final review.FinalReport) fault.List {
	packet := t.slice.packet(everyProfile)
	cited := citations{shown: func(ref string) bool { return t.shows(packet, ref) }}
	for i, d := range final.Decisions {
		cited.keep(fault.Pointer(decisionsAt, i), d.EvidenceRefs)
		cited.keep(fault.Pointer(decisionsAt, i, "refutation"), d.Refutation.EvidenceRefs)
	}
	for i, row := range final.Criteria {
		cited.keep(fault.Pointer(criteriaAt, i), row.EvidenceRefs)
	}
	return cited.faults
}

// batch presents the candidates as reports, which is how a final report is checked.
func (t *synthesisTask) batch() (reports []report.Report) {
	for _, entry := range t.candidates {
		reports = append(reports, report.Report{Profile: entry.Source.Profile, Candidates: []report.Candidate{entry.Candidate}})
	}
	return reports
}

// inReview gives decisions the review's names for their candidates. A duplicate falls with its original.
func (t *synthesisTask) inReview(decisions []review.Decision) (named []review.Decision) {
	for _, d := range decisions {
		if original := d.DuplicateOf; original != nil {
			if !slices.ContainsFunc(decisions, func(o review.Decision) bool { return o.Source == *original && o.Verdict == review.Confirmed }) {
				continue
			}
			d.DuplicateOf = new(t.sources[*original])
		}
		d.Source, d.Refutation.CandidateSHA256, d.Refutation.ContextSHA256 = t.sources[d.Source], "", ""
		named = append(named, d)
	}
	return named
}

// without returns the items of a list that no fault points into.
func without[T any](items []T, list string, faults fault.List) (kept []T) {
	faulty := map[int]bool{}
	for _, fault := range faults {
		if i, _, inList := item(fault.Pointer, list); inList {
			faulty[i] = true
		}
	}
	for i, value := range items {
		if !faulty[i] {
			kept = append(kept, value)
		}
	}
	return kept
}
