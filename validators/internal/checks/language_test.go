package checks

import (
	"testing"

	"github.com/qa-orch/qa-orch/sdk/language"
)

func TestTheTableKnowsWhichLanguagesHaveChecks(t *testing.T) {
	for _, name := range language.Names(func(*language.Language) bool { return true }) {
		kind := languagesByName[name]
		if said, has := language.Named(name).Role == language.Checked, kind != 0 && kind != prose; said != has {
			t.Errorf("%s: checked by the table %v, by the checks %v", name, said, has)
		}
	}
}
