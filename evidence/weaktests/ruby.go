package weaktests

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
)

var rubyHabits = habits{rubyTests, rubyRule, namesAssertion, []string{"Timecop", "travel_to", "freeze_time"}, []string{"srand"}}

func rubyTests(f *file) []Test {
	tests := slices.Concat(
		functionTests(f, func(symbol syntax.Symbol) bool {
			return strings.HasPrefix(symbol.Name, "test_") && strings.Contains(f.lines.Line(symbol.Line), "def test_")
		}),
		blockTests(f, func(call syntax.Call) bool {
			return slices.Contains([]string{"it", "xit", "fit", "specify", "xspecify", "example", "scenario", "xscenario", "test"}, call.Callee)
		}))
	slices.SortFunc(tests, func(a, b Test) int { return a.Start - b.Start })
	return tests
}

func rubyRule(_ *file, call syntax.Call) string {
	switch call.Callee {
	case "sleep", "Kernel.sleep":
		return FixedWait
	case "Time.now", "Time.current", "Time.zone.now", "DateTime.now", "Date.today", "Date.current":
		return Clock
	case "rand", "Random.rand", "Kernel.rand":
		return Randomness
	case "skip", "pending", "xit", "xspecify", "xscenario", "xdescribe", "xcontext":
		return Skipped
	case "fit", "fdescribe", "fcontext", "focus":
		return Focused
	}
	if call.Body != "" && (call.Callee == "it" || call.Callee == "scenario" || syntax.IsSuite(call.Callee)) {
		for _, tag := range call.Arguments[min(1, len(call.Arguments)):] {
			switch {
			case tag == ":focus", tag == "focus: true":
				return Focused
			case tag == ":skip", tag == "skip: true", strings.HasPrefix(tag, `skip: "`), strings.HasPrefix(tag, "skip: '"):
				return Skipped
			}
		}
	}
	return ""
}
