package executor_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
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
