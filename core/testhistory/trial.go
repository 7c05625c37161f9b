package testhistory

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// trial judges a run, or the states of one code in each environment, against the history.
type trial struct {
	*book
	states  runs
	options BlockOptions
	only    string

	// isGate is set where the states answer for a commit, in the one environment that was asked for or in all.
	isGate      bool
	environment string
	// stale says that they are of another commit than the one asked about or a contributor's, and otherEdits that they are of other edits.
	stale, otherEdits string
	notes             []string
}

func (t trial) judge() (*Failures, error) {
	quarantine, expired := t.quarantine()
	block, findings := t.weigh(quarantine)
	if len(t.states) == 1 {
		block.Environments = nil
	}
	if t.stale != "" {
		block.doubt(t.stale)
	}
	sortFindings(findings)
	known := signatures{}
	block.count(findings, known)
	block.Notes = slices.Concat(t.notes, t.quarantineNotes(expired, findings))
	if slices.ContainsFunc(findings, func(f finding) bool { return f.PassedAlone }) {
		block.Notes = append(block.Notes, "an order-dependent test passed alone, and failed each time among the others: look for a test that leaves state behind, and rerun the whole command")
	}
	findings, err := keepNamed(findings, t.only)
	if err != nil {
		return nil, err
	}
	from, to, err := t.options.span(len(findings), maxItems)
	block.NextCursor, block.Truncated = nextCursor(to, len(findings)), to-from < block.Failing
	t.describe(block, findings[from:to], known)
	return block, err
}

// weigh enters each state in a block, and lists the failures of all.
func (t trial) weigh(quarantine quarantine) (block *Failures, findings []finding) {
	block = &Failures{Gate: Passed, Commands: []string{}}
	for _, state := range t.states {
		base := t.baselineOf(state)
		found := state.findings(base, quarantine)
		summary, gate := t.gate(state, base, found)
		isWorst := cmp.Or(gate.severity()-block.Gate.severity(), summary.Outcome.severity()-block.Run.Outcome.severity()) > 0
		if isWorst {
			block.Run, block.Gate = summary, gate
		}
		if len(base) > 0 && (isWorst || block.BaselineID == nil) {
			block.BaselineID = &base[0].ID
		}
		block.Environments, findings = append(block.Environments, summary), append(findings, found...)
		t.sample(block, state, base)
	}
	return block, findings
}

// gate is the outcome of one environment's state, with its doubts and with its quarantined failures aside.
func (t trial) gate(state *run, base baseline, findings []finding) (RunSummary, Outcome) {
	excused := lists.Count(findings, func(f finding) bool { return f.quarantined != "" })
	summary, atBest := t.summary(state)
	if t.isGate && excused > 0 && excused == len(findings) && !state.isPartial() && state.stoppedEarly(base, findings) {
		summary.Problems, atBest = append(summary.Problems, "the runner seems to have stopped at a quarantined failure: the tests after it did not run"), Incomplete
	}
	if short := shortfall(state, base); t.isGate && short != "" && len(summary.Problems) == 0 {
		summary.Problems = []string{short}
	}
	return summary, worse(state.outcomeExcusing(excused), atBest)
}

// sample adds a state's passes on a retry to the block, and the tests that a crash kept from running.
func (t trial) sample(block *Failures, state *run, base baseline) {
	marks, ids := state.marks(), t.tests(state.Cycle)
	for _, test := range state.passedOnRetry() {
		isRetried := func(s *run) bool { return s.marks().passed(test) && s.marks().stumbled(test) }
		if t.states[slices.IndexFunc(t.states, isRetried)] == state { // A test counts once.
			block.PassedOnRetry = block.PassedOnRetry.with(ids[test], t.options.All)
		}
	}
	if len(state.faults()) == 0 || state.isRerun() || len(state.gaps()) > 0 && state.ShardCount > 0 {
		return
	}
	if state.Tree == "" { // Someone's edits may have held tests that no commit has.
		base = baseline(runs(base).where((*run).isCommitted))
	}
	base = base.untilWhole()
	for test, id := range ids {
		if !marks.has(test) && base.expects(test) {
			block.NeverRan = block.NeverRan.with(id, t.options.All)
		}
	}
}

