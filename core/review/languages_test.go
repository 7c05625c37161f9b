package review

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
)

func TestLanguagesWithoutChecks(t *testing.T) {
	files := []evidence.File{{Path: "vendor/x.lua", Excluded: evidence.Vendored}}
	for path := range strings.FieldsSeq("a.go a.php b.php a.c a.ML README.md LICENSE .gitignore go.mod bin/deploy") {
		files = append(files, evidence.File{Path: path, Hunks: 1})
	}
	if got := strings.Join(LanguagesWithoutChecks(files), ", "); got != "*.ml, c, files with no extension, php" {
		t.Errorf("got %s", got)
	}
}
