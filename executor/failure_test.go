package executor_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestAFailedJobKeepsTheOtherReports(t *testing.T) {
	t.Setenv("SOME_API_KEY", "a-made-up-credential")
	for name, test := range map[string]struct {
		fail             func(context.Context, *modeltest.Answer) error
		attempts, reason string
	}{
		"crash": {
			func(context.Context, *modeltest.Answer) error { return errors.New("died holding a-made-up-credential") },
			"failed", "died holding [SOME_API_KEY]",
		},
		"hang": {
			func(ctx context.Context, _ *modeltest.Answer) error { <-ctx.Done(); return ctx.Err() },
			"timeout timeout", "--job-timeout",
		},
		"rate limit": {
			func(context.Context, *modeltest.Answer) error {
				return &executor.Error{Kind: executor.Transient, Message: "slow down", RetryAfter: time.Millisecond}
			},
			"retryable_error failed", "slow down",
		},
		"another's report": {
			func(_ context.Context, answer *modeltest.Answer) error { answer.Profile = "host"; return nil },
			"retryable_error retryable_error", "/profile",
		},
		"a hunk that is not there": {
			func(_ context.Context, answer *modeltest.Answer) error {
				answer.ReviewedHunks = []report.HunkRange{{Last: 1 << 30}}
				return nil
			},
			"retryable_error retryable_error", "there is no hunk",
		},
		"refused by the validator": {
			func(_ context.Context, answer *modeltest.Answer) error {
				answer.CoverageGaps = []report.Note{{Text: "No test."}}
				return nil
			},
			"retryable_error retryable_error", "/coverage_gaps/0/evidence_refs",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, newRepo(t).Dir)
			r.JobTimeout = 350 * time.Millisecond // Less than the shortest first pause after a rate limit.
			begun := make(chan struct{})
			begin := sync.OnceFunc(func() { close(begun) })
			r.model.edit = func(ctx context.Context, job executor.Job, answer *modeltest.Answer) error {
				switch job.Profile {
				case "code_reviewer":
					begin()
				case "pr_test_analyzer":
					<-begun // A rate limit also stops the jobs that have not begun.
					return test.fail(ctx, answer)
				}
				return nil
			}
			result := r.expect(review.Partial)
			// The other job's answer may come after the first refusal, and then earns one more try.
			got := strings.Replace(outcomes(result, "pr_test_analyzer"), "retryable_error retryable_error failed", "retryable_error failed", 1)
			if got != test.attempts || !strings.Contains(result.StopReason, test.reason) {
				t.Errorf("the attempts were %q, and the reason is %q", got, result.StopReason)
			}
			if len(result.Reports) != 2 || len(result.Reports[1].Candidates) != 1 || len(result.Findings) > 0 || len(r.model.calls("omission_auditor")) > 0 {
				t.Errorf("the reports are %+v", result.Reports)
			}
		})
	}
}

func TestARetryWaitsAsLongAsTheProviderAsks(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	const pause = 200 * time.Millisecond
	var refused time.Time
	r.on("code_explorer", func(job executor.Job, _ *modeltest.Answer) error {
		if job.Attempt == 1 {
			refused = time.Now()
			return &executor.Error{Kind: executor.Transient, Message: "slow down", RetryAfter: pause}
		}
		return nil
	})
	result := r.expect(review.Completed)
	if waited := result.Attempts[1].StartedAt.Sub(refused); waited < pause || outcomes(result, "code_explorer") != "retryable_error completed" {
		t.Errorf("the retry came after %v", waited)
	}
}

func TestAFailureOfEveryJobIsNotPaidForOnEverySlice(t *testing.T) {
	for kind, most := range map[executor.Kind]int{executor.Unavailable: 1, executor.Failed: 8} {
		r := newRig(t, newWideRepo(t, 60).Dir)
		r.SliceBytes, r.Jobs = 5000, 1
		r.on("code_explorer", func(executor.Job, *modeltest.Answer) error { return kind.Errorf("not logged in") })
		if result := r.expect(review.Partial); len(result.Attempts) > most || !strings.Contains(result.StopReason, "not logged in") {
			t.Errorf("after %d attempts: %s", len(result.Attempts), result.StopReason)
		}
	}
}

