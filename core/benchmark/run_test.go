package benchmark

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// newPlan has two cases and two configurations. It logs each review, as configuration and head, and lets spoil change it.
func newPlan(t *testing.T, log *[]string, spoil func(*review.Review)) Plan {
	dir := t.TempDir()
	same(t, nil, os.MkdirAll(filepath.Join(dir, "acme", "shop"), 0o700))
	plan := Plan{Dataset: example().Dataset, Repositories: dir, Repetitions: 2, Output: filepath.Join(dir, "results.json"), Progress: func(Ended) {}}
	for i := range plan.Dataset.Cases {
		c := &plan.Dataset.Cases[i]
		c.Repository, c.BaseSHA, c.HeadSHA = "git@example.com:acme/shop.git", "base", c.ID
	}
	for _, id := range []string{"old", "new"} {
		plan.Reviewers = append(plan.Reviewers, Reviewer{ID: id, Review: func(_ context.Context, change evidence.Selection) (*review.Review, error) {
			*log = append(*log, id+change.Head)
			done := &review.Review{
				RunID: strings.Join(*log, ""), Outcome: review.Completed,
				Findings: []review.Finding{{Candidate: report.Candidate{Title: "A leak"}, Severity: review.High}},
				Attempts: []review.Attempt{
					{Usage: review.Usage{InputTokens: new(int64(5)), OutputTokens: new(int64(1))}},
					{Usage: review.Usage{InputTokens: new(int64(7))}},
				},
			}
			spoil(done)
			return done, nil
		}})
	}
	return plan
}

func TestRunResumesAfterAStop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var log []string
	plan := newPlan(t, &log, func(r *review.Review) {
		if len(log) == 4 {
			r.Outcome = review.Partial
			cancel()
		}
	})
	if _, err := plan.Run(ctx); err == nil {
		t.Fatal("the run was not stopped")
	}
	_, err := plan.update(func(r *Results) error { r.Runs[0].Adjudications[0].Verdict = FalsePositive; return nil })
	same(t, nil, err)

	tally, err := plan.Run(t.Context())
	same(t, nil, err)
	same(t, &Tally{Results: plan.Output, Completed: 5, Resumed: 3, Unverified: 7}, tally)
	same(t, strings.Fields("oldX newX newY oldY  oldY newX oldX oldY newY"), log)

	results, err := LoadResults(plan.Output, plan.Dataset)
	same(t, nil, err)
	same(t, review.Usage{InputTokens: new(int64(12))}, results.Runs[0].Usage)
	comparison, _ := (&Benchmark{plan.Dataset, results}).Compare("old", "new", nil)
	same(t, Interleaved, comparison.Order)

	plan.Reviewers[0].Inputs.SettingsSHA256 = "changed"
	if _, err := plan.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "other settings") {
		t.Errorf("got %v", err)
	}
}

func TestAnIncompleteReviewIsAFailureAndIsTriedAgain(t *testing.T) {
	var log []string
	plan := newPlan(t, &log, func(r *review.Review) {
		if len(log) == 1 {
			r.Outcome, r.StopReason = review.Partial, "a job timed out"
		}
	})
	plan.CaseIDs, plan.Repetitions = []string{"X"}, 1
	tally, _ := plan.Run(t.Context())
	same(t, []Failure{{Slot: Slot{"X", "old", 1}, Reason: "review oldX ended as partial: a job timed out"}}, tally.Failures)

	_, _ = plan.Run(t.Context())
	results, err := LoadResults(plan.Output, plan.Dataset)
	same(t, nil, err)
	same(t, []int{3, 2, 0}, []int{len(log), len(results.Runs), len(results.Failures)})
}

func TestFindClone(t *testing.T) {
	dir := t.TempDir()
	for _, clone := range []string{"acme/shop", "shop", "tools.git"} {
		same(t, nil, os.MkdirAll(filepath.Join(dir, clone), 0o700))
	}
	for repository, want := range map[string]string{
		"https://example.com/acme/shop.git": "acme/shop", "other/shop": "shop", "acme/tools": "tools.git", "../..": "", "absent": "",
	} {
		got, _ := findClone(dir, repository)
		same(t, want, filepath.ToSlash(strings.TrimPrefix(got, dir+string(filepath.Separator))))
	}
}
