package testhistory

import (
	"slices"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// brokenAfter is how many failures in a row make a test broken.
const brokenAfter = 3

// Why a test is flaky.
const (
	PassedOnRetry  = "passed_on_retry"
	SameCode       = "passed_and_failed_on_same_code"
	RecoveredTwice = "recovered_twice"
)

// window is a cycle's latest runs with their marks.
type window struct {
	runs  runs
	marks []marks
	// lanes and codes give, for each run, the first one in its lane, and the first of its code and environment.
	lanes, codes []int
}

func (db *records) window(rs runs) *window {
	w := &window{runs: rs}
	for i, r := range rs {
		w.marks = append(w.marks, db.marks(r))
		w.lanes = append(w.lanes, slices.IndexFunc(rs, func(other *run) bool { return other.lane() == r.lane() }))
		code := i // A run outside git is of no known code.
		if r.Commit != "" || r.Tree != "" {
			code = slices.IndexFunc(rs, func(other *run) bool { return other.hasCodeOf(r) && other.Environment == r.Environment })
		}
		w.codes = append(w.codes, code)
	}
	return w
}

// tests lists the tests of which something holds in any run of the window.
func (w *window) tests(holds func(marks, int) bool) (tests []int) {
	count := 0
	for _, marks := range w.marks {
		count = max(count, len(marks))
	}
	for test := range count {
		if slices.ContainsFunc(w.marks, func(m marks) bool { return holds(m, test) }) {
			tests = append(tests, test)
		}
	}
	return tests
}

// track is one test's way through a window.
type track struct {
	strip        string
	runs, failed int
	// steps counts the results that follow another in their lane, and flips those that differ from it.
	steps, flips int
	reasons      []string
}

func (w *window) track(test int) (t track) {
	type state struct {
		last, lastCommitted, ofCode byte
		recoveries                  int
	}
	states, strip := make([]state, len(w.runs)), make([]byte, len(w.runs))
	var onRetry, onSameCode, recoveredTwice bool
	for i, r := range w.runs {
		result := letter(w.marks[i].status(test))
		if strip[i] = result; result == '.' {
			continue
		}
		lane, code := &states[w.lanes[i]], &states[w.codes[i]]
		t.count(lane.last, result)
		onRetry = onRetry || w.marks[i].at(test)&retried != 0
		onSameCode = onSameCode || code.ofCode != 0 && code.ofCode != result
		lane.last, code.ofCode = result, result
		if r.Tree == "" {
			if lane.lastCommitted == 'F' && result == 'P' {
				lane.recoveries++
			}
			lane.lastCommitted, recoveredTwice = result, recoveredTwice || lane.recoveries >= 2
		}
	}
	t.strip = string(strip)
	if onRetry {
		t.reasons = append(t.reasons, PassedOnRetry)
	}
	if onSameCode {
		t.reasons = append(t.reasons, SameCode)
	}
	if recoveredTwice {
		t.reasons = append(t.reasons, RecoveredTwice)
	}
	return t
}

func (t *track) count(previous, result byte) {
	if t.runs++; result == 'F' {
		t.failed++
	}
	if previous != 0 {
		if t.steps++; previous != result {
			t.flips++
		}
	}
}

func letter(status testreport.Status) byte {
	switch {
	case status.Failing():
		return 'F'
	case status == testreport.Passed:
		return 'P'
	}
	return '.'
}

// streaks counts, for each test, how many of the lane's last runs it failed in a row, up to limit.
// A partial run that lacks the test does not count.
func (db *records) streaks(lane runs, tests []int, limit int) map[int]int {
	streaks, open := make(map[int]int, len(tests)), slices.Clone(tests)
	for _, r := range slices.Backward(lane.last(maxWindow)) {
		if len(open) == 0 {
			break
		}
		marks, isPartial := db.marks(r), r.isPartial()
		open = slices.DeleteFunc(open, func(test int) bool {
			if status := marks.status(test); !status.Failing() {
				return status != testreport.Absent || !isPartial
			}
			streaks[test]++
			return streaks[test] == limit
		})
	}
	return streaks
}

// broken returns, for each of the tests that is broken in a lane of the window, that lane's latest run.
func (db *records) broken(cycle runs, w *window, tests []int) map[int]*run {
	broken := map[int]*run{}
	for _, latest := range latestOfEach(w.runs, (*run).lane) {
		for test, streak := range db.streaks(cycle.inLane(latest.lane()), tests, brokenAfter) {
			if streak == brokenAfter {
				broken[test] = latest
			}
		}
	}
	return broken
}
