package sarif

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// change adds lines 11 and 12 of "web/src/a b.ts".
var change = Change{
	Root:  "/home/me/shop",
	Paths: []string{"web/src/a b.ts", "a b.ts", "web/x/twin.ts", "api/x/twin.ts"},
	Files: []report.File{{Path: "web/src/a b.ts", Hunks: []report.Hunk{{OldStart: 10, NewStart: 10, Text: " a\n+b\n+c\n d\n"}}}},
}

func read(t *testing.T, text string) (string, error) { return readFor(t, change, text) }

func readFor(t *testing.T, change Change, text string) (string, error) {
	path := filepath.Join(t.TempDir(), "lint.sarif")
	testkit.WriteFile(t, path, text)
	results, err := Read(path, change)
	var lines []string
	for _, s := range results.Signals {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s %s", s.Path, s.Line, s.Level, s.RuleID, s.Message))
	}
	return strings.ReplaceAll(strings.Join(slices.Concat(lines, results.Warnings, results.Unfinished), "\n"), path, "FILE"), err
}

func log(members, artifact, region string) string {
	return "\ufeff" + `{"version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "lint", "rules": [{"id": "strict", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{0} in {{}}"}}}]},
			"extensions": [{"name": "pack", "rules": [{"id": "mild", "defaultConfiguration": {"level": "note"}, "shortDescription": {"text": "Mild."}}]}]},
		"originalUriBaseIds": {"ROOT": {"uri": "file:///ci/"}, "WEB": {"uri": "web/", "uriBaseId": "ROOT"}, "LOOP": {"uri": "x/", "uriBaseId": "LOOP"}},
		"artifacts": [{"location": {"uri": "web/src/a%20b.ts"}}],
		"results": [{` + members + `, "locations": [{"physicalLocation": {"artifactLocation": {` + artifact + `}, "region": {` + region + `}}}]}]}]}`
}

const plain, inFile, onLine = `"ruleId": "r", "message": {"text": "M."}`, `"index": 0`, `"startLine": 11`

