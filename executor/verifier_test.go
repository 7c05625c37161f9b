package executor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestADuplicateOfADuplicateJoinsTheFinding(t *testing.T) {
	for name, c := range map[string]struct {
		original func(i int) int // -1 for the one that is confirmed.
		sources  int
	}{
		"backwards": {func(i int) int { return i - 1 }, 12},
		"forwards":  {func(i int) int { return (i+2)%13 - 1 }, 12},
		"a circle":  {func(i int) int { return (i + 1) % 12 }, 0},
	} {
		r := newRig(t, newWideRepo(t, 12).Dir)
		r.SliceBytes, r.request.Route = 5000, routing.Route{}
		r.on("synthesis", func(job executor.Job, answer *modeltest.Answer) error {
			for i := range job.Candidates {
				if of := c.original(i); of >= 0 {
					answer.Decisions[i].Verdict, answer.Decisions[i].DuplicateOf = review.Duplicate, &job.Candidates[of].Source
				}
			}
			answer.Decisions[5].Severity = review.Blocker
			return nil
		})
		if c.sources == 0 {
			r.expect(review.Partial)
			continue
		}
		findings := r.expect(review.Completed).Findings
		if len(findings) != 1 || len(findings[0].Sources) != c.sources || findings[0].Severity != review.Blocker || len(r.model.calls("synthesis")) != 1 {
			t.Errorf("%s: the findings are %+v", name, findings)
		}
	}
}

// mergeAll takes each candidate for a duplicate of the first.
func mergeAll(job executor.Job, answer *modeltest.Answer) error {
	for i := 1; i < len(job.Candidates); i++ {
		answer.Decisions[i].Verdict, answer.Decisions[i].DuplicateOf = review.Duplicate, &job.Candidates[0].Source
	}
	return nil
}

// newBranchRig reviews all that follows a repository's first commit, each time since the last.
func newBranchRig(t *testing.T, repo *testkit.Repo) *rig {
	r := newRig(t, repo.Dir)
	r.request.Route, r.request.Change.Since = routing.Route{}, "last"
	r.request.Change.Commit, r.request.Change.Base = "", repo.Git("rev-parse", "HEAD^")
	return r
}

func TestEachPlaceOfADuplicateIsShownAndCarried(t *testing.T) {
	repo := newWideRepo(t, 3)
	r := newBranchRig(t, repo)
	r.on("synthesis", mergeAll)
	for mended := range 3 {
		for range 2 {
			result := r.expect(review.Completed)
			if len(result.Findings) != 1 || len(result.Findings[0].Locations) != 3-mended || len(result.Duplicates) != 2-mended {
				t.Fatalf("with %d mended, the findings are %+v", mended, result.Findings)
			}
			for _, format := range export.Formats() {
				var text strings.Builder
				if err := export.Write(&text, format, result, nil); err != nil || !strings.Contains(text.String(), "part002/notes.txt") {
					t.Errorf("%s lacks the last place: %v", format, err)
				}
			}
		}
		repo.Commit(testkit.Files{fmt.Sprintf("part%03d/notes.txt", mended): "# Mended.\n"})
	}
	if result := r.expect(review.Completed); result.ExitCode("low") != review.Clean || len(result.Resolved) != 1 {
		t.Errorf("with all mended, %d are open and %d resolved", len(result.Open()), len(result.Resolved))
	}
}

func TestAFindingKeepsItsVerdictUntilCodeChanges(t *testing.T) {
	repo := newRepo(t)
	r := newBranchRig(t, repo)
	r.expect(review.Completed)
	repo.Commit(testkit.Files{"README.md": "Sums.\n"})
	if result := r.expect(review.Completed); len(result.Findings) != 1 || len(r.model.calls("synthesis")) > 0 {
		t.Errorf("a document made the findings %+v, with %d calls", result.Findings, len(r.model.jobs))
	}
	repo.Commit(testkit.Files{"other.go": "package sum\n"})
	r.expect(review.Completed)
	if prompt := r.model.calls("synthesis")[0].Prompt; !strings.Contains(prompt, "4-|\treturn a + b\n4+|"+buggyLine) {
		t.Errorf("the finding's hunk is not in %s", prompt)
	}
	r.NoCache = true
	if r.expect(review.Completed); len(r.model.calls("synthesis")) != 1 {
		t.Error("without the cache, the verifier is not asked")
	}
}

func TestAFindingsFurtherPlaceIsReadAgainWhenItsFirstIsMended(t *testing.T) {
	repo := newWideRepo(t, 2)
	r := newBranchRig(t, repo)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		if all := answer.Candidates; len(all) == 2 {
			all[0].Locations, answer.Candidates = append(all[0].Locations, all[1].Locations...), all[:1]
		}
		return nil
	})
	r.expect(review.Completed)
	repo.Commit(testkit.Files{"part000/notes.txt": "mended\n"})
	if findings := r.expect(review.Completed).Findings; len(findings) != 1 || findings[0].Locations[0].Path != "part001/notes.txt" {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestDuplicatesMeetAcrossBatches(t *testing.T) {
	const places = 60
	for want, merge := range map[int]func(executor.Job, *modeltest.Answer) error{
		1: mergeAll,
		2: func(job executor.Job, answer *modeltest.Answer) error { // Only a duplicate of another counts.
			for i := range 2 {
				answer.Decisions[i].Verdict, answer.Decisions[i].DuplicateOf = review.Duplicate, &job.Candidates[1].Source
			}
			answer.Decisions[2].Verdict = review.Rejected
			return nil
		},
		3: func(executor.Job, *modeltest.Answer) error { return errors.New("out of order") },
	} {
		r := newBranchRig(t, newWideRepo(t, places))
		r.on("synthesis", func(job executor.Job, answer *modeltest.Answer) error {
			if strings.Contains(job.Prompt, "in separate batches") {
				return merge(job, answer)
			}
			return mergeAll(job, answer)
		})
		if result := r.expect(review.Completed); len(result.Findings) != want || len(result.Standing()) != places {
			t.Errorf("got %d findings at %d places, want %d", len(result.Findings), len(result.Standing()), want)
		}
	}
}
