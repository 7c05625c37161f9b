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
	for _, value := range []string{"heronish", "heronish&<4417>", `heronish"4417`, "ghp_" + "heronishQ3EGRT5YH7JK2LMNq8zXw4Bv6Cd1"} {
		repo := newRepo(t)
		if strings.HasPrefix(value, "ghp_") { // A token counts wherever the program has read it.
			repo.Commit(testkit.Files{"a.py": "total = 1\n"})
		} else {
			repo.Commit(testkit.Files{"a.py": "password = '" + value + "'\n"})
		}
		r := newRig(t, repo.Dir)
		r.on("code_reviewer", func(_ executor.Job, answer *modeltest.Answer) error {
			answer.Summary = "Adds " + value + "."
			return nil
		})
		for range 2 {
			if text := string(page.Marshal(r.expect(review.Completed))); strings.Contains(text, "heronish") || len(r.model.calls("code_reviewer")) == 0 {
				t.Fatalf("%s: after %d calls the review is %s", value, len(r.model.calls("code_reviewer")), text)
			}
		}
	}
}
