// Package weaktests looks for weak tests: those that assert nothing, wait for a fixed time, are skipped
// or focused, depend on the clock or on chance, or repeat another. Its results are signals, not findings.
//
// It prefers silence to a false alarm: a test that hands its work to a helper is taken to assert.
package weaktests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The rules.
const (
	NoAssertion   = "test-without-assertion"
	FixedWait     = "fixed-wait"
	Skipped       = "skipped-test"
	Focused       = "focused-test"
	Clock         = "time-dependence"
	Randomness    = "randomness"
	DuplicateBody = "duplicate-test-body"
)

// Lead is a signal about one test.
type Lead struct {
	report.Signal
	// Test is empty for a signal outside any test, such as a skipped suite.
	Test string `json:"test,omitempty"`
	// calls are the functions of other files through which a test with no assertion may yet assert.
	calls []helper
}

// Test is one test case.
type Test struct {
	Name string
	syntax.Span
	// line is where the name stands, and scope tells apart tests that are set up differently.
	line        int
	scope, body string
}

// Covers says whether a path is a test file in a language that the audit knows.
func Covers(path string) bool {
	row := language.For(path)
	return habitsOf[row.Family].tests != nil && row.IsParsed() && language.IsTest(path) && !strings.Contains("/"+path, "/testdata/") &&
		(row.Family != "go" || strings.HasSuffix(path, "_test.go"))
}

// file is a test file under audit.
type file struct {
	path, text string
	syntax.Outline
	habits   habits
	language *language.Language
	// code is lines without their comments and the text of their strings.
	lines, code syntax.Lines
	tests       []Test
	signals     []Lead
	// functions holds the file's own by name, and asserting remembers which lines check anything.
	functions map[string]syntax.Span
	asserting map[syntax.Span]bool
}

func newFile(path, text string, outline syntax.Outline) *file {
	row := language.For(path)
	f := &file{
		path: path, text: text, Outline: outline, lines: syntax.NewLines(text), code: syntax.NewLines(row.Syntax.File(text).Code),
		language: row, habits: habitsOf[row.Family],
		functions: map[string]syntax.Span{}, asserting: map[syntax.Span]bool{},
	}
	for _, symbol := range f.Symbols {
		if symbol.Kind == syntax.Function {
			f.functions[symbol.Name] = symbol.Span
		}
	}
	return f
}

// File audits a file that Covers accepts. The outline must be parsed with Options.Tests.
func File(path, text string, outline syntax.Outline) ([]Test, []Lead) {
	f := newFile(path, text, outline)
	f.tests = f.habits.tests(f)
	f.checkCalls()
	f.checkAssertions()
	f.checkDuplicates()
	slices.SortStableFunc(f.signals, func(a, b Lead) int { return cmp.Compare(a.Line, b.Line) })
	return f.tests, f.signals
}

func (f *file) report(rule string, level report.Level, line int, test, format string, args ...any) {
	f.signals = append(f.signals, Lead{Signal: report.Signal{RuleID: rule, Level: level, Path: f.path, Line: line, Message: fmt.Sprintf(format, args...)}, Test: test})
}

// callsIn returns the calls that begin on the lines of span.
func (f *file) callsIn(span syntax.Span) []syntax.Call {
	from := func(line int) int {
		i, _ := slices.BinarySearchFunc(f.Calls, line, func(c syntax.Call, line int) int { return cmp.Compare(c.Start, line) })
		return i
	}
	return f.Calls[from(span.Start):from(span.End+1)]
}

// testAt returns the test that holds a line, or one with no name.
func (f *file) testAt(line int) Test {
	i, _ := slices.BinarySearchFunc(f.tests, line+1, func(t Test, line int) int { return cmp.Compare(t.Start, line) })
	if i > 0 && line <= f.tests[i-1].End {
		return f.tests[i-1]
	}
	return Test{}
}

func (f *file) checkCalls() {
	fakesTime, seeded := plaintext.Holds(f.text, f.habits.fakeClocks...), plaintext.Holds(f.text, f.habits.seeds...)
	// The clock and chance are reported once for each test.
	reported := map[[2]string]bool{}
	isFirst := func(rule, test string) bool { return test != "" && !reported[[2]string{rule, test}] }
	for _, call := range f.Calls {
		test := f.testAt(call.Start).Name
		switch rule := f.habits.rule(f, call); {
		case rule == Focused:
			f.report(rule, report.Warning, call.Start, test, "%s keeps the other tests from running", call.Callee)
		case rule == Skipped && !call.Conditional:
			f.report(rule, report.Warning, call.Start, test, "%s skips always, with no condition", call.Callee)
		case rule == FixedWait && !fakesTime && isFixed(call) && len(f.tests) > 0:
			f.report(rule, report.Warning, call.Start, test, "%s waits for a fixed time; wait for the condition instead", call.Callee)
		case rule == Clock && !fakesTime && isFirst(rule, test) && f.isChecked(call, f.testAt(call.Start)):
			reported[[2]string{rule, test}] = true
			f.report(rule, report.Notice, call.Start, test, "%s reads the real clock, and a check depends on it", call.Callee)
		case rule == Randomness && !seeded && isFirst(rule, test):
			reported[[2]string{rule, test}] = true
			f.report(rule, report.Notice, call.Start, test, "%s draws a random value with no fixed seed", call.Callee)
		}
	}
}

// isFixed rules out a wait that only yields, and one that is a step in a polling loop.
func isFixed(call syntax.Call) bool {
	return len(call.Arguments) > 0 && call.Arguments[len(call.Arguments)-1] != "0" && !call.Conditional
}

func (f *file) checkAssertions() {
	skipped := map[string]bool{}
	for _, signal := range f.signals {
		skipped[signal.Test] = skipped[signal.Test] || signal.RuleID == Skipped
	}
	for _, test := range f.tests {
		if !skipped[test.Name] && !f.asserts(test.Span) {
			f.report(NoAssertion, report.Warning, test.line, test.Name, "the test asserts nothing, so it fails only if the code crashes")
			f.signals[len(f.signals)-1].calls = f.outsideCalls(test.Span)
		}
	}
}

func (f *file) checkDuplicates() {
	const minBytes = 12 // Shorter bodies are stubs, such as "pass".
	first := map[[2]string]Test{}
	for _, test := range f.tests {
		key := [2]string{test.scope, f.squeeze(test.body)}
		if original, repeats := first[key]; repeats {
			f.report(DuplicateBody, report.Warning, test.line, test.Name, "the body is the same as that of %s on line %d", original.Name, original.line)
		} else if len(key[1]) >= minBytes {
			first[key] = test
		}
	}
}

// squeeze returns source without its comments, and without white space outside strings.
func (f *file) squeeze(source string) string {
	var squeezed []byte
	for i, c := range []byte(f.language.Syntax.File(source).Code) {
		if c > ' ' {
			squeezed = append(squeezed, source[i])
		}
	}
	return string(squeezed)
}

// lastName is the method or function that a callee ends in.
func lastName(callee string) string {
	return strings.TrimSpace(callee[strings.LastIndexAny(callee, ".:")+1:])
}
