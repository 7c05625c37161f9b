package testhistory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/core/internal/rerun"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// Failures is a run, or the state of a commit, and its failure block.
type Failures struct {
	Offline
	// Run is that of the worst environment, where Environments lists several.
	Run          RunSummary   `json:"run"`
	Environments []RunSummary `json:"environments,omitempty"`
	// Gate is the outcome with the quarantined failures aside.
	Gate    Outcome `json:"gate"`
	Failing int     `json:"failing"`
	// NewFailures and BaselineID are nil where there is no baseline.
	NewFailures *int    `json:"new_failures"`
	BaselineID  *string `json:"baseline_run_id"`
	// NeverRan are the baseline's tests that a crash left out, and PassedOnRetry those that failed an attempt and then passed.
	NeverRan      *Sample `json:"never_ran,omitempty"`
	PassedOnRetry *Sample `json:"passed_on_retry,omitempty"`
	// Truncated says that Tests, and with it Commands, holds only some of the failures.
	Truncated  bool          `json:"truncated"`
	NextCursor string        `json:"next_cursor,omitempty"`
	Groups     []CauseGroup  `json:"same_cause_groups"`
	Commands   []string      `json:"rerun_commands"`
	Notes      []string      `json:"notes,omitempty"`
	Tests      []FailingTest `json:"tests"`
	Columns    []Column      `json:"columns,omitempty"`
	// Unrun is for a Client, which removes it.
	Unrun []Unrun `json:"unrun,omitempty" schema:"-"`
}

// Sample counts tests, and names the first few.
type Sample struct {
	Count int      `json:"count"`
	Names []string `json:"names"`
}

// with returns the sample, which may be nil, with one more test.
func (s *Sample) with(id identity, isWhole bool) *Sample {
	const most = 5
	if s == nil {
		s = &Sample{}
	}
	if s.Count++; isWhole || len(s.Names) < most {
		s.Names = append(s.Names, id.shown().FullName)
	}
	return s
}

func (s *Sample) tell(what string) string {
	more := strings.Repeat(", …", min(1, s.Count-len(s.Names)))
	return fmt.Sprintf("%s %s: %s%s", terminal.Count(s.Count, "test"), what, strings.Join(s.Names, ", "), more)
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
	// Environment is set where the block has several, and RunID where it failed in another run than the block's.
	Environment string `json:"environment,omitempty"`
	RunID       string `json:"run_id,omitempty"`
	// File, Line and Cause are nil where they are not known.
	File *string `json:"file"`
	Line *int    `json:"line"`
	// New is nil where no baseline can tell.
	New   *bool `json:"new"`
	Flaky bool  `json:"flaky"`
	// OrderDependent says that it passed alone, and failed again among the other tests.
	OrderDependent bool `json:"order_dependent,omitempty"`
	// FailingRuns counts the runs of the lane that it has failed in a row, this one included.
	FailingRuns      int     `json:"failing_runs"`
	Quarantined      bool    `json:"quarantined"`
	QuarantineReason string  `json:"quarantine_reason,omitempty"`
	Cause            *string `json:"cause"`
	CauseNote        string  `json:"cause_note,omitempty"`
	// Ambiguous says that the reports hold several cases of this name, which may be different tests.
	Ambiguous bool   `json:"ambiguous,omitempty"`
	Trace     string `json:"trace,omitempty"`
	// History has P, F or a dot for each run of the window. In a grid, R is a pass on a retry.
	History string `json:"history"`
	Ownership
}

// Ownership says whose a test is. A Client turns the Selector into Owners and rerun commands, and removes it.
type Ownership struct {
	Owners   []string  `json:"owners,omitempty"`
	Selector *Selector `json:"selector,omitempty"`
}

// Selector is all that is known of where a test is.
type Selector struct {
	rerun.Test
	// Inherited marks a Go test that failed only because a subtest did.
	Inherited bool `json:",omitempty"`
	// Unsurprising marks a failure that is not stored yet, and that a pass without the other tests may let through.
	Unsurprising bool `json:",omitempty"`
}

// Broken says whether the test has failed its lane's last three runs.
func (t FailingTest) Broken() bool { return t.FailingRuns >= brokenAfter }

// given is nil for the zero value.
func given[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// Place is where the test failed, as FILE:LINE, or "".
func (t FailingTest) Place() string {
	if t.File != nil && t.Line != nil {
		return fmt.Sprint(*t.File, ":", *t.Line)
	}
	return *cmp.Or(t.File, new(""))
}

// States lists the block's run in each environment.
func (block *Failures) States() []RunSummary {
	if len(block.Environments) > 0 {
		return block.Environments
	}
	return []RunSummary{block.Run}
}

// Samples tells in words of the tests that never ran, and of those that passed only on a retry.
func (block *Failures) Samples() (lines []string) {
	if block.NeverRan != nil {
		lines = append(lines, block.NeverRan.tell("never ran"))
	}
	if block.PassedOnRetry != nil {
		lines = append(lines, block.PassedOnRetry.tell("passed only on a retry (flaky)"))
	}
	return lines
}

// doubt makes the block incomplete, in every environment.
func (block *Failures) doubt(why string) {
	block.Gate, block.Run.Outcome, block.Run.Problems = Incomplete, Incomplete, append([]string{why}, block.Run.Problems...)
	for i, other := range block.Environments {
		if block.Environments[i].Outcome = Incomplete; other.Environment == block.Run.Environment {
			block.Environments[i] = block.Run
		}
	}
}

func selectorOf(id identity, f failure) *Selector {
	test := rerun.Test{Group: id.group(), Name: id.name(), FailedIn: f.File, Whole: f.Synthetic}
	if test.Runner = f.Runner; test.File != "" && !testreport.IsAbsolute(f.File) {
		test.File = cmp.Or(f.File, test.File) // The identity may keep only the last part of an absolute path.
	}
	return &Selector{Test: test, Inherited: f.Inherited}
}
