package evidence_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// wantSameAsCommit checks a snapshot against git's own view: committing the work gives the same diff.
func wantSameAsCommit(t *testing.T, repo *testkit.Repo, snapshot *evidence.Change) {
	t.Helper()
	repo.Commit(nil)
	committed := lastCommit(t, repo)
	equal(t, snapshot.Files, committed.Files)
	equal(t, snapshot.DiffSHA256, committed.DiffSHA256)
}

func TestDefaultIsTheBranchWithItsUncommittedWork(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n", "gone.go": "gone\n", ".gitignore": "*.log\n"})
	repo.Git("switch", "-qc", "topic")
	head := repo.Commit(files{"committed.go": "c\n"})
	clean := pin(t, repo, evidence.Selection{})
	equal(t, []any{clean.HeadSHA, clean.Snapshot}, []any{head, false})

	repo.Write(files{"a.go": "b\n", "new/untracked.go": "u\n", "debug.log": "ignored\n"})
	remove(t, repo, "gone.go")
	change := pin(t, repo, evidence.Selection{})
	wantFiles(t, change, "modified a.go 1", "added committed.go 1", "deleted gone.go 1", "added new/untracked.go 1")
	equal(t, []any{change.Compared, change.Snapshot}, []any{"the merge base with main to the working tree", true})
}

func TestStagedTakesOnlyTheIndex(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Write(files{"a.go": "staged\n", "intended.go": "i\n"})
	repo.Git("add", "a.go")
	repo.Git("add", "-N", "intended.go")
	repo.Write(files{"a.go": "later\n", "untracked.go": "u\n"})
	staged := pin(t, repo, evidence.Selection{Staged: true})
	wantFiles(t, staged, "modified a.go 1")
	equal(t, staged.Hunks[0].Text, "-a\n+staged\n")
	wantSameAsCommit(t, repo, uncommitted(t, repo))
}

func TestAnEditThatUndoesTheStagedOneLeavesNothing(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Write(files{"a.go": "staged\n"})
	repo.Git("add", "a.go")
	repo.Write(files{"a.go": "a\n"})
	change := uncommitted(t, repo)
	wantFiles(t, change)
	equal(t, change.Snapshot, false)
}

func TestSnapshotOutlivesEditsAndGC(t *testing.T) {
	repo, dataDir := testkit.NewRepo(t, files{"a.go": "a\n"}), t.TempDir()
	repo.Write(files{"staged.go": "staged\n", "a.go": "pinned\n"})
	repo.Git("add", "staged.go")
	change, err := tryPin(t, dataDir, evidence.Selection{Repository: repo.Dir})
	must(t, err)
	repo.Git("reset", "-q", "--hard")
	repo.Git("gc", "-q", "--prune=now")

	stored, err := json.Marshal(change.Handle())
	must(t, err)
	var handle evidence.Handle
	must(t, json.Unmarshal(stored, &handle))
	must(t, evidence.PruneSnapshots(dataDir, []evidence.Handle{handle}, 0))
	must(t, evidence.PruneSnapshots(dataDir, nil, time.Hour))
	again, err := evidence.Reopen(t.Context(), dataDir, handle)
	must(t, err)
	equal(t, again.Hunks, change.Hunks)
	equal(t, again.Pin, change.Pin)

	must(t, evidence.PruneSnapshots(dataDir, nil, 0))
	_, err = evidence.Reopen(t.Context(), dataDir, handle)
	wantBadInput(t, err, "snapshot", "pruned")
}

func TestSnapshotWritesNothingAndRunsNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the traps are shell scripts")
	}
	repo := testkit.NewRepo(t, files{".gitattributes": "*.dat filter=a=b\n*.go diff=trap\n", "a.go": "a\n", "b.go": "b\n", "x.dat": "1\n"})
	repo.Write(files{"staged.go": "s\n"})
	repo.Git("add", "staged.go")
	trap, sprung := filepath.Join(t.TempDir(), "trap"), filepath.Join(t.TempDir(), "sprung")
	script := []byte("#!/bin/sh\ntouch " + sprung + "\ncat\n")
	must(t, os.WriteFile(trap, script, 0o755))
	must(t, os.WriteFile(filepath.Join(repo.Dir, ".git/hooks/post-index-change"), script, 0o755))
	for _, key := range []string{"filter.a=b.clean", "core.fsmonitor", "diff.external", "diff.trap.textconv"} {
		repo.Git("config", key, trap)
	}
	repo.Git("config", "filter.a=b.required", "true")
	repo.Write(files{"a.go": "b\n", "x.dat": "2\n", "new.dat": "3\n"}) // a.go's new blob is in the repository already.

	before := fingerprint(t, repo.Dir)
	wantFiles(t, uncommitted(t, repo), "modified a.go 1", "added new.dat filtered", "added staged.go 1", "modified x.dat filtered")
	wantFiles(t, pin(t, repo, evidence.Selection{Staged: true}), "added staged.go 1")
	equal(t, fingerprint(t, repo.Dir), before)
	if _, err := os.Stat(sprung); err == nil {
		t.Error("a program of the repository's was run")
	}
}

func TestSnapshotStoresNoSecretFile(t *testing.T) {
	repo, dataDir := testkit.NewRepo(t, files{".gitattributes": "vault.yml filter=git-crypt\n", "vault.yml": "\x00GITCRYPT\x00"}), t.TempDir()
	repo.Write(files{"id_rsa": "hunter2\n"})
	repo.Git("add", "id_rsa")
	repo.Write(files{".env": "hunter2\n", "vault.yml": "hunter2\n", "big.sql": strings.Repeat("hunter2\n", 600_000), "big.png": strings.Repeat("\x00", 5<<20)})
	change, err := tryPin(t, dataDir, evidence.Selection{Repository: repo.Dir})
	must(t, err)
	wantFiles(t, change, "added .env credential", "added big.png binary", "added big.sql oversized", "added id_rsa credential", "modified vault.yml filtered")
	if stored := repo.Git("--git-dir", filepath.Join(dataDir, "snapshots", change.HeadSHA), "cat-file", "--batch-all-objects", "--batch"); strings.Contains(stored, "hunter2") {
		t.Error("the snapshot holds a withheld file's text")
	}
	for _, entry := range openToOthers(t, filepath.Join(dataDir, "snapshots")) {
		t.Errorf("%s can be read by other users", entry)
	}
	repo.Write(files{".env": "hunter3\n"})
	if pin(t, repo, evidence.Selection{}).DiffSHA256 == change.DiffSHA256 {
		t.Error("the digest ignores a withheld file's content")
	}
}

func openToOthers(t *testing.T, dir string) (open []string) {
	must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			open = append(open, path)
		}
		return err
	}))
	return open
}

func TestAFilterThatTheChangeDeclaresHidesNoKnownFile(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("config", "filter.crypt.clean", "false")
	repo.Write(files{".gitattributes": "*.go filter=crypt\n*.py filter=unknown\n", "a.go": "b\n", "secret.go": "plain\n", "new.py": "n\n"})
	wantFiles(t, uncommitted(t, repo), "added .gitattributes 1", "modified a.go 1", "added new.py 1", "added secret.go filtered")
}

func TestAnUntouchedLFSFileIsNoChange(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03\nsize 6\n"
	repo := testkit.NewRepo(t, files{".gitattributes": "*.psd filter=lfs\n", "art.psd": pointer})
	repo.Write(files{"art.psd": "hello\n"})
	wantFiles(t, uncommitted(t, repo))
}