func TestResults(t *testing.T) {
	const found = "web/src/a b.ts:11 warning r M."
	for _, c := range []struct{ members, artifact, region, want string }{
		{plain, `"uri": "web/src/a%20b.ts", "uriBaseId": "%SRCROOT%"`, onLine, found},
		{plain, `"uri": "./web/src/a b.ts"`, onLine, found},
		{plain, `"uri": "file:///home/me/shop/web/src/a%20b.ts"`, onLine, found},
		{plain, `"uri": "/usr/src/app/x/twin.ts"`, onLine, ""},
		{plain, `"uri": "/github/workspace/web/src/a b.ts"`, onLine, found},
		{plain, `"uri": "D:\\a\\shop\\web\\src\\a b.ts"`, onLine, found},
		{plain, `"uri": "src/a%20b.ts", "uriBaseId": "WEB"`, onLine, found},
		{plain, `"uri": "src/a%20b.ts"`, onLine, found},
		{plain, `"uri": "/home/me/shop/a%20b.ts"`, onLine, ""},
		{plain, `"uri": "x/twin.ts"`, onLine, ""},
		{plain, `"uri": "x/none.ts"`, onLine, `FILE: left out 1 of its results, which name no file of the reviewed code (the first: "x/none.ts")`},
		{plain, `"uri": "/home/me/shop/dist/web/src/a b.ts"`, onLine, "FILE: left out 1"},
		{plain, `"uri": "y", "uriBaseId": "LOOP"`, onLine, "FILE: left out 1"},
		{plain, `"index": 7`, onLine, "FILE: left out 1"},

		{plain, inFile, `"startLine": 10`, ""},
		{plain, inFile, `"startLine": 13`, ""},
		{plain, inFile, `"startLine": 2, "endLine": 40`, found},
		{plain, inFile, `"startLine": 10, "endLine": 11, "endColumn": 1`, ""},
		{plain, inFile, ``, "web/src/a b.ts:0 warning r M."},

		{`"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}`, inFile, onLine, "web/src/a b.ts:11 error strict x in {}"},
		{`"ruleId": "r", "message": {"text": "` + strings.Repeat(".", 985) + ` AKIA` + `Q3EGRT5YH7JK2LMN"}`, inFile, onLine, "web/src/a b.ts:11 warning r " + strings.Repeat(".", 985) + " [masked"},
		{`"ruleId": "AKIA` + `Q3EGRT5YH7JK2LMN"`, inFile, onLine, "web/src/a b.ts:11 warning [masked"},
		{`"rule": {"id": "mild"}`, inFile, onLine, "web/src/a b.ts:11 note mild Mild."},
		{`"ruleId": "strict", "level": "none"`, inFile, onLine, "web/src/a b.ts:11 note strict"},
		{`"ruleId": "strict", "kind": "review"`, inFile, onLine, "web/src/a b.ts:11 note strict"},
		{plain + `, "kind": "pass"`, inFile, onLine, ""},
		{plain + `, "baselineState": "absent"`, inFile, onLine, ""},
		{plain + `, "suppressions": [{"kind": "inSource"}]`, inFile, onLine, ""},
		{plain + `, "suppressions": [{"kind": "external", "status": "rejected"}]`, inFile, onLine, found},
		{plain + `, "suppressions": []`, inFile, onLine, found},
	} {
		got, err := read(t, log(c.members, c.artifact, c.region))
		if err != nil || !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestNamesakesAreToldApart(t *testing.T) {
	twins := Change{Root: "/home/me/shop", Paths: []string{"api/src/i.ts", "src/i.ts", "web/src/i.ts", "api/x.ts", "web/x.ts"}}
	for _, path := range twins.Paths {
		twins.Files = append(twins.Files, report.File{Path: path, Hunks: change.Files[0].Hunks})
	}
	for _, c := range []struct{ folder, artifact, want string }{
		{"web/", `"uri": "src/i.ts"`, "web/src/i.ts:"},
		{"web/", `"uri": "src/i.ts", "uriBaseId": "%SRCROOT%"`, "web/src/i.ts:"},
		{"web/", `"uri": "../api/src/i.ts"`, "api/src/i.ts:"},
		{"web/", `"uri": "api/src/i.ts"`, "api/src/i.ts:"},
		{"web/", `"uri": "/app/src/i.ts"`, "web/src/i.ts:"},
		{"web/", `"uri": "/home/me/shop/src/i.ts"`, "src/i.ts:"},
		{"api/", `"uri": "src/i.ts", "uriBaseId": "WEB"`, "web/src/i.ts:"},
		{"", `"uri": "src/i.ts"`, "src/i.ts:"},
	} {
		twins.Folder = c.folder
		if got, err := readFor(t, twins, log(plain, c.artifact, onLine)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	for _, uri := range []string{`"uri": "x.ts"`, `"uri": "file:///app/x.ts"`} {
		if _, err := readFor(t, twins, log(plain, uri, onLine)); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), "api/x.ts or web/x.ts") {
			t.Errorf("the ambiguous %s gave %v", uri, err)
		}
	}
}

func TestAnUnchangedNamesakeAtTheTopSwallowsNoResult(t *testing.T) {
	text := log(plain, `"uri": "a%20b.ts"`, onLine)
	if _, err := read(t, text); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), "web/src/a b.ts or a b.ts") {
		t.Errorf("got %v", err)
	}
	for _, ranAtTheTop := range []string{
		`"invocations": [{"executionSuccessful": true, "workingDirectory": {"uri": "file:///ci/"}}], "results": [`,
		`"results": [{"locations": [{"physicalLocation": {"artifactLocation": {"uri": "api/x/twin.ts"}}}]}, `,
	} {
		if got, err := read(t, strings.Replace(text, `"results": [`, ranAtTheTop, 1)); got != "" || err != nil {
			t.Errorf("%s: got %q, %v", ranAtTheTop, got, err)
		}
	}
}

