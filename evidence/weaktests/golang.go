package weaktests

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

var goHabits = habits{goTests, goRule, goAsserts, []string{"synctest."}, []string{"rand.Seed(", `"crypto/rand"`}}

func goTests(f *file) []Test {
	return functionTests(f, func(symbol syntax.Symbol) bool {
		rest, isTest := strings.CutPrefix(symbol.Name, "Test")
		return isTest && rest != "Main" && (rest == "" || !unicode.IsLower(rune(rest[0])))
	})
}

func goRule(_ *file, call syntax.Call) string {
	switch call.Callee {
	case "time.Sleep":
		return FixedWait
	case "time.Now":
		return Clock
	case "t.Skip", "t.Skipf", "t.SkipNow", "XIt", "PIt", "XDescribe", "PDescribe":
		return Skipped
	case "FIt", "FDescribe", "FContext":
		return Focused
	}
	if name, isRandom := strings.CutPrefix(call.Callee, "rand."); isRandom && !strings.HasPrefix(name, "New") {
		return Randomness
	}
	return ""
}

// goAsserts holds where the test can fail: it reports through t, hands t on, or panics.
func goAsserts(f *file, span syntax.Span) bool {
	text := f.code.Text(span)
	if strings.Contains(text, "var _ ") {
		return true // The compiler checks it.
	}
	handle := "t"
	if before, _, found := strings.Cut(text, " *testing.T"); found {
		handle = before[strings.LastIndexAny(before, "( ")+1:]
	}
	return holdsGoAssertion(text, handle) || slices.ContainsFunc(f.callsIn(span), func(call syntax.Call) bool {
		// A suite's methods assert through their receiver, and a subtest may be declared elsewhere.
		return call.Callee == handle+".Run" && call.Body == "" || !strings.Contains(text, "*testing.T") && strings.Contains(call.Callee, ".")
	})
}

func holdsGoAssertion(text, handle string) bool {
	for offset, word := range lex.Words(text) {
		after := text[offset+len(word):]
		switch word {
		case handle, "t":
			if !strings.HasPrefix(after, " *testing.") && !strings.HasPrefix(after, ".") && word != "_" ||
				strings.HasPrefix(after, ".Error") || strings.HasPrefix(after, ".Fatal") || strings.HasPrefix(after, ".Fail") {
				return true
			}
		case "panic", "assert", "require", "Expect", "EXPECT", "Fatal", "Fatalf":
			return true
		}
	}
	return false
}