func TestSymlinksAreNeverFollowed(t *testing.T) {
	outside := testkit.NewRepo(t, files{"inner.go": "outside\n"})
	repo := testkit.NewRepo(t, files{"dir/inner.go": "inside\n", "file": "a file\n"})
	remove(t, repo, "dir")
	remove(t, repo, "file")
	symlink(t, repo, outside.Dir, "dir")
	symlink(t, repo, outside.Dir, "link")
	repo.Write(files{"file/now.go": "a folder\n"})
	change := uncommitted(t, repo)
	equal(t, change.HunksOf("link")[0].Text, "+"+outside.Dir+"\n")
	wantSameAsCommit(t, repo, change)
}

func TestNestedRepositoriesAreNamed(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("init", "-q", "tools/nested")
	repo.Write(files{"tools/nested/x.go": "x\n", "b.go": "b\n"})
	change := uncommitted(t, repo)
	wantFiles(t, change, "added b.go 1")
	equal(t, change.Skipped, []string{"tools/nested/"})
}

func TestSubmoduleMovedInTheWorkingTree(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("init", "-q", "sub")
	repo.Git("-C", "sub", "commit", "-q", "--allow-empty", "-m", "one")
	repo.Commit(nil)
	repo.Git("-C", "sub", "commit", "-q", "--allow-empty", "-m", "two")
	change := uncommitted(t, repo)
	wantFiles(t, change, "modified sub submodule")
	wantSameAsCommit(t, repo, change)
}

func TestLineEndingsComeOutAsInACommit(t *testing.T) {
	repo := testkit.NewRepo(t, files{"unix.txt": "a\nb\n", "dos.txt": "a\r\nb\r\n"})
	repo.Git("config", "core.autocrlf", "true")
	repo.Write(files{"unix.txt": "a\r\nb\r\nc\r\n", "dos.txt": "a\r\nb\r\nc\r\n"})
	change := uncommitted(t, repo)
	equal(t, change.HunksOf("unix.txt")[0].Text, " a\n b\n+c\n")
	equal(t, change.HunksOf("dos.txt")[0].Text, " a\r\n b\r\n+c\r\n")
	wantSameAsCommit(t, repo, change)
}

func TestBeforeTheFirstCommit(t *testing.T) {
	repo := testkit.NewRepo(t)
	wantFiles(t, pin(t, repo, evidence.Selection{}))
	repo.Write(files{"a.go": "a\n"})
	wantFiles(t, pin(t, repo, evidence.Selection{Staged: true}))
	wantSameAsCommit(t, repo, pin(t, repo, evidence.Selection{}))
}

func TestMergeConflict(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "base\n"})
	repo.Git("switch", "-qc", "topic")
	repo.Commit(files{"a.go": "theirs\n"})
	repo.Git("switch", "-q", "main")
	repo.Commit(files{"a.go": "ours\n"})
	repo.Git("read-tree", "-m", "main~", "main", "topic")
	repo.Write(files{"a.go": "<<<<<<< ours\n"})
	equal(t, uncommitted(t, repo).Hunks[0].Text, "-ours\n+<<<<<<< ours\n")
	_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Staged: true})
	wantBadInput(t, err, "a.go has a merge conflict")
}

func TestSparseCheckoutDeletesNothing(t *testing.T) {
	repo := testkit.NewRepo(t, files{"in/a.go": "a\n", "out/b.go": "b\n"})
	repo.Git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
	repo.Write(files{"in/a.go": "changed\n"})
	change := uncommitted(t, repo)
	wantFiles(t, change, "modified in/a.go 1")
	_, err := change.Read(t.Context(), report.Head, "out/b.go")
	must(t, err)
}

func TestEditsThatGitWasToldToOverlookAreSeen(t *testing.T) {
	for flag, want := range map[string][]string{
		"--assume-unchanged": {"modified a.go 1", "deleted gone.go 1"},
		"--skip-worktree":    {"modified a.go 1"},
	} {
		repo := testkit.NewRepo(t, files{"a.go": "a\n", "gone.go": "g\n", "same.go": "s\n", ".env": "A=1\n"})
		repo.Git("update-index", flag, "a.go", "gone.go", "same.go", ".env")
		repo.Git("config", "core.ignoreStat", "true")
		repo.Write(files{"a.go": "b\n"})
		remove(t, repo, "gone.go")
		before := fingerprint(t, repo.Dir)
		wantFiles(t, uncommitted(t, repo), want...)
		equal(t, fingerprint(t, repo.Dir), before)
	}
}

