package testhistory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// Each word is a commit's results in two environments, with a dot for no run.
func TestRedSinceSpansEnvironments(t *testing.T) {
	for history, want := range map[string]string{
		"PP FP FF PF PF": "1", "PP FP PF": "1", "PP FP PP PF": "3", "PP PF P. PF": "1", "PP FP .P FF": "1",
		"F. P. PF": "2 or earlier", "PF P. P. FP": "3", "FP PF": "0 or earlier", "PP FF PP": "",
	} {
		f, got := newFixture(t), ""
		var commits []string
		for i, results := range strings.Fields(history) {
			commits = append(commits, f.repo.Commit(testkit.Files{"n": fmt.Sprint(i)}))
			for place, result := range results {
				if result != '.' {
					f.record("a:"+string(result), Origin{Environment: fmt.Sprint("system", place)})
				}
			}
		}
		project := must(f.Cycles(t.Context(), CyclesRequest{Scope: f.scope()})).Project
		standing := must(f.local.Standing(t.Context(), BranchRequest{CycleScope{Scope: Scope{Project: project}}, "main"}))[0]
		if standing.RedSince != nil {
			got = fmt.Sprint(slices.Index(commits, standing.RedSince.Commit))
		}
		if standing.OrEarlier {
			got += " or earlier"
		}
		equal(t, history+": "+got, history+": "+want)
	}
}
