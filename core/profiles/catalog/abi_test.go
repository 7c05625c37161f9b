package catalog_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

// The archive is the profiles folder of the first release, with the module that its `profile new` and `profile build` made.
func TestModuleOfABI1KeepsWorking(t *testing.T) {
	archive, err := zip.OpenReader("testdata/abi1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "profiles"), archive); err != nil {
		t.Fatal(err)
	}
	modules, _ := filepath.Glob(filepath.Join(dir, "profiles", "*.wasm"))
	binary, _ := os.ReadFile(modules[0])
	fresh := open(t, t.TempDir())
	install(t, fresh, binary)
	for name, c := range map[string]*catalog.Catalog{"as it was installed": open(t, dir), "installed anew": fresh} {
		rules := []report.Rule{{ID: "new", Kind: report.Raise, Paths: []string{"**"}, Text: "t", Match: &report.Match{Pattern: "f()"}}}
		file := sdk.NewFile("a.go", "package a\n// TODO\n")
		file.Language = "go"
		signals, errs := current(t, c).Check(t.Context(), catalog.Input{Files: []report.File{file}, Rules: rules, Source: catalog.Texts{report.Head: {"a.go": file.HeadText}}})
		if len(errs) > 0 || len(signals) != 1 || signals[0].RuleID != "abi1/unfinished" || signals[0].Line != 2 {
			t.Errorf("%s: got %v, %v", name, signals, errs)
		}
		diagnostics, err := current(t, c).Validate(t.Context(), "abi1", report.Report{Candidates: []report.Candidate{{}}}, nil, nil)
		if err != nil || len(diagnostics) != 1 {
			t.Errorf("%s: got %v, %v", name, diagnostics, err)
		}
	}
}

func TestRepliesOfABI2(t *testing.T) {
	c := open(t, t.TempDir())
	install(t, c, guests.Unruly(t, "unruly", "-X main.abi=2"))
	check := func(reply string) ([]report.Signal, error) {
		source := catalog.Texts{report.Head: {"a": "one\ntwo\nkey = [masked:jwt]\n"}}
		files := []report.File{{Path: "print " + reply, Status: report.Modified}, sdk.NewFile("a", source[report.Head]["a"])}
		signals, errs := current(t, c).Check(t.Context(), catalog.Input{Files: files, Source: source})
		return slices.DeleteFunc(signals, func(s report.Signal) bool { return s.RuleID != "r" }), errors.Join(errs...)
	}
	signal := func(more string) string {
		return `{"signals": [{"rule_id": "r", "path": "a", "message": "m", "line": 2, ` + more + `}]}`
	}
	var many []string
	for i := range 5001 {
		many = append(many, fmt.Sprint("def:a", i))
	}
	flood, _ := json.Marshal(sdk.CheckReply{Lookups: many})
	for reply, want := range map[string]string{
		`{"lookups": ["head:a"]}`:                         "after 4 rounds",
		`{"lookups": ["head:a"], "again": ["b"]}`:         "a file that it was not sent",
		string(flood):                                     "more than 5000 look-ups",
		signal(`"end_line": 1`):                           "no range",
		signal(`"column": 3, "end_column": 2`):            "no range",
		signal(`"end_line": 99`):                          "line 99",
		signal(`"fix": [{"path": "b", "start_line": 1}]`): "not one of the files",
	} {
		_, err := check(reply)
		wantModuleError(t, err, want)
	}

	signals, err := check(`{"error": "no schema file", "signals": [{"rule_id": "r", "path": "a", "message": "m"}]}`)
	if wantModuleError(t, err, "said: no schema file"); len(signals) != 1 {
		t.Errorf("an error cost the signals: %v", signals)
	}
	for fix, want := range map[string][]report.Edit{
		`"start_line": 2, "text": "2", "original": "lie"`: {{Path: "a", StartLine: 2, EndLine: 2, Text: "2", Original: "two\n"}},
		`"start_line": 4`: nil,
		`"start_line": 1, "end_line": 2}, {"path": "a", "start_line": 2`: nil,
		`"start_line": 1, "parts": [{"end": 1}]`:                         nil,
		`"start_line": 3, "text": "key = 1"`:                             nil,
		`"start_line": 2, "text": "[masked]"`:                            nil,
	} {
		signals, err := check(signal(`"fix": [{"path": "a", ` + fix + `}]`))
		if err != nil || !cmp.Equal(signals[0].Fix, want) || strings.HasPrefix(signals[0].Message, "m (no fix: ") != (want == nil) {
			t.Errorf("%s: got %v, %v", fix, signals, err)
		}
	}
}

