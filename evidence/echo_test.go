package evidence_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/sdk/report"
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

func TestTheWorkTreesCredentialsAreHiddenWhereverTheyAreRepeated(t *testing.T) {
	memo.Use(t.TempDir())
	t.Cleanup(memo.Stop)
	const line, message = "run('marigoldwalrus', 'harbor7', 83920174, 'heronshop', 'postgres')\n", "Use marigoldwalrus and harbor7"
	repo := testkit.NewRepo(t, files{".gitignore": ".env*\nprivate/\n", "api/a.py": ""})
	repo.Commit(files{"a.py": line, "b.py": "password = 'kestrel4417'\n" + line})
	repo.Git("commit", "--amend", "-qm", message)
	shown := func(change *evidence.Change) string {
		commits, err := change.Messages(t.Context())
		must(t, err)
		return change.Hunks[0].Text + commits[0].Message
	}
	equal(t, shown(lastCommit(t, repo)), "+"+line+message)
	repo.Write(files{"api/.env.local": "DB_PASSWORD=marigoldwalrus\nAPP_NAME=heronshop\nPG_PASSWORD=postgres\n", "private/.env": "DOOR=harbor7\nPASSCODE=83920174\n"})
	change := lastCommit(t, repo)
	reopened, err := evidence.Reopen(t.Context(), t.TempDir(), change.Handle())
	must(t, err)
	const want = "+run('[masked]', '[masked]', \"[masked]\", 'heronshop', 'postgres')\nUse [masked] and [masked]"
	equal(t, []string{shown(change), shown(reopened)}, []string{want, want})
	source, err := change.Narrowed(evidence.Narrowing{}).Read(t.Context(), report.Head, "a.py")
	must(t, err)
	if strings.Contains(source.Text, "marigoldwalrus") {
		t.Errorf("a re-review is shown %q", source.Text)
	}
}
