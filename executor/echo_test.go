package executor_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAnAnswerThatRepeatsASecretIsMaskedAndNotKept(t *testing.T) {
	repo := newRepo(t)
	repo.Commit(testkit.Files{"a.py": "password = 'heronish'\n"})
	r := newRig(t, repo.Dir)
	r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Summary = "Adds heronish."
		return nil
	})
	for range 2 {
		if text := string(page.Marshal(r.expect(review.Completed))); strings.Contains(text, "heronish") || len(r.model.calls("code_reviewer")) == 0 {
			t.Fatalf("after %d calls the review is %s", len(r.model.calls("code_reviewer")), text)
		}
	}
}
