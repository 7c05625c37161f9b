// Package rerun writes the commands that run a given set of tests again.
// Each name is escaped for its runner's filter, and each argument for a POSIX shell.
package rerun

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// Test is a test to run again.
type Test struct {
	testreport.Group
	Name string
	// FailedIn is the file that its trace points to, if any.
	FailedIn string
	// From is the project's folder that the command starts from, if not its top one.
	From string `json:"-"`
	// Whole stands for all of a package or suite, which failed outside any test.
	Whole bool
}

// command is a program and its arguments, not yet quoted.
type command []string

// Arguments returns, for a runner that can be given several tests at once, the arguments that select them: one list for each
// invocation. It returns false if a name cannot be selected.
func Arguments(project fs.FS, runner testreport.Runner, tests []Test) (invocations [][]string, ok bool) {
	tests = slices.Clone(tests)
	for i := range tests {
		if tests[i].Runner = runner; !tests[i].canBeSelected() {
			return nil, false
		}
	}
	for _, c := range write(project, runner, tests) {
		invocations = append(invocations, c[len(Program(runner)):])
	}
	return invocations, true
}

// Program is how a runner is usually started, or nil where that depends on the project.
func Program(runner testreport.Runner) []string {
	return map[testreport.Runner][]string{
		testreport.GoTest: {"go", "test"}, testreport.Pytest: {"pytest"}, testreport.Jest: {"npx", "jest"},
		testreport.Vitest: {"npx", "vitest", "run"}, testreport.Playwright: {"npx", "playwright", "test"},
	}[runner]
}

// Commands returns commands for the tests, and a note about those that it could write none for.
// The runner is the one given, else the report's, else the only one that the project's build files allow.
func Commands(project fs.FS, runner testreport.Runner, tests []Test) (commands []string, note string) {
	known := runnersIn(project)
	byRunner := map[testreport.Runner][]Test{}
	unknown, unsafe := 0, 0
	for _, test := range tests {
		switch test.Runner = cmp.Or(runner, test.Runner, detect(known, test)); {
		case !slices.Contains(testreport.Runners(), test.Runner):
			unknown++
		case !test.canBeSelected():
			unsafe++
		default:
			byRunner[test.Runner] = append(byRunner[test.Runner], test)
		}
	}
	for _, runner := range slices.Sorted(maps.Keys(byRunner)) {
		commands = append(commands, lists.Map(write(project, runner, byRunner[runner]), command.String)...)
	}
	var notes []string
	if unknown > 0 {
		notes = append(notes, fmt.Sprintf("no rerun command for %s: the runner cannot be told; name it with runner", terminal.Count(unknown, "test")))
	}
	if unsafe > 0 {
		notes = append(notes, fmt.Sprintf("no rerun command for %s, whose name no filter can select safely", terminal.Count(unsafe, "test")))
	}
	return commands, strings.Join(notes, "; ")
}

func write(project fs.FS, runner testreport.Runner, tests []Test) []command {
	switch runner {
	case testreport.GoTest:
		return each(tests, goPackage, goTest)
	case testreport.Pytest:
		return []command{pytest(project, tests)}
	case testreport.Jest:
		return each(tests, jestFile, jest)
	case testreport.Vitest:
		return each(tests, ownFile, vitest)
	case testreport.Playwright:
		return each(tests, func(t Test) string { return t.File + "\x00" + t.Browser }, playwright)
	case testreport.Mocha:
		return each(tests, ownFile, mocha)
	case testreport.Cucumber:
		return each(tests, ownFile, cucumber)
	case testreport.RSpec:
		return each(tests, ownFile, rspec)
	case testreport.Maven:
		return []command{maven(project, tests)}
	case testreport.Gradle:
		return []command{gradle(project, tests)}
	case testreport.Dotnet:
		holding := dotnetProjects(project)
		return each(tests, holding, func(tests []Test) command { return dotnet(holding(tests[0]), tests) })
	case testreport.Nextest:
		return []command{nextest(tests)}
	case testreport.PHPUnit:
		return []command{phpunit(tests)}
	default:
		return []command{ctest(project, tests)}
	}
}

