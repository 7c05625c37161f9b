package evidence_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// forked has a branch topic, checked out, and a main that has moved on since.
func forked(t *testing.T) *testkit.Repo {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("branch", "topic")
	repo.Commit(files{"main.go": "main\n"})
	repo.Git("switch", "-q", "topic")
	repo.Commit(files{"topic.go": "topic\n"})
	return repo
}

func TestABranchIsComparedFromItsMergeBase(t *testing.T) {
	repo := forked(t)
	for _, selection := range []evidence.Selection{{}, {Base: "main"}, {Head: "topic"}, {Base: "main", Head: "topic"}} {
		change := pin(t, repo, selection)
		wantFiles(t, change, "added topic.go 1")
		equal(t, []string{change.BaseSHA, change.HeadSHA, change.TargetSHA}, strings.Fields(repo.Git("rev-parse", "main~", "topic", "main")))
	}
	wantFiles(t, pin(t, clone(t, repo, "--bare"), evidence.Selection{}), "added topic.go 1")
}

func TestOriginsDefaultBranchComesFirst(t *testing.T) {
	origin := forked(t)
	repo := clone(t, origin)
	repo.Git("switch", "-qc", "main")
	repo.Commit(files{"local.go": "l\n"})
	repo.Git("remote", "set-url", "origin", "https://user:hunter2@example.com/team/app.git")
	change := pin(t, repo, evidence.Selection{})
	wantFiles(t, change, "added local.go 1")
	equal(t, change.Compared, "the merge base with origin/topic to the working tree")
	equal(t, change.Repository, "https://example.com/team/app.git")
}

func TestABranchIsNotItsOwnBase(t *testing.T) {
	for flag, want := range map[string]string{"--no-single-branch": "give origin/main as base", "--single-branch": "fetches no other"} {
		repo := clone(t, forked(t), flag)
		if _, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", flag, err)
		}
		repo.Git("switch", "-qc", "next")
		wantFiles(t, pin(t, repo, evidence.Selection{}))
	}
}

func TestAUsualNameIsNotItsOwnBaseWhereThatLeavesNothing(t *testing.T) {
	origin := forked(t)
	for _, name := range []string{"dev", "develop", "trunk"} {
		origin.Git("branch", "-m", name)
		repo := clone(t, origin)
		for _, head := range []string{"", name} {
			_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Head: head})
			wantBadInput(t, err, "give origin/main as base")
		}
		wantFiles(t, pin(t, repo, evidence.Selection{Base: "origin/" + name}))
		repo.Write(files{"edit.go": "e\n"})
		wantFiles(t, pin(t, repo, evidence.Selection{}), "added edit.go 1")
	}
}

func TestANameOfTwoCommitsIsRefused(t *testing.T) {
	repo := forked(t)
	repo.Git("tag", "-am", "same", "topic")
	repo.Git("tag", "main")
	repo.Git("update-ref", "refs/remotes/origin/main", "refs/heads/main")
	repo.Git("branch", "origin/main", "refs/heads/topic")
	for _, base := range []string{"main", "main~1", "origin/main"} {
		if _, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Base: base}); err == nil || !strings.Contains(err.Error(), "names both") {
			t.Errorf("%s: got %v", base, err)
		}
	}
	wantFiles(t, pin(t, repo, evidence.Selection{Base: "refs/heads/main", Head: "topic"}), "added topic.go 1")
}

func TestOneCommit(t *testing.T) {
	repo := forked(t)
	repo.Git("merge", "-q", "--no-edit", "main")
	repo.Git("tag", "-am", "first", "v1", "main~")
	wantFiles(t, lastCommit(t, repo), "added main.go 1")
	wantFiles(t, pin(t, repo, evidence.Selection{Commit: "v1"}), "added a.go 1")
}

func TestALinkedWorkTreeHasItsOwnHead(t *testing.T) {
	repo, linked := forked(t), filepath.Join(t.TempDir(), "linked: tree")
	repo.Git("worktree", "add", "-q", "-b", "other", linked, "main")
	testkit.WriteFile(t, filepath.Join(linked, "sub", "linked.go"), "l\n")
	change, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: filepath.Join(linked, "sub")})
	must(t, err)
	wantFiles(t, change, "added sub/linked.go 1")
}

func TestSHA256Repository(t *testing.T) {
	repo := testkit.NewRepo(t)
	remove(t, repo, ".git")
	repo.Git("init", "-q", "-b", "main", "--object-format=sha256")
	repo.Commit(files{"a.go": "a\n"})
	wantFiles(t, lastCommit(t, repo), "added a.go 1")
	repo.Write(files{"a.go": "b\n"})
	wantSameAsCommit(t, repo, uncommitted(t, repo))
}

