package testhistory

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// brokenAfter is how many failures in a row make a test broken.
const brokenAfter = 3

// Why a test is flaky.
const (
	PassedOnRetry  = "passed_on_retry"
	SameCode       = "passed_and_failed_on_same_code"
	RecoveredTwice = "recovered_twice"
)

// window is some of a cycle's runs, in the order of their commits.
type window struct {
	runs runs
	// codes are the runs folded by code and environment, and lanes each lane's runs and committed states.
	codes runs
	lanes []laneRuns
}

type laneRuns struct{ runs, states runs }

func newWindow(rs runs) *window {
	w := &window{runs: rs, codes: rs.states(func(r *run) place {
		if r.isForeign() {
			return r.place()
		}
		return place{lane{environment: r.Environment}, r.code()}
	})}
	for _, lane := range lists.GroupBy(rs, (*run).lane) {
		w.lanes = append(w.lanes, laneRuns{lane, lane.where((*run).isCommitted).states((*run).place)})
	}
	return w
}

// tests lists the tests of which something holds in any run of the window.
func (w *window) tests(holds func(marks, int) bool) (tests []int) {
	var found []bool
	for _, r := range w.runs {
		marks := r.marks()
		found = append(found, make([]bool, max(0, len(marks)-len(found)))...)
		for test := range marks {
			found[test] = found[test] || holds(marks, test)
		}
	}
	for test := range found {
		if found[test] {
			tests = append(tests, test)
		}
	}
	return tests
}

// track is one test's way through a window.
type track struct {
	runs, failed int
	// steps counts the results that follow another in their lane, and flips those that differ from it.
	steps, flips int
	reasons      []string
}

func (w *window) track(test int) (t track) {
	var recovered, failing runs
	for _, lane := range w.lanes {
		results := resultsIn(lane.runs.strip(test))
		t.runs, t.failed = t.runs+len(results), t.failed+strings.Count(results, "F")
		t.steps, t.flips = t.steps+max(0, len(results)-1), t.flips+strings.Count(results, "FP")+strings.Count(results, "PF")
		if strings.Count(resultsIn(lane.states.strip(test)), "FP") >= 2 {
			recovered = append(recovered, lane.states.latest())
		}
		if strings.HasSuffix(results, "F") {
			failing = append(failing, lane.runs.latest())
		}
	}
	retries := w.runs.where(func(r *run) bool { return r.marks().at(test)&retried != 0 })
	flips := w.codes.where(func(r *run) bool { return r.marks().at(test)&flipped != 0 })
	if slices.Concat(retries, flips, recovered).cannotExplain(failing) {
		return t
	}
	passes := lists.Count(retries, func(r *run) bool { return r.marks().passed(test) })
	if passes > 0 {
		t.reasons = append(t.reasons, PassedOnRetry)
	}
	if passes < len(retries) || len(flips) > 0 {
		t.reasons = append(t.reasons, SameCode)
	}
	if len(recovered) > 0 {
		t.reasons = append(t.reasons, RecoveredTwice)
	}
	return t
}

// cannotExplain says that the runs in which a test flaked are all one pull request's, while another branch fails it.
// That request's own edits may have caused those failures, and mended them.
func (rs runs) cannotExplain(failing runs) bool {
	if len(rs) == 0 || slices.ContainsFunc(rs.imports(), func(h *Header) bool { return !h.isOnBranch() || h.Branch != rs[0].Branch }) {
		return false
	}
	return len(failing.inBranch(rs[0].Branch)) < len(failing)
}

// expects says whether the earlier runs give reason to think that no other test caused a failure: the test has flaked in the same way.
// One that others pollute fails each time, so it must not have stumbled in its lane's last run too.
func (w *window) expects(f finding, isFlaky bool, known signatures) bool {
	earlier := w.runs.where(func(r *run) bool { return r.held == nil })
	isAlike := func(r *run) bool {
		return r.held == nil && r.marks().stumbled(f.test) && known.of(r.failures()[f.test].Message) == known.of(f.Message)
	}
	lane, telling := earlier.inLane(f.state.lane()), w.runs.where(func(r *run) bool { return !earlier.passedOnlyAlone(r, f.test) })
	if isFlaky && len(telling) < len(w.runs) {
		isFlaky = len(newWindow(telling).track(f.test).reasons) > 0
	}
	return isFlaky && slices.ContainsFunc(telling, isAlike) && (len(lane) == 0 || !lane.latest().marks().stumbled(f.test))
}

