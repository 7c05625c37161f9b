package testhistory

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// A test is slower where it takes twice as long as before, and at least this much longer.
const slowerByMillis = 250

// The kinds of change.
const (
	Regression   = "regression"
	Fix          = "fix"
	StatusChange = "status_change"
	Added        = "added"
	Removed      = "removed"
	Slower       = "slower"
)

// changeKinds are in the order in which changes are listed.
var changeKinds = []string{Regression, Fix, StatusChange, Added, Removed, Slower}

// CompareRequest asks what changed between two runs.
type CompareRequest struct {
	Scope
	BaselineID string `json:"baseline_id"`
	CurrentID  string `json:"current_id"`
	Paging
}

// Comparison lists what changed, regressions first.
type Comparison struct {
	Offline
	Baseline RunSummary     `json:"baseline"`
	Current  RunSummary     `json:"current"`
	Counts   map[string]int `json:"counts"`
	// NotRun counts the tests that are absent from a partial current run, and so not known to be removed.
	NotRun  int      `json:"not_run,omitempty"`
	Changes []Change `json:"changes"`
	Listing
}

// Change is one test's.
type Change struct {
	TestName
	Kind string `json:"kind"`
	From string `json:"from"`
	To   string `json:"to"`
	// The durations are set for a slower test.
	FromDuration float64 `json:"from_s,omitempty"`
	ToDuration   float64 `json:"to_s,omitempty"`
}

// pair is one test in both runs.
type pair struct {
	id     identity
	status [2]testreport.Status
	millis [2]uint32
	kind   string
	// synthetic is set for a package or suite, which is in a run only while it fails.
	synthetic bool
}

// Compare compares two runs, also of different cycles.
func (s *Service) Compare(ctx context.Context, request CompareRequest) (Comparison, error) {
	return read(ctx, s, request.Scope, func(b *book) (Comparison, error) { return b.compare(request) })
}

func (b *book) compare(request CompareRequest) (result Comparison, err error) {
	baseline, baselineErr := b.run(request.BaselineID)
	current, currentErr := b.run(request.CurrentID)
	if err := cmp.Or(baselineErr, currentErr); err != nil {
		return result, err
	}
	result = Comparison{Baseline: baseline.summary(), Current: current.summary(), Counts: map[string]int{}}
	var changed []pair
	for _, p := range b.pairs(baseline, current) {
		if p.kind = p.classify(); p.status[1] == testreport.Absent && current.isPartial() {
			result.NotRun++
		} else if p.kind != "" {
			result.Counts[p.kind]++
			changed = append(changed, p)
		}
	}
	slices.SortStableFunc(changed, func(a, b pair) int {
		return cmp.Or(slices.Index(changeKinds, a.kind)-slices.Index(changeKinds, b.kind), falseFirst(b.status[1].Failing(), a.status[1].Failing()))
	})
	result.Changes, result.Listing, err = paginate(request.Paging, changed, maxItems, request.room(len(page.Marshal(result))), pair.change)
	return result, err
}

// pairs lists the tests that either run has.
func (db *records) pairs(baseline, current *run) []pair {
	ids := db.tests(current.Cycle)
	var renumbered []int // The baseline's tests, where it is of another cycle.
	if baseline.Cycle != current.Cycle {
		renumbered, ids = rosterOf(db.tests(baseline.Cycle)).enrol(slices.Clip(ids))
	}
	pairs := make([]pair, len(ids))
	for side, r := range []*run{baseline, current} {
		marks, millis, failures := r.marks(), r.millis(), r.failures()
		for test := range min(len(marks), len(millis)) {
			number := test
			if r.Cycle != current.Cycle {
				number = renumbered[test]
			}
			p := &pairs[number]
			if p.status[side], p.millis[side] = marks.status(test), millis[test]; p.id == "" && p.status[side] != testreport.Absent {
				p.id, p.synthetic = ids[number], failures[test].Synthetic
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.id == "" })
}

func (p pair) classify() string {
	switch from, to := p.status[0], p.status[1]; {
	case p.synthetic && from == testreport.Absent:
		return Regression
	case p.synthetic && to == testreport.Absent:
		return Fix
	case from == testreport.Absent:
		return Added
	case to == testreport.Absent:
		return Removed
	case from == testreport.Passed && to.Failing():
		return Regression
	case from.Failing() && to == testreport.Passed:
		return Fix
	case from != to:
		return StatusChange
	case to == testreport.Passed && p.millis[1]/2 >= p.millis[0] && p.millis[1]-p.millis[0] >= slowerByMillis:
		return Slower
	}
	return ""
}

func (p pair) change() Change {
	change := Change{TestName: p.id.shown(), Kind: p.kind, From: p.status[0].String(), To: p.status[1].String()}
	if p.kind == Slower {
		change.FromDuration, change.ToDuration = seconds(p.millis[0]), seconds(p.millis[1])
	}
	return change
}
