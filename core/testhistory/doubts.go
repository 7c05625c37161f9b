package testhistory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// summary is a state's, with its doubts, which leave it incomplete at best.
func (t trial) summary(state *run) (summary RunSummary, atBest Outcome) {
	summary, atBest = state.summary(), Passed
	if doubts := t.doubts(state); len(doubts) > 0 {
		summary.Problems, summary.Outcome, atBest = append(summary.Problems, doubts...), worse(summary.Outcome, Incomplete), Incomplete
	}
	return summary, atBest
}

// doubts are why a state that passes would not vouch for the code that is asked about.
func (t trial) doubts(state *run) (doubts []string) {
	doubts = lists.Where([]string{t.otherEdits, t.missingPlaces()}, func(doubt string) bool { return doubt != "" })
	ranAny := slices.ContainsFunc(t.states, func(s *run) bool { return s.counts().Ran() > 0 })
	if (t.isGate || state.held != nil) && !ranAny && state.counts().Total > 0 {
		doubts = append(doubts, "every test was skipped")
	}
	if !t.isGate {
		return doubts
	}
	for _, job := range jobsOf(state.imports) {
		if state.counts().Total > 0 && !slices.ContainsFunc(job, func(h *Header) bool { return h.hasTests() || h.ShardCount > 0 }) {
			doubts = append(doubts, cut(fmt.Sprintf("the job %q ran no test", job[0].Job)))
		}
	}
	if !state.isRerun() {
		doubts = append(doubts, t.unreported(state)...)
	} else if left := t.leftByRerun(state); left != nil {
		return append(doubts, cut("the run is partial, and left out "+left.tell("that failed before")))
	} else {
		doubts = append(doubts, "only partial runs are recorded; run all the tests")
	}
	if left := t.leftOut(state); left != nil {
		doubts = append(doubts, tellLeftOut(left))
	}
	return doubts
}

// shortfall tells of a state that ran under three quarters of its baseline's tests. They may have been deleted, so it decides nothing.
func shortfall(state *run, base baseline) string {
	whole := runs(base).where(func(s *run) bool { return s.Environment == state.Environment })
	if i := slices.IndexFunc(whole, (*run).isWhole); i >= 0 && 4*state.counts().Ran() < 3*whole[i].counts().Ran() {
		return fmt.Sprintf("it ran only %d where its baseline ran %d tests", state.counts().Ran(), whole[i].counts().Ran())
	}
	return ""
}

// leftByRerun samples the earlier failures that a state lacks, where the user has said that it is partial.
func (t trial) leftByRerun(state *run) (left *Sample) {
	before := baseline(t.laneUpTo(state).newestFirst()[1:]).untilWhole()
	for test, id := range t.tests(state.Cycle) {
		if !state.marks().ran(test) && before.lastMarks(test).fails(test) && !state.fold().ranInstead(before.lastKnown(test), test) {
			left = left.with(id, false)
		}
	}
	return left
}

// ranInstead says whether what failed in an earlier state was a package or suite, and its tests have now run.
func (f *fold) ranInstead(earlier *run, test int) bool {
	return earlier.failures()[test].Synthetic && f.ranIn(earlier.db.tests(earlier.Cycle), test)
}

// unreported tells of a state's parallel jobs that have not come: by the CI's own count, or by the commit before.
func (t trial) unreported(state *run) (doubts []string) {
	var before runs
	if state.Tree == "" {
		before = t.statesBefore(state, state.Commit, state.Branch).where(func(s *run) bool { return s.Environment == state.Environment && s.code() != state.code() })
	}
	for _, job := range jobsOf(state.imports) {
		come, expected := copiesOf(job), slices.MaxFunc(job, byTime).Nodes
		if expected == 0 && len(before) > 0 && job[0].ShardCount == 0 && state.counts().Total < before[0].counts().Total {
			expected = copiesOf(lists.Where(before[0].imports, func(h *Header) bool { return h.Job == job[0].Job }))
		}
		if come > 0 && come < expected {
			doubts = append(doubts, cut(fmt.Sprintf("only %d of the %d parts of the job %q have reported; if that is all, say so with --shard", come, expected, job[0].Job)))
		}
	}
	return doubts
}

// copiesOf counts the parallel copies of a job: its nodes, or where it has none the imports of its fullest attempt.
func copiesOf(job []*Header) (most int) {
	whole := lists.Where(job, func(h *Header) bool { return h.Key != "" && !h.Partial && !h.Retry })
	if len(whole) > 0 && whole[0].Node != "" {
		return len(lists.GroupBy(whole, func(h *Header) string { return h.Node }))
	}
	for _, attempt := range lists.GroupBy(whole, (*Header).execution) {
		most = max(most, len(attempt))
	}
	return most
}

// missingPlaces tells of the environments and jobs that tested the branch's previous commit, and not yet this one.
// One whose tests have all run under a new name is not missed, and a developer's own run does not wait for the CI's.
func (t trial) missingPlaces() string {
	state := t.states[0]
	if !t.isGate || state.Tree != "" || t.stale != "" || !slices.ContainsFunc(t.states.imports(), func(h *Header) bool { return h.Environment+h.Job != "" }) {
		return ""
	}
	before := t.statesBefore(state, state.Commit, state.Branch).inBranch(state.Branch)
	before = before.where(func(s *run) bool { return s.Commit == before[0].Commit })
	var missing []string
	for _, h := range before.imports() {
		now := t.states.where(func(s *run) bool { return s.Environment == h.Environment })
		isOfJob := func(other *Header) bool { return other.Job == h.Job || other.Job == "" }
		if len(now) == 0 && h.Environment != "" && t.environment == "" {
			missing = union(missing, []string{h.Environment})
		} else if len(now) > 0 && h.Job != "" && !slices.ContainsFunc(now.imports(), isOfJob) && !now[0].marks().covers(t.marks(h)) {
			missing = union(missing, []string{"the job " + h.Job})
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return cut(fmt.Sprintf("no run is recorded in %s, which tested the commit before", strings.Join(slices.Sorted(slices.Values(missing)), ", ")))
}

// stoppedEarly says that most of the baseline's tests after a state's last failure are absent, as an option like pytest's -x leaves them.
// No report tells of that, and a quarantine would pass it. Tests are numbered in the order in which they first ran.
func (r *run) stoppedEarly(base baseline, findings []finding) bool {
	last, absent, present := slices.MaxFunc(findings, func(a, b finding) int { return a.test - b.test }).test, 0, 0
	base = base.untilWhole()
	for test := last + 1; test < len(r.db.tests(r.Cycle)); test++ {
		if r.marks().has(test) {
			present++
		} else if base.expects(test) {
			absent++
		}
	}
	return absent > present
}
