package testhistory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// modelRun is one attempt at a job. Its results have P, F or a dot for each test.
type modelRun struct {
	commit           int
	environment, job string
	attempt          int
	results          string
}

// model is a history in its true order: by commit, and within a job by attempt.
type model []modelRun

const modelTests = 4

func drawModel(t *rapid.T) (m model, commits int) {
	commits = rapid.IntRange(1, 5).Draw(t, "commits")
	for commit := range commits {
		for _, place := range [][2]string{{"linux", "a"}, {"linux", "b"}, {"windows", "a"}} {
			for attempt := range rapid.IntRange(map[bool]int{true: 1}[place[1] == "a"], 3).Draw(t, "attempts") {
				letters := []rune("PPF")
				if attempt > 0 {
					letters = []rune("PF..") // A retry may run only some.
				}
				m = append(m, modelRun{commit, place[0], place[1], attempt + 1, rapid.StringOfN(rapid.RuneFrom(letters), modelTests, modelTests, -1).Draw(t, "results")})
			}
		}
	}
	return m, commits
}

// state says whether a test fails in any job, by that job's last word, and whether a job ever changed its mind.
func (m model) state(commit int, environment string, test int) (fails, flips bool) {
	last := map[string]byte{}
	for _, r := range m {
		if result := r.results[test]; r.commit == commit && r.environment == environment && result != '.' {
			flips, last[r.job] = flips || last[r.job] != 0 && last[r.job] != result, result
		}
	}
	return slices.Contains(slices.Collect(maps.Values(last)), 'F'), flips
}

func (m model) failing(commit int) (lines []string) {
	for _, environment := range []string{"linux", "windows"} {
		for test := range modelTests {
			if fails, _ := m.state(commit, environment, test); fails {
				failedBefore, _ := m.state(commit-1, environment, test)
				lines = append(lines, fmt.Sprint(environment, " t", test, " new=", commit > 0 && !failedBefore))
			}
		}
	}
	return lines
}

func (m model) isFlaky(commits, test int) bool {
	for _, environment := range []string{"linux", "windows"} {
		var history []byte
		for commit := range commits {
			fails, flips := m.state(commit, environment, test)
			if history = append(history, map[bool]byte{true: 'F', false: 'P'}[fails]); flips || strings.Count(string(history), "FP") >= 2 {
				return true
			}
		}
	}
	return false
}

// modelCommit sorts against the order of the commits, as their dates do not help either.
func modelCommit(commit int) string { return strings.Repeat(fmt.Sprint(8-commit), 40) }

// upload is what a shallow checkout would send: it knows only the commit's parent.
func (r modelRun) upload(project string) Upload {
	h := Header{
		ID: shortDigest(fmt.Sprint(r))[:idLength], Run: shortDigest(fmt.Sprint(r.commit, r.environment, r.attempt))[:idLength], Key: "k",
		Cycle: DefaultCycle, Branch: "main", BaseBranch: "main", Environment: r.environment, Job: r.job, Attempt: r.attempt,
		Pipeline: fmt.Sprint(r.commit), Commit: modelCommit(r.commit), Ancestors: ancestryOf([]string{modelCommit(r.commit - 1)}),
		CommittedAt: time.Unix(1e9-int64(r.commit), 0), Partial: strings.Contains(r.results, "."),
	}
	recording := &Recording{Entry: Entry{h, []string{h.ID}, newResults()}}
	for test, result := range r.results {
		if result != '.' {
			status := map[rune]testreport.Status{'P': testreport.Passed, 'F': testreport.Failed}[result]
			recording.Results.absorb(len(recording.Tests), attempt{mark: mark(status), failure: map[rune]*failure{'F': {Message: "jam"}}[result]}, 0)
			recording.Tests = append(recording.Tests, identity(identityPrefix(testreport.Group{})+fmt.Sprint("t", test)))
		}
	}
	return Upload{Scope: Scope{Project: project}, Recording: recording}
}

// TestAnyOrderOfImportsGivesTheModelsAnswers sends some imports twice, too. rapid prints the seed of a failure.
func TestAnyOrderOfImportsGivesTheModelsAnswers(t *testing.T) {
	backend, projects := newFixture(t).Backend, 0
	rapid.Check(t, func(t *rapid.T) {
		m, commits := drawModel(t)
		projects++
		scope := CycleScope{Scope: Scope{Project: fmt.Sprint(projects)}}
		for _, r := range rapid.Permutation(slices.Concat(m, m[:2])).Draw(t, "order") {
			must(backend.Import(t.Context(), r.upload(scope.Project)))
		}
		for commit := range commits {
			request := FailingRequest{CycleScope: scope}
			if commit < commits-1 { // The last one must be found by itself.
				request.Commit = modelCommit(commit)
			}
			block, want := must(backend.Failing(t.Context(), request)), m.failing(commit)
			var got []string
			for _, test := range block.Tests {
				got = append(got, fmt.Sprint(test.Environment, " ", test.Name, " new=", commit > 0 && *test.New))
			}
			if slices.Sort(got); !slices.Equal(got, want) || (block.Gate == Passed) != (len(want) == 0) {
				t.Fatalf("commit %d is %s with %q, want %q", commit, block.Gate, got, want)
			}
		}
		found := must(backend.Flaky(t.Context(), FlakyRequest{WindowScope: WindowScope{scope, maxWindow}}))
		for test := range modelTests {
			isIt := func(listed FlakyTest) bool { return listed.Name == fmt.Sprint("t", test) }
			if !slices.ContainsFunc(found.Broken, isIt) && slices.ContainsFunc(found.Flaky, isIt) != m.isFlaky(commits, test) {
				t.Fatalf("t%d is flaky in the model: %v; the service says %+v", test, m.isFlaky(commits, test), found)
			}
		}
	})
}
