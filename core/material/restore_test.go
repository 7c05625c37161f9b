package material

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestOnlyFormat1PassesOverMisnamedSettings(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{misnamedFile: "exclude: [a.py]\n"}, testkit.Files{"a.py": "a = 1\n"})
	commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	r := &review.Review{SchemaVersion: 1, Context: &evidence.Context{}}
	if change, _, err := diffAsReviewed(t.Context(), commits, r); err != nil || !change.Files[0].Reviewable() {
		t.Errorf("format 1: %v", err)
	}
	r.SchemaVersion = 2
	if _, _, err := diffAsReviewed(t.Context(), commits, r); err == nil {
		t.Error("format 2 passes over the file")
	}
}