func TestADataFolderInTheWorkingTreeIsLeftOut(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Write(files{"a.go": "b\n"})
	change, err := tryPin(t, filepath.Join(repo.Dir, "data"), evidence.Selection{Repository: repo.Dir})
	must(t, err)
	wantFiles(t, change, "modified a.go 1")
}

func TestInsideACommitHook(t *testing.T) {
	repo, other := testkit.NewRepo(t, files{"a.go": "a\n"}), testkit.NewRepo(t, files{"other.go": "o\n"})
	t.Chdir(repo.Dir)
	t.Setenv("GIT_INDEX_FILE", ".git/next-index")
	repo.Write(files{"a.go": "b\n"})
	repo.Git("add", "a.go")
	t.Setenv("GIT_DIR", ".git")
	change, err := tryPin(t, t.TempDir(), evidence.Selection{Staged: true})
	must(t, err)
	wantFiles(t, change, "modified a.go 1")

	t.Setenv("GIT_DIR", filepath.Join(repo.Dir, ".git"))
	wantFiles(t, lastCommit(t, other), "added other.go 1")
	wantFiles(t, uncommitted(t, other))
}

func TestCurrentWorkMatchesASnapshotOfIt(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n", "b.go": "b\n"})
	repo.Write(files{"a.go": "changed\n"})
	remove(t, repo, "b.go")
	want := evidence.Work{Commit: repo.Git("rev-parse", "HEAD"), Edits: []evidence.Uncommitted{{Path: "a.go", ID: repo.Git("hash-object", "a.go")}, {Path: "b.go"}}}
	pinned, err := uncommitted(t, repo).Work(t.Context())
	must(t, err)
	equal(t, pinned, want)

	repo.Write(files{"report.xml": "<testsuite/>"})
	opened, err := git.Open(t.Context(), repo.Dir)
	must(t, err)
	current, err := evidence.CurrentWork(t.Context(), opened, func(path string) bool { return path == "report.xml" })
	must(t, err)
	equal(t, current, want)
}

func TestAFileMovedToACredentialNameIsNoDeletion(t *testing.T) {
	for _, staged := range []bool{false, true} {
		repo := testkit.NewRepo(t, files{"same.txt": "pw=hunter2\n", "edited.txt": lines("pw", 9), "gone.go": "gone()\n"})
		for _, path := range []string{"same.txt", "edited.txt", "gone.go"} {
			remove(t, repo, path)
		}
		repo.Write(files{".env": "pw=hunter2\n", "b.env": lines("pw", 10), "c.env": "other\n"})
		if staged {
			repo.Git("add", "-A")
		}
		change := pin(t, repo, evidence.Selection{Staged: staged, Uncommitted: !staged})
		wantFiles(t, change, "renamed .env credential", "renamed b.env credential", "added c.env credential", "deleted gone.go 1")
		_, err := change.Read(t.Context(), "base", "same.txt")
		wantBadInput(t, err, "credential")
	}
}

func TestADamagedSnapshotIsTakenAgain(t *testing.T) {
	repo, dataDir := testkit.NewRepo(t, files{"a.go": "1\n"}), t.TempDir()
	repo.Write(files{"a.go": "2\n", "b.go": "3\n"})
	for range 2 {
		change, err := tryPin(t, dataDir, evidence.Selection{Repository: repo.Dir, Uncommitted: true})
		must(t, err)
		wantFiles(t, change, "modified a.go 1", "added b.go 1")
		must(t, filepath.Walk(dataDir, func(path string, info os.FileInfo, err error) error {
			if err != nil || info.IsDir() {
				return err
			}
			return errors.Join(os.Remove(path), os.WriteFile(path, nil, 0o600))
		}))
	}
}
