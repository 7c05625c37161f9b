package proof_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestNoTestTakesOverFromOneThatWasNotTried(t *testing.T) {
	p := projects["pytest"]
	repo := p.repo(t, "a + b")
	found := review.Proof{Status: review.Inconclusive, ReproducedAt: strings.TrimSpace(repo.Git("rev-parse", "HEAD"))}
	repo.Commit(testkit.Files{p.sourcePath: fmt.Sprintf(p.source, "a + b")})
	lab := newLab(t, repo, proof.Limits{})
	other := p.proof(fmt.Sprintf(p.equal, "add(1, 2)", 3))
	for _, found.Runs = range [][]review.ProofRun{nil, {{State: review.AtHead, Result: review.RunError}}} {
		if got := must(lab.ProveFinding(t.Context(), other, review.Finding{Proof: &found})); got.TakesOver() != (found.Runs != nil) {
			t.Errorf("after the runs %v: %s", found.Runs, brief(got))
		}
	}
}
