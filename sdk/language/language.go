// Package language is the one table of languages: how their files and tests are named,
// how they write comments and strings, and how their names find each other.
package language

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Language is a row of the table. Its zero value stands for an unknown kind of file.
type Language struct {
	// Name is in lower case, such as "go" or "typescript".
	Name string
	// Family is shared by the languages that can call each other. It is empty for data and prose.
	Family string
	Syntax lex.Syntax
	// SharesFolder says that the files of a folder see each other with no import.
	SharesFolder bool
	// NamesReceiver says that a method reaches its siblings only through self, this or the like.
	NamesReceiver bool
	// BareCalls need no brackets.
	BareCalls bool

	// files are extensions and whole names, in lower case.
	files string
	// tests are globs of a test file's name without its extension. One that ends in a slash is a folder.
	tests string
}

var byFile = sync.OnceValue(func() map[string]*Language {
	rows := map[string]*Language{}
	all := table()
	for i := range all {
		for name := range strings.FieldsSeq(all[i].files) {
			rows[name] = &all[i]
		}
	}
	return rows
})

var unknown Language

// For returns the language of a file. The result is shared, and never nil.
func For(file string) *Language {
	name := strings.ToLower(path.Base(file))
	for _, key := range []string{name, path.Ext(name), name[:strings.IndexByte(name, '.')+1]} {
		if row := byFile()[key]; row != nil {
			return row
		}
	}
	return &unknown
}

// Of names a file's language. It is "" where unknown.
func Of(file string) string { return For(file).Name }

var testFolders = []string{"test", "tests", "__tests__", "__mocks__", "testdata", "e2e", "cypress", "androidtest"}

// IsTest says whether a file is a test, or lies among tests, by the usual naming habits.
func IsTest(file string) bool {
	folders, name := path.Split(file)
	habits := strings.Fields(For(name).tests)
	for folder := range strings.SplitSeq(folders, "/") {
		if lower := strings.ToLower(folder); slices.Contains(testFolders, lower) || slices.Contains(habits, lower+"/") || strings.HasSuffix(folder, "Tests") {
			return true
		}
	}
	return slices.ContainsFunc(habits, func(glob string) bool {
		matches, _ := path.Match(glob, strings.TrimSuffix(name, path.Ext(name))) // The table's globs are valid.
		return matches
	})
}
