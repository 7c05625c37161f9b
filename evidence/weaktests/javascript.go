package weaktests

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/syntax"
)

var scriptHabits = habits{scriptTests, scriptRule, namesAssertion,
	[]string{"useFakeTimers", "setSystemTime", "timers.enable", "clock.install", "cy.clock", "clock().install", "MockDate"},
	[]string{"seedrandom", `Math, "random"`, "Math, 'random'"}}

// scriptCallee splits it.skip.each(...) into its first name and its modifiers.
func scriptCallee(call syntax.Call) (first string, modifiers []string) {
	end := strings.IndexAny(call.Callee+"(", "(`<")
	names := strings.Split(call.Callee[:end], ".")
	return names[0], names[1:]
}

func scriptTests(f *file) []Test {
	return blockTests(f, func(call syntax.Call) bool {
		first, modifiers := scriptCallee(call)
		isHook := slices.ContainsFunc(modifiers, func(modifier string) bool {
			return !slices.Contains([]string{"only", "skip", "each", "for", "concurrent", "serial", "failing", "fixme", "skipIf", "runIf"}, modifier)
		})
		return slices.Contains([]string{"it", "xit", "fit", "test", "xtest", "specify"}, first) && len(call.Arguments) > 0 && !isHook
	})
}

func scriptRule(f *file, call syntax.Call) string {
	switch first, modifiers := scriptCallee(call); first {
	case "xit", "xtest", "xdescribe", "xcontext", "fit", "fdescribe":
		if call.Body != "" && first[0] == 'x' {
			return Skipped
		} else if call.Body != "" {
			return Focused
		}
	case "it", "test", "describe", "context", "suite", "specify":
		if call.Body != "" && slices.Contains(modifiers, "only") {
			return Focused
		} else if call.Body != "" && len(call.Arguments) > 0 && (slices.Contains(modifiers, "skip") || slices.Contains(modifiers, "fixme")) {
			return Skipped
		}
	}
	isNumber := len(call.Arguments) > 0 && unicode.IsDigit(rune(call.Arguments[len(call.Arguments)-1][0]))
	switch name := lastName(call.Callee); {
	case call.Callee == "setTimeout" && !strings.Contains(f.lines.Text(syntax.Span{Start: max(call.Start-1, 1), End: call.Start}), "await ") &&
		!strings.Contains(f.lines.Text(call.Span), "done"):
		return "" // Nothing waits for this timer: it plays a slow part of the system.
	case call.Callee == "Date.now", call.Callee == "new Date" && len(call.Arguments) == 0:
		return Clock
	case call.Callee == "Math.random":
		return Randomness
	case name == "waitForTimeout", isNumber && slices.Contains([]string{"setTimeout", "sleep", "delay", "wait", "cy.wait", "browser.pause"}, call.Callee):
		return FixedWait
	}
	return ""
}

// isScriptAssertion knows the checks of AVA, tap, node:test, Cypress and Testing Library, and a callback that is handed on.
func isScriptAssertion(text string, offset int, word string) bool {
	after := text[offset+len(word):]
	switch word {
	case "t":
		return strings.HasPrefix(after, ".") || strings.HasSuffix(text[:offset], "(") && strings.HasPrefix(after, ",")
	case "cy":
		return true
	case "done":
		return strings.HasPrefix(after, "(") && !strings.HasPrefix(after, "()") || strings.HasSuffix(text[:offset], ", ") || strings.HasSuffix(text[:offset], "end(")
	}
	return plaintext.StartsWith(word, "getBy", "getAllBy", "findBy", "findAllBy", "waitFor") && word != "waitForTimeout" ||
		slices.Contains([]string{"ok", "equal", "equals", "deepEqual", "strictEqual", "deepStrictEqual", "notEqual", "rejects"}, word) && strings.HasPrefix(after, "(")
}
