package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

func patternRule(id, pattern string, paths ...string) report.Rule {
	return report.Rule{ID: id, Kind: report.Raise, Paths: paths, Condition: "c", Text: "t", Rationale: "r", Pattern: pattern}
}

func wantModuleError(t *testing.T, err error, want string) {
	t.Helper()
	wantError(t, err, want)
	if failure, ok := errors.AsType[*catalog.ModuleError](err); !ok || failure.Module != "unruly" || errors.Is(err, fault.ErrBad) {
		t.Errorf("%v does not blame the module, and it alone", err)
	}
}

func TestBadModuleIsNamedAndCostsOthersNothing(t *testing.T) {
	c := open(t, t.TempDir())
	install(t, c, guests.Unruly(t, "unruly"))
	set := current(t, c)
	for order, want := range map[string]string{
		"panic oops":   "panic: oops",
		"quit":         "status 7",
		"print":        "wrote no reply",
		"print <html>": "not valid JSON",
		"print null":   "got null",
		`print {"diagnostics": [{"message": "m"}]}`:                                            "another operation",
		`print {"signals": []} {}`:                                                             "more text follows",
		`print {"error": "broken"}`:                                                            "unknown key",
		`print {"signals": [{"rule_id": "r", "path": "other", "message": "m"}]}`:               "not one of the files",
		`print {"signals": [{"rule_id": "r", "path": "a", "message": "m", "line": 99}]}`:       "line 99",
		`print {"signals": [{"rule_id": "r", "path": "a", "message": "m", "line": -1}]}`:       "line -1",
		`print {"signals": [{"rule_id": "r", "path": "a", "message": "m", "level": "fatal"}]}`: `"fatal" is not allowed`,
	} {
		files := []report.File{{Path: order, Status: report.Modified}, sdk.NewFile("a", "needle\n")}
		signals, errs := set.Check(t.Context(), catalog.Input{Files: files, Rules: []report.Rule{patternRule("mine", "needle", "*")}, Source: catalog.Texts{}})
		if len(errs) != 1 || len(signals) != 1 || signals[0].RuleID != "mine" {
			t.Fatalf("%s: got %v and %v, want one error and the built-in module's signal", order, errs, signals)
		}
		wantModuleError(t, errs[0], want)
	}
	for order, want := range map[string]string{
		"panic oops": "failed to validate",
		`print {"signals": [{"rule_id": "r", "path": "a", "message": "m"}]}`: "another operation",
		`print {"diagnostics": [{"pointer": "scope", "message": "m"}]}`:      "slash",
	} {
		_, err := set.Validate(t.Context(), "unruly", report.Report{Scope: order}, nil, nil)
		wantModuleError(t, err, want)
	}
	for _, empty := range []string{`{}`, `{"diagnostics": null}`, `{"abi": 1, "profiles": null, "signals": [], "diagnostics": null}`} {
		if diagnostics, err := set.Validate(t.Context(), "unruly", report.Report{Scope: "print " + empty}, nil, nil); len(diagnostics) > 0 || err != nil {
			t.Errorf("%s, after the faults: %v, %v", empty, diagnostics, err)
		}
	}
}

func TestMoreSignalsThanOneReplyHoldsAreAllKept(t *testing.T) {
	rule := patternRule("wordy", "x", "*")
	rule.Text = strings.Repeat("word ", 200)
	var files []report.File
	for i := range 250 {
		files = append(files, sdk.NewFile(fmt.Sprint(i, ".txt"), strings.Repeat("x\n", 20)))
	}
	if signals, errs := current(t, open(t, t.TempDir())).Check(t.Context(), catalog.Input{Files: files, Rules: []report.Rule{rule}, Source: catalog.Texts{}}); len(signals) != 5000 || len(errs) > 0 {
		t.Errorf("got %d signals and %v", len(signals), errs)
	}
}

func TestLargeChangeIsCheckedWholeAndInOrder(t *testing.T) {
	var files []report.File
	var want []string
	for i := range 90 {
		path := fmt.Sprintf("%s/%02d.txt", []string{"api", "docs", "web"}[i/30], i)
		files = append(files, sdk.NewFile(path, strings.Repeat("some plain words\n", 700)+"needle\n"))
		if i < 60 {
			want = append(want, fmt.Sprintf("%s:701 head warning %s", path, []string{"in-api", "in-docs"}[i/30]))
		}
	}
	rules := []report.Rule{patternRule("in-api", "needle", "api/"), patternRule("in-docs", "need.e", "*.txt", "!api/*", "!web/*")}
	set := current(t, open(t, t.TempDir()))
	signals, errs := set.Check(t.Context(), catalog.Input{Files: files, Rules: rules, Source: catalog.Texts{}})
	var got []string
	for _, s := range signals {
		got = append(got, fmt.Sprintf("%s:%d %s %s %s", s.Path, s.Line, s.Side, s.Level, s.RuleID))
	}
	if diff := cmp.Diff(want, got); diff != "" || len(errs) > 0 {
		t.Errorf("errors %v (-want +got):\n%s", errs, diff)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, errs := set.Check(ctx, catalog.Input{Files: files, Rules: rules, Source: catalog.Texts{}}); len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		t.Errorf("a cancelled check gave %v", errs)
	}
}

func TestWholeFileOverrulesAHunk(t *testing.T) {
	set := current(t, open(t, t.TempDir()))
	files := []report.File{{Path: "a.py", Status: report.Modified, Language: "python", Hunks: []report.Hunk{{OldStart: 2, NewStart: 2, Text: "+breakpoint()\n"}}}}
	for text, want := range map[string]int{"pass\nbreakpoint()\n": 1, "'''\nbreakpoint()\n'''\n": 0} {
		signals, errs := set.Check(t.Context(), catalog.Input{Files: files, Source: catalog.Texts{report.Head: {"a.py": text}}})
		if len(signals) != want || len(errs) > 0 {
			t.Errorf("%q: got %v, %v", text, signals, errs)
		}
	}
	_, errs := set.Check(t.Context(), catalog.Input{Files: files, Source: goneSource{}})
	wantError(t, errors.Join(errs...), "git is gone")
}

type goneSource struct{ catalog.Source }

func (goneSource) Texts(context.Context, report.Side, []string) (map[string]string, error) {
	return nil, errors.New("git is gone")
}
