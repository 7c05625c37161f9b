package executor_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
)

// node has every keyword that both providers take in strict mode, and no other.
type node struct {
	Type, Description    string
	Enum                 []any
	Properties           map[string]*node
	Required             []string
	AdditionalProperties *bool
	Items                *node
	AnyOf                []*node
}

func checkStrict(t *testing.T, schema []byte) {
	t.Helper()
	var root node
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&root); err != nil || root.Type != "object" {
		t.Fatalf("%v in %s", err, schema)
	}
	properties, values := 0, 0
	var walk func(n *node, depth int)
	walk = func(n *node, depth int) {
		properties, values = properties+len(n.Properties), values+len(n.Enum)
		if depth > 10 || (n.Type == "") == (n.AnyOf == nil) || (n.Type == "array") != (n.Items != nil) {
			t.Errorf("at depth %d: %+v", depth, n)
		}
		names := slices.Sorted(maps.Keys(n.Properties))
		closed := n.AdditionalProperties != nil && !*n.AdditionalProperties
		if n.Type == "object" && (!closed || len(names) == 0 || !slices.Equal(names, slices.Sorted(slices.Values(n.Required)))) {
			t.Errorf("an object is open or has optional properties: %+v", n)
		}
		for _, option := range n.AnyOf {
			walk(option, depth)
		}
		for _, child := range append(slices.Collect(maps.Values(n.Properties)), n.Items) {
			if child != nil {
				walk(child, depth+1)
			}
		}
	}
	if walk(&root, 1); properties > 5000 || values > 1000 {
		t.Errorf("the schema has %d properties and %d enum values", properties, values)
	}
}

// fill gives a value every property that the schema requires.
func (n *node) fill(value any) any {
	if n.AnyOf != nil {
		return n.AnyOf[0].fill(value)
	}
	switch value := value.(type) {
	case map[string]any:
		for name, property := range n.Properties {
			value[name] = property.fill(value[name])
		}
	case []any:
		for _, item := range value {
			n.Items.fill(item)
		}
	}
	return value
}

func TestEverySchemaIsStrict(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	profiles, err := r.Service.Catalog.Current()
	if err != nil {
		t.Fatal(err)
	}
	for _, profile := range profiles.Profiles() {
		r.request.Route.Extra = append(r.request.Route.Extra, profile.ID)
	}
	r.on("code_explorer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Risk.CrossSystemScope, answer.Risk.HighBlastRadius = true, true
		answer.Risk.Rationale, answer.Risk.EvidenceRefs = "Everything calls it.", []string{"diff:sum.go"}
		return nil
	})
	if r.expect(review.Completed); len(r.model.jobs) != len(profiles.Profiles())+2 {
		t.Errorf("there were %d jobs", len(r.model.jobs))
	}
	for _, job := range r.model.jobs {
		checkStrict(t, job.OutputSchema)
	}
	if schema := r.model.calls("security_reviewer")[0].OutputSchema; !bytes.Contains(schema, []byte(`"entry_point"`)) {
		t.Errorf("the details are missing from %s", schema)
	}
}

func TestAnyDetailsSchemaIsMadeStrict(t *testing.T) {
	for details, want := range map[string]string{
		`{"$schema":"x","type":"object","properties":{"a":{"enum":["x"],"minLength":1}}}`:                          `"a":{"anyOf":[{"type":"string","enum":["x"]},{"type":"null"}]}`,
		`{"type":"object","required":["a"],"properties":{"a":{"type":"array","items":{"type":"integer"}}}}`:        `"a":{"type":"array","items":{"type":"integer"}}`,
		`{"type":"object","properties":{"a":{"type":"string","items":{},"properties":{"b":{}},"required":["b"]}}}`: `[{"type":"string"},`,
		`{"type":"object"}`: "written as JSON",
		`{"type":"object","properties":{"a":{"oneOf":[{"type":"string"}]}}}`: "written as JSON",
		`{"type":"object","properties":{"a":{"type":["string","null"]}}}`:    "written as JSON",
		`{"type":"object","properties":{"a":null}}`:                          "written as JSON",
	} {
		schema := executor.ReviewSchema([]byte(details))
		if checkStrict(t, schema); !bytes.Contains(schema, []byte(want)) {
			t.Errorf("%s gave %s", details, schema)
		}
	}
	for strict, want := range map[string]string{`{"a":null,"b":[{"c":null,"d":1}]}`: `{"b":[{"d":1}]}`, `"{\"a\": 1}"`: `{"a":1}`} {
		if got := executor.PlainDetails([]byte(strict)); string(got) != want {
			t.Errorf("%s gave %s", strict, got)
		}
	}
}
