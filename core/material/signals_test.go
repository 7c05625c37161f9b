package material

import (
	"testing"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestEditedCredentialFileKeepsItsLanguage(t *testing.T) {
	files := ExcludedFiles(&evidence.Change{Files: []evidence.File{
		{Path: ".env", Status: report.Modified, Excluded: evidence.Credential}, {Path: "go.sum", Status: report.Modified, Excluded: "lockfile"},
	}})
	if len(files) != 2 || files[0].Language != sdk.Credential || files[1].Language != sdk.Excluded {
		t.Errorf("got %+v", files)
	}
}
