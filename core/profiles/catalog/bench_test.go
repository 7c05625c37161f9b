package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func goFiles(count int) []report.File {
	const function = "// Get returns a user.\nfunc Get(id int) (*User, error) {\n\treturn db.Find(\"users\", id)\n}\n\n"
	files := make([]report.File, count)
	for i := range files {
		files[i] = sdk.NewFile(fmt.Sprintf("pkg/file%d.go", i), strings.Repeat(function, 45))
		files[i].Language, files[i].HeadText = "go", ""
	}
	return files
}

// BenchmarkCheck runs the built-in checks on 4 KB, 2 MB and 20 MB, in a worker that is loaded or has to start.
func BenchmarkCheck(b *testing.B) {
	check := func(b *testing.B, c *catalog.Catalog, files []report.File) {
		if _, errs := current(b, c).Check(b.Context(), catalog.Input{Files: files, Source: catalog.Texts{}}); len(errs) > 0 {
			b.Fatal(errs)
		}
	}
	loaded := open(b, b.TempDir())
	check(b, loaded, goFiles(1))
	for _, count := range []int{1, 500, 5000} {
		files := goFiles(count)
		b.Run(fmt.Sprintf("loaded/%d", count), func(b *testing.B) {
			for b.Loop() {
				check(b, loaded, files)
			}
		})
		b.Run(fmt.Sprintf("starting/%d", count), func(b *testing.B) {
			for b.Loop() {
				c := open(b, b.TempDir())
				check(b, c, files)
				c.Close()
			}
		})
	}
}
