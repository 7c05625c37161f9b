package executor_test

import (
	"fmt"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestADismissalFollowsItsDefectUntilAQuotedLineIsEdited(t *testing.T) {
	type said struct {
		title string
		line  int
		quote string
	}
	const first, second, edited = "    x = u.a", "    run(x)", "    os.system(x)"
	for _, since := range []string{"", "last"} {
		for _, original := range []said{{"u may be None", 2, first + "\n" + second}, {"u may be None", 3, second}} {
			repo := testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})
			repo.Git("switch", "-qc", "topic")
			repo.Commit(testkit.Files{"a.py": "def f(u):\n" + first + "\n" + second + "\n"})
			r := newRig(t, repo.Dir)
			r.NoCache, r.request.Change.Selection, r.request.Change.Since = true, evidence.Selection{Repository: repo.Dir}, since
			reviewed := func(all ...said) *review.Review {
				r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
					answer.Candidates = nil
					for i, s := range all {
						c := modeltest.Candidate("a.py", s.line, s.quote)
						c.ID, c.Title, c.FailureCondition, c.Locations[0].EndLine = fmt.Sprint("F-0", i+1), s.title, s.title, 3
						answer.Candidates = append(answer.Candidates, c)
					}
					return nil
				})
				return r.expect(review.Completed)
			}
			d := reviewed(original).Findings[0].AsDismissed()
			repo.Git("switch", "-q", "main")
			repo.Commit(testkit.Files{".qa-orch.yaml": fmt.Sprintf("dismissed: [{fingerprint: %q, reason: r, title: %s, path: a.py, quote: %q}]\n", d.Fingerprint, d.Title, d.Quote)})
			repo.Git("switch", "-q", "topic")
			other := said{"Shell injection", 3, second}
			for _, all := range [][]said{{other, {"None is dereferenced", 3, second}}, {{"Crash on None", 2, first + "\n" + second}, other}} {
				got := reviewed(all...)
				if open := got.Open(); len(open) != 1 || open[0].Title != other.title || len(got.DismissedFindings) != 1 ||
					got.DismissedFindings[0].ShortID != review.ShortID(d.Fingerprint) {
					t.Errorf("since %q, of %v and then %v: %+v are open, and %+v dismissed", since, original, all, open, got.DismissedFindings)
				}
			}
			repo.Commit(testkit.Files{"a.py": "def f(u):\n" + first + "\n" + edited + "\n"})
			if got := reviewed(said{original.title, 2, first + "\n" + edited}); len(got.DismissedFindings) > 0 {
				t.Errorf("since %q, the dismissal of %v outlives the edit", since, original)
			}
		}
	}
}
