package testhistory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

func (r *run) faults() (faults []string) {
	const most = 5
	for _, h := range r.standing() {
		faults = union(faults, h.faults())
	}
	if !r.isSingle() && r.fold().unrepeated > 0 {
		faults = append(faults, "more jobs of one name failed than were retried; give each job of a matrix its own --environment")
	}
	return lists.First(faults, most)
}

// missingShards tells of each count that some imports declare, and that the shards which have come do not reach.
func missingShards(declaring, come []*Header) (problems []string) {
	shards := map[int][]int{}
	for _, h := range declaring {
		shards[h.ShardCount] = nil
	}
	for _, h := range come {
		if known, isDeclared := shards[h.ShardCount]; isDeclared {
			shards[h.ShardCount] = union(known, h.Shards)
		}
	}
	for _, count := range slices.Sorted(maps.Keys(shards)) {
		if len(shards[count]) < count {
			problems = append(problems, fmt.Sprintf("%d of %d shards were imported", len(shards[count]), count))
		}
	}
	return problems
}

// gaps are what keeps the run from being complete.
func (r *run) gaps() []string {
	const mostFiles = 3
	var files []testreport.Unreadable
	for _, h := range r.standing() {
		files = union(files, h.Unreadable)
	}
	gaps := missingShards(r.standing(), slices.Concat(r.imports, r.sisters))
	for _, file := range lists.First(files, mostFiles) {
		gaps = append(gaps, cut(file.File+": "+file.Reason))
	}
	if more := len(files) - mostFiles; more > 0 {
		gaps = append(gaps, terminal.Count(more, "more unreadable file"))
	}
	return gaps
}

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Passed     Outcome = "passed"
	Failed     Outcome = "failed"
	Empty      Outcome = "empty"
	Incomplete Outcome = "incomplete"
)

func (o Outcome) severity() int { return slices.Index([]Outcome{Passed, Empty, Incomplete, Failed}, o) }

func worse(a, b Outcome) Outcome {
	if b.severity() > a.severity() {
		return b
	}
	return a
}

func (r *run) outcome() Outcome { return r.outcomeExcusing(0) }

// outcomeExcusing is the outcome if so many of the failures did not count.
func (r *run) outcomeExcusing(failures int) Outcome {
	switch {
	case r.counts().Failing() > failures || len(r.faults()) > 0:
		return Failed
	case len(r.gaps()) > 0:
		return Incomplete
	case r.counts().Total == 0:
		return Empty
	}
	return Passed
}

// isRerun says that the user has called all of it partial.
func (r *run) isRerun() bool {
	return !slices.ContainsFunc(r.imports, func(h *Header) bool { return !h.Partial })
}

// isPartial says whether a test may be absent from the run without having been removed.
func (r *run) isPartial() bool {
	if r.partial == nil {
		r.partial = new(r.lacksTests())
	}
	return *r.partial
}

// isWhole says that the run's skips and absences outdate earlier results. Those of one that skipped every test do not.
func (r *run) isWhole() bool { return !r.isPartial() && r.counts().Ran() > 0 }

// hasPassRate says that the share of passes speaks for the suite. Where a crash or a failed build kept tests from running, only a failing test makes it so.
func (r *run) hasPassRate() bool {
	if r.counts().Failing() > 0 {
		return !r.isRerun() && len(r.gaps()) == 0
	}
	return r.isWhole() && r.outcome() == Passed
}

func (r *run) lacksTests() bool {
	var labels []string
	for _, h := range r.standing() {
		labels = union(labels, h.Labels)
	}
	lacksLabel := slices.ContainsFunc(labels, func(label string) bool {
		_, count, _ := strings.Cut(label, "/")
		return count != strconv.Itoa(len(labels))
	})
	return lacksLabel || r.isRerun() || len(missingShards(r.standing(), r.imports)) > 0 || r.counts().Total == 0 ||
		r.any(func(h *Header) bool { return h.Unbuilt || h.crashed() || len(h.Alarms)+len(h.Unreadable) > 0 })
}

// RunSummary is a run, or the state of a commit, in brief. Its counts are of tests, after repeats were merged.
type RunSummary struct {
	ID          string    `json:"run_id"`
	Cycle       string    `json:"cycle"`
	Outcome     Outcome   `json:"outcome"`
	Branch      string    `json:"branch"`
	Commit      string    `json:"commit"`
	Uncommitted bool      `json:"uncommitted,omitempty"`
	Environment string    `json:"environment"`
	CreatedAt   time.Time `json:"created_at"`
	Duration    float64   `json:"duration_s"`
	Tests       int       `json:"tests"`
	Passed      int       `json:"passed"`
	Failed      int       `json:"failed"`
	Skipped     int       `json:"skipped"`
	// Runs counts those of a state that has several. ID is the latest.
	Runs int `json:"runs,omitempty"`
	// Problems are what keeps the run from passing, beyond its failing tests, or else that it ran far fewer than its baseline.
	Problems []string `json:"problems,omitempty"`
}

func (r *run) summary() RunSummary {
	counts := r.counts()
	return RunSummary{
		ID: r.ID, Cycle: r.Cycle, Outcome: r.outcome(), Branch: r.Branch, Commit: r.Commit, Uncommitted: r.Tree != "",
		Environment: r.Environment, CreatedAt: r.CreatedAt.Truncate(time.Second), Duration: seconds(r.totalMillis()), Tests: counts.Total,
		Passed: counts.Passed, Failed: counts.Failing(), Skipped: counts.Skipped, Runs: len(r.members), Problems: slices.Concat(r.faults(), r.gaps()),
	}
}
