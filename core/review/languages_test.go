package review

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
)

func TestLanguagesWithoutChecks(t *testing.T) {
	files := []evidence.File{{Path: "vendor/x.lua", Excluded: evidence.Vendored}}
	for path := range strings.FieldsSeq("a.go a.php a.cs b.cs a.lua a.ML README.md LICENSE .gitignore go.mod bin/deploy") {
		files = append(files, evidence.File{Path: path, Hunks: 1})
	}
	if got := strings.Join(LanguagesWithoutChecks(files), ", "); got != "*.ml, csharp, files with no extension, lua" {
		t.Errorf("got %s", got)
	}
}
