package proof_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newLab proves findings of the repository's last commit.
func newLab(t testing.TB, repo *testkit.Repo, limits proof.Limits, edit ...func(*config.Settings)) *proof.Lab {
	t.Helper()
	testkit.OnPath(t, "bwrap", "pytest")
	settings := config.Defaults(t.TempDir())
	for _, change := range edit {
		change(&settings)
	}
	commits := must(evidence.Resolve(t.Context(), settings.DataDir, evidence.Selection{Repository: repo.Dir, Commit: "HEAD"}))
	lab := must(must(proof.NewSite(t.Context(), settings, repo.Dir, limits)).Open(t.Context(), &review.Change{Pin: commits.Pin}))
	t.Cleanup(func() {
		if err := lab.Close(); err != nil {
			t.Error(err)
		}
	})
	return lab
}

// installNodeModules links the runners into a folder of the work tree, as an install would put them there.
func installNodeModules(t *testing.T, repo *testkit.Repo, folder string) {
	modules := filepath.Dir(filepath.Dir(must(os.Readlink(testkit.Tool(t, "vitest")))))
	if err := os.Symlink(modules, filepath.Join(repo.Dir, folder, "node_modules")); err != nil {
		t.Fatal(err)
	}
}

// brief is a proof's status, whether its fix is verified, and its runs.
func brief(p review.Proof) string {
	parts := []string{fmt.Sprint(p.Status, " ", p.FixVerified)}
	for _, run := range p.Runs {
		parts = append(parts, fmt.Sprintf("%s:%s", run.State, run.Result))
	}
	return strings.Join(parts, " ")
}
