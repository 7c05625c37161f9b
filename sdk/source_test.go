package sdk_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk"
)

// A new project builds from the copy alone, so that must hold every file of each package that the SDK imports.
func TestSourceIsWhole(t *testing.T) {
	for folders := []string{"."}; len(folders) > 0; folders = folders[1:] {
		names, _ := fs.Glob(os.DirFS("."), path.Join(folders[0], "*.go"))
		for _, name := range names {
			if name == "source.go" || strings.HasSuffix(name, "_test.go") {
				continue
			}
			code, err := sdk.Source.ReadFile(name)
			if err != nil {
				t.Fatalf("add it to sdk.Source: %v", err)
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, code, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, imported := range file.Imports {
				if folder, ok := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), "github.com/qa-orch/qa-orch/sdk/"); ok {
					folders = append(folders, folder)
				}
			}
		}
	}
}
