package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// titled is how a test's call goes on: an optional table of cases, then a title.
const titled = `\.each\b|\s*\(\s*(["'\x60]|[\w.]+, (async |function|\(.*\) =>))`

// testChecks find tests that no longer test.
var testChecks = []check{
	{
		id: "focused-test", level: report.Error,
		message: "A focused test keeps the other tests from running. Remove the focus.",
		patterns: []pattern{
			{in: script, on: "only", before: `(^|[^.\w])(it|test|describe|context|suite|specify)(\.(describe|concurrent|serial|parallel))*\.`, then: `\s*\(|<.*>\(|\.(each|for)\b`},
			{in: script, on: "only", before: `^\s*(\w+Test|Deno\.test|QUnit(\.module|\.test)?|Scenario|Feature)(\.describe)?\.`, then: `\s*\(\s*["'\x60]`, when: isInTest},
			{in: script, on: "only", before: `^\s*(it|test|describe)\(.*,\s*\{[^{}]*`, then: `: ?true\b[^{}]*\},\s*(async\b|function\b|\(|\w+ =>)`, when: isInTest},
			{in: script, on: "fit|fdescribe", before: `^\s*`, then: titled, when: isInTest},
			{in: ruby, on: "fit|fdescribe|fcontext|fspecify|fscenario", before: `^\s*(RSpec\.)?`, then: `[ (].*(\bdo\b|\{)`, when: isInTest},
			{in: ruby, on: "focus", before: `^\s*(RSpec\.)?(it|describe|context|specify|scenario|feature)\b.*,\s*:?`, then: `(: true| => true)?\)?\s*(do\b|\{|,)`},
			{in: golang, on: "FIt(|FDescribe(|FContext(|FWhen(|FEntry(|FDescribeTable(", when: isInTest},
			{in: golang, on: "Focus,", before: `\b(It|Describe|Context|When|Entry|DescribeTable)\(.*, (ginkgo\.)?`, then: ` func\(`, when: isInTest},
		},
	},
	{
		id: "skipped-test", level: report.Warning, scope: onlyTests, maxWarnings: 3,
		message: "This test is always skipped, so what it covered is now untested. Fix it or remove it.",
		patterns: []pattern{
			{in: script, on: "skip|fixme", before: `(^|[^.\w])(it|test|describe|context|suite)(\.(describe|concurrent|serial))*\.`, then: titled},
			{in: script, on: "xit|xtest|xdescribe", before: `^\s*`, then: titled},
			{in: python, on: "skip", before: `(@|pytestmark = )((pytest\.)?mark\.|unittest\.)?`},
			{in: python, on: "mark.skipif(True"},
			{in: python, on: "pytest.skip(|self.skipTest(|raise unittest.SkipTest|raise SkipTest", before: `^\s*`, when: opensTest, excused: isWholeMethod},
			{in: ruby, on: "xit|xdescribe|xcontext|xspecify|xscenario", before: `^\s*(RSpec\.)?`, then: `[ (]`},
			{in: ruby, on: "skip|pending", before: `^\s*`, then: `[ (]*("|'|$)`, unless: ` (if|unless) `, when: opensTest},
			{in: ruby, on: "skip", before: `^\s*(RSpec\.)?(it|describe|context|specify|scenario)\b.*,\s*:?`, then: `: (true|["'])|\)? do\b`},
			{in: golang, on: "t.Skip(|t.Skipf(|t.SkipNow(|T().Skip(", before: `^\s*(\w+\.)?|^func Test[^{]*\{ *`, when: opensTest},
			{in: jvm, on: "Disabled|Ignore", before: `@`},
			{in: swift, on: "throw XCTSkip(", before: `^\s*`, when: opensTest},
		},
	},
	{
		id: "assertion-cannot-fail", level: report.Warning, maxWarnings: 3,
		message: "This assertion passes whatever the code does. Make it check the result.",
		patterns: []pattern{
			{in: python, on: "assert", then: `\s*\(`, is: &node{Pattern: "assert $A", Constraints: map[string]node{"A": {Kind: "tuple"}}}},
			{in: python, on: "assert True", then: `[ \t]*$`},
			{in: python, on: "called_once(|called_once_with(|called_with(|not_called(", before: `\w\.`, when: isInTest},
			{in: python, on: "assert_called|assert_called_once|assert_not_called", before: `\.`, then: `[ \t]*$`},
			{in: script, on: "expect(", when: lacksMatcher},
			{in: script, on: "expect(true).toBe(true)|expect(true).toBeTruthy()"},
		},
	},
}

func isInTest(s *site) bool { return s.file.Test }

// opensTest says whether the statement stands right in a test, under no condition and after no early return.
func opensTest(s *site) bool {
	if !matches(`^$|^(func (\(.*\) )?[tT]est|t\.Run\(|(async )?def test|(it|test|specify|scenario)\b)`, s.parent()) {
		return false
	}
	previous := strings.TrimSpace(s.codeLine(s.line - 1))
	return previous != "}" && previous != "end"
}

// isWholeMethod matches the way in which a subclass opts out of an inherited test.
func isWholeMethod(s *site) bool {
	next := s.skipSpace(s.operandEnd(s.start, "\n"))
	return strings.Contains(s.parent(), "(self") && (next == len(s.Code) || indentation(s.codeLine(s.lineAt(next))) < indentation(s.codeLine(s.line)))
}

// lacksMatcher matches the statements expect(x) and expect(x).toBeTrue, which call no matcher.
func lacksMatcher(s *site) bool {
	closing := s.operandEnd(s.end, "")
	rest := s.codeFrom(closing)
	if !s.file.Test || !strings.HasPrefix(rest, ")") || strings.TrimSpace(s.before()) != "" {
		return false
	}
	line, _, _ := strings.Cut(rest[1:], "\n")
	return !strings.Contains(line, "(") && matches(`^\)((\.not)?\.to[A-Z]\w+)?[ \t]*(;|\n\s*[^.\s(<])`, rest)
}
