package testhistory

import (
	"cmp"
	"math"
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

// stumbled says whether the test failed, or failed an attempt.
func (m marks) stumbled(test int) bool { return m.status(test).Failing() || m.at(test)&retried != 0 }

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
}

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

func (r *results) reserve(tests int) {
	r.Marks, r.Millis = slices.Grow(r.Marks, tests), slices.Grow(r.Millis, tests)
}

// absorb merges an attempt into what the run has for the test. After a retry the later status stands,
// unless it is a skip. Otherwise the worst one does.
func (r *results) absorb(test int, next attempt, isRetry bool) {
	for len(r.Marks) <= test {
		r.Marks, r.Millis = append(r.Marks, 0), append(r.Millis, 0)
	}
	before, after := r.Marks.status(test), testreport.Status(next.mark&statusBits)
	status, flags := max(before, after), (r.Marks[test]|next.mark)&^statusBits
	switch {
	case before == testreport.Absent:
	case !isRetry:
		flags |= ambiguous
	case after != testreport.Skipped && before != testreport.Skipped && before.Failing() != after.Failing():
		status, flags = after, flags|retried
	}
	r.Marks[test], r.Millis[test] = mark(status)|flags, max(r.Millis[test], next.millis)
	if next.failure != nil && (after > before || r.Failures[test] == failure{}) {
		r.Failures[test] = *next.failure
		delete(r.Traces, test)
		if next.trace != "" {
			r.Traces[test] = next.trace
		}
	}
}

// absorbAll merges other into r. numbers gives r's number for each of other's.
func (r *results) absorbAll(other *results, numbers []int, areRetries bool) {
	r.reserve(len(other.Marks))
	for test, mark := range other.Marks {
		if mark == 0 {
			continue
		}
		next := attempt{mark: mark, millis: other.Millis[test]}
		if other.Marks.stumbled(test) {
			next.failure, next.trace = new(other.Failures[test]), other.Traces[test]
		}
		r.absorb(numbers[test], next, areRetries)
	}
}

// roster numbers tests in the order in which they come.
type roster struct {
	ids     []identity
	numbers map[identity]int
}

func newRoster(size int) *roster {
	return &roster{make([]identity, 0, size), make(map[identity]int, size)}
}

func rosterOf(ids []identity) *roster {
	r := newRoster(len(ids))
	for _, id := range ids {
		r.number(id)
	}
	return r
}

func (r *roster) number(id identity) int {
	number, known := r.numbers[id]
	if !known {
		number = len(r.ids)
		r.ids, r.numbers[id] = append(r.ids, id), number
	}
	return number
}

// gather merges the cases of the reports into one result for each test.
func (p *project) gather(reports []*testreport.Report, areRetries bool, runner testreport.Runner) (*roster, *results) {
	tests, merged := newRoster(testreport.Count(reports...).Total), newResults()
	merged.reserve(cap(tests.ids))
	var group *testreport.Group
	var prefix string
	for _, report := range reports {
		for i := range report.Cases {
			c := &report.Cases[i]
			if c.Superseded {
				continue
			}
			if c.Group != group {
				group, prefix = c.Group, identityPrefix(c.Group)
			}
			merged.absorb(tests.number(identity(prefix+withoutSecrets(c.Name))), p.attemptOf(c, runner), areRetries || c.Retry)
		}
	}
	return tests, merged
}

func (p *project) attemptOf(c *testreport.Case, runner testreport.Runner) attempt {
	next := attempt{mark: mark(c.Status), millis: uint32(min((c.Duration.Microseconds()+500)/1000, math.MaxUint32))}
	if c.Flaky {
		next.mark |= retried
	}
	if f := c.Failure; f != nil {
		runner = cmp.Or(runner, c.Runner)
		next.trace = f.Trace
		next.failure = &failure{
			Message: cleanMessage(f.Message), File: p.locate(f.File, runner), Line: f.Line, Runner: runner, Synthetic: c.Whole,
		}
	}
	return next
}

// cleanMessage returns the first line of text, masked and then cut.
func cleanMessage(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return cut(secret.Mask(strings.TrimSpace(line)))
}

// settleSubtests keeps a Go test failed while a subtest is, even if a retry that ran no subtest passed.
func (r *results) settleSubtests(ids []identity) {
	failed := map[identity]int{}
	for test, failure := range r.Failures {
		if failure.Runner == testreport.GoTest {
			failed[ids[test]] = test
		}
	}
	for id, test := range failed {
		if !r.Marks.status(test).Failing() {
			continue
		}
		for parentID := range id.parents {
			parent, found := failed[parentID]
			if !found {
				continue
			}
			if !r.Marks.status(parent).Failing() {
				r.Marks[parent] = mark(testreport.Failed)
			}
			if f := r.Failures[parent]; f.Message == "" || f.Message == "Failed" {
				f.Message, f.Inherited = "a subtest failed", true
				r.Failures[parent] = f
			}
		}
	}
}

func (r *results) counts() (counts testreport.Counts) {
	for test := range r.Marks {
		counts.Add(r.Marks.status(test))
	}
	return counts
}
