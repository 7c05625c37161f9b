package testreport

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// failure describes a failure in the group from the report's message and body.
func (p *parser) failure(group *Group, message, body string) *Failure {
	message, body = shorten(message), shorten(body)
	line, rest := firstLine(message)
	trace := body
	if body == "" || rest != "" && !strings.Contains(body, message) {
		trace = strings.TrimSpace(message + "\n" + body)
	}
	if isGeneric(line) {
		line = cmp.Or(explain(rest), explain(body), line)
	}
	file, number := locate(lineWith(trace, line), group.File)
	if number == 0 {
		file, number = locate(trace, group.File)
	}
	if p.tracesLeft -= len(trace); p.tracesLeft < 0 {
		trace = ""
	}
	// The copies let a trace that is not kept be freed.
	return &Failure{Message: strings.Clone(line), Trace: trace, File: strings.Clone(file), Line: number}
}

// lineWith returns the start of the first line of text that holds part.
func lineWith(text, part string) string {
	before, _, found := strings.Cut(text, part)
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// isGeneric says whether a message tells only that the test failed, or only where.
func isGeneric(message string) bool {
	switch strings.ToLower(strings.TrimRight(message, ".:!")) {
	case "", "failed", "failure", "fail", "error", "test failed", "test failure", "collection failure", "assertion failed":
		return true
	}
	if isRustPanic(message) || strings.HasPrefix(message, "self = <") { // The latter is how an old pytest starts.
		return true
	}
	word, rest, _ := strings.Cut(message, " ")
	file, _ := lineLocation(word)
	// GoogleTest gives "file:line", and Playwright "file:line:column title".
	return file != "" && !strings.HasSuffix(word, ":") && (rest == "" || strings.Count(word, ":") == 2)
}

func isRustPanic(line string) bool {
	return strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at ") && !strings.Contains(line, " at '")
}

// How well a line of a body explains a failure.
const (
	noise = iota
	anyText
	assertionWords
	goLog
	assertion
)

// explain returns the body's first assertion, panic or compiler line, or the nearest that it has to one.
func explain(body string) string {
	best, bestRank, after := "", noise, ""
	for rest := body; rest != "" && bestRank < assertion; {
		var line string
		line, rest = firstLine(rest)
		if text, rank := rankLine(line); rank > bestRank {
			best, bestRank, after = text, rank, rest
		}
	}
	if isRustPanic(best) {
		line, _ := firstLine(after)
		return line
	}
	if strings.HasSuffix(best, ":") { // A heading, such as "Not equal:", says little without the values.
		for range 2 {
			var line string
			line, after = firstLine(after)
			if _, rank := rankLine(line); rank > noise {
				best += " " + plaintext.OneLine(line)
			}
		}
	}
	return best
}

// rankLine returns the line without the runner's prefix, and its rank.
func rankLine(line string) (string, int) {
	word, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case line == "" || line == "FAIL" || line == "PASS" ||
		plaintext.StartsWith(line, "=== ", "--- ", "FAIL\t", "# ", "Traceback (", "Error Trace:", "exit status ", "at ", "[...]", "failureType: "):
		return "", noise
	case word == "E":
		return rest, assertion
	case word == "Error:" && strings.Contains(line, " \t"): // testify
		return rest, assertion
	case plaintext.StartsWith(line, "panic: ", "fatal error: ", "WARNING: DATA RACE") || isRustPanic(line) ||
		strings.HasSuffix(word, "Error:") || strings.HasSuffix(word, "Exception:") || plaintext.Holds(line, " error TS", ": error"):
		return line, assertion
	}
	asserts := plaintext.Holds(strings.ToLower(line), "assert", "expect", "want", "got ", "fail", "error", "mismatch", "timeout")
	switch isGo := strings.Contains(word, ".go:") && strings.HasSuffix(word, ":"); {
	case isGo && rest == "":
		return "", noise
	case isGo && (asserts || strings.Count(word, ":") == 3): // Only the compiler gives a column.
		return rest, assertion
	case isGo:
		return rest, goLog
	case asserts && rest != "":
		return line, assertionWords
	}
	return line, anyText
}

// locate finds where a trace points: into the test's own file, else a test file, else the project's first.
func locate(trace, testFile string) (file string, number int) {
	isTest := false
	for line := range strings.Lines(trace) {
		found, at := lineLocation(line)
		switch {
		case found == "" || plaintext.Holds(line, "node_modules", "site-packages", "/vendor/", "/gems/", "/src/testing/",
			"/src/runtime/", "org.junit.", "junit.framework.", "org.testng.", "org.assertj.", "org.hamcrest.", "java.base/"):
		case testFile != "":
			if path.Base(found) == path.Base(testFile) {
				return testFile, at
			}
		case file == "" || !isTest && language.IsTest(found):
			file, number, isTest = found, at, language.IsTest(found)
		}
		if isTest {
			break
		}
	}
	return cmp.Or(testFile, file), number
}

// lineLocation finds "file:12", .NET's "file:line 12" or Python's `"file", line 12` in a line.
func lineLocation(line string) (file string, number int) {
	for _, mark := range []string{":", `", line `} {
		for rest := line; ; {
			before, after, found := strings.Cut(rest, mark)
			if !found {
				break
			}
			rest = strings.TrimPrefix(after, "line ")
			digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			if digits != "" && IsSource(before) {
				upTo := line[:len(line)-len(after)-len(mark)]
				number, _ = strconv.Atoi(digits)
				return slashed(upTo[strings.LastIndexAny(upTo, " \t(\"'[")+1:]), number
			}
		}
	}
	return "", 0
}
