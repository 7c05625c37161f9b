package schema

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const goodReport = `{"profile": "p", "scope": "s", "unverified": null, "reviewed_diff_hunk_indexes": [1, "3-5"],
	"finding_candidates": [{"candidate_id": "F-01", "title": "t", "description": "d", "confidence": "low",
	"source_locations": [{"path": "a.go", "start_line": 2.0}], "details": {"cwe": 1},
	"failure_condition": "f", "flip_condition": "f", "expected_behavior": "e", "actual_behavior": "a"}]}`

func TestDecodeFillsTheValue(t *testing.T) {
	var got report.Report
	if err := Decode([]byte(goodReport), &got); err != nil {
		t.Fatal(err)
	}
	want := report.Report{
		Profile: "p", Scope: "s", ReviewedHunks: []report.HunkRange{{First: 1, Last: 1}, {First: 3, Last: 5}},
		Candidates: []report.Candidate{{
			ID: "F-01", Title: "t", Description: "d", Confidence: "low", Details: json.RawMessage(`{"cwe": 1}`),
			Locations:        []report.Location{{Path: "a.go", StartLine: 2}},
			FailureCondition: "f", FlipCondition: "f", ExpectedBehavior: "e", ActualBehavior: "a",
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeNamesEveryFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"profile": 3, "scopes": "s"}`: `/profile: got number, want string|` +
			`/scopes: unknown key; the nearest known one is "scope"|/scope: is missing; add this string. What was inspected.`,
		`{"profile": " ", "scope": "s", "reviewed_diff_hunk_indexes": ["5-3"]}`: `/profile: is empty; fill it in|` +
			`/reviewed_diff_hunk_indexes/0: "5-3" is not a hunk index; give a number such as 3, or a rising range such as "0-41"`,
		`{"profile": "p", "scope": "s", "unverified": [null]}`: `/unverified/0: got null, want object`,
		`{"profile": "p",` + "\n" + `"profile": "q"}`:          `not valid JSON at line 2: duplicate object member name; give one whole JSON value`,
		`{"profile": "p", "scope": "s"} {}`:                    `not valid JSON at line 1: more text follows the value; give one whole JSON value`,
		``:                                                     `not valid JSON at line 1: the text ends too soon; give one whole JSON value`,
	} {
		faults, _ := errors.AsType[fault.List](Decode([]byte(text), new(report.Report)))
		var got []string
		for _, fault := range faults {
			got = append(got, fault.String())
		}
		if diff := cmp.Diff(strings.Split(want, "|"), got); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func TestDecodeChecksEnumsAndNumbers(t *testing.T) {
	err := Decode([]byte(`{"path": "a", "start_line": 1.5, "end_line": 1e99, "side": "left"}`), new(report.Location))
	for _, want := range []string{"/start_line: 1.5 is out", "/end_line: 1e99 is out", `/side: "left" is not allowed; use one of head, base`} {
		if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func TestSchemasAgreeWithAValidator(t *testing.T) {
	location := reflect.TypeFor[report.Location]()
	for _, test := range []struct {
		schema json.RawMessage
		value  string
		valid  bool
	}{
		{Compact(location), `{"path": "a", "start_line": 1}`, true},
		{Compact(location), `{"path": "a", "start_line": 1, "side": "left"}`, false},
		{Compact(location), `{"path": "a"}`, false},
		{Strict(location, nil), `{"path": "a", "start_line": 1}`, false},
		{Strict(location, nil), `{"path": "a", "start_line": 1, "end_line": 0, "side": null, "quote": "q"}`, true},
		{Strict(location, nil), `{"path": "a", "start_line": 1, "end_line": 0, "side": null, "quote": "q", "more": 1}`, false},
	} {
		var value any
		if err := json.Unmarshal([]byte(test.value), &value); err != nil {
			t.Fatal(err)
		}
		if err := jsonschema.MustCompileString("s.json", string(test.schema)).Validate(value); (err == nil) != test.valid {
			t.Errorf("%s against %s: %v", test.value, test.schema, err)
		}
	}
}

func TestDerivedAndFreeFormFields(t *testing.T) {
	typ := reflect.TypeFor[report.Report]()
	if strings.Contains(string(Compact(typ)), "review_rules_sha256") {
		t.Error("a derived field is advertised")
	}
	if strings.Contains(string(Strict(typ, nil)), `"details"`) {
		t.Error("details has no schema, yet strict mode asks for it")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(goodReport))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second report.Report
		if err := Decode(data, &first); err != nil {
			if !errors.Is(err, fault.ErrBad) {
				t.Fatalf("not marked as bad input: %v", err)
			}
			return
		}
		again, err := json.Marshal(first)
		if err == nil {
			err = Decode(again, &second)
		}
		if err != nil {
			t.Fatalf("an accepted report does not survive a round trip: %v", err)
		}
	})
}

func TestWithoutNulls(t *testing.T) {
	for given, want := range map[string]string{
		`{"a": null, "b": [null, {"c": null, "d": 1.50}], "e": {"f": null}}`: `{"b":[null,{"d":1.50}],"e":{}}`,
		`"text"`: `"text"`,
		`{"a":`:  `{"a":`,
		``:       ``,
	} {
		if got := string(WithoutNulls([]byte(given))); got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}
