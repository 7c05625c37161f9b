package evidence_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestALaterPushHidesEarlierSecretsThoughNoneIsKept(t *testing.T) {
	cache := t.TempDir()
	memo.Use(cache)
	t.Cleanup(memo.Stop)
	repo := testkit.NewRepo(t, files{"a.py": "run()\n"})
	repo.Git("switch", "-qc", "topic")
	for _, pushed := range []files{{"a.py": "password = 'heronish'\n", ".env": "DOOR=withheldish\n"}, {"a.py": "stop()\n"}, {"b.py": "run()\n"}} {
		repo.Commit(pushed)
		repo.Git("commit", "--amend", "-qm", "Try heronish and withheldish")
		commits, err := pin(t, repo, evidence.Selection{Base: "main"}).Messages(t.Context())
		must(t, err)
		equal(t, commits[0].Message, "Try [masked] and [masked]")
	}
	kept, err := os.ReadFile(filepath.Join(cache, "values"))
	must(t, err)
	if len(kept) == 0 || strings.Contains(string(kept), "heronish") || strings.Contains(string(kept), "withheldish") {
		t.Errorf("the cache holds %q", kept)
	}
}
