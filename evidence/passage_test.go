package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func passagesOf(t *testing.T, change *evidence.Change, path string) *evidence.FilePassages {
	t.Helper()
	all, err := change.Passages(t.Context(), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return all[path]
}

func TestTheSameEditInATwinPlaceIsAnotherPassage(t *testing.T) {
	const (
		body   = "    a()\n    b()\n    c()\n    d()\n    e()\n    f()\n"
		edited = "    a()\n    b()\n    c()\n    x()\n    d()\n    e()\n    f()\n"
	)
	digest := func(top, first, second, third string) string {
		text := func(first, second, third string) files {
			return files{"a.py": top + "def g():\n" + first + second + "def h():\n" + third}
		}
		change := lastCommit(t, testkit.NewRepo(t, text(body, body, body), text(first, second, third)))
		return strings.Join(passagesOf(t, change, "a.py").Digests, " ")
	}
	read := digest("", edited, body, body)
	if digest("", body, edited, body) == read || digest("", body, body, edited) == read {
		t.Error("an edit that has moved counts as read")
	}
	if digest("import os\n\n", edited, body, body) != read {
		t.Error("lines added to the base above an edit have it read again")
	}
}

func TestAnUnchangedBlankLineEndsAPassage(t *testing.T) {
	change := lastCommit(t, testkit.NewRepo(t, files{"a.py": "def f():\n    a()\n\n    b()\n"}, files{"a.py": "def f():\n    c()\n\n    d()\n"}))
	if passages := passagesOf(t, change, "a.py").Passages; len(passages) != 2 {
		t.Errorf("the passages are %v", passages)
	}
}

func TestANarrowedChangeKeepsEachLinesNumbers(t *testing.T) {
	functions := func(names string) (text string) {
		for name := range strings.FieldsSeq(names) {
			text += "def " + name + "():\n    return " + name + "\n\n"
		}
		return text
	}
	change := lastCommit(t, testkit.NewRepo(t, files{"a.py": functions("a b c d e f g h i j")}, files{"a.py": functions("x y a e f g z w j"), "b.py": functions("k l m")}))
	changed := func(c *evidence.Change) (lines []evidence.HunkLine) {
		for _, hunk := range c.Hunks {
			lines = append(lines, slices.DeleteFunc(slices.Collect(hunk.Lines()), func(l evidence.HunkLine) bool { return l.Op == ' ' })...)
		}
		return lines
	}
	var all []evidence.Passage
	for _, file := range change.Files {
		all = append(all, passagesOf(t, change, file.Path).Passages...)
	}
	if len(all) < 6 {
		t.Fatalf("the passages are %v", all)
	}
	rapid.Check(t, func(r *rapid.T) {
		var halves [2][]evidence.Passage
		for _, passage := range all {
			half := rapid.IntRange(0, 1).Draw(r, "half")
			halves[half] = append(halves[half], passage)
		}
		got := append(changed(change.Narrowed(evidence.Narrowing{Passages: halves[0]})), changed(change.Narrowed(evidence.Narrowing{Passages: halves[1]}))...)
		want := changed(change)
		if len(got) != len(want) || slices.ContainsFunc(want, func(l evidence.HunkLine) bool { return !slices.Contains(got, l) }) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}
