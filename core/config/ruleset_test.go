package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const oneRule = `schema_version: 1
rules:
  - rule_id: no-float
    kind: raise
    paths: ["billing/", '*.go']
    condition: >-
      Money is
      stored.
    text: Use cents. # Not part of the text.
    rationale: 1.10
    pattern: |
      \bfloat(32|64)\b
`

var noFloat = report.Rule{
	ID: "no-float", Kind: report.Raise, Paths: []string{"billing/", "*.go"},
	Condition: "Money is stored.", Text: "Use cents.", Rationale: "1.10", Pattern: `\bfloat(32|64)\b`,
}

func TestRulesetAsPeopleSaveIt(t *testing.T) {
	asJSON, _ := json.MarshalIndent(ruleset{1, []report.Rule{noFloat}}, "", "\t")
	for _, text := range []string{oneRule, "%YAML 1.2\n---\n" + oneRule + "...\n", string(asJSON)} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			rules, err := ParseRuleset("rules", []byte(saved))
			if diff := cmp.Diff([]report.Rule{noFloat}, rules); diff != "" {
				t.Errorf("%q: error %v (-want +got):\n%s", saved, err, diff)
			}
		}
	}
}

func TestAnyTextSurvivesAJSONRuleset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := noFloat
		rule.Text += rapid.String().Draw(t, "text")
		text, _ := json.MarshalIndent(ruleset{1, []report.Rule{rule}}, "", rapid.SampledFrom([]string{"", " ", "\t"}).Draw(t, "indent"))
		if rules, err := ParseRuleset("rules.json", text); err != nil || rules[0].Text != rule.Text {
			t.Fatalf("got %v, %v", rules, err)
		}
	})
}

func TestMistakesNameFileLineAndRule(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(oneRule, from, to, 1) }
	laughs := bytes.NewBufferString("a0: &a0 [x, x]\n")
	for i := range 12 {
		fmt.Fprintf(laughs, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9)+"x")
	}
	for text, want := range map[string]string{
		edit("kind: raise", "kind: rise"):                     `r.yaml:4: rule no-float: kind: "rise" is not allowed; use one of raise, guard`,
		edit("pattern:", "patern:"):                           `r.yaml:11: rule no-float: patern: unknown key; the nearest known one is "pattern"`,
		edit("text: Use", "level: note #"):                    "r.yaml:3: rule no-float: text: is missing",
		edit("rule_id: no-float", "level: note"):              "r.yaml:3: rules[0].rule_id: is missing",
		edit(`\bfloat`, `(?<!x)`):                             "r.yaml:11: rule no-float: pattern: error parsing regexp",
		edit("|\n      \\bfloat(32|64)\\b", `"\bfloat"`):      "holds a backspace",
		edit("kind: raise", "kind: guard"):                    "only for a raise rule",
		edit("'*.go'", "'[a'"):                                `r.yaml:5: rule no-float: paths[1]: "[a" is not a valid glob`,
		edit("'*.go'", "*.go"):                                "r.yaml:5: *.go names no anchor",
		edit(`["billing/", '*.go']`, "\n      - !vendor"):     "r.yaml:6: !vendor is a YAML tag",
		edit(`["billing/", '*.go']`, "[]"):                    "selects no file",
		edit(`["billing/", '*.go']`, "{a: b}"):                "paths: got object, want array",
		edit("version: 1", "version: 2"):                      "r.yaml:1: schema_version: is 2",
		edit("    kind", "    kind: guard\n    kind"):         "r.yaml:5: ",
		edit("Use cents.", "caf\xe9"):                         "save it as UTF-8",
		oneRule + strings.SplitN(oneRule, "\n", 3)[2]:         "r.yaml:13: rule no-float: rule_id: an earlier rule has this id",
		oneRule + "---\nrules: []\n":                          "r.yaml:14: a second YAML document",
		"":                                                    "r.yaml:1: rules: is missing",
		"{\"rules\": [\n{\"rule_id\": \"a\",\n":               "r.yaml:",
		"{\"rules\": [\n{\"rule_id\": \"a\",\n\"kind\": 1}]}": "r.yaml:3: rule a: kind: ",
		"a: &a [*a]":                                          "nest too deeply",
		laughs.String():                                       "nest too deeply",
		strings.Repeat("[", 50_000):                           "r.yaml:1: ",
		strings.Repeat("- ", 50_000):                          "r.yaml:1: ",
		strings.Repeat(" ", largestDocument+1):                "larger than the limit",
	} {
		if _, err := ParseRuleset("r.yaml", []byte(text)); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.400s\ngot %.400v, want %q", text, err, want)
		}
	}
}

