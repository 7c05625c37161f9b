//go:build unix

package faults_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestADamagedCacheCostsAReviewOnlyTime(t *testing.T) {
	skipUnlessThorough(t)
	u := newUser(t)
	u.cache = t.TempDir()
	u.Write(testkit.Files{"new.py": "breakpoint()\n"})
	u.start("review", "--uncommitted").expect(1, "leftover-debugger")
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte {
			if len(data) > 1000 { // The code, and not its seal.
				clear(data[100:1000])
			}
			return data
		},
	} {
		if damageFiles(t, u.cache, damage) == 0 {
			t.Fatal("nothing is cached")
		}
		u.start("review", "--uncommitted", "--json").expect(1, "checks_only", "leftover-debugger")
	}
}

func damageFiles(t *testing.T, folder string, damage func([]byte) []byte) (count int) {
	must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if count++; err != nil {
			return err
		}
		must(t, os.Chmod(path, 0o600))
		return os.WriteFile(path, damage(data), 0o600)
	}))
	return count
}

func TestADamagedSnapshotIsNamedOrTakenAgain(t *testing.T) {
	u := newUser(t)
	u.Write(testkit.Files{"new.py": "x = 1\n"})
	first := u.run("review", "--uncommitted", "--json")
	damageFiles(t, filepath.Join(u.data, "snapshots", decode[review.Review](first).Change.HeadSHA), func(data []byte) []byte { return data[:len(data)/2] })
	u.start("verify", u.file("review.json", first.stdout.String())).expect(2, "snapshot")
	u.start("review", "--uncommitted").expect(0, "new.py")
}

func TestForcePushAndGarbageCollectionUnderALiveReview(t *testing.T) {
	u := newUser(t)
	head, server := u.Git("rev-parse", "HEAD"), u.serve()
	id := startReview(server)

	u.Git("reset", "-q", "--hard", "HEAD~")
	u.Commit(testkit.Files{"cart.py": "total = 3\n"})
	read := fmt.Sprintf(`{"run_id": %q, "refs": ["head:cart.py:1"]}`, id)
	if text := u.serve().Call("read_qa_evidence", read).Text(); !strings.Contains(text, "total = 2") {
		t.Errorf("after the rewrite, the review reads %s", text)
	}

	backup := filepath.Join(t.TempDir(), "backup")
	u.Git("branch", "old", head)
	u.Git("clone", "-q", "--bare", "--no-hardlinks", u.Dir, backup)
	u.Git("branch", "-qD", "old")
	u.Git("update-ref", "-d", "ORIG_HEAD")
	u.Git("reflog", "expire", "--expire=now", "--all")
	u.Git("gc", "-q", "--prune=now")
	fresh := u.serve()
	for _, call := range [][2]string{{"read_qa_evidence", read}, {"advance_qa_orchestration", reportFinding(id)}} {
		if result := fresh.Call(call[0], call[1]); !result.IsError || !strings.Contains(result.Text(), "git fetch origin "+head) {
			t.Errorf("after the collection, %s gives %s", call[0], result.Text())
		}
	}
	search := server.Call("read_qa_evidence", fmt.Sprintf(`{"run_id": %q, "search": "total"}`, id)).Text()
	if !strings.Contains(search, "total = 2") && !strings.Contains(search, "git fetch origin "+head) {
		t.Errorf("the first server's search gives neither the pinned text nor the cause: %s", search)
	}

	u.Git("fetch", "-q", backup, "old")
	testkit.Expect[mcp.View](fresh, "advance_qa_orchestration", reportFinding(id))
	confirmFinding(fresh, id)
	u.run("verify", u.file("review.json", u.run("reviews", "show", id, "--json").stdout.String()))
}
