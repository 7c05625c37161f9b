// Package audit looks for weak tests: those that assert nothing, wait for a fixed time, are skipped
// or focused, depend on the clock or on chance, or repeat another. Its results are signals, not findings.
//
// It prefers silence to a false alarm: a test that hands its work to a helper is taken to assert.
package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/language"
	"github.com/qa-orch/qa-orch/evidence/syntax"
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

// Signal is a lead about one test.
type Signal struct {
	report.Signal
	// Test is empty for a signal outside any test, such as a skipped suite.
	Test string `json:"test,omitempty"`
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
	name := language.Of(path)
	switch {
	case !language.IsTest(path), strings.Contains("/"+path, "/testdata/"), strings.HasSuffix(path, ".erb"):
		return false
	case name == "go":
		return strings.HasSuffix(path, "_test.go")
	}
	return name == "python" || name == "ruby" || name == "javascript" || name == "typescript"
}

// file is a test file under audit.
type file struct {
	path, text string
	syntax.Outline
	habits  habits
	dialect syntax.Dialect
	lines   syntax.Lines
	tests   []Test
	signals []Signal
}

// File audits a file that Covers accepts. The outline must be parsed with Options.Tests.
// Tests whose bodies the parser skipped are left out.
func File(path, text string, outline syntax.Outline) ([]Test, []Signal) {
	f := file{path: path, text: text, Outline: outline, lines: syntax.NewLines(text), dialect: syntax.DialectOf(language.Of(path))}
	f.habits = habitsOf(f.dialect.Family)
	f.tests = slices.DeleteFunc(f.habits.tests(&f), func(test Test) bool {
		return outline.Skipped.Overlaps(syntax.Span{Start: test.Start, End: test.End + 1})
	})
	f.checkCalls()
	f.checkAssertions()
	f.checkDuplicates()
	slices.SortStableFunc(f.signals, func(a, b Signal) int { return cmp.Compare(a.Line, b.Line) })
	return f.tests, f.signals
}

func (f *file) report(rule string, level report.Level, line int, test, format string, args ...any) {
	f.signals = append(f.signals, Signal{report.Signal{RuleID: rule, Level: level, Path: f.path, Line: line, Message: fmt.Sprintf(format, args...)}, test})
}

// callsIn returns the calls that begin on the lines of span.
func (f *file) callsIn(span syntax.Span) []syntax.Call {
	from := func(line int) int {
		i, _ := slices.BinarySearchFunc(f.Calls, line, func(c syntax.Call, line int) int { return cmp.Compare(c.Start, line) })
		return i
	}
	return f.Calls[from(span.Start):from(span.End+1)]
}

// testAt names the test that holds a line.
func (f *file) testAt(line int) string {
	i, _ := slices.BinarySearchFunc(f.tests, line+1, func(t Test, line int) int { return cmp.Compare(t.Start, line) })
	if i > 0 && line <= f.tests[i-1].End {
		return f.tests[i-1].Name
	}
	return ""
}

func (f *file) mentions(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.text, word) })
}

func (f *file) checkCalls() {
	fakesTime, seeded := f.mentions(f.habits.fakeClocks), f.mentions(f.habits.seeds)
	// The clock and chance are reported once for each test.
	reported := map[[2]string]bool{}
	once := func(rule, test string) bool {
		defer func() { reported[[2]string{rule, test}] = true }()
		return test != "" && !reported[[2]string{rule, test}]
	}
	for _, call := range f.Calls {
		test := f.testAt(call.Start)
		switch rule := f.habits.rule(f, call); {
		case rule == Focused:
			f.report(rule, report.Warning, call.Start, test, "%s keeps the other tests from running", call.Callee)
		case rule == Skipped && !call.Conditional:
			f.report(rule, report.Warning, call.Start, test, "%s skips always, with no condition", call.Callee)
		case rule == FixedWait && !fakesTime && isFixed(call) && len(f.tests)+len(f.Skipped) > 0:
			f.report(rule, report.Warning, call.Start, test, "%s waits for a fixed time; wait for the condition instead", call.Callee)
		case rule == Clock && !fakesTime && !f.measures(call) && once(rule, test):
			f.report(rule, report.Notice, call.Start, test, "%s reads the real clock", call.Callee)
		case rule == Randomness && !seeded && once(rule, test):
			f.report(rule, report.Notice, call.Start, test, "%s draws a random value with no fixed seed", call.Callee)
		}
	}
}

// isFixed rules out a wait that only yields, and one that is a step in a polling loop.
func isFixed(call syntax.Call) bool {
	return len(call.Arguments) > 0 && call.Arguments[len(call.Arguments)-1] != "0" && !call.Conditional
}

// measures says whether a reading of the clock only sets a deadline for the test's own waiting.
func (f *file) measures(call syntax.Call) bool {
	line := strings.ToLower(f.lines.Line(call.Start))
	return strings.Contains(line, "deadline") || strings.Contains(line, "timeout")
}

func (f *file) checkAssertions() {
	helpers := map[string]syntax.Span{}
	for _, symbol := range f.Symbols {
		if symbol.Kind == syntax.Function {
			helpers[symbol.Name] = symbol.Span
		}
	}
	skipped := map[string]bool{}
	for _, signal := range f.signals {
		skipped[signal.Test] = skipped[signal.Test] || signal.RuleID == Skipped
	}
	// known also ends the search where helpers call each other.
	known := map[syntax.Span]bool{}
	var asserts func(span syntax.Span) bool
	asserts = func(span syntax.Span) bool {
		if _, isKnown := known[span]; !isKnown {
			known[span] = false
			known[span] = f.habits.asserts(f, span) || slices.ContainsFunc(f.callsIn(span), func(call syntax.Call) bool {
				helper, isHelper := helpers[lastName(call.Callee)]
				return isHelper && asserts(helper)
			})
		}
		return known[span]
	}
	for _, test := range f.tests {
		if !skipped[test.Name] && !asserts(test.Span) {
			f.report(NoAssertion, report.Warning, test.line, test.Name, "the test asserts nothing, so it fails only if the code crashes")
		}
	}
}

func (f *file) checkDuplicates() {
	const minBytes = 12 // Shorter bodies are stubs, such as "pass".
	first := map[[2]string]Test{}
	for _, test := range f.tests {
		key := [2]string{test.scope, f.dialect.Squeeze(test.body)}
		if original, repeats := first[key]; repeats {
			f.report(DuplicateBody, report.Warning, test.line, test.Name, "the body is the same as that of %s on line %d", original.Name, original.line)
		} else if len(key[1]) >= minBytes {
			first[key] = test
		}
	}
}

// lastName is the method or function that a callee ends in.
func lastName(callee string) string {
	return strings.TrimSpace(callee[strings.LastIndexAny(callee, ".:")+1:])
}
