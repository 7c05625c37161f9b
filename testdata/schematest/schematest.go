// Package schematest holds schemas to the model providers' published rules, which no scripted server would.
package schematest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"
)

// node has every keyword that OpenAI, Anthropic and Gemini all take, and no other. Gemini's enums hold only strings.
type node struct {
	Type, Description    string
	Enum                 []string
	Properties           map[string]*node
	Required             []string
	AdditionalProperties *bool
	Items                *node
	AnyOf                []*node
}

type tally struct{ depth, properties, values, unions int }

// Check fails the test if one of the three providers would refuse the schema.
func Check(t testing.TB, schema []byte) {
	t.Helper()
	var root node
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&root); err != nil || root.Type != "object" {
		t.Errorf("the schema is no object of known keywords (%v): %s", err, schema)
		return
	}
	var sum tally
	root.check(t, 1, &sum)
	// Unions are Anthropic's limit, and the rest OpenAI's, which allows less text where an enum has over 250 values.
	if sum.depth > 10 || sum.properties > 5000 || sum.values > 250 || sum.unions > 16 || len(schema) > 120_000 {
		t.Errorf("the schema is too large, with %+v: %s", sum, schema)
	}
}

func (n *node) check(t testing.TB, depth int, sum *tally) {
	t.Helper()
	sum.depth, sum.properties, sum.values = max(sum.depth, depth), sum.properties+len(n.Properties), sum.values+len(n.Enum)
	closed := n.AdditionalProperties != nil && !*n.AdditionalProperties
	allRequired := slices.Equal(slices.Sorted(maps.Keys(n.Properties)), slices.Sorted(slices.Values(n.Required)))
	switch {
	case (n.Type == "") == (n.AnyOf == nil) || (n.Type == "array") != (n.Items != nil):
		t.Errorf("a value has no single type: %+v", n)
	case n.Type == "object" && (!closed || len(n.Properties) == 0 || !allRequired):
		t.Errorf("an object is open, empty or has optional properties: %+v", n)
	case slices.Contains(n.Enum, ""):
		t.Errorf("an enum holds the empty string: %+v", n)
	case n.AnyOf != nil:
		sum.unions++
	}
	for _, option := range n.AnyOf {
		option.check(t, depth, sum)
	}
	for _, child := range n.Properties {
		child.check(t, depth+1, sum)
	}
	if n.Items != nil {
		n.Items.check(t, depth+1, sum)
	}
}

// Fill gives an answer the schema's properties and no others, empty where it has none, as a provider that enforces it would.
// Text that is not JSON is returned as it is.
func Fill(schema []byte, answer string) string {
	var root node
	var value any
	if json.Unmarshal(schema, &root) != nil || json.Unmarshal([]byte(answer), &value) != nil {
		return answer
	}
	filled, _ := json.Marshal(root.fill(value)) // It was read from JSON.
	return string(filled)
}

func (n *node) fill(value any) any {
	if value == nil {
		value = map[string]any{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}, "object": map[string]any{}}[n.Type]
	}
	if n.AnyOf != nil && value != nil {
		return n.AnyOf[0].fill(value)
	}
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(name string, _ any) bool { return n.Properties[name] == nil })
		for name, property := range n.Properties {
			value[name] = property.fill(value[name])
		}
	case []any:
		for i := 0; n.Items != nil && i < len(value); i++ {
			value[i] = n.Items.fill(value[i])
		}
	}
	return value
}