// canBeSelected refuses what a terminal would act on, what a runner would take for an option, and what was masked.
func (t Test) canBeSelected() bool {
	const longest = 32_000 // Of a whole command, on Windows.
	all := t.Suite + t.File + t.Class + t.Browser + t.FailedIn + strings.NewReplacer("\n", "", "\t", "").Replace(t.Name)
	if len(all) > longest || terminal.Line(all) != all || strings.Contains(all, "\t") || mask.In(all) {
		return false
	}
	isOption := func(word string) bool { return word != "" && strings.ContainsAny(word[:1], "-@") }
	if isOption(t.File) || isOption(t.FailedIn) {
		return false
	}
	hasSpacing := strings.ContainsAny(t.Name, "\n\t") // Only a regular expression can spell these.
	switch t.Runner {
	case testreport.Jest, testreport.Vitest, testreport.Playwright, testreport.Mocha, testreport.Cucumber, testreport.RSpec, testreport.PHPUnit:
		return true
	case testreport.CTest, testreport.Nextest:
		return !hasSpacing
	case testreport.GoTest:
		return !hasSpacing && !isOption(goPackage(t))
	case testreport.Pytest:
		where := cmp.Or(t.Class, t.File, t.Name)
		return !hasSpacing && where != "" && !isOption(where)
	default: // A class with a space in it is a display name, which no filter knows.
		class, _, _ := strings.Cut(t.container(), "(")
		return !hasSpacing && class != "" && !isOption(class) && !strings.Contains(class, " ")
	}
}

// each writes one command for the tests that share a key, so that a namesake elsewhere is left out.
func each(tests []Test, key func(Test) string, write func([]Test) command) []command {
	groups := lists.GroupBy(tests, key)
	slices.SortFunc(groups, func(a, b []Test) int { return cmp.Compare(key(a[0]), key(b[0])) })
	return lists.Map(groups, write)
}

func (t Test) container() string { return cmp.Or(t.Class, t.Suite) }

func ownFile(t Test) string { return t.File }

func anyWhole(tests []Test) bool {
	return slices.ContainsFunc(tests, func(t Test) bool { return t.Whole })
}

// selectors returns the distinct filters of the tests, in order.
func selectors(tests []Test, selector func(Test) string) []string {
	all := lists.Map(tests, selector)
	slices.Sort(all)
	return slices.Compact(all)
}

// anyOf is a regular expression for any of the tests' patterns.
func anyOf(tests []Test, pattern func(Test) string) string {
	patterns := selectors(tests, pattern)
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

func anyName(tests []Test) string {
	return anyOf(tests, func(t Test) string { return literal(t.Name) })
}

// literal is a regular expression for exactly text, in the syntax that Go, JavaScript, Ruby and PCRE share.
func literal(text string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(regexp.QuoteMeta(text))
}

// with appends the arguments unless value, the last of them, is empty.
func (c command) with(arguments ...string) command {
	if arguments[len(arguments)-1] == "" {
		return c
	}
	return append(c, arguments...)
}

func (c command) String() string { return plaintext.Join(" ", c, Quote) }

// Quote makes one word of a shell's command line.
func Quote(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=+,"
	if word != "" && word[0] != '=' && strings.Trim(word, safe) == "" {
		return word
	}
	// fish reads \\ and \' inside single quotes, so a backslash before either goes outside them.
	var quoted strings.Builder
	for i, r := range word {
		switch rest := word[i+1:]; {
		case r == '\'':
			quoted.WriteString(`'\''`)
		case r == '\\' && (rest == "" || rest[0] == '\\' || rest[0] == '\''):
			quoted.WriteString(`'\\'`)
		default:
			quoted.WriteRune(r)
		}
	}
	return "'" + quoted.String() + "'"
}
