package testhistory

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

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

func TestAnExportToAFileHoldsNoCopyOfItsText(t *testing.T) {
	f, path := newFixture(t), filepath.Join(t.TempDir(), "history.json")
	var results strings.Builder
	for i := range 5000 {
		results.WriteString(strings.Repeat("x", 200) + strconv.Itoa(i) + ":P ")
	}
	f.record(results.String(), Origin{})
	allocated := func(export func() (Merged, error)) int64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		must(export())
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	streamed := allocated(func() (Merged, error) { return f.Export(t.Context(), f.cycle(), io.Discard) })
	filed := allocated(func() (Merged, error) { return f.ExportFile(t.Context(), f.cycle(), path) })
	if size := must(os.Stat(path)).Size(); filed-streamed > size/2 {
		t.Errorf("a file of %d bytes took %d more than a stream", size, filed-streamed)
	}
}
