package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The most that one verifier takes on. The counts keep its answer within a model's output limit.
const (
	batchCandidates   = 25
	batchBytes        = 100_000
	batchRequirements = 25
)

// smallPacketBytes is the size up to which a packet costs the verifier less than a round of look-ups would.
// It pays in full: a provider's cache begins with the answer's schema, which is not the reviewer's.
const smallPacketBytes = 16_000

// verify has each candidate decided and each requirement assessed, and writes the final report.
func (r *run) verify(ctx context.Context) error {
	// The session's ledger also holds the findings that an earlier review has reopened.
	ledger := review.Ledger(r.session.Reports)
	for i, entry := range ledger {
		if at := entry.Locations[0]; len(entry.EvidenceRefs) == 0 { // A reopened finding has lost its refs.
			ledger[i].EvidenceRefs = []string{fmt.Sprintf("%s:%s:%d-%d", at.Side, at.Path, at.StartLine, at.LastLine())}
			if at.StartLine == 0 {
				ledger[i].EvidenceRefs = []string{"diff:" + at.Path}
			}
		}
	}
	earlier, decided := review.Repeated(r.material.Terms.Carried, ledger), map[review.Source]review.Decision{}
	if !r.NoCache {
		decided = (&review.Change{Pin: r.material.Handle.Pin, CodeSHA256: r.material.CodeSHA256}).KeptVerdicts(earlier, ledger)
	}
	kept := min(len(decided), 1) // The kept verdicts count as one batch.
	tasks := r.verifyTasks(lists.Where(ledger, func(e review.Entry) bool { return decided[e.Source].Verdict == "" }), earlier)
	r.pool.tally.update(func(p *Progress) { p.Total = p.Done + len(tasks) })
	failure := ask(ctx, r, tasks)

	var rows []review.Criterion
	for _, t := range tasks {
		for _, d := range t.result.Decisions {
			decided[d.Source] = d
		}
		if rows = append(rows, t.result.Criteria...); len(t.result.Criteria) < len(t.requirements) {
			failure = cmp.Or(failure, errors.New("the verifier did not assess every requirement"))
		}
	}
	isConfirmed := func(d review.Decision) bool { return d.Verdict == review.Confirmed }
	if failure == nil && kept+len(lists.Where(tasks, func(t *verifyTask) bool { return slices.ContainsFunc(t.result.Decisions, isConfirmed) })) > 1 {
		r.mergeBatches(ctx, ledger, decided)
	}
	r.final = &review.FinalReport{Summary: r.summary(), Criteria: joinCriteria(r.material.Terms.Requirements, rows, len(r.slices))}
	for _, entry := range ledger {
		d, found := decided[entry.Source]
		if !found {
			d = review.Decision{Source: entry.Source, Verdict: review.Unverified, Rationale: "The verifier gave no valid decision.", EvidenceRefs: []string{}}
			failure = cmp.Or(failure, fmt.Errorf("the verifier gave no valid decision on %s", entry.Source))
		}
		r.final.Decisions = append(r.final.Decisions, d)
	}
	r.final.Decisions = unchained(r.final.Decisions)
	return failure
}

// verifyTasks holds each requirement against every slice. Candidates are decided across the slices, so that the reports
// of one defect meet, and with only the code that they turn on. The exception is a lone packet that is small, or is sent anyway.
func (p *plan) verifyTasks(ledger []review.Entry, earlier map[review.Source]review.Finding) (tasks []*verifyTask) {
	add := func(s *slice, candidates [][]review.Entry, requirements [][]string) {
		for i := range max(len(candidates), len(requirements)) {
			tasks = append(tasks, &verifyTask{plan: p, slice: s, candidates: nth(candidates, i), earlier: earlier, requirements: nth(requirements, i)})
		}
	}
	requirements := slices.Collect(slices.Chunk(p.material.Terms.Requirements, batchRequirements))
	if len(p.slices) == 1 && (len(requirements) > 0 || len(ledger) > 0 && len(p.slices[0].packet(everyProfile).Text()) <= smallPacketBytes) {
		add(p.slices[0], batches(ledger), requirements)
		return tasks
	}
	add(nil, batches(ledger), nil)
	for _, s := range p.slices {
		add(s, nil, requirements)
	}
	return tasks
}

func nth[T any](lists [][]T, i int) []T {
	if i < len(lists) {
		return lists[i]
	}
	return nil
}

// batches splits candidates by place, and keeps those on the same lines together where it can: they may be duplicates.
// Within a batch they stay in the ledger's order.
func batches(entries []review.Entry) (all [][]review.Entry) {
	place := func(i int) report.Location { return entries[i].Locations[0] }
	order := make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(place(a).Path, place(b).Path), cmp.Compare(place(a).StartLine, place(b).StartLine))
	})
	for len(order) > 0 {
		count, size := 1, len(jsonLines(entries[order[0]]))
		for ; count < len(order); count++ {
			last, next := place(order[count-1]), place(order[count])
			overlaps := next.Path == last.Path && next.StartLine <= last.LastLine()
			size += len(jsonLines(entries[order[count]]))
			if size > batchBytes || count >= 2*batchCandidates || (count >= batchCandidates && !overlaps) {
				break
			}
		}
		batch := lists.Map(slices.Sorted(slices.Values(order[:count])), func(i int) review.Entry { return entries[i] })
		all, order = append(all, batch), order[count:]
	}
	return all
}

// joinCriteria gives each requirement its gravest row. A slice that did not assess it leaves it unverified, unless another contradicts it.
func joinCriteria(requirements []string, rows []review.Criterion, sliceCount int) (joined []review.Criterion) {
	byRef := map[string][]review.Criterion{}
	for _, row := range rows {
		byRef[row.Ref] = append(byRef[row.Ref], row)
	}
	for _, ref := range requirements {
		own := byRef[ref]
		if len(own) == 0 {
			continue
		}
		if len(own) < sliceCount {
			own = append(own, review.Criterion{Ref: ref, Outcome: "unverified", Rationale: "It was assessed against only part of the change."})
		}
		joined = append(joined, gravestRow(own))
	}
	return joined
}

func gravestRow(rows []review.Criterion) review.Criterion {
	outcomes := []string{"not_applicable_to_diff", "confirmed", "unverified", "contradicted"}
	return slices.MaxFunc(rows, func(a, b review.Criterion) int {
		return slices.Index(outcomes, a.Outcome) - slices.Index(outcomes, b.Outcome)
	})
}

// summary joins what the reviewers say that each slice does.
func (r *run) summary() string {
	const longest = 4000
	var lines []string
	for _, s := range r.slices {
		i := slices.IndexFunc(s.parts, func(p *part) bool { return strings.TrimSpace(p.summary) != "" })
		if i >= 0 && !slices.Contains(lines, s.parts[i].summary) {
			lines = append(lines, s.parts[i].summary)
		}
	}
	return plaintext.Clip(cmp.Or(r.material.Carry.Continue(strings.Join(lines, "\n")), "The reviewer gave no summary."), longest)
}
