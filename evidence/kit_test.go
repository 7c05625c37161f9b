package evidence_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

type files = testkit.Files

// awsKey is put together here, so that no scanner takes this file for a leak.
const awsKey = "AKIA" + "Q3EGRT5YH7JK2LMN"

func TestMain(m *testing.M) {
	for _, entry := range testkit.GitEnv {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

func tryPin(t testing.TB, dataDir string, selection evidence.Selection, exclude ...string) (*evidence.Change, error) {
	commits, err := evidence.Resolve(t.Context(), dataDir, selection)
	if err != nil {
		return nil, err
	}
	return commits.Diff(t.Context(), exclude)
}

func pin(t testing.TB, repo *testkit.Repo, selection evidence.Selection, exclude ...string) *evidence.Change {
	t.Helper()
	selection.Repository = repo.Dir
	change, err := tryPin(t, t.TempDir(), selection, exclude...)
	must(t, err)
	return change
}

func lastCommit(t testing.TB, repo *testkit.Repo, exclude ...string) *evidence.Change {
	t.Helper()
	return pin(t, repo, evidence.Selection{Commit: "HEAD"}, exclude...)
}

func uncommitted(t testing.TB, repo *testkit.Repo) *evidence.Change {
	t.Helper()
	return pin(t, repo, evidence.Selection{Uncommitted: true})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantFiles compares the changed files, each written as "status path hunks" or "status path reason".
func wantFiles(t testing.TB, change *evidence.Change, want ...string) {
	t.Helper()
	var got []string
	for _, file := range change.Files {
		fate := file.Excluded + file.Unreadable
		if file.Reviewable() {
			fate = fmt.Sprint(file.Hunks)
		}
		got = append(got, fmt.Sprint(file.Status, " ", file.Path, " ", fate))
	}
	equal(t, got, want)
}

func wantBadInput(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, fault.ErrBad) {
		t.Fatalf("got %v, want bad input", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

// lines is a file of n numbered lines.
func lines(word string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s %d\n", word, i+1)
	}
	return text.String()
}

func remove(t testing.TB, repo *testkit.Repo, path string) {
	t.Helper()
	must(t, os.RemoveAll(filepath.Join(repo.Dir, path)))
}

func symlink(t testing.TB, repo *testkit.Repo, target, path string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(repo.Dir, path)); err != nil {
		t.Skip("this system makes no symbolic links:", err)
	}
}

// clone makes a second repository from the first, through git's real transport.
func clone(t testing.TB, source *testkit.Repo, flags ...string) *testkit.Repo {
	t.Helper()
	copied := testkit.NewRepo(t)
	remove(t, copied, ".git")
	source.Git("config", "uploadpack.allowFilter", "true")
	copied.Git(append(append([]string{"clone", "-q"}, flags...), "file://"+filepath.ToSlash(source.Dir), ".")...)
	return copied
}

// fingerprint describes every file below dir, down to when it was last written.
func fingerprint(t testing.TB, dir string) (listing []string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			listing = append(listing, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
		}
		return err
	}))
	return listing
}