func TestParseRepository(t *testing.T) {
	zeros := strings.Repeat("0", 63)
	got, err := ParseRepository(RepositoryFile, []byte(`
rules:
exclude: [docs/api/]
profiles: [{source: tools/a.wasm, sha256: `+zeros+`A}]
dismissed:
  - &known {fingerprint: 0012e45, reason: Known.}
  - fingerprint: 123
    <<: *known
quarantine: [{tests: "e2e.*", reason: Flaky.}]
guidelines: {files: [STYLE.md], max_bytes: 0}
`))
	want := Repository{
		Guidelines: pack.Guidelines{Files: []string{"STYLE.md"}, MaxBytes: new(0)},
		Exclude:    []string{"docs/api/"},
		Profiles:   []RequiredProfile{{"tools/a.wasm", zeros + "a"}},
		Dismissed:  []Dismissal{{Fingerprint: "0012e45", Reason: "Known."}, {Fingerprint: "123", Reason: "Known."}},
		Quarantine: []Quarantine{{Tests: "e2e.*", Reason: "Flaky."}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
	for text, want := range map[string]string{
		"":                                     "<nil>",
		"# Nothing yet.\n":                     "<nil>",
		"---\n":                                "<nil>",
		"\nexcludes: [a]":                      `f:2: excludes: unknown key; the nearest known one is "exclude"`,
		"guidelines: {max_bytes: -1}":          "f:1: guidelines.max_bytes: is -1",
		"dismissed: [{fingerprint: a}]":        "f:1: dismissed[0].reason: is missing",
		"profiles: [{source: a, sha256: abc}]": "f:1: profiles[0].sha256: give the 64 hexadecimal digits",
	} {
		if _, err := ParseRepository("f", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestMergeAndMatchRules(t *testing.T) {
	other := noFloat
	other.Paths = []string{"*.py"}
	if _, err := MergeRules([]report.Rule{noFloat}, []report.Rule{other}); !errors.Is(err, fault.ErrBad) {
		t.Errorf("a ruleset redefined the repository's rule: %v", err)
	}
	other.ID = "other"
	merged, err := MergeRules([]report.Rule{noFloat}, []report.Rule{other, noFloat})
	if matching := MatchingRules(merged, map[string]string{"a.md": "", "src/a.py": ""}); err != nil || len(merged) != 2 || !cmp.Equal(matching, []report.Rule{other}) {
		t.Errorf("merged %v, of which %v match; error %v", merged, matching, err)
	}
}

func FuzzParseRepository(f *testing.F) {
	f.Add(oneRule)
	f.Add(`{"exclude": ["a"], "dismissed": [&a {<<: *a, ? b : !!str c}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParseRepository("f", []byte(text)); err != nil && !errors.Is(err, fault.ErrBad) {
			t.Errorf("%v is not bad input", err)
		}
	})
}

func TestSettingsAreTakenInTheirOtherPlainForms(t *testing.T) {
	const rule = "rule_id: a, kind: raise, condition: c, text: t, rationale: r"
	want, err := ParseRepository("usual", []byte(`{rules: [{`+rule+`, paths: ['*.go']}], exclude: [gen/], quarantine: [{tests: 'A*', reason: slow}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		`{rules: {schema_version: 1, rules: [{` + rule + `, paths: '*.go'}]}, exclude: gen/, quarantine: {'A*': slow}}`,
		`{rules: [{` + rule + `, paths: ['*.go']}], exclude: [gen/], quarantine: [{pattern: 'A*', reason: slow}]}`,
	} {
		got, err := ParseRepository("other", []byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestStructuralRules(t *testing.T) {
	rules, err := ParseRuleset("r", []byte(`rules:
  - rule_id: a
    text: t
    language: Golang
    match:
      pattern: {context: 'f($A)', selector: call_expression}
      inside: {kind: for_statement, stopBy: {kind: func_literal}}
      any: [f(1), {regex: '2'}]
      not: f(3)
      constraints: {A: '1'}
`))
	want := []report.Rule{{ID: "a", Kind: report.Raise, Paths: []string{"**"}, Text: "t", Language: []string{"go"}, Match: &report.Match{
		Pattern: "f($A)", Selector: "call_expression", Inside: &report.Match{Kind: "for_statement", Until: &report.Match{Kind: "func_literal"}},
		Any: []report.Match{{Pattern: "f(1)"}, {Regex: "2"}}, Not: &report.Match{Pattern: "f(3)"}, Constraints: map[string]report.Match{"A": {Pattern: "1"}},
	}}}
	if diff := cmp.Diff(want, rules); diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
	for rest, want := range map[string]string{
		"level: note":                                           "has nothing to match",
		"mach: f()":                                             `the nearest known one is "match"`,
		"language: pyton, match: f()":                           `the nearest known one is "python"`,
		"language: swift, match: f()":                           "swift is not parsed",
		"language: go, match: 'f('":                             "r:1: rule a: match.pattern: in go, it is not one whole",
		"language: go, match: {kind: cal_expression}":           `the nearest is "call_expression"`,
		"language: go, match: {not: f()}":                       "nearly every node",
		"language: go, match: {kind: block, has: {field: bdy}}": `the nearest is "body"`,
		"language: go, match: f($A), fix: g($B)":                "no variable $B",
		"language: c, match: NULL":                              "r:1: rule a: match: has no value",
		"language: c, match: f(), fix: NULL":                    "rule a: fix: has no value",
		"match: {pattern: f($A), constraints: {A: null}}":       "match.constraints.A: has no value",
		"match: {pattern: f(), inside: , kind: call}":           "match.inside: has no value",
		"match: {pattern: f(), any: []}":                        "match.any: is empty",
		"language: c, match: 'NULL', fix: 'null'":               "<nil>",
		"pattern: a, fix: b":                                    "needs a match",
		"pattern: '$DB.execute($X)'":                            "write code as match",
		`pattern: '\$HOME|[$A]|a$'`:                             "<nil>",
	} {
		if _, err := ParseRuleset("r", []byte("rules: [{rule_id: a, text: t, "+rest+"}]")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", rest, err, want)
		}
	}
}

func TestProfileSettingsKeepTheirTypes(t *testing.T) {
	got, err := ParseRepository("f", []byte("settings: {mine: {depth: 3, on: true, paths: a, match: '7', list: [1.5, 1e3, '1e3', 1e]}}"))
	if want := `{"depth":3,"list":[1.5,1000,"1e3","1e"],"match":"7","on":true,"paths":"a"}`; string(got.Settings["mine"]) != want {
		t.Errorf("got %s and %v, want %s", got.Settings["mine"], err, want)
	}
}
