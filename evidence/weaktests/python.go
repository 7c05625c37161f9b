package weaktests

import (
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/syntax"
)

var pythonHabits = habits{pythonTests, pythonRule, namesAssertion, []string{"freezegun", "freeze_time", "time_machine"}, []string{"seed("}}

func pythonTests(f *file) []Test {
	return functionTests(f, func(symbol syntax.Symbol) bool {
		isFixture := strings.Contains(f.lines.Text(syntax.Span{Start: symbol.Start, End: symbol.Line - 1}), "fixture")
		return strings.HasPrefix(symbol.Name, "test") && !isFixture && !strings.HasSuffix(f.path, "conftest.py")
	})
}

func pythonRule(f *file, call syntax.Call) string {
	switch strings.TrimPrefix(strings.TrimSpace(call.Callee), "datetime.") {
	case "time.sleep", "asyncio.sleep", "anyio.sleep", "trio.sleep", "sleep":
		return FixedWait
	case "time.time", "time.time_ns", "now", "utcnow", "today", "datetime.now", "datetime.utcnow", "datetime.today", "date.today", "timezone.now":
		return Clock
	case "@pytest.mark.skip", "@mark.skip", "@unittest.skip", "@skip":
		return Skipped
	case "pytest.skip", "self.skipTest":
		if f.testAt(call.Start).Name != "" {
			return Skipped
		}
	}
	name := lastName(call.Callee)
	switch {
	case name == "wait_for_timeout":
		return FixedWait
	case (call.Callee == "random."+name || strings.HasSuffix(call.Callee, ".random."+name)) && (unicode.IsLower(rune(name[0])) && name != "default_rng" || len(call.Arguments) == 0):
		return Randomness
	}
	return ""
}
