package proof

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

func TestTheCommandShownIsTheOneThatRan(t *testing.T) {
	lab := &Lab{workspace: &workspace{scratch: t.TempDir()}}
	for want, r := range map[string]testRunner{
		`make test test -v -v '' 'a b'`: {one: []string{"make", "test", "test", "-v", "-v", "", "a b"}},
		`npx vitest run ./a.test.ts`:    {Runner: testreport.Vitest, one: []string{"run", "./a.test.ts"}},
		`go test ./a '-run=^TestA$'`:    {Runner: testreport.GoTest, one: []string{"./a", "-run=^TestA$"}},
	} {
		if r.lab = lab; r.display() != want {
			t.Errorf("got %s, want %s", r.display(), want)
		}
	}
}
