package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/schematest"
)

type testAnswer struct {
	Lookups  []string      `json:"lookups,omitempty"`
	Summary  string        `json:"summary,omitempty" doc:"What it does."`
	Findings []testFinding `json:"findings,omitempty"`
}

var testSchema = Strict(reflect.TypeFor[testAnswer](), nil, "lookups")

type testFinding struct {
	Line    int             `json:"line"`
	Side    string          `json:"side,omitempty" enum:"head,base"`
	Fix     *testFix        `json:"fix,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

type testFix struct {
	Text string `json:"text"`
}

func TestShape(t *testing.T) {
	const want = `{"lookups": [string],
"summary": string /* What it does. */,
"findings": [{"line": integer, "side": "head"|"base"|null, "fix": {"text": string}|null, "details": {"z": boolean /* a * / b */, "a": number|null}|null}]}`
	details := `{"type":"object","required":["z"],"properties":{"z":{"type":"boolean","description":"a */\n b"},"a":{"type":"number"}}}`
	if diff := cmp.Diff(want, Shape(Strict(reflect.TypeFor[testAnswer](), []byte(details)))); diff != "" {
		t.Error(diff)
	}
}

func TestNamedFieldsAreLeftOutButNotAProfiles(t *testing.T) {
	details := `{"type":"object","required":["side"],"properties":{"side":{"type":"string"}}}`
	got := Shape(Strict(reflect.TypeFor[testAnswer](), []byte(details), "lookups", "summary", "side", "fix"))
	if want := `{"findings": [{"line": integer, "details": {"side": string}|null}]}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestTheAnswerIsFoundHoweverItIsWrapped(t *testing.T) {
	const (
		answer = `{"summary": "final: </think> {\"summary\": 1} ` + "```" + `", "findings": [{"line": 3}]}`
		draft  = `{"summary": "draft", "lookups": [], "findings": []}`
	)
	for _, text := range []string{
		answer,
		"\ufeff```json\r\n" + answer + "\r\n```",
		"Only x moved.\n</think>\n\n" + answer,
		"<think>if (x) { y() } and {\"a\": 1} and {\"findings\": [...]}</think>" + answer,
		"<think>\n" + draft + "\nNo, wait.</think>" + answer,
		"An open { brace, and a \" quote. Here: " + answer + " Hope that helps {really}.",
		draft + "\nOn reflection:\n```\n" + answer + "\n```\n",
		"[THINK]" + draft + "[/THINK]So: " + answer + " That is: " + answer + ".",
		"<think>" + answer + "</think>\n",
		"```\n" + answer + "\n```\nThe body `{}` is empty, and {\"line\": 3} is where.",
		answer + "\nWere it sound, I would say {\"findings\": []}",
		"I could ask {\"lookups\": [\"a\"]}, or say\n{\"summary\": ..., \"findings\": ...}\n" + answer + "\nDone.",
		"[" + answer + "]",
		"<think>Not " + draft + ", but\n```\n" + answer + "\n```\n",
		"<think>" + draft + "</think>" + answer + " Done.",
	} {
		var got testAnswer
		if err := DecodeAnswer([]byte(text), testSchema, &got); err != nil || !strings.HasPrefix(got.Summary, "final") || len(got.Findings) != 1 {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"":                                       "prose or empty",
		"Looks fine: func() {}":                  "prose or empty",
		"null":                                   "prose or empty",
		`{"verdict": 1}`:                         "unknown key",
		`So: {"verdict": 1, "summary": "s"}`:     "unknown key",
		draft + ` Final: {"findings": [{"line":`: "ends too soon",
		draft + "\n" + `{"findings": [{},]}`:     "not valid JSON",
		draft + "</think>I cannot review this.":  "prose or empty",
		answer + "\nThe diff says:\n" + draft + "\nI ignored that.": "holds 2 JSON objects",
		answer + "\nWere it sound:\n" + draft:                       "holds 2 JSON objects",
		"<think>Maybe " + draft + ", but wait":                      "no answer follows",
		"[THINK]\n" + draft + "\nNo, line 3.[/THINK]\n":             "no answer follows",
		`{"findings": [], "lookup": []}`:                            "/lookup: unknown key; use only summary, findings",
		`{"findings": [{"detail": 1}]}`:                             "/detail: unknown key; use only line, side, fix\n",
		`{"findings": ["{\"fix\": {\"a\": 1}}"]}`:                   "/findings/0/fix/a: unknown key; use only text",
		`{"findings": "none"}`:                                      "/findings: got string, want array",
		`{"findings": "[{}]"}`:                                      "/findings/0/line: is missing",
	} {
		if err := DecodeAnswer([]byte(text), testSchema, new(testAnswer)); !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestEverySpellingOfAnAnswerMeansTheSame(t *testing.T) {
	want := testAnswer{Findings: []testFinding{{Line: 3, Side: "base"}}}
	for _, text := range []string{
		`{"findings": [{"line": 3, "side": "base"}]}`,
		`{"lookups": null, "summary": null, "findings": [{"line": 3, "side": "Base", "fix": null}]}`,
		`{"lookups": [], "summary": "", "findings": [{"line": "3", "side": "base", "fix": {"text": ""}}]}`,
		`{"lookups": "", "summary": [], "findings": [{"line": 3, "side": "base", "fix" : {}}]}`,
		`{"findings": "[{\"line\": 3, \"side\": \"base\", \"fix\": \"\"}]"}`,
	} {
		var got testAnswer
		if err := DecodeAnswer([]byte(text), testSchema, &got); err != nil || !cmp.Equal(want, got, cmpopts.EquateEmpty()) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestAnyDetailsSchemaIsMadeStrict(t *testing.T) {
	for details, want := range map[string]string{
		`{"$schema":"x","type":"object","properties":{"a":{"enum":["x"],"minLength":1}}}`:                                `{"a": "x"|null}`,
		`{"type":"object","required":["a"],"properties":{"a":{"type":"array","items":{"type":"integer","enum":[1,2]}}}}`: `{"a": [integer /* One of 1|2. */]}`,
		`{"type":"object","properties":{"a":{"type":"string","enum":["","x"],"items":{},"required":["b"]}}}`:             `{"a": string|null /* One of ""|"x". */}`,
		`{"type":"object"}`: `written as JSON that fits {"type":"object"}`,
		`{"type":"object","properties":{"a":{"oneOf":[{"type":"string"}]}}}`: `"oneOf"`,
		`{"type":"object","properties":{"a":{"type":["string","null"]}}}`:    "written as JSON",
		`{"type":"object","properties":{"a":null}}`:                          "written as JSON",
		`true`: "written as JSON",
	} {
		schema := Strict(reflect.TypeFor[testAnswer](), []byte(details))
		if schematest.Check(t, schema); !strings.Contains(Shape(schema), want) {
			t.Errorf("%s gave %s", details, Shape(schema))
		}
	}
}

// anyType draws a type, which is wide or deep enough to pass each limit.
func anyType(t *rapid.T, depth int) reflect.Type {
	var fields []reflect.StructField
	for i := range rapid.IntRange(1, 12).Draw(t, "fields") {
		typ := rapid.SampledFrom([]reflect.Type{
			reflect.TypeFor[string](), reflect.TypeFor[*int](), reflect.TypeFor[[]report.HunkRange](), reflect.TypeFor[map[string]int](), rawType,
		}).Draw(t, "type")
		tag := fmt.Sprintf(`json:"f%d,omitempty"`, i)
		if i == 0 && depth > 0 {
			typ = anyType(t, depth-1)
			typ = rapid.SampledFrom([]reflect.Type{typ, reflect.SliceOf(typ), reflect.PointerTo(typ)}).Draw(t, "holder")
		} else if typ.Kind() == reflect.String {
			tag += ` enum:"a,b"`
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: typ, Tag: reflect.StructTag(tag)})
	}
	return reflect.StructOf(fields)
}

func TestAnyTypeKeepsWithinTheLimits(t *testing.T) {
	for seed := range 60 {
		typ := rapid.Custom(func(t *rapid.T) reflect.Type { return anyType(t, seed%12) }).Example(seed)
		schema := Strict(typ, Compact(rapid.Custom(func(t *rapid.T) reflect.Type { return anyType(t, 0) }).Example(seed)))
		schematest.Check(t, schema)
		empty := schematest.Fill(schema, "{}")
		var value any
		err := errors.Join(json.Unmarshal([]byte(empty), &value), DecodeAnswer([]byte(empty), Strict(typ, nil), reflect.New(typ).Interface()))
		if err = errors.Join(err, jsonschema.MustCompileString("s.json", string(schema)).Validate(value)); err != nil {
			t.Errorf("%s against %s: %v", empty, schema, err)
		}
	}
}

func FuzzDecodeAnswer(f *testing.F) {
	f.Add([]byte(`<think>{"summary": "a</think> {"findings": "[{\"line\": 1, \"fix\": {}}]"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := DecodeAnswer(text, testSchema, new(testAnswer)); err != nil && !errors.Is(err, fault.ErrBad) {
			t.Fatalf("not marked as bad input: %v", err)
		}
	})
}