func TestBadSelections(t *testing.T) {
	repo := forked(t)
	repo.Git("branch", "unrelated", repo.Git("commit-tree", "-m", "root", "HEAD^{tree}"))
	shallow := clone(t, repo, "--depth=1", "--no-single-branch")
	trunk := testkit.NewRepo(t, files{"a": "a"})
	trunk.Git("branch", "-m", "trunk")
	for want, selection := range map[string]evidence.Selection{
		"not in a git repository":   {Repository: t.TempDir()},
		"is not a folder":           {Repository: filepath.Join(repo.Dir, "a.go")},
		`the nearest ref is "main"`: {Repository: repo.Dir, Base: "mian"},
		"is not a commit":           {Repository: repo.Dir, Commit: "HEAD^{tree}"},
		"starts with a dash":        {Repository: repo.Dir, Head: "--output=/tmp/x"},
		"is not a ref":              {Repository: repo.Dir, Commit: "main\nHEAD"},
		"is a range":                {Repository: repo.Dir, Base: "main..topic"},
		"more than one way":         {Repository: repo.Dir, Base: "main", Staged: true},
		"share no history":          {Repository: repo.Dir, Base: "unrelated"},
		"outside the repository":    {Repository: repo.Dir, Paths: []string{"../x"}},
		"the nearest is topic.go":   {Repository: repo.Dir, Paths: []string{"topic.og"}},
		"no default branch":         {Repository: trunk.Dir},
		"has no working tree":       {Repository: filepath.Join(repo.Dir, ".git"), Staged: true},
		"lacks the merge base":      {Repository: shallow.Dir, Base: "origin/main"},
		"git fetch --unshallow":     {Repository: shallow.Dir, Commit: "HEAD"},
		"this clone is shallow":     {Repository: shallow.Dir, Base: "HEAD~1"},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := tryPin(t, t.TempDir(), selection)
			wantBadInput(t, err, want)
		})
	}
}

func TestAShallowCloneIsTrustedOnlyWhereItHasTheTrueMergeBase(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	repo.Git("switch", "-qc", "side")
	repo.Commit(files{"side.go": "s\n"})
	repo.Git("switch", "-q", "main")
	repo.Commit(files{"fork.go": "f\n"})
	repo.Git("switch", "-qc", "topic")
	repo.Commit(files{"topic.go": "t\n"})
	repo.Git("switch", "-q", "main")
	for range 3 {
		repo.Commit(nil)
	}
	repo.Git("merge", "-q", "--no-edit", "side") // It leads to the root by a short way, around the fork.
	selection := evidence.Selection{Base: "main", Head: "origin/topic", Repository: clone(t, repo, "--depth=3", "--no-single-branch").Dir}
	_, err := tryPin(t, t.TempDir(), selection)
	wantBadInput(t, err, "lacks the merge base")
	wantFiles(t, pin(t, clone(t, repo, "--depth=5", "--no-single-branch"), selection), "added topic.go 1")
}

func TestPathsNarrowAChange(t *testing.T) {
	repo := testkit.NewRepo(t, files{"same.md": "s\n", "old/moved.go": lines("moved", 9)})
	remove(t, repo, "old")
	repo.Commit(files{"src/a.go": "a\n", "src/[id].ts": "i\n", "lib/src/b.go": "b\n", "new/moved.go": lines("moved", 9)})
	narrowed := func(folder string, paths ...string) *evidence.Change {
		change, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: filepath.Join(repo.Dir, folder), Commit: "HEAD", Paths: paths})
		must(t, err)
		return change
	}
	wantFiles(t, narrowed("", "src/"), "added src/[id].ts 1", "added src/a.go 1")
	wantFiles(t, narrowed("", "src/[id].ts", "old"), "renamed new/moved.go 0", "added src/[id].ts 1")
	wantFiles(t, narrowed("", "b.*", filepath.Join(repo.Dir, "src", "a.go")), "added lib/src/b.go 1", "added src/a.go 1")
	wantFiles(t, narrowed("lib", "src"), "added lib/src/b.go 1")
	wantFiles(t, narrowed("", "same.md"))
	equal(t, narrowed("lib", "./src", "../new").Paths, []string{"lib/src", "new"})
	for _, slip := range []string{"src/a.og", "scr", "scr/**", "*.og"} {
		_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD", Paths: []string{"src", slip}})
		wantBadInput(t, err, `["`+slip+`"] match no file`)
	}
}