func TestSettingsAreHeldToTheSchema(t *testing.T) {
	c := open(t, t.TempDir())
	install(t, c, guests.Printer(`{"abi": 2, "profiles": [{"id": "mine", "version": "1", "display_name": "N", "focus": "f", "checklist": "c", "paths": ["*.sql"],
		"settings_schema": {"required": ["depth"], "properties": {"depth": {"type": "integer"}}}}]}`))
	for _, tc := range [][3]string{
		{`{"mine": {"depth": 1}}`, "a.sql", ""},
		{`{}`, "a.go", ""},
		{`{}`, "a.sql", "settings.mine: missing properties: 'depth'"},
		{`{"mine": {"depth": "1"}}`, "a.go", "settings.mine.depth: expected integer"},
		{`{"mien": {}}`, "a.go", `the nearest known one is "mine"`},
		{`{"code_reviewer": {"only_rules": true}}`, "a.go", "takes no settings"},
	} {
		var settings map[string]json.RawMessage
		if err := json.Unmarshal([]byte(tc[0]), &settings); err != nil {
			t.Fatal(err)
		}
		if err := current(t, c).CheckSettings(settings, []string{tc[1]}); errors.Is(err, fault.ErrBad) != (tc[2] != "") || !strings.Contains(fmt.Sprint(err), tc[2]) {
			t.Errorf("%s: got %v, want %q", tc[0], err, tc[2])
		}
	}
	set, before := current(t, c), map[string]json.RawMessage{"mine": []byte(`{"depth": 1}`), "code_reviewer": []byte("{}")}
	if err := fmt.Sprint(set.CheckSettings(set.Emptied(before, nil), nil)); !strings.Contains(err, "'depth'") || strings.Contains(err, "code_reviewer") {
		t.Errorf("with the settings removed, got %s, want only that depth is missing", err)
	}
	mine, _ := set.Profile("mine")
	_, unnamed := set.Configured(nil, nil)
	_, given := set.Configured(before, nil)
	_, required := set.Configured(nil, []config.RequiredProfile{{SHA256: mine.SHA256}})
	if len(unnamed) != 1 || unnamed[0].ID != "mine" || given != nil || required != nil {
		t.Errorf("got %d, %d and %d idle profiles, want one only where the repository does not name it", len(unnamed), len(given), len(required))
	}
}

func TestTreesOfALargeChangeComeInParts(t *testing.T) {
	in := catalog.Input{Rules: []report.Rule{{ID: "r", Paths: []string{"**"}, Kind: report.Raise, Text: "t", Match: &report.Match{Pattern: "bad($$$)"}}}}
	texts := map[string]string{}
	for i := range 30 {
		path := fmt.Sprint(i, ".go")
		texts[path] = "package a\nvar _ = bad(\n\t1,\n)\n" + strings.Repeat("var _ = bad(\"on a line that the change leaves alone\")\n", 2000)
		in.Files = append(in.Files, report.File{Path: path, Status: report.Modified, Language: "go", Hunks: []report.Hunk{{OldStart: 3, NewStart: 3, Text: "+\t1,\n"}}})
	}
	in.Source = catalog.Texts{report.Head: texts}
	signals, errs := current(t, open(t, t.TempDir())).Check(t.Context(), in)
	want := report.Signal{RuleID: "r", Level: report.Warning, Side: report.Head, Path: "0.go", Message: "t", Line: 2, Column: 9, EndLine: 4, EndColumn: 2}
	if len(errs) > 0 || len(signals) != 30 || !cmp.Equal(signals[0], want) {
		t.Errorf("got %v, %v", signals, errs)
	}
}
