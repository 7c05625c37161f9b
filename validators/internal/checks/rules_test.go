package checks

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestRulePatternsRunOnAddedLines(t *testing.T) {
	file := change("a.py", "@@\n print(0)\n-print(1)\n+print(2)\n+# todo: later\n")
	rules := []report.Rule{
		{ID: "no-print", Kind: report.Raise, Pattern: `^print\(`, Text: "Use the logger."},
		{ID: "no-todo", Kind: report.Raise, Pattern: `(?i)TODO|FIXME`, Text: "File it.", Level: report.Error},
		{ID: "guard", Kind: report.Guard, Pattern: `print`},
		{ID: "advice", Kind: report.Raise},
	}
	want := []report.Signal{
		{RuleID: "no-print", Level: report.Warning, Line: 51, Side: report.Head, Message: "Use the logger."},
		{RuleID: "no-todo", Level: report.Error, Line: 52, Side: report.Head, Message: "File it."},
	}
	if got := File(file, rules); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARuleThatMatchesEverywhereIsAbridged(t *testing.T) {
	signals := File(change("a.txt", strings.Repeat("x\n", 100)), []report.Rule{{ID: "all", Kind: report.Raise, Pattern: ".", Text: "No."}})
	if len(signals) != maxRepeats || signals[maxRepeats-1].Message != "No. (and 80 more in this file)" {
		t.Errorf("got %v", signals)
	}
}

func TestAMatchThatIsEverywhereIsAbridged(t *testing.T) {
	rule := report.Rule{ID: "all", Kind: report.Raise, Match: &report.Match{Pattern: "f()"}, Fix: new("g()"), Text: "No."}
	signals := File(change("a.go", strings.Repeat("f();", 5000)), []report.Rule{rule})
	if last := signals[len(signals)-1]; len(signals) != maxRepeats || last.Message != "No. (no fix: its lines are longer than 16 KiB) (and 4980 more in this file)" || last.Fix != nil {
		t.Errorf("got %d signals, the last %.200v", len(signals), last)
	}
}

func TestBrokenCodeWithAnErrorRulesWordsIsAnError(t *testing.T) {
	rules := []report.Rule{{ID: "no-exit", Kind: report.Raise, Level: report.Error, Match: &report.Match{Pattern: "sys.exit($A)"}, Text: "No."}}
	for text, want := range map[string]report.Level{
		"sys.exit(1 ?? 2\n":               report.Error,
		"sys.exit = None\n\na = 1 ?? 2\n": report.Notice,
	} {
		if got := File(change("a.py", text), rules); len(got) != 1 || got[0].RuleID != Unparsed || got[0].Level != want {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestAMatchAfterAMaskedValueHasNoColumns(t *testing.T) {
	rules := []report.Rule{{ID: "f", Kind: report.Raise, Match: &report.Match{Pattern: "f()"}, Text: "No."}}
	got := File(change("a.py", "a = '[masked]'; f()\nf(); a = '[masked]'\n"), rules)
	if len(got) != 2 || got[0].Column+got[0].EndColumn != 0 || got[1].Column != 1 || got[1].EndColumn != 4 {
		t.Errorf("got %v", got)
	}
}

func TestMatchesAfterAMaskedValueDiffer(t *testing.T) {
	rules := []report.Rule{{ID: "f", Kind: report.Raise, Match: &report.Match{Pattern: "f($A)"}, Text: "No."}}
	if got := File(change("a.py", "f(f('[masked]'))\n"), rules); len(got) != 2 || got[1].Message != "No. (match 2 on this line)" {
		t.Errorf("got %v", got)
	}
}

func TestNeedlesNeverHideAMatch(t *testing.T) {
	pieces := []string{"a", "b", "s", "K", "é", "ab", "|", "(", ")", "(?i)", "?", "*", "+", "{0,2}", ".", `\b`, "[ab]", "^", `\x{fffd}`}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pattern"), "")
			line := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "A", "b", "ſ", "k", "\u212a", "É", "é", "\xff"}), 0, 5).Draw(t, "line"), "")
			if expression, err := regexp.Compile(pattern); err == nil && expression.MatchString(line) && !compileRule(pattern).mayMatch(line) {
				t.Fatalf("%q matches %q, and its needles say no", pattern, line)
			}
		}
	})
}

func TestLinesThatEndInCRAreNotPassedAsChecked(t *testing.T) {
	for text, want := range map[string]bool{"# a\rbreakpoint()\r": true, "a = 1\r\n": false, "a = '\r'\nb = 1\n": false} {
		if _, err := Check(&sdk.Call{}, sdk.NewFile("a.py", text)); (err != nil) != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
