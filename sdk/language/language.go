// Package language is the one table of languages: how their files and tests are named, how they write
// comments and strings, and how their names find each other. A language is one file of this package.
package language

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// Language is a row of the table. Its zero value stands for an unknown kind of file.
type Language struct {
	// Name is in lower case, such as "go" or "typescript".
	Name string
	// Family is shared by the languages that can call each other. It is empty where names are not followed.
	Family string
	// Dialect is the language that this one extends, and whose checks and tests it shares.
	Dialect string
	Role    Role
	Syntax  lex.Syntax
	Scoping
	// Frames make a file of a structural pattern, and are tried in order. Only a language with a grammar has any.
	Frames []Frame
	// Embedded is set for markup that holds code.
	Embedded Embedded
	// Offside says that indentation alone makes the blocks.
	Offside bool
	// Frameworks are those of the whole family.
	Frameworks []Framework
	// TestCommands are those that a manifest implies. The first that fits counts.
	TestCommands []TestCommand
	// TestMarks each stand before one test. With InlineTests, they may do so in any file.
	TestMarks   []string
	InlineTests bool

	// alias is another name that people use.
	alias string
	// files are extensions and whole names, in lower case.
	files string
	// interpreters are globs of the programs that a script's #! line may name.
	interpreters string
	// tests are globs of a test file's name without its extension. The last may end in a slash, and is then a folder.
	tests string
	// manifests are globs of the files that list the family's dependencies.
	manifests string
}

// Role says what a language's files are, and what the built-in checks make of them.
type Role int

// The roles.
const (
	// Unchecked code gets only the checks of any text.
	Unchecked Role = iota
	// Checked code has built-in checks of its own.
	Checked
	// Data does nothing by itself, and needs none.
	Data
)

// Scoping is how a language declares and finds its names.
type Scoping struct {
	// SharesFolder says that the files of a folder see each other with no import.
	SharesFolder bool
	// NamesReceiver says that a method reaches its siblings only through self, this or the like.
	NamesReceiver bool
	// BareCalls need no brackets.
	BareCalls bool
	// BlockCalls may take a block after their brackets, and end with their line.
	BlockCalls bool
	// TypeFirst says that a variable is declared by the type before its name.
	TypeFirst bool
	// AssignmentDeclares a local variable, with no keyword.
	AssignmentDeclares bool
	// MarkedNames have parts that are no letters: @field, empty? and save!.
	MarkedNames bool
	// FreeMembers says that a function outside any type may be called with a dot, as a member is.
	FreeMembers bool
	// GlobalTypes are seen from every file, with no import.
	GlobalTypes bool
}

// Frame is the code around a pattern.
type Frame struct {
	Before, After string
	// For limits it to patterns with one of these beginnings, which show them to be a part of something: a handler, an
	// annotation or a field. Alone they would not parse, or would pass for a call or a local variable, and so never match.
	For string
	// Shape limits it to patterns that match this regular expression.
	Shape string
	// Also makes it a further reading, such as a type, which counts only where the pattern is then a node of one of these kinds.
	Also string
}

// Embedded is the code within markup.
type Embedded struct {
	// Languages are those whose rules apply to it. It is parsed as the first.
	Languages []string
	// Code is a regular expression whose one group finds each piece.
	Code string
	// Partial says that the markup has further code, which is not parsed.
	Partial bool
}

// Framework is a test framework, with the texts that show it in a manifest or a test.
type Framework struct {
	Name  string
	Marks []string
}

// TestCommand runs the tests where a manifest has a name and holds a mark. Either may be empty. A ./program must lie beside it.
type TestCommand struct {
	Manifest, Mark, Command string
}

var (
	table   []*Language
	byFile  = map[string]*Language{}
	unknown Language
)

// define is all that a language's file does.
//
//nolint:unparam // The result lets a file call it in a declaration.
func define(rows ...*Language) bool {
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.files) {
			byFile[name] = row
		}
	}
	table = append(table, rows...)
	return true
}

func framework(name string, marks ...string) Framework { return Framework{name, marks} }

// For returns the language of a file. The result is shared, and never nil.
func For(file string) *Language {
	name := strings.ToLower(path.Base(file))
	for _, key := range []string{name, path.Ext(name), name[:strings.IndexByte(name, '.')+1]} {
		if row := byFile[key]; row != nil {
			return row
		}
	}
	return &unknown
}

// ForText is For, but also knows a file by its first line, where its name says nothing: a script's #!, or PHP's <?php.
func ForText(file, text string) *Language {
	first, _, _ := strings.Cut(strings.TrimPrefix(text, "\ufeff"), "\n")
	if row := For(file); row != &unknown || !strings.HasPrefix(first, "#!") && !strings.HasPrefix(first, "<?") {
		return row
	}
	for word := range strings.FieldsSeq(strings.TrimPrefix(first, "#!")) {
		for _, row := range table {
			if matchesAny(row.interpreters, path.Base(word)) {
				return row
			}
		}
	}
	return &unknown
}

// Of names a file's language. It is "" where unknown.
func Of(file string) string { return For(file).Name }

// Alike says whether two files are in one language, or in dialects of one.
func Alike(a, b string) bool {
	x, y := For(a), For(b)
	return x.Name == y.Name || x.Dialect != "" && x.Dialect == y.Name || y.Dialect != "" && y.Dialect == x.Name
}

// OfManifest returns the language whose dependencies a file lists, or nil.
func OfManifest(file string) *Language {
	folder, name := path.Split(file)
	for _, row := range table {
		if matchesAny(row.manifests, name) || matchesAny(row.manifests, path.Base(folder)+"/"+name) {
			return row
		}
	}
	return nil
}

var testFolders = []string{"test", "tests", "__tests__", "__mocks__", "testdata", "e2e", "cypress", "androidtest"}

// IsTest says whether a file is a test, or lies among tests, by the usual naming habits.
func IsTest(file string) bool {
	folders, name := path.Split(file)
	habits := For(name).tests
	for folder := range strings.SplitSeq(folders, "/") {
		lower := strings.ToLower(folder)
		if slices.Contains(testFolders, lower) || strings.HasSuffix(habits, " "+lower+"/") || strings.HasSuffix(folder, "Tests") {
			return true
		}
	}
	return matchesAny(habits, strings.TrimSuffix(name, path.Ext(name)))
}

func matchesAny(globs, name string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if matches, _ := path.Match(glob, name); matches { // The table's globs are valid.
			return true
		}
	}
	return false
}

// IsDocument says whether a file is prose by its name.
func IsDocument(file string) bool {
	return Of(file) == "markdown" || matchesAny("*.txt *.rst *.adoc *.log *.po", strings.ToLower(path.Base(file))) && Of(file) == ""
}

// IsWorkflow says whether a file lies where GitHub, Gitea or Forgejo looks for workflows.
func IsWorkflow(file string) bool {
	return slices.ContainsFunc([]string{".github", ".gitea", ".forgejo"}, func(forge string) bool { return strings.Contains(file, forge+"/workflows/") })
}
