package evidence_test

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestDetachedWorkGoesOnThroughARewrite(t *testing.T) {
	const amend = "commit --allow-empty --amend -m Reworded"
	for steps, want := range map[string]bool{
		amend:                                    true,
		"commit --allow-empty -m More; " + amend: true,
		amend + "; branch kept; checkout other; checkout --detach kept; commit --amend -m Again": true,
		"rebase other": true,
		"switch -c named; rebase other; checkout --detach": true,
		"reset --soft HEAD~1":                              true,
		"reset --soft main; commit -m Squashed":            true,
		"checkout --detach other":                          false,
		"checkout --detach other; " + amend:                false,
		"reset --hard other":                               false,
		"rebase other; checkout --detach other":            false,
		"rebase other third; checkout --detach":            false,
		"reset --hard HEAD~1; checkout --detach other":     false,
	} {
		t.Run(steps, func(t *testing.T) {
			repo := testkit.NewRepo(t, testkit.Files{"a.py": "run()\n"})
			for _, branch := range []string{"other", "third"} {
				repo.Git("switch", "-qc", branch, "main")
				repo.Commit(testkit.Files{branch: "x\n"})
			}
			repo.Git("checkout", "-q", "--detach", "main")
			repo.Commit(testkit.Files{"a.py": "bug()\n"})
			here := func() evidence.Lineage { return evidence.Lineage{Commit: repo.Git("rev-parse", "HEAD")} }
			reviewed := here()
			for step := range strings.SplitSeq(steps, ";") {
				repo.Git(strings.Fields(step)...)
			}
			if got := here().Continues(t.Context(), repo.Dir)(reviewed); got != want {
				t.Errorf("got %v", got)
			}
		})
	}
}
