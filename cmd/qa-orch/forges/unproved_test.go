package forges_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// This model's answer to a proof's job is no test.
func TestAReviewIsPostedThoughItsProofFails(t *testing.T) {
	testkit.OnPath(t, "bwrap")
	r := newRequest(t, startGitHub(t))
	r.push(testkit.Files{"rates.py": planted("alpha")})
	file := filepath.Join(t.TempDir(), "review.md")
	holds(t, r.finish(r.job("--post", "--prove", "--output", file), 3), "not every finding got a proof")
	r.expect("failure", 1, "1 high finding", "!reproduced")
	written, _ := os.ReadFile(file)
	holds(t, string(written), "Defect alpha")

	r.finish(r.job("--post", "--prove", "--fail-on", "reproduced"), 3)
	r.expect("error", 1, "1 high finding")
}