// laneUpTo returns the states of a run's lane that come before it, and last its own as it was then.
func (b *book) laneUpTo(r *run) runs {
	lane := b.states(r.Cycle).inLane(r.lane())
	own := slices.IndexFunc(lane, func(s *run) bool { return s.code() == r.code() })
	if upTo := lane[own].members.where(func(member *run) bool { return !member.CreatedAt.After(r.CreatedAt) }); r.members == nil && len(upTo) > 0 {
		r = upTo.state()
	}
	return append(lane[:own:own], r)
}

func (t trial) quarantineNotes(expired quarantine, findings []finding) (notes []string) {
	const most = 3
	for _, entry := range expired {
		if len(notes) < most && slices.ContainsFunc(findings, func(f finding) bool { return f.quarantined == "" && quarantine{entry}.reason(f.id, f.File) != "" }) {
			notes = append(notes, cut(fmt.Sprintf("the quarantine of %q expired on %s", entry.Tests, entry.Expires)))
		}
	}
	if t.checkout.QuarantineNote != "" && len(findings) > 0 {
		notes = append(notes, t.checkout.QuarantineNote)
	}
	return notes
}

// count fills in what the block says about all of the findings.
func (block *Failures) count(findings []finding, known signatures) {
	const mostGroups = 5
	if block.Failing, block.Groups = len(findings), []CauseGroup{}; block.BaselineID != nil {
		block.NewFailures = new(lists.Count(findings, finding.isKnownNew))
	}
	told := lists.Where(findings, func(f finding) bool { return !f.Inherited && f.Message != "" })
	for _, alike := range lists.GroupBy(told, func(f finding) string { return known.of(f.Message) }) {
		if len(alike) > 1 {
			block.Groups = append(block.Groups, CauseGroup{alike[0].Message, len(alike)})
		}
	}
	slices.SortStableFunc(block.Groups, func(a, b CauseGroup) int { return b.Count - a.Count })
	block.Groups = lists.First(block.Groups, mostGroups)
}

// describe looks the findings up in the history.
func (t trial) describe(block *Failures, findings []finding, known signatures) {
	if block.Tests = make([]FailingTest, len(findings)); len(findings) == 0 {
		return
	}
	w, causeOf := t.windowWith(t.states), causeFinder(t.causes(t.states[0].Cycle), known)
	lanes, traces := map[*run]runs{}, map[*Header]map[int]string{}
	for _, state := range t.states {
		lanes[state] = t.laneUpTo(state).last(maxWindow)
	}
	// A flake that passes alone cannot vouch for tests that were skipped because it failed.
	skipsAnew := sync.OnceValue(func() bool { return t.baselineOf(t.states[0]).lacksSkipOf(t.states[0]) })
	for i, f := range findings {
		cause, marks, failed := causeOf(f.Message), f.state.marks(), streak(lanes[f.state], f.test, maxWindow)
		if t.options.Traces && traces[f.from] == nil {
			traces[f.from] = t.traces(f.from)
		}
		test := FailingTest{
			TestName: f.id.shown(), Status: marks.status(f.test).String(), Message: f.Message, File: given(cut(f.File)), Line: given(f.Line),
			New: f.isNew, Flaky: f.isFlaky(w, failed), OrderDependent: f.PassedAlone, FailingRuns: failed,
			Quarantined: f.quarantined != "", QuarantineReason: f.quarantined, Cause: given(cause.Cause), CauseNote: secret.MaskProse(cause.Note),
			Ambiguous: marks.at(f.test)&ambiguous != 0, Trace: secret.MaskLog(traces[f.from][f.test]), History: w.row(f.test, t.options.Grid),
			Ownership: Ownership{Selector: selectorOf(f.id, f.failure)},
		}
		test.Selector.Unsurprising = f.from.held != nil && w.expects(f, test.Flaky, known) && !skipsAnew()
		if len(t.states) > 1 {
			test.Environment = f.state.Environment
		}
		if f.from.held == nil && f.from.runID() != block.Run.ID {
			test.RunID = f.from.runID()
		}
		block.Tests[i] = test
	}
	if t.options.Grid {
		block.Columns = w.columns()
	}
}
