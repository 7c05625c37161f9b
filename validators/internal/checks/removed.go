package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	removedAssertion = check{
		id: "removed-assertion", level: report.Warning, scope: onlyTests,
		message: "An assertion was removed from a test that remains, and nothing replaces it. Make sure that the behavior is meant to go.",
	}
	removedTest = check{
		id: "removed-test", level: report.Notice, scope: onlyTests,
		message: "This file loses a test with its assertions. Make sure that the behavior is gone or is tested elsewhere.",
	}
)

// A tally is what the changed lines on one side of a hunk hold.
type tally struct {
	// assertions and tests are line numbers.
	assertions, tests []int
	// helpers counts the calls that may assert on the test's behalf.
	helpers int
	// setsUp says whether values are made here, and not only checked.
	setsUp bool
}

// lostAssertions reports only where the file as a whole loses assertions, so that moving or rewriting one is no signal.
func lostAssertions(file report.File) []report.Signal {
	language, syntax := languageOf(&file)
	if !file.Test || file.Status == report.Added || language&programs == 0 {
		return nil
	}
	removed := make([]tally, len(file.Hunks))
	lost := 0
	for i, hunk := range file.Hunks {
		removed[i] = tallyOf(syntax, hunk, '-')
		lost += len(removed[i].assertions)
	}
	if lost == 0 {
		return nil
	}
	var weakened, dropped []report.Signal
	for i, hunk := range file.Hunks {
		old, added := removed[i], tallyOf(syntax, hunk, '+')
		lost -= len(added.assertions)
		switch {
		case len(old.assertions) == 0 || len(added.assertions) > 0 || added.helpers > old.helpers:
		case len(old.tests) <= len(added.tests):
			signal := removedAssertion.signal(&file, report.Base, old.assertions[0])
			// One warning sends the reader to the file, and none is due where what was asserted went too.
			if old.setsUp || slices.ContainsFunc(weakened, func(s report.Signal) bool { return s.Level == report.Warning }) {
				signal.Level = report.Notice
			}
			weakened = append(weakened, signal)
		case dropped == nil:
			dropped = append(dropped, removedTest.signal(&file, report.Base, old.tests[0]))
		}
	}
	if lost <= 0 {
		return nil
	}
	return append(weakened, dropped...)
}

func tallyOf(syntax *lex.Syntax, hunk report.Hunk, mark byte) (t tally) {
	if hunk.Text == "" || hunk.Text[0] != mark && !strings.Contains(hunk.Text, "\n"+string(mark)) {
		return t
	}
	x := hunkExcerpt(syntax, hunk, mark)
	for line, state := range x.states {
		if state != changed {
			continue
		}
		switch statement := trimLeads(strings.TrimSpace(x.codeLine(line))); {
		case narrowsType(statement, x.codeLine(line+1)):
		case isAssertion(statement):
			t.assertions = append(t.assertions, x.firstLine+line)
		case opensFunction(statement):
			t.tests = append(t.tests, x.firstLine+line)
		case hasPrefix(statement, "check", "verify", "must", "ensure", "validate", "expect") || strings.Contains(statement, "(t, ") || strings.Contains(statement, " t, "):
			t.helpers++
		case strings.Contains(statement, " = ") || strings.Contains(statement, "err :=") || strings.Contains(statement, " := ") && !hasPrefix(statement, "if "):
			t.setsUp = true
		}
	}
	return t
}

func trimLeads(statement string) string {
	for _, lead := range []string{"await ", "async ", "return ", "self.", "with ", "public ", "private "} {
		statement = strings.TrimPrefix(statement, lead)
	}
	return statement
}

// narrowsType matches Python's `assert x.y` right before a use of x.y, which is there for the type checker.
func narrowsType(statement, next string) bool {
	name, found := strings.CutPrefix(strings.TrimSuffix(statement, " is not None"), "assert ")
	return found && strings.Contains(name, ".") && !contains(name, " ", "(") && strings.Contains(next, name)
}

func isAssertion(statement string) bool {
	word := statement[:lex.WordLength(statement)]
	rest := statement[len(word):]
	switch {
	case hasPrefix(rest, " =", " :=", ":", ","):
		return false
	case hasPrefix(word, "assert", "Assert", "refute", "XCTAssert"), word == "expect", word == "Expect", word == "is_expected":
		return true
	}
	return hasPrefix(statement, "require.", "t.Error", "t.Fatal", "pytest.raises(") && !hasPrefix(statement, "require.resolve") ||
		strings.Contains(rest, ".assert") || strings.Contains(rest, ".should ") || strings.Contains(rest, ".should(") || strings.Contains(rest, ".must_")
}

// opensFunction counts a helper as a test too: its assertions also go with it.
func opensFunction(statement string) bool {
	return hasPrefix(statement, "func ", "def ", "fun ", "function ", "void ", "t.Run(", "it(", "it ", "it.", "test(", "test ", "test.", "It(",
		"should ", "specify ", "scenario ")
}
