package testhistory

import "testing"

func TestPruningKeepsTheDefaultBranch(t *testing.T) {
	for trunk, base := range map[string]string{"main": "", "trunk": "trunk", "develop": ""} {
		f := newFixture(t)
		for _, results := range []string{"a:P", "a:F", "a:P b:P"} {
			f.record(results, Origin{Branch: trunk, BaseBranch: base, Commit: results})
		}
		for _, branch := range []string{"one", "two", "three"} {
			f.record("a:P", Origin{Branch: branch, BaseBranch: trunk, Commit: branch})
		}
		equal(t, must(f.Prune(t.Context(), PruneRequest{CycleScope: f.cycle(), Keep: new(2)})), Pruned{Removed: 2, Kept: 4})
		equal(t, must(f.Runs(t.Context(), RunsRequest{CycleScope: f.cycle(), Branch: trunk})).Total, 2)
	}
}
