package weaktests

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/internal/names"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// helper is a function that a test may call.
type helper struct{ family, name string }

// asserts says whether the lines check anything, themselves or through the file's own functions.
func (f *file) asserts(span syntax.Span) bool {
	if _, isKnown := f.asserting[span]; !isKnown {
		f.asserting[span] = false // This ends the search where helpers call each other.
		f.asserting[span] = f.habits.asserts(f, span) || slices.ContainsFunc(f.callsIn(span), func(call syntax.Call) bool {
			function, isOwn := f.functions[lastName(call.Callee)]
			return isOwn && f.asserts(function)
		})
	}
	return f.asserting[span]
}

// outsideCalls returns what the lines call that the file does not define.
func (f *file) outsideCalls(span syntax.Span) (called []helper) {
	if f.language.Family == "go" {
		return nil // A helper can fail a test only if it is handed t, which counts already.
	}
	for _, call := range f.callsIn(span) {
		name := lastName(call.Callee)
		isTheTest := call.Span == span && call.Body != "" // A suite may define its own "it".
		if _, isOwn := f.functions[name]; !isOwn && !isTheTest {
			called = append(called, helper{f.language.Family, name})
		}
	}
	return called
}

// Helpers knows which functions of a repository's test code assert.
type Helpers struct{ asserting map[helper]bool }

// FindHelpers looks up, in sources, the functions that the tests with no assertion among signals call.
func FindHelpers(signals []Lead, sources []*names.File) Helpers {
	asserting := map[helper]bool{}
	for _, signal := range signals {
		for _, called := range signal.calls {
			asserting[called] = false
		}
	}
	if len(asserting) == 0 {
		return Helpers{}
	}
	for _, source := range sources {
		if !Covers(source.Path) || !mayDefine(source, asserting) {
			continue
		}
		f := newFile(source.Path, source.Text, source.Outline())
		for name, span := range f.functions {
			if _, isCalled := asserting[helper{f.language.Family, name}]; isCalled && f.asserts(span) {
				asserting[helper{f.language.Family, name}] = true
			}
		}
	}
	return Helpers{asserting}
}

// mayDefine saves parsing the files in which no keyword offers one of the helpers to other files.
func mayDefine(source *names.File, helpers map[helper]bool) bool {
	var before, previous string
	for _, word := range lex.Words(source.Code().Whole()) {
		if previous == "def" || previous == "function" || previous == "exports" || before == "export" || before == "def" && previous == "self" {
			if _, isCalled := helpers[helper{source.Language.Family, word}]; isCalled {
				return true
			}
		}
		before, previous = previous, word
	}
	return false
}

// Clear removes the signals of tests that assert through one of the helpers.
func (h Helpers) Clear(signals []Lead) []Lead {
	return slices.DeleteFunc(signals, func(signal Lead) bool {
		return slices.ContainsFunc(signal.calls, func(called helper) bool { return h.asserting[called] })
	})
}
