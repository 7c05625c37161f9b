package testhistory

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory/internal/rerun"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Failures is a run and its failure block.
type Failures struct {
	Run     RunSummary `json:"run"`
	Failing int        `json:"failing"`
	// NewFailures and BaselineID are nil where there is no baseline.
	NewFailures *int    `json:"new_failures"`
	BaselineID  *string `json:"baseline_run_id"`
	// Truncated says that Tests, and with it Commands, holds only some of the failures.
	Truncated  bool          `json:"truncated"`
	NextCursor string        `json:"next_cursor,omitempty"`
	Groups     []CauseGroup  `json:"same_cause_groups"`
	Commands   []string      `json:"rerun_commands"`
	Notes      []string      `json:"notes,omitempty"`
	Tests      []FailingTest `json:"tests"`
	// Gate is the run's outcome with the quarantined failures aside.
	Gate Outcome `json:"-"`
}

// CauseGroup counts the failures that share a signature. Message is the first one's.
type CauseGroup struct {
	Message string `json:"message"`
	Count   int    `json:"count"`
}

// FailingTest is one failure, seen against the history.
type FailingTest struct {
	TestName
	Status  string `json:"status"`
	Message string `json:"message"`
	// File, Line and Cause are nil where they are not known.
	File *string `json:"file"`
	Line *int    `json:"line"`
	// New is nil where there is no baseline.
	New   *bool `json:"new"`
	Flaky bool  `json:"flaky"`
	// FailingRuns counts the runs of the lane that it has failed in a row, this one included.
	FailingRuns      int     `json:"failing_runs"`
	Quarantined      bool    `json:"quarantined"`
	QuarantineReason string  `json:"quarantine_reason,omitempty"`
	Cause            *string `json:"cause"`
	CauseNote        string  `json:"cause_note,omitempty"`
	// Ambiguous says that the reports hold several cases of this name, which may be different tests.
	Ambiguous bool   `json:"ambiguous,omitempty"`
	Trace     string `json:"trace,omitempty"`
	// History has P, F or a dot for each run of the window.
	History string `json:"-"`
}

// Broken says whether the test has failed its lane's last three runs.
func (t FailingTest) Broken() bool { return t.FailingRuns >= brokenAfter }

// trial is a run to be judged against its cycle.
type trial struct {
	*book
	cycle runs
	run   *run
	// arrival is set where the run is not stored.
	arrival *arrival
	options BlockOptions
	only    string
	notes   []string
}

// finding is a failure with what the whole list is sorted and counted by.
type finding struct {
	failure
	test        int
	id          identity
	isNew       bool
	quarantined string
}

func (s *Service) judge(ctx context.Context, t trial) (*Failures, error) {
	quarantine, err := t.quarantine()
	if err = cmp.Or(checkRunner(t.options.Runner), err); err != nil {
		return nil, err
	}
	baseline := t.baseline(ctx, t.cycle, t.run)
	block := &Failures{Notes: t.notes}
	var shown []finding
	var from, total int
	err = s.view(ctx, t.project, func(db *records) error {
		findings := db.findings(t.run, baseline, t.tests(db), quarantine)
		known := signatures{}
		block.summarise(t.run, baseline, findings, known)
		if findings, err = keepNamed(findings, t.only); err != nil {
			return err
		}
		var to int
		total = len(findings)
		from, to, err = t.options.span(total, maxItems)
		shown = findings[from:to]
		block.Tests = t.describe(db, shown, baseline != nil, known)
		return err
	})
	if err != nil {
		return nil, err
	}
	isPaged, count := !t.options.All && !t.options.Traces, len(shown)
	if isPaged && count > 1 {
		count = max(1, len(page.First(block.Tests, page.MaxBytes)))
	}
	for ; ; count -= 1 + count/8 {
		block.Tests, block.NextCursor, block.Truncated = block.Tests[:count], nextCursor(from+count, total), count < block.Failing
		t.addCommands(block, shown[:count])
		if !isPaged || len(page.Marshal(block)) <= page.MaxBytes {
			return block, nil
		}
		if count <= 1 { // Half a command is worse than none.
			block.Commands, block.Notes = []string{}, append(block.Notes, "the rerun command is too long to show; see `qa-orch tests failing --all`")
			return block, nil
		}
	}
}

// tests returns the cycle's identities. A run that is not stored gets its numbers here.
func (t trial) tests(db *records) []identity {
	ids := db.tests(t.run.Cycle)
	if t.arrival != nil {
		var numbers []int
		numbers, ids = t.arrival.tests.enrol(ids)
		t.run.held = newResults()
		t.run.held.absorbAll(t.arrival.results, numbers, false)
		t.run.settle(t.run.held, ids)
	}
	return ids
}

