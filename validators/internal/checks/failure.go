package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// failureChecks find errors that nobody will see. A handler that explains itself in a comment is taken at its word.
var failureChecks = []check{
	{
		id: "swallowed-error", level: report.Warning, scope: outsideTests, maxWarnings: 3,
		message: "The error is dropped without a trace. Handle it, pass it on, or say in a comment why it does not matter.",
		patterns: []pattern{
			{in: golang, on: "nil {", when: dropsGoError},
			{in: golang, on: "_ = err", then: `[ \t]*$`, when: isUnexplained},
			{in: golang, on: "_ = |_ := ", then: fallibleGoCall, when: isUnexplained},
			{in: golang, on: "_ = strconv.|_ := strconv.", unless: `(?i)match|\[\d\]`, when: isUnexplained, excused: always},
			{in: golang, on: "_ = ", before: `^\s*`, then: `([\w.]+\.)?(?i:save|persist|insert|update|store|commit)\w*\(`, unless: `tx\.Commit`, when: isUnexplained, excused: always},
			{in: golang, on: "recover()", before: `(^|\{)\s*(_ = )?`, when: isUnexplained},
			{in: golang, on: "recover()", then: `(; \w+)? != nil \{\s*\}`, when: isUnexplained},
			{in: python, on: "except", then: `(\s([^:\n]*[( ])?(Base)?Exception\b[^:\n]*)?:\s*(pass|continue|\.\.\.)[ \t]*$`, when: isUnexplained, excused: isBestEffort},
			{in: python, on: "except", then: `(\s+(Base)?Exception\b[^:\n]*)?:\s*return( None| \[\]| \{\})?[ \t]*$`, when: isUnexplained, excused: always},
			{in: python, on: "suppress(Exception)|suppress(BaseException)", when: isUnexplained, excused: always},
			{in: jvm, on: "catch", then: `\s*\([^()]*\)\s*\{\s*\w+\.printStackTrace\(\);?\s*\}`, when: isUnexplained, excused: always},
			{in: ruby, on: "rescue nil", when: isUnexplained, excused: isBestEffort},
			{in: ruby, on: "rescue", before: `(^|;)\s*`, then: `( +(StandardError|Exception))?( *=> *\w+)?[ \t]*[;\n]\s*(nil\s+)?end\b`, when: isUnexplained, excused: isBestEffort},
			{in: script | jvm | swift | cFamily | php, on: "catch", before: `^|[^.]`, then: `\s*(\([^()]*\))?\s*\{\s*\}`, unless: `\b(ignored?|expected|unused)\s*[:)]|\(_:`, when: isUnexplained, excused: isBestEffort},
			{in: script, on: "catch(", before: `\.`, then: `\s*((\(\w*\)|\w+)\s*=>|function\s*\(\w*\))\s*(\{\s*\}|undefined)\s*\)`, when: isUnexplained, excused: isBestEffort},
		},
	},
	{
		id: "catch-all", level: report.Warning, scope: outsideTests, maxWarnings: 3,
		message: "This also catches interrupts and requests to exit, and does not raise them again. Name the errors that you expect.",
		patterns: []pattern{
			{in: python, on: "except:", when: keepsEverything},
			{in: ruby, on: "rescue Exception", then: `[^:]`, when: keepsEverything},
		},
	},
	{
		id: "return-in-finally", level: report.Warning,
		message: "Returning from here discards any exception in flight. Return after the block instead.",
		patterns: []pattern{
			{in: python, on: "finally:", when: blockReturns},
			{in: script | jvm, on: "finally {", when: blockReturns},
			{in: ruby, on: "ensure", before: `^\s*`, then: ` *$`, when: blockReturns},
		},
	},
}

// fallibleGoCall holds calls whose last result is an error that is hardly ever safe to drop.
const fallibleGoCall = `((json|yaml|xml)\.Unmarshal|(os|ioutil)\.(ReadFile|WriteFile|Open|OpenFile|Create)|` +
	`http\.(Get|Post)|sql\.Open|(db|tx)\.(Exec|Query)(Context)?|tx\.Commit|rows\.Scan)\(`

func always(*site) bool { return true }

// isUnexplained says whether no comment stands on the lines of the match, or right above them.
func isUnexplained(s *site) bool {
	first := s.line
	if first > 0 && strings.TrimSpace(s.codeLine(first-1)) == "" {
		first--
	}
	return !s.hasComment(lex.Range{Start: max(s.starts[first], s.start-nearBytes), End: min(s.starts[s.lineAt(s.extent-1)+1], s.extent+nearBytes)})
}

// isBestEffort recognizes the two usual reasons for an empty handler: it guards cleanup,
// or it guards an attempt that returns, and what follows is the fallback.
func isBestEffort(s *site) bool {
	const cleanup = `(?i)\b(\w*closed?|stop|kill|cancel|abort|terminate|disconnect|shutdown|dispose|quit|unlink|remove\w*|rm(tree|_rf?)?)(\(|\s*$| \w)`
	guarded := s.codeLine(s.line - 1)
	if before := s.before(); strings.Trim(before, " \t}") != "" {
		guarded = before
	}
	next := s.codeLine(s.lineAt(s.skipSpace(s.extent)))
	fallsBack := s.skipSpace(s.extent) < len(s.Code) && indentation(next) == indentation(s.codeLine(s.line))
	return matches(cleanup, guarded) || fallsBack && hasPrefix(strings.TrimSpace(guarded), "return ", "break")
}

// dropsGoError matches `err != nil` before an empty block, or one that only returns a nil error.
// It stands on every tenth line of Go, so it runs no regular expression.
func dropsGoError(s *site) bool {
	condition, negated := strings.CutSuffix(s.before(), " != ")
	if !negated || !hasSuffix(condition, " err", "Err") || strings.ContainsAny(condition[strings.LastIndexByte(condition, ';')+1:], "&|") {
		return false
	}
	body, _, closed := strings.Cut(s.after(), "}")
	s.extent = s.end + len(body)
	body = strings.TrimSpace(body)
	returnsNil := strings.HasPrefix(body, "return ") && strings.HasSuffix(body, " nil") && !strings.ContainsAny(body, "({\n") &&
		!strings.Contains(strings.ToLower(body), "err")
	hasElse := closed && strings.HasPrefix(s.Code[s.extent:], "} else")
	return closed && (body == "" && !hasElse || returnsNil && mayReturnError(s)) &&
		!s.hasComment(lex.Range{Start: s.end, End: s.extent})
}

func mayReturnError(s *site) bool {
	for statement := range s.parents() {
		if hasSuffix(statement, " error {", " error) {") {
			return true
		}
		if strings.Contains(statement, "func(") || strings.HasPrefix(statement, "func ") {
			return false
		}
	}
	return true
}

// keepsEverything leaves an empty handler to swallowed-error.
func keepsEverything(s *site) bool {
	body := s.block()
	code := s.Code[min(s.lineRange().End, body.Start):body.End] + s.Code[s.end:s.lineRange().End]
	return !matches(`\b(raise|exit|abort)\b|^\s*(pass|continue|nil|\.\.\.)?\s*(=> \w+\s*)?$`, code)
}

// blockReturns looks only at the block's own statements: a return further in may be a closure's.
func blockReturns(s *site) bool {
	body := s.block()
	depth, offset := -1, body.Start
	for line := range strings.Lines(s.code(body)) {
		offset += len(line)
		statement := strings.TrimSpace(line)
		if depth < 0 && statement != "" {
			depth = indentation(line)
		}
		if indentation(line) == depth && statement[:lex.WordLength(statement)] == "return" {
			s.extent = offset
			return true
		}
	}
	return false
}
