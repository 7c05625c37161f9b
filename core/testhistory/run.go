package testhistory

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// run is the stored header of a run. Every query reads all of a project's, so it stays small.
type run struct {
	ID     string `json:"id"`
	Cycle  string `json:"cycle"`
	Commit string `json:"commit,omitempty"`
	// Tree is the digest of the uncommitted work that was tested, if any.
	Tree        string    `json:"tree,omitempty"`
	Branch      string    `json:"branch,omitempty"`
	Environment string    `json:"environment,omitempty"`
	BaseBranch  string    `json:"base_branch,omitempty"`
	Fork        string    `json:"fork,omitempty"`
	Key         string    `json:"key,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	Millis      int64     `json:"millis"`
	ExitCode    *int      `json:"exit_code,omitempty"`

	Counts     testreport.Counts       `json:"counts"`
	Alarms     []string                `json:"alarms,omitempty"`
	Unreadable []testreport.Unreadable `json:"unreadable,omitempty"`
	// Shards are those of the ShardCount declared ones that have come. Labels were found in suite names.
	Shards     []int    `json:"shards,omitempty"`
	ShardCount int      `json:"shard_count,omitzero"`
	Labels     []string `json:"labels,omitempty"`
	// Partial is set where the user says that only some tests ran, or a build failed.
	Partial bool `json:"partial,omitzero"`
	// LastImport is the digest of the latest import into the run.
	LastImport string `json:"last_import"`

	// held are the results of a run that is judged without being stored.
	held *results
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

func (r *run) failing() int { return r.Counts.Failed + r.Counts.Errored }

func (r *run) exitedBadly() bool { return r.ExitCode != nil && *r.ExitCode != 0 }

func (r *run) lacksFiles() bool { return len(r.Unreadable) > 0 || len(r.Shards) < r.ShardCount }

func (r *run) outcome() Outcome { return r.outcomeExcusing(0) }

// outcomeExcusing is the outcome if so many of the failures, and the exit code that they explain, did not count.
func (r *run) outcomeExcusing(failures int) Outcome {
	switch {
	case r.failing() > failures || len(r.Alarms) > 0 || r.exitedBadly() && failures == 0:
		return Failed
	case r.lacksFiles():
		return Incomplete
	case r.Counts.Total == 0:
		return Empty
	}
	return Passed
}

// isPartial says whether a test may be absent from the run without having been removed.
func (r *run) isPartial() bool {
	lacksLabel := slices.ContainsFunc(r.Labels, func(label string) bool {
		_, count, _ := strings.Cut(label, "/")
		return count != strconv.Itoa(len(r.Labels))
	})
	return r.Partial || r.lacksFiles() || r.Counts.Total == 0 || len(r.Alarms) > 0 || lacksLabel
}

// problems gives the reasons for an outcome that the failing tests do not.
func (r *run) problems() (problems []string) {
	const mostFiles = 3
	problems = append(problems, r.Alarms...)
	if r.exitedBadly() && r.failing() == 0 {
		problems = append(problems, fmt.Sprintf("the runner exited with %d, though no test failed", *r.ExitCode))
	}
	if len(r.Shards) < r.ShardCount {
		problems = append(problems, fmt.Sprintf("%d of %d shards were imported", len(r.Shards), r.ShardCount))
	}
	for _, file := range r.Unreadable[:min(len(r.Unreadable), mostFiles)] {
		problems = append(problems, cut(file.File+": "+file.Reason))
	}
	if more := len(r.Unreadable) - mostFiles; more > 0 {
		problems = append(problems, terminal.Count(more, "more unreadable file"))
	}
	return problems
}

// lane is a branch and an environment.
type lane struct{ branch, environment string }

func (r *run) lane() lane { return lane{r.Branch, r.Environment} }

func (r *run) hasCodeOf(other *run) bool { return r.Commit == other.Commit && r.Tree == other.Tree }

// RunSummary is a run in brief. Its counts are of tests, after repeats were merged.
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
	// Problems are what keeps the run from passing, beyond its failing tests.
	Problems []string `json:"problems,omitempty"`
}

func (r *run) summary() RunSummary {
	return RunSummary{
		ID: r.ID, Cycle: r.Cycle, Outcome: r.outcome(), Branch: r.Branch, Commit: r.Commit, Uncommitted: r.Tree != "",
		Environment: r.Environment, CreatedAt: r.CreatedAt.Truncate(time.Second), Duration: seconds(r.Millis),
		Tests: r.Counts.Total, Passed: r.Counts.Passed, Failed: r.failing(), Skipped: r.Counts.Skipped, Problems: r.problems(),
	}
}

// join adds the header of another import of the same run.
func (r *run) join(other *run) {
	const mostAlarms = 5
	if r.ExitCode == nil || other.exitedBadly() {
		r.ExitCode = cmp.Or(other.ExitCode, r.ExitCode)
	}
	r.Millis += other.Millis
	r.Alarms, r.Unreadable = union(r.Alarms, other.Alarms), union(r.Unreadable, other.Unreadable)
	r.Alarms = r.Alarms[:min(len(r.Alarms), mostAlarms)]
	r.Shards, r.Labels = union(r.Shards, other.Shards), union(r.Labels, other.Labels)
	r.ShardCount, r.Partial = max(r.ShardCount, other.ShardCount), r.Partial || other.Partial
}

func (r *run) equals(other *run) bool { return reflect.DeepEqual(r, other) }

// union appends the items of more that are not in items yet.
func union[T comparable](items, more []T) []T {
	has := setOf(items)
	for _, item := range more {
		if !has[item] {
			items, has[item] = append(items, item), true
		}
	}
	return items
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
