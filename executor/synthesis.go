package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The most that one synthesis job takes on. The counts keep its answer within a model's output limit.
const (
	batchCandidates   = 25
	batchBytes        = 100_000
	batchRequirements = 25
)

// synthesise has each candidate decided and each requirement assessed, and writes the final report.
func (r *run) synthesise(ctx context.Context) error {
	// The service's ledger also holds the findings that an earlier review has reopened.
	state, err := r.Service.Sessions.Review(context.WithoutCancel(ctx), r.session.ID)
	if err != nil {
		return err
	}
	ledger := review.Ledger(state.Reports)
	tasks := r.synthesisTasks(ledger, r.origins)
	r.pool.ledger.update(func(p *Progress) { p.Total = p.Done + len(tasks) })
	failure := runAll(ctx, r.pool, tasks)

	decided := map[review.Source]review.Decision{}
	var rows []review.Criterion
	for _, t := range tasks {
		for _, d := range t.result.Decisions {
			decided[d.Source] = d
		}
		rows = append(rows, t.result.Criteria...)
	}
	r.final = &review.FinalReport{Criteria: joinCriteria(r.material.Terms.Requirements, rows, len(r.slices))}
	for _, entry := range ledger {
		d, found := decided[entry.Source]
		if !found {
			d = review.Decision{Source: entry.Source, Verdict: review.Unverified, Rationale: "Synthesis gave no valid decision.", EvidenceRefs: []string{}}
			d.Refutation.Status = "unverified"
			failure = cmp.Or(failure, fmt.Errorf("synthesis gave no valid decision on %s", entry.Source))
		}
		r.final.Decisions = append(r.final.Decisions, d)
	}
	r.final.Summary = r.summary(state.Coverage)
	return failure
}

// synthesisTasks gives each candidate to the slice that holds its code, and each requirement to every slice.
func (p *plan) synthesisTasks(ledger []review.Entry, origins map[review.Source]*slice) (tasks []*synthesisTask) {
	if len(p.slices) == 0 {
		return nil
	}
	holders := map[string][]*slice{}
	for _, s := range p.slices {
		for _, path := range s.Paths {
			holders[path] = append(holders[path], s)
		}
	}
	entries := map[*slice][]review.Entry{}
	for _, entry := range ledger {
		home := cmp.Or(origins[entry.Source], p.slices[0])
		// Reports of one defect from several slices meet here, and can be found to be duplicates.
		if own := holders[entry.Locations[0].Path]; len(own) > 0 && !slices.Contains(own, home) {
			home = own[0]
		}
		entries[home] = append(entries[home], entry)
	}
	requirements := slices.Collect(slices.Chunk(p.material.Terms.Requirements, batchRequirements))
	for _, s := range p.slices {
		candidates := batches(entries[s])
		for i := range max(len(candidates), len(requirements)) {
			tasks = append(tasks, newSynthesisTask(p.material, s, nth(candidates, i), nth(requirements, i)))
		}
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
		var batch []review.Entry
		for _, i := range slices.Sorted(slices.Values(order[:count])) {
			batch = append(batch, entries[i])
		}
		all, order = append(all, batch), order[count:]
	}
	return all
}

// joinCriteria gives each requirement its gravest row. A slice that did not assess it leaves it unverified, unless another contradicts it.
func joinCriteria(requirements []string, rows []review.Criterion, sliceCount int) (joined []review.Criterion) {
	gravity := func(row review.Criterion) int {
		return slices.Index([]string{"not_applicable_to_diff", "confirmed", "unverified", "contradicted"}, row.Outcome)
	}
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
		joined = append(joined, slices.MaxFunc(own, func(a, b review.Criterion) int { return gravity(a) - gravity(b) }))
	}
	return joined
}

// summary counts what happened. No model writes it, as none has seen the whole of a large change.
func (r *run) summary(coverage review.Coverage) string {
	var verdicts []string
	for _, verdict := range []review.Verdict{review.Confirmed, review.Duplicate, review.Rejected, review.Unverified} {
		others := func(d review.Decision) bool { return d.Verdict != verdict }
		if count := len(slices.DeleteFunc(slices.Clone(r.final.Decisions), others)); count > 0 {
			verdicts = append(verdicts, fmt.Sprintf("%d %s", count, verdict))
		}
	}
	text := fmt.Sprintf("Reviewers attested %d of %s and raised %s", coverage.AttestedHunks,
		terminal.Count(coverage.ReviewableHunks, "hunk"), terminal.Count(len(r.final.Decisions), "candidate"))
	if verdicts != nil {
		text += ": " + strings.Join(verdicts, ", ")
	}
	unanchored := 0
	for _, s := range r.slices {
		for _, p := range s.parts {
			unanchored += p.unanchored
		}
	}
	if unanchored > 0 {
		text += fmt.Sprintf(". %d more could not be anchored in the evidence: see the unverified notes", unanchored)
	}
	return text + "."
}