func TestSettingsChangeNoDigest(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n\n" + lines("x", 20), "old.go": lines("moved", 9)})
	remove(t, repo, "old.go")
	repo.Commit(files{"a.go": "b\n\n" + lines("x", 19), "new.go": lines("moved", 9)})
	want := lastCommit(t, repo).Context(nil, nil)

	global := filepath.Join(t.TempDir(), "config")
	testkit.WriteFile(t, global, "[diff]\nexternal=false\nmnemonicPrefix=true\nnoprefix=true\ncontext=9\nrenames=false\nsuppressBlankEmpty=true\n"+
		"algorithm=patience\n[core]\nbigFileThreshold=1\n[color]\nui=always\n")
	t.Setenv("GIT_CONFIG_GLOBAL", global)
	t.Setenv("GIT_DIFF_OPTS", "--unified=0")
	t.Setenv("GIT_EXTERNAL_DIFF", "false")
	repo.Git("config", "include.path", global)
	repo.Git("replace", "HEAD:a.go", "HEAD:new.go")
	repo.Write(files{".git/info/attributes": "* -diff\n", ".gitattributes": "* binary\n"})
	equal(t, lastCommit(t, repo).Context(nil, nil), want)
}

func TestReadBase(t *testing.T) {
	repo := testkit.NewRepo(t, files{"settings.yaml": "base\n"}, files{"settings.yaml": "head\n", "new.yaml": "n\n"})
	commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	must(t, err)
	for path, want := range map[string][]byte{"settings.yaml": []byte("base\n"), "new.yaml": nil} {
		got, err := commits.ReadAt(t.Context(), commits.BaseSHA, path)
		must(t, err)
		equal(t, got, want)
	}
}

func TestReopenNoticesWhatIsLost(t *testing.T) {
	repo := forked(t)
	handle := lastCommit(t, repo).Handle()
	forged := handle
	forged.HeadSHA = handle.BaseSHA
	_, err := evidence.Reopen(t.Context(), t.TempDir(), forged)
	wantBadInput(t, err, "no longer the one")

	repo.Git("reset", "-q", "--hard", "main")
	repo.Git("reflog", "expire", "--expire=now", "--all")
	repo.Git("gc", "-q", "--prune=now")
	_, err = evidence.Reopen(t.Context(), t.TempDir(), handle)
	wantBadInput(t, err, "does not have commit "+handle.HeadSHA, "git fetch")
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	origin := testkit.NewRepo(t, files{"a.go": "old\n", "other.go": "needle too\n"}, files{"a.go": "needle\n"})
	repo := clone(t, origin, "--filter=blob:none", "--no-checkout")
	before := fingerprint(t, repo.Dir)
	_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	wantBadInput(t, err, "partial clone", "git diff --stat")
	equal(t, fingerprint(t, repo.Dir), before)

	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	repo.Git("diff", "--stat", "HEAD~", "HEAD")
	change := lastCommit(t, repo)
	matches, err := change.Search(t.Context(), "needle")
	must(t, err)
	equal(t, []int{matches.Total, matches.Unread.Missing}, []int{1, 1})
	_, err = change.Read(t.Context(), report.Head, "other.go")
	wantBadInput(t, err, "git show")
}

func TestTooManyPathsAreRefused(t *testing.T) {
	repo := testkit.NewRepo(t, files{"a.go": "a\n"})
	tree := repo.Git("write-tree")
	for range 15 { // Each round doubles the paths.
		mktree := exec.Command("git", "-C", repo.Dir, "mktree")
		mktree.Stdin = strings.NewReader("040000 tree " + tree + "\tx\n040000 tree " + tree + "\ty\n")
		output, err := mktree.Output()
		must(t, err)
		tree = strings.TrimSpace(string(output))
	}
	_, err := tryPin(t, t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: repo.Git("commit-tree", "-m", "wide", tree)})
	wantBadInput(t, err, "32768 paths", "limit of 20000")
}

// BenchmarkPin measures pinning on a clone of the repository in QA_ORCH_BENCH_REPO, from QA_ORCH_BENCH_BASE to QA_ORCH_BENCH_HEAD.
func BenchmarkPin(b *testing.B) {
	selection := evidence.Selection{Repository: os.Getenv("QA_ORCH_BENCH_REPO"), Base: os.Getenv("QA_ORCH_BENCH_BASE"), Head: os.Getenv("QA_ORCH_BENCH_HEAD")}
	if selection.Repository == "" {
		b.Skip("set QA_ORCH_BENCH_REPO")
	}
	dataDir := b.TempDir()
	for b.Loop() {
		_, err := tryPin(b, dataDir, selection)
		must(b, err)
	}
}
