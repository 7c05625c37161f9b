//go:build cgo

package syntax_test

import (
	"testing"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
)

func TestTheTableKnowsWhichLanguagesHaveAGrammar(t *testing.T) {
	for _, name := range language.Names(func(*language.Language) bool { return true }) {
		if said, has := language.Named(name).IsParsed(), syntax.Kinds(name) != nil; said != has {
			t.Errorf("%s: frames %v, grammar %v", name, said, has)
		}
	}
}
