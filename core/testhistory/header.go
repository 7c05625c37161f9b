package testhistory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Header describes one import, which never changes once it is stored. Every query reads all of a project's, so it stays small.
type Header struct {
	ID string `json:"id"`
	// Run is the id of the run that it is a part of, where that is not its own.
	Run    string `json:"run,omitempty"`
	Cycle  string `json:"cycle"`
	Commit string `json:"commit,omitempty"`
	// Tree is the digest of the uncommitted work that was tested, if any.
	Tree string `json:"tree,omitempty"`
	// Amends is the code of the run that a rerun followed, where neither has a commit.
	Amends      string    `json:"amends,omitempty"`
	CommittedAt time.Time `json:"committed_at,omitzero"`
	Ancestors   Ancestry  `json:"ancestors,omitempty"`

	// Branch is OWNER:BRANCH for a fork's.
	Branch      string `json:"branch,omitempty"`
	Environment string `json:"environment,omitempty"`
	BaseBranch  string `json:"base_branch,omitempty"`
	// Fork is where the commit left the base branch.
	Fork          string   `json:"fork,omitempty"`
	ForkAncestors Ancestry `json:"fork_ancestors,omitempty"`

	// Key joins the imports of one run. Attempt orders a job's runs within a Pipeline, and Node tells its parallel copies apart.
	Key      string `json:"key,omitempty"`
	Pipeline string `json:"pipeline,omitempty"`
	Job      string `json:"job,omitempty"`
	Node     string `json:"node,omitempty"`
	Attempt  int    `json:"attempt,omitzero"`
	// Nodes is how many copies of the job the CI says that it started.
	Nodes int `json:"nodes,omitzero"`
	// Retry is the user's word that it repeats tests of the run's earlier imports.
	Retry bool `json:"retry,omitzero"`

	CreatedAt  time.Time               `json:"created_at"`
	Millis     int64                   `json:"millis"`
	ExitCode   *int                    `json:"exit_code,omitempty"`
	Counts     testreport.Counts       `json:"counts"`
	Alarms     []string                `json:"alarms,omitempty"`
	Unreadable []testreport.Unreadable `json:"unreadable,omitempty"`
	// Shards are those of the ShardCount declared ones that it holds. Labels were found in suite names.
	Shards     []int    `json:"shards,omitempty"`
	ShardCount int      `json:"shard_count,omitzero"`
	Labels     []string `json:"labels,omitempty"`
	// Partial is the user's word that only some tests ran. Unbuilt says that a package or suite failed outside any test.
	Partial bool `json:"partial,omitzero"`
	Unbuilt bool `json:"unbuilt,omitzero"`
	// Untrusted is a server's word that a contributor sent it.
	Untrusted bool `json:"untrusted,omitzero"`
	// Digest tells an import that was made before.
	Digest string `json:"last_import"`

	// held are the results of an import that is judged without being stored.
	held *results
}

const (
	idLength = 12
	maxName  = 200
)

func byTime(a, b *Header) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

func (h *Header) check() error {
	for _, name := range []string{h.Cycle, h.Commit, h.Branch, h.BaseBranch, h.Environment, h.Key, h.Job} {
		if len(name) > utf8.UTFMax*maxText {
			return fault.Errorf("%.40q... is too long a name", name)
		}
	}
	if len(h.ID) != idLength || len(h.runID()) != idLength || h.Cycle == "" {
		return fault.Errorf("the import has no valid id or no cycle")
	}
	return nil
}

func (h *Header) runID() string { return cmp.Or(h.Run, h.ID) }

// pipeline is what the attempts at a job share.
func (h *Header) pipeline() string { return cmp.Or(h.Pipeline, h.runID()) }

// code tells what was tested. Outside git, nothing says that two runs are of the same.
func (h *Header) code() string {
	if h.Commit == "" && h.Tree == "" {
		return cmp.Or(h.Amends, h.pipeline())
	}
	if h.Tree == "" {
		return h.Commit
	}
	return h.Commit + "+" + h.Tree
}

// lane is a branch and an environment.
type lane struct{ branch, environment string }

func (h *Header) lane() lane { return lane{h.Branch, h.Environment} }

// isOnBranch says whether it is of work that has left its base branch.
func (h *Header) isOnBranch() bool { return h.BaseBranch != "" && h.Branch != h.BaseBranch }

// isOnTrunk says whether it is known to be of a default branch.
func (h *Header) isOnTrunk() bool {
	return h.Branch != "" && !h.isForeign() && (h.Branch == h.BaseBranch || IsUsualDefault(h.Branch))
}

func (h *Header) isCommitted() bool { return h.Tree == "" }

func (h *Header) isOfCI() bool { return h.Job != "" || h.Pipeline != "" }

// isForeign says whether it comes from a fork or a contributor. No branch of git's has a colon in its name.
func (h *Header) isForeign() bool { return h.Untrusted || strings.Contains(h.Branch, ":") }

func (h *Header) hasTests() bool    { return h.Counts.Total > 0 }
func (h *Header) hasFailures() bool { return h.Counts.Failing() > 0 }

func (h *Header) exitCode() int { return *cmp.Or(h.ExitCode, new(0)) }

// repeatsAreRetries holds too where the runner exits with 0, since it has forgiven a failure that it repeats.
func (h *Header) repeatsAreRetries() bool { return h.Retry || h.ExitCode != nil && *h.ExitCode == 0 }

// repeats says whether it has another import's reports, flags and exit code.
func (h *Header) repeats(other *Header) bool {
	return h.Digest == other.Digest && h.exitCode() == other.exitCode()
}

// crashed says whether a signal or a time limit ended the runner. Mocha alone exits so high, with its count of failures.
func (h *Header) crashed() bool {
	const timedOut = 124
	code := h.exitCode()
	return code < 0 || code >= timedOut && code != min(h.Counts.Failing(), 255)
}

// faults are what fails the import, whatever becomes of its failing tests.
func (h *Header) faults() []string {
	switch code := h.exitCode(); {
	case h.crashed():
		signals := map[int]string{130: " (SIGINT)", 134: " (SIGABRT)", 137: " (SIGKILL)", 139: " (SIGSEGV)", 143: " (SIGTERM)"}
		return append(slices.Clip(h.Alarms), fmt.Sprintf("the runner crashed with exit code %d%s", code, signals[code]))
	case code != 0 && !h.hasFailures():
		return append(slices.Clip(h.Alarms), fmt.Sprintf("the runner exited with %d, though no test failed", code))
	}
	return h.Alarms
}

func (h *Header) failedOutsideTests() bool { return h.Unbuilt || len(h.faults())+len(h.Unreadable) > 0 }
