package weaktests

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// isChecked says whether a reading of the clock reaches a check, by itself or through the test's variables.
// One that only stamps a fixture, or sets a deadline for the test's own waiting, decides nothing.
func (f *file) isChecked(reading syntax.Call, test Test) bool {
	if line := strings.ToLower(f.lines.Line(reading.Start)); strings.Contains(line, "deadline") || strings.Contains(line, "timeout") {
		return false
	}
	inChecks := f.checkLines(test)
	holders := map[string]bool{}
	for number := reading.Start; number <= test.End; number++ {
		line := f.code.Line(number)
		carries := number == reading.Start
		for _, word := range lex.Words(line) {
			carries = carries || holders[word]
		}
		if carries && inChecks[number] {
			return true
		}
		for _, name := range assigned(line) {
			// An error says little about a value that was only passed along.
			holders[name] = carries && (name != "err" || number == reading.Start)
		}
	}
	return false
}

// checkLines returns the lines of a test that belong to an assertion or a condition.
func (f *file) checkLines(test Test) map[int]bool {
	lines := map[int]bool{}
	for number := test.line; number <= test.End; number++ {
		lines[number] = namesAssertion(f, syntax.Span{Start: number, End: number})
		for _, word := range lex.Words(f.code.Line(number)) {
			lines[number] = lines[number] || word == "if" || word == "unless" || word == "switch" || word == "require" && f.language.Family == "go"
		}
	}
	for _, call := range f.callsIn(test.Span) {
		if call.Body == "" && lines[call.Start] {
			for number := call.Start; number <= call.End; number++ {
				lines[number] = true
			}
		}
	}
	return lines
}

// assigned returns the plain variables that a line sets.
func assigned(line string) []string {
	targets, _, isAssignment := strings.Cut(line, "=")
	if !isAssignment || strings.ContainsAny(targets, ".(") {
		return nil
	}
	targets, _, _ = strings.Cut(targets, ":")
	names := strings.FieldsFunc(targets, func(r rune) bool { return r < 0x80 && !lex.IsNameByte(byte(r)) })
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains([]string{"const", "let", "var", "_"}, name) })
}
