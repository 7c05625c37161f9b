package git

import (
	"bufio"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestHistoryQuestions(t *testing.T) {
	source := testkit.NewRepo(t)
	first, second := source.Commit(testkit.Files{"dir/a.txt": "one\n"}), source.Commit(nil)
	source.Git("switch", "-qc", "topic/x")
	repo, err := Open(t.Context(), source.Dir)
	if err != nil {
		t.Fatal(err)
	}
	check := func(want any) func(any, error) {
		return func(got any, err error) {
			t.Helper()
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	}
	check("topic/x")(repo.Branch(t.Context()))
	check(Ref{"main", second})(repo.DefaultBranch(t.Context()))
	check([]string{second, first})(repo.Ancestors(t.Context(), second, 5))
	check([]Commit{{second, "change"}})(repo.Between(t.Context(), first, second, 5))
	check(source.Git("write-tree"))(repo.TreeID(t.Context(), first))
	check([]byte("one\n"))(repo.ReadFile(t.Context(), first, "dir/a.txt"))
	check([]byte(nil))(repo.ReadFile(t.Context(), first, "dir"))
	source.Git("switch", "-q", "--detach")
	check("")(repo.Branch(t.Context()))

	if _, err := Open(t.Context(), t.TempDir()); !errors.Is(err, ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestWithoutCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:p%40ss@example.com/a.git": "https://example.com/a.git",
		"https://token@example.com/a.git":       "https://example.com/a.git",
		"https://user:a/b#c@example.com/a.git":  "https://example.com/a.git",
		"https://example.com/a.git?token=x":     "https://example.com/a.git",
		"https://example.com/@team/a.git":       "https://example.com/@team/a.git",
		"ssh://git@example.com:22/a.git":        "ssh://git@example.com:22/a.git",
		"ssh://git:pass@example.com/a.git":      "ssh://example.com/a.git",
		"git@example.com:a.git":                 "git@example.com:a.git",
		"user:pass@example.com:a.git":           "example.com:a.git",
		`C:\work\me@home`:                       `C:\work\me@home`,
	} {
		if got := WithoutCredentials(address); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
}

func TestPathNamesAreDistinctText(t *testing.T) {
	raw := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"\xe9", `\`, "351", "134", "é"}), 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	rawOf := map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		for _, path := range rapid.SliceOfN(raw, 20, 20).Draw(t, "paths") {
			name := pathName(path)
			if other, seen := rawOf[name]; seen && other != path || !utf8.ValidString(name) {
				t.Fatalf("%q and %q are both %q", path, other, name)
			}
			rawOf[name] = path
		}
	})
}

func FuzzDiff(f *testing.F) {
	const raw = ":100644 100644 a b M\x00a.go\x00:100644 120000 a b T\x00l\x00\x00"
	f.Add(raw + "diff --git a b\n@@ -1,2 +1 @@ f\n x\n--- a\n\\ No newline\ndiff --git l\n@@ -1 +0,0 @@\n-a\ndiff --git l\n@@ -0,0 +1 @@\n+b\n")
	f.Add(":100644 100755 a a R100\x00a\x00b\x00\x00diff --git a b\nold mode\n")
	f.Fuzz(func(t *testing.T, output string) {
		stdout := bufio.NewReaderSize(strings.NewReader(output), 16)
		deltas, _ := readDeltas(stdout)
		patch := Patch{stdout: stdout}
		for _, delta := range deltas {
			hunks, err := patch.Next(delta)
			if err != nil {
				return
			}
			for _, hunk := range hunks {
				count := func(op string) int { return strings.Count("\n"+hunk.Body, "\n"+op) }
				if count(" ")+count("-") != hunk.OldCount || count(" ")+count("+") != hunk.NewCount {
					t.Errorf("the counts do not fit the body: %+v", hunk)
				}
			}
		}
	})
}
