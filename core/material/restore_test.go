package material

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestFormat1KeepsSettingsThatAreRefusedToday(t *testing.T) {
	const settings = "exclude: [a.py]\nrules: [{rule_id: home, text: No., pattern: 'rm $HOME'}]\ndismissed: [{fingerprint: ab, reason: Meant.}]\n"
	repo := testkit.NewRepo(t, testkit.Files{config.RepositoryFile: settings}, testkit.Files{"a.py": "a = 1\n"})
	commits, err := evidence.Resolve(t.Context(), t.TempDir(), evidence.Selection{Repository: repo.Dir, Commit: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	change, obeyed, err := diffAsReviewed(t.Context(), commits, &review.Review{SchemaVersion: 1, Context: &evidence.Context{}})
	if err != nil || change.Files[0].Reviewable() || len(obeyed.Rules) != 1 || obeyed.dismissals()["ab"] != "Meant." {
		t.Errorf("got %+v, %v", obeyed, err)
	}
}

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
