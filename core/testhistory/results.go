package testhistory

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// mark is a test's status in one run, and how it came about. Its values are stored.
type mark = byte

const (
	statusBits mark = 0b111
	// retried is set where attempts within the run both passed and failed.
	retried mark = 1 << 3
	// ambiguous is set where the reports repeat the test, and nothing says that it was retried.
	ambiguous mark = 1 << 4
	// flipped is set in a fold, never in the store, where two runs of one job disagree.
	flipped mark = 1 << 5
)

// marks holds a run's marks by test number.
type marks []mark

func (m marks) at(test int) mark {
	if test >= len(m) {
		return 0
	}
	return m[test]
}

func (m marks) status(test int) testreport.Status { return testreport.Status(m.at(test) & statusBits) }

func (m marks) has(test int) bool     { return m.at(test) != 0 }
func (m marks) ran(test int) bool     { return m.status(test) > testreport.Skipped }
func (m marks) skipped(test int) bool { return m.status(test) == testreport.Skipped }
func (m marks) passed(test int) bool  { return m.status(test) == testreport.Passed }
func (m marks) fails(test int) bool   { return m.status(test).Failing() }

// any says whether something holds of a test that the marks have.
func (m marks) any(holds func(test int) bool) bool {
	for test, mark := range m {
		if mark != 0 && holds(test) {
			return true
		}
	}
	return false
}

// stumbled says whether the test failed, or failed an attempt.
func (m marks) stumbled(test int) bool {
	return m.fails(test) || m.at(test)&(retried|flipped) != 0
}

// failure is why a test failed, or failed an attempt. Its text is masked.
type failure struct {
	Message string            `json:"message,omitempty"`
	File    string            `json:"file,omitempty"`
	Line    int               `json:"line,omitzero"`
	Runner  testreport.Runner `json:"runner,omitempty"`
	// Synthetic marks a package or suite that failed outside any test.
	Synthetic bool `json:"synthetic,omitzero"`
	// Inherited marks a Go test that failed only because a subtest did.
	Inherited bool `json:"inherited,omitzero"`
	// PassedAlone marks a test that passed when it was run without the others. If it still fails, it depends on their order.
	PassedAlone bool `json:"passed_alone,omitzero"`

	// from is the import that tells of it, in a fold of several.
	from *Header
}

// isOwn says that a failure is the test's alone, so that a quarantine may excuse it.
func (f failure) isOwn() bool { return !f.Synthetic && !isTeardown(f.Message) }

// isTeardown knows pytest's report of a fixture, which it blames on whichever test was the last to use it.
func isTeardown(message string) bool { return strings.HasPrefix(message, "failed on teardown with") }

// results is what became of each test in one run. Tests are known by number: an index into a list of identities.
type results struct {
	Marks    marks           `json:"marks"`
	Millis   []uint32        `json:"millis"`
	Failures map[int]failure `json:"failures,omitempty"`
	Traces   map[int]string  `json:"traces,omitempty"`
}

// attempt is one result on its way into a run.
type attempt struct {
	mark    mark
	millis  uint32
	failure *failure
	trace   string
}

func newResults() *results { return &results{Failures: map[int]failure{}, Traces: map[int]string{}} }

// merge joins two marks of a test. Where the relation is retried or flipped, the second is a later attempt, which stands
// unless it is a skip. Otherwise the worst status does. The relation is kept where it tells something.
func merge(first, second, relation mark) mark {
	before, after := testreport.Status(first&statusBits), testreport.Status(second&statusBits)
	status, flags := max(before, after), (first|second)&^statusBits
	switch {
	case before == testreport.Absent || after == testreport.Absent:
	case relation&(retried|flipped) == 0:
		flags |= relation
	case after != testreport.Skipped && before != testreport.Skipped && before.Failing() != after.Failing():
		status, flags = after, flags|relation
	}
	return mark(status) | flags
}

// absorb merges an attempt into what the import has for the test.
func (r *results) absorb(test int, next attempt, relation mark) {
	for len(r.Marks) <= test {
		r.Marks, r.Millis = append(r.Marks, 0), append(r.Millis, 0)
	}
	before, after := r.Marks.status(test), testreport.Status(next.mark&statusBits)
	r.Marks[test], r.Millis[test] = merge(r.Marks[test], next.mark, relation), max(r.Millis[test], next.millis)
	if next.failure != nil && (after > before || r.Failures[test] == failure{}) {
		r.Failures[test] = *next.failure
		delete(r.Traces, test)
		if next.trace != "" {
			r.Traces[test] = next.trace
		}
	}
}

// renumbered returns the results with each test under the number that numbers gives it.
func (r *results) renumbered(numbers []int) *results {
	moved := newResults()
	for test, mark := range r.Marks {
		if mark != 0 {
			moved.absorb(numbers[test], r.attempt(test), 0)
		}
	}
	return moved
}

func (r *results) attempt(test int) attempt {
	a := attempt{mark: r.Marks[test], millis: r.Millis[test]}
	if r.Marks.stumbled(test) {
		a.failure, a.trace = new(r.Failures[test]), r.Traces[test]
	}
	return a
}

// isValid says whether results from outside can be those of so many tests.
func (r *results) isValid(tests int) bool {
	return r != nil && len(r.Marks) == len(r.Millis) && len(r.Marks) <= tests && !slices.ContainsFunc(r.Marks, func(m mark) bool {
		return m&statusBits > mark(testreport.Failed) || m != 0 && m&statusBits == 0 || m >= flipped
	})
}

// cleanMessage returns the first line of text, masked and then cut.
func cleanMessage(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return cut(secret.MaskLog(strings.TrimSpace(line)))
}

// maskMessages is for failures from an archive or the store, of which an earlier release may have masked less.
func maskMessages(failures map[int]failure) {
	for test, failure := range failures {
		failure.Message = cleanMessage(failure.Message)
		failures[test] = failure
	}
}

// settleSubtests keeps a Go test failed while a subtest is, even if a retry that ran no subtest passed.
func (r *results) settleSubtests(ids func() []identity) {
	failed := map[identity]int{}
	for test, failure := range r.Failures {
		if failure.Runner == testreport.GoTest {
			failed[ids()[test]] = test
		}
	}
	for id, test := range failed {
		if !r.Marks.fails(test) {
			continue
		}
		for parentID := range id.parents {
			parent, found := failed[parentID]
			if !found {
				continue
			}
			if !r.Marks.fails(parent) {
				r.Marks[parent] = mark(testreport.Failed)
			}
			if f := r.Failures[parent]; f.Message == "" || f.Message == "Failed" {
				f.Message, f.Inherited = "a subtest failed", true
				r.Failures[parent] = f
			}
		}
	}
}

func (m marks) counts() (counts testreport.Counts) {
	for test := range m {
		counts.Add(m.status(test))
	}
	return counts
}

func (m marks) covers(other marks) bool {
	return !other.any(func(test int) bool { return !m.has(test) })
}
