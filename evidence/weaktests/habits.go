package weaktests

import (
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// habits are how one language's tests are written.
type habits struct {
	tests func(*file) []Test
	// rule names the rule that a call may break, or is "".
	rule func(*file, syntax.Call) string
	// asserts says whether the lines check anything themselves.
	asserts func(*file, syntax.Span) bool
	// fakeClocks and seeds are text whose presence in a file says that it controls time, or chance.
	fakeClocks, seeds []string
}

// habitsOf has them by the family of languages.
var habitsOf = map[string]habits{"go": goHabits, "python": pythonHabits, "ruby": rubyHabits, "javascript": scriptHabits}

// namesAssertion knows assertions, and helpers that make them, by the words in their names.
func namesAssertion(f *file, span syntax.Span) bool {
	if strings.Contains(f.lines.Text(span), "@ts-expect-error") {
		return true
	}
	test, previous := f.code.Text(span), ""
	for offset, word := range lex.Words(test) {
		isOwnName := previous == "def" || previous == "function"
		after := test[offset+len(word):]
		runsTest := strings.HasPrefix(after, "(") && (strings.HasSuffix(word, "_test") || strings.HasSuffix(word, "Test"))
		if previous = word; !isOwnName && (runsTest || isAssertion(word) || f.language.Family == "javascript" && isScriptAssertion(test, offset, word)) {
			return true
		}
	}
	return false
}

func isAssertion(word string) bool {
	word = strings.ToLower(strings.TrimLeft(word, "_"))
	isCheck := plaintext.StartsWith(word, "expect", "should", "must_", "wont_", "refute", "verify", "check", "fail", "flunk", "raise", "throw", "warns", "deprecated_call", "is_expected", "ensure_")
	return isCheck && !isData(word) || plaintext.Holds(word, "assert", "snapshot")
}

// isData rules out the names that look like checks and are not.
func isData(word string) bool {
	return plaintext.StartsWith(word, "expected", "checkout", "checkbox") || word == "checked" || word == "failed"
}

// functionTests returns the functions that are tests by their name. Their decorators and parameters set them up.
func functionTests(f *file, isTest func(syntax.Symbol) bool) []Test {
	var tests []Test
	for _, symbol := range f.Symbols {
		if symbol.Kind != syntax.Function || !isTest(symbol) || len(tests) > 0 && tests[len(tests)-1].Contains(symbol.Span) {
			continue
		}
		source := f.lines.Text(symbol.Span)
		declaration := source[:max(0, strings.LastIndex(source, symbol.Body))]
		scope := symbol.Owner + " " + strings.Replace(f.squeeze(declaration), symbol.Name, "", 1)
		tests = append(tests, Test{Name: symbol.FullName(), Span: symbol.Span, line: symbol.Line, scope: scope, body: symbol.Body})
	}
	return tests
}

// blockTests returns the calls that are tests by their callee. The suite around them sets them up.
func blockTests(f *file, isTest func(syntax.Call) bool) []Test {
	var tests []Test
	var open []syntax.Call
	for _, call := range f.Calls {
		if call.Body == "" || len(tests) > 0 && call.Start < tests[len(tests)-1].End {
			continue
		}
		for len(open) > 0 && open[len(open)-1].End <= call.Start && !open[len(open)-1].Contains(call.Span) {
			open = open[:len(open)-1]
		}
		if syntax.IsSuite(call.Callee) || !isTest(call) {
			open = append(open, call)
			continue
		}
		test := Test{Name: "line " + strconv.Itoa(call.Start), Span: call.Span, line: call.Start, scope: call.Callee, body: call.Body}
		if len(call.Arguments) > 0 {
			test.Name = strings.Trim(call.Arguments[0], "\"'`")
			test.scope += strings.Join(call.Arguments[1:], ",")
		}
		if len(open) > 0 {
			test.scope += strconv.Itoa(open[len(open)-1].Start)
		}
		tests = append(tests, test)
	}
	return tests
}
