package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAnUnchangedBlankLineEndsAPassage(t *testing.T) {
	change := lastCommit(t, testkit.NewRepo(t, files{"a.py": "def f():\n    a()\n\n    b()\n"}, files{"a.py": "def f():\n    c()\n\n    d()\n"}))
	if passages, _ := change.Passages(change.Files[0], ""); len(passages) != 2 {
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
		passages, _ := change.Passages(file, "")
		all = append(all, passages...)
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