// passedOnlyAlone says that a test passed alone in one of the runs, and in none among the other tests of that code. A polluted test does so too.
func (rs runs) passedOnlyAlone(r *run, test int) bool {
	isLone := func(r *run) bool { return r.marks().stumbled(test) && r.failures()[test].PassedAlone }
	return isLone(r) && !slices.ContainsFunc(rs.withCode(r.code()), func(other *run) bool {
		return other.Environment == r.Environment && other.marks().passed(test) && !isLone(other) && other.counts().Ran() >= r.counts().Ran()
	})
}

// strip has P, F or a dot for each run.
func (rs runs) strip(test int) string {
	return string(lists.Map(rs, func(r *run) byte { return "..PFF"[r.marks().status(test)] }))
}

func resultsIn(strip string) string { return strings.ReplaceAll(strip, ".", "") }

// lastFailure returns why the test last failed in the window.
func (w *window) lastFailure(test int) failure {
	for _, r := range slices.Backward(w.runs) {
		if r.marks().stumbled(test) {
			return r.failures()[test]
		}
	}
	return failure{}
}

// Column is a run of a window, for a grid of tests by runs.
type Column struct {
	RunID       string `json:"run_id"`
	Branch      string `json:"branch"`
	Commit      string `json:"commit"`
	Environment string `json:"environment"`
}

func (w *window) columns() []Column {
	return lists.Map(w.runs, func(r *run) Column { return Column{r.ID, r.Branch, r.Commit, r.Environment} })
}

// row is a test's strip. In a grid it has an R where the test passed on a retry.
func (w *window) row(test int, forGrid bool) string {
	row := []byte(w.runs.strip(test))
	for i, r := range w.runs {
		if forGrid && row[i] == 'P' && r.marks().at(test)&retried != 0 {
			row[i] = 'R'
		}
	}
	return string(row)
}

// streak counts how many runs in a row a test has failed, up to limit, going back through a lane's states.
// A state that is not whole counts only if it ran the test.
func streak(states runs, test, limit int) (failed int) {
	for _, state := range slices.Backward(states) {
		marks := state.marks()
		if !marks.ran(test) && !state.isWhole() {
			continue
		} else if !marks.fails(test) {
			return failed
		}
		results := "F"
		if state.members != nil {
			results = resultsIn(state.members.strip(test))
		}
		if marks.at(test)&flipped != 0 {
			return failed + max(1, len(results)-len(strings.TrimRight(results, "F")))
		}
		if failed += strings.Count(results, "F"); failed >= limit {
			return limit
		}
	}
	return failed
}

// brokenIn returns the latest state of a lane of the window in which the test is broken, or nil.
func (b *book) brokenIn(w *window) func(test int) *run {
	lanes := lists.Map(latestOfEach(w.runs, (*run).lane), func(latest *run) runs { return b.states(latest.Cycle).inLane(latest.lane()) })
	return func(test int) *run {
		for _, states := range slices.Backward(lanes) {
			if streak(states, test, brokenAfter) >= brokenAfter {
				return states.latest()
			}
		}
		return nil
	}
}

// windowWith returns the cycle's latest runs, and those of the states, however old their commit.
func (b *book) windowWith(states runs) *window {
	cycle := b.all.inCycle(states[0].Cycle)
	return newWindow(cycle.usualWindow(cycle.withCode(states[0].code()).last(DefaultWindow)...))
}

// window is the latest runs, or with a size of 0 the usual ones.
func (rs runs) window(size int) *window {
	if size == 0 {
		return newWindow(rs.usualWindow())
	}
	return newWindow(rs.last(size))
}

// usualWindow is the latest runs and the default branch's, which busy pull requests would otherwise push out, and any that are given.
func (rs runs) usualWindow(more ...*run) runs {
	isIn := lists.Set(slices.Concat(rs.last(DefaultWindow), rs.onTrunk().last(DefaultWindow), more))
	return rs.where(func(r *run) bool { return isIn[r] })
}