func TestFailedLinterIsNoCleanResult(t *testing.T) {
	for _, run := range []string{`"invocations": [{"executionSuccessful": false}], "results": []`, `"results": null`} {
		got, err := read(t, `{"runs": [{"tool": {"driver": {"name": "lint"}}, `+run+`}]}`)
		if err != nil || !strings.Contains(got, "lint did not run to the end") {
			t.Errorf("%s: got %q, %v", run, got, err)
		}
	}
	if got, err := read(t, `{"runs": []}`); !strings.Contains(got, "holds no run") {
		t.Errorf("no runs: got %q, %v", got, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, text := range []string{"", "[]", "{}", `{"Issues": []}`, `{"version": "1.0.0", "runs": []}`, log(plain, inFile, onLine)[:300]} {
		if _, err := read(t, text); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), "lint.sarif is not a SARIF") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAPathIsReadFromACallerOutsideTheRepository(t *testing.T) {
	above, text := change, log(plain, `"uri": "shop/web/src/a%20b.ts"`, onLine)
	above.Caller = "/home/me"
	if got, err := readFor(t, above, text); got != "web/src/a b.ts:11 warning r M." {
		t.Errorf("got %q, %v", got, err)
	}
	above.Paths = append([]string{"shop/web/src/a b.ts"}, above.Paths...)
	if _, err := readFor(t, above, text); !errors.Is(err, fault.ErrBad) {
		t.Errorf("a path with two readings gave %v", err)
	}
}

func TestALintersOwnErrorIsAGap(t *testing.T) {
	for _, kind := range []string{"toolExecutionNotifications", "toolConfigurationNotifications"} {
		for _, level := range []string{"error", "note"} {
			got, err := read(t, fmt.Sprintf(`{"runs": [{"invocations": [{"executionSuccessful": true, %q: [{"level": %q}]}], "results": []}]}`, kind, level))
			if err != nil || strings.Contains(got, "results may be missing") != (level == "error") {
				t.Errorf("%s, %s: got %q, %v", kind, level, got, err)
			}
		}
	}
}

func TestWhatMayHideAnErrorInTheChangeIsUnfinished(t *testing.T) {
	here := change
	here.Root = t.TempDir()
	testkit.WriteFile(t, filepath.Join(here.Root, "dist/a b.ts"), "")
	stumble := func(uris ...string) string {
		var at []string
		for _, uri := range uris {
			at = append(at, fmt.Sprintf(`{"physicalLocation": {"artifactLocation": {"uri": %q}}}`, uri))
		}
		return `{"runs": [{"results": [], "invocations": [{"toolExecutionNotifications": [{"level": "error", "locations": [` + strings.Join(at, ",") + `]}]}]}]}`
	}
	const strict, above = `"ruleId": "strict"`, `"uri": "repo/web/src/a%20b.ts"`
	for text, want := range map[string]bool{
		stumble(): true,
		stumble("api/x/twin.ts", "web/src/a%20b.ts"):  true,
		stumble("repo/web/src/a%20b.ts"):              true,
		stumble("api/x/twin.ts", "dist/a%20b.ts"):     false,
		log(strict, above, onLine):                    true,
		log(plain, above, onLine):                     false,
		log(strict, above, `"startLine": 2`):          false,
		log(strict, `"uri": "dist/a%20b.ts"`, onLine): false,
		log(strict, `"uri": "x/none.ts"`, onLine):     false,
	} {
		path := filepath.Join(t.TempDir(), "lint.sarif")
		testkit.WriteFile(t, path, text)
		if got, err := Read(path, here); err != nil || (len(got.Unfinished) > 0) != want || !want && len(got.Warnings) == 0 {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}