func TestAnUnfoundedCandidateSparesTheOthersButNeverPasses(t *testing.T) {
	for name, unfounded := range map[string]report.Candidate{
		"invented quote":     modeltest.Candidate("sum.go", 4, "return a * b"),
		"invented file":      modeltest.Candidate("absent.go", 1, "package absent"),
		"outside the packet": modeltest.Candidate("other.txt", 1, "untouched"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, newRepo(t).Dir)
			unfounded.Title = "Unfounded"
			r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
				answer.Candidates = append([]report.Candidate{unfounded}, answer.Candidates...)
				return nil
			})
			result := r.expect(review.Partial)
			if len(result.Findings) != 1 || result.Findings[0].Title == "Unfounded" || !strings.Contains(result.Unverified[0].Text, "Unfounded") {
				t.Errorf("the findings are %+v, and the notes %+v", result.Findings, result.Unverified)
			}
			if retry := r.model.calls("code_reviewer")[1].Prompt; !strings.Contains(retry, "/finding_candidates/0/") {
				t.Errorf("the retry's prompt is %s", retry)
			}
			r.model.edit = nil
			if again := r.expect(review.Completed); len(again.Unverified) > 0 {
				t.Errorf("the misquoting answer was reused: %+v", again.Unverified)
			}
		})
	}
}

func TestACandidateThatQuotesNothingIsNotCalledMisquoted(t *testing.T) {
	for _, locations := range [][]report.Location{{}, {{Path: "sum.go", StartLine: 4}}} {
		r := newRig(t, newRepo(t).Dir)
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			answer.Candidates[0].Locations = locations
			return nil
		})
		result := r.expect(review.Partial)
		if !strings.Contains(result.Unverified[0].Text, "but quotes no line to change") || !strings.Contains(result.StopReason, "1 candidate could not be placed") {
			t.Errorf("with %v, the notes are %+v, and the reason is %s", locations, result.Unverified, result.StopReason)
		}
	}
}

func TestAStrayCitationCostsAQuotedCandidateOnlyThatCitation(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Candidates[0].EvidenceRefs = []string{"head:other.txt:1-1", "search:Sum(", "diff:sum.go"}
		return nil
	})
	result := r.expect(review.Completed)
	if len(result.Findings) != 1 || !slices.Equal(result.Findings[0].EvidenceRefs, []string{"diff:sum.go", "head:sum.go:4-4"}) {
		t.Errorf("the findings are %+v", result.Findings)
	}
	if calls := len(r.model.calls("code_reviewer")); calls != 1 {
		t.Errorf("it cost %d calls", calls)
	}
}

func TestTheFirstAnswerStandsWhenItsRetryFails(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	r.on("code_reviewer", func(job executor.Job, answer *modeltest.Answer) error {
		if job.Attempt == 2 {
			return errors.New("crashed")
		}
		answer.Candidates = append(answer.Candidates, modeltest.Candidate("sum.go", 4, "invented"))
		return nil
	})
	if result := r.expect(review.Partial); len(result.Findings) != 1 {
		t.Errorf("the findings are %+v", result.Findings)
	}
	r.model.edit = nil
	if result := r.expect(review.Completed); len(result.Unverified) > 0 {
		t.Errorf("an answer that was never retried was reused: %+v", result.Unverified)
	}
}

func TestUnreadHunksAreAskedForAgainAndNeverPass(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.ReviewedHunks = nil
		return nil
	})
	if result := r.expect(review.Partial); len(result.Findings) != 1 || len(r.model.calls("code_reviewer")) != 2 {
		t.Errorf("%s, with the findings %+v", result.StopReason, result.Findings)
	}
	r.model.edit = nil
	r.expect(review.Completed)
}

func TestAnUndecidedCandidateIsNoCleanReview(t *testing.T) {
	r := newRig(t, newWideRepo(t, 2).Dir)
	r.on("synthesis", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Decisions[1].EvidenceRefs = []string{"head:README:1-1"}
		return nil
	})
	result := r.expect(review.Partial)
	if len(result.Findings) != 1 || result.Decisions[1].Verdict != review.Unverified || !strings.Contains(result.StopReason, "code_reviewer/F-02") {
		t.Errorf("%s, with the decisions %+v", result.StopReason, result.Decisions)
	}
}
