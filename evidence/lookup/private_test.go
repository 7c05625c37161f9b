package lookup_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAPrivateNameIsNotItsPublicNamesake(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"a.js": "class R {\n  #status = 1\n  status() {\n    other.status = this.#status\n  }\n}\n"})
	repo.Commit(testkit.Files{"b.js": "r.status()\n"})
	reader := lookup.New(pin(t, repo.Dir, "HEAD"))
	for ref, want := range map[string]int{"uses:#status": 1, "uses:this.#status": 1, "uses:status": 2} {
		if answer, err := reader.Read(t.Context(), lookup.Request{Ref: ref}); err != nil || answer.Total != want {
			t.Errorf("%s: got %v and:\n%s", ref, err, answer.Text())
		}
	}
}