// findings lists a run's failures: the new ones first, and those that only follow from another last.
func (db *records) findings(r, baseline *run, ids []identity, quarantine quarantine) (findings []finding) {
	current, before := db.marks(r), marks(nil)
	if baseline != nil {
		before = db.marks(baseline)
	}
	blocked := map[identity]bool{} // The Go tests that have a failed subtest outside the quarantine.
	for test, failure := range db.failures(r) {
		if !current.status(test).Failing() {
			continue
		}
		f := finding{failure, test, ids[test], baseline != nil && !before.status(test).Failing(), quarantine.reason(ids[test], failure.File)}
		if f.quarantined == "" && !f.Inherited && len(quarantine) > 0 {
			for parent := range f.id.parents {
				blocked[parent] = true
			}
		}
		findings = append(findings, f)
	}
	for i, f := range findings {
		if f.Inherited && len(quarantine) > 0 && !blocked[f.id] {
			findings[i].quarantined = cmp.Or(f.quarantined, "its failed subtests are quarantined")
		}
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(falseFirst(b.isNew, a.isNew), falseFirst(a.quarantined != "", b.quarantined != ""), falseFirst(a.Inherited, b.Inherited), cmp.Compare(a.id, b.id))
	})
	return findings
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// summarise fills in what the block says about all of the findings.
func (block *Failures) summarise(r, baseline *run, findings []finding, known signatures) {
	const mostGroups = 5
	var fresh, excused int
	groups, places := []CauseGroup{}, map[string]int{}
	for _, f := range findings {
		if f.isNew {
			fresh++
		}
		if f.quarantined != "" {
			excused++
		}
		if f.Inherited || f.Message == "" {
			continue
		}
		signature := known.of(f.Message)
		if _, seen := places[signature]; !seen {
			places[signature], groups = len(groups), append(groups, CauseGroup{Message: f.Message})
		}
		groups[places[signature]].Count++
	}
	groups = slices.DeleteFunc(groups, func(group CauseGroup) bool { return group.Count < 2 })
	slices.SortStableFunc(groups, func(a, b CauseGroup) int { return b.Count - a.Count })
	block.Run, block.Failing, block.Groups = r.summary(), len(findings), groups[:min(len(groups), mostGroups)]
	if block.Gate = r.outcomeExcusing(excused); excused < len(findings) {
		block.Gate = Failed
	}
	if baseline != nil {
		block.NewFailures, block.BaselineID = &fresh, &baseline.ID
	}
}

func keepNamed(findings []finding, name string) (kept []finding, err error) {
	if name == "" {
		return findings, nil
	}
	if len(findings) == 0 {
		return nil, fault.Errorf("no test failed in this run, so there is none called %q", cut(name))
	}
	ids := make([]identity, len(findings))
	for i, f := range findings {
		ids[i] = f.id
	}
	matches, err := findTests(ids, name)
	for _, i := range matches {
		kept = append(kept, findings[i])
	}
	return kept, err
}

// describe looks the findings up in the history.
func (t trial) describe(db *records, findings []finding, hasBaseline bool, known signatures) []FailingTest {
	described, tests := make([]FailingTest, len(findings)), make([]int, len(findings))
	if len(findings) == 0 {
		return described
	}
	for i, f := range findings {
		tests[i] = f.test
	}
	latest := t.cycle.last(DefaultWindow)
	if !slices.Contains(latest, t.run) {
		latest = t.cycle.upTo(t.run).last(DefaultWindow)
	}
	w, current, causes := db.window(latest), db.marks(t.run), db.causes(t.run.Cycle)
	streaks := db.streaks(t.cycle.upTo(t.run).inLane(t.run.lane()), tests, maxWindow)
	var traces map[int]string
	if t.options.Traces {
		traces = db.traces(t.run)
	}
	for i, f := range findings {
		track, cause := w.track(f.test), causes[known.of(f.Message)]
		described[i] = FailingTest{
			TestName: f.id.shown(), Status: current.status(f.test).String(), Message: f.Message, File: given(cut(f.File)), Line: given(f.Line),
			Flaky: len(track.reasons) > 0 && streaks[f.test] < brokenAfter, FailingRuns: streaks[f.test],
			Quarantined: f.quarantined != "", QuarantineReason: f.quarantined, Cause: given(cause.Cause), CauseNote: cause.Note,
			Ambiguous: current.at(f.test)&ambiguous != 0, Trace: traces[f.test], History: track.strip,
		}
		if hasBaseline {
			described[i].New = &f.isNew
		}
	}
	return described
}

// given is nil for the zero value.
func given[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func (t trial) addCommands(block *Failures, findings []finding) {
	var tests []rerun.Test
	for _, f := range findings {
		if f.Inherited && t.only == "" {
			continue // Its failed subtests have commands, on this page or an earlier one.
		}
		test := rerun.Test{Group: f.id.group(), Name: f.id.name(), FailedIn: f.File, Whole: f.Synthetic}
		if test.Runner = f.Runner; test.File != "" && !testreport.IsAbsolute(f.File) {
			test.File = cmp.Or(f.File, test.File) // The identity keeps only the last part of an absolute path.
		}
		tests = append(tests, test)
	}
	commands, note := rerun.Commands(t.files(), t.options.Runner, tests)
	if block.Commands, block.Notes = append([]string{}, commands...), t.notes; note != "" {
		block.Notes = append(slices.Clone(t.notes), note)
	}
}
