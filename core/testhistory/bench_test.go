package testhistory

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/reportgen"
)

func generated(b *testing.B, write func(io.Writer) error) []byte {
	var report bytes.Buffer
	if err := write(&report); err != nil {
		b.Fatal(err)
	}
	return report.Bytes()
}

func (f *fixture) importBytes(report []byte, origin Origin) {
	f.Backend = f.local
	f.mustImport(ImportRequest{Paths: []string{"-"}, Stdin: bytes.NewReader(report), Origin: origin})
}

// BenchmarkImport stores the first run of a cycle, which costs most: it also stores the names.
func BenchmarkImport(b *testing.B) {
	for _, tests := range []int{10_000, 100_000} {
		run := reportgen.Run{Tests: tests}
		for format, write := range map[string]func(io.Writer) error{"junit": run.JUnit, "go": run.GoTest} {
			b.Run(fmt.Sprint(format, "/", tests), func(b *testing.B) {
				f, report := newFixture(b), generated(b, write)
				b.ReportAllocs()
				for cycle := 0; b.Loop(); cycle++ {
					f.importBytes(report, Origin{Cycle: fmt.Sprint(cycle)})
				}
			})
		}
	}
}

// BenchmarkQuery asks a history of 200 runs of 20,000 tests, beside the import of one more.
func BenchmarkQuery(b *testing.B) {
	const runs, tests = 200, 20_000
	f := newFixture(b)
	for number := range runs {
		f.importBytes(generated(b, reportgen.Run{Tests: tests, Number: number}.JUnit), Origin{Commit: fmt.Sprintf("%040x", number)})
	}
	var size int64
	if err := f.local.store.Close(); err != nil {
		b.Fatal(err)
	}
	_ = filepath.WalkDir(f.dataDir, func(_ string, entry fs.DirEntry, err error) error {
		size += must(must(entry, err).Info()).Size()
		return nil
	})
	f.open(f.dataDir)
	f.Backend = f.local
	b.Run("failing", func(b *testing.B) {
		for b.Loop() {
			f.failing()
		}
		b.ReportMetric(float64(size)/1e6, "MB-on-disk")
	})
	b.Run("flaky", func(b *testing.B) {
		for b.Loop() {
			f.unreliable()
		}
	})
	b.Run("import", func(b *testing.B) {
		report := generated(b, reportgen.Run{Tests: tests}.JUnit)
		for b.Loop() {
			f.imports++
			f.importBytes(report, Origin{Key: fmt.Sprint(f.imports)})
		}
	})
}
