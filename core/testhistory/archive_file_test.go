package testhistory

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// exported answers with an archive that is already in memory, so that only writing it allocates.
type exported struct {
	Backend
	archive *Archive
}

func (e exported) Export(context.Context, CycleScope) (*Archive, error) { return e.archive, nil }

func TestAnExportToAFileHoldsNoCopyOfItsText(t *testing.T) {
	f, path := newFixture(t), filepath.Join(t.TempDir(), "history.json")
	f.push("a:F")
	archive := must(f.Backend.Export(t.Context(), CycleScope{Scope: Scope{Project: must(f.Cycles(t.Context(), CyclesRequest{Scope: f.cycle().Scope})).Project}}))
	archive.Cycles[0].Tests = slices.Repeat(archive.Cycles[0].Tests, 500_000)
	f.Backend = exported{archive: archive}
	took := int64(math.MaxInt64)
	for range 3 { // The count is of the whole process, in which the idle store may be closing.
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		must(f.ExportFile(t.Context(), f.cycle(), path))
		runtime.ReadMemStats(&after)
		took = min(took, int64(after.TotalAlloc-before.TotalAlloc))
	}
	if size := must(os.Stat(path)).Size(); took > size/2 {
		t.Errorf("a file of %d bytes took %d of memory", size, took)
	}
}
