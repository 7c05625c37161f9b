package schema

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// Shape writes a schema of [Strict] for a prompt, in about half its bytes: some endpoints never show a model the schema.
//
//	{"summary": string /* What the change does. */,
//	"findings": [{"line": integer, "side": "head"|"base"|null}]}
func Shape(schema json.RawMessage) string {
	var root node
	if json.Unmarshal(schema, &root) != nil {
		return string(schema)
	}
	return root.shape(",\n")
}

// shape puts separator between n's own properties.
func (n *node) shape(separator string) string {
	var parts []string
	text := cmp.Or(n.choices(), n.Type)
	switch {
	case n.AnyOf != nil:
		for _, option := range n.AnyOf {
			parts = append(parts, option.shape(", "))
		}
		text = strings.Join(parts, "|")
	case n.Items != nil:
		text = "[" + n.Items.shape(", ") + "]"
	case len(n.Properties) > 0:
		for _, p := range n.Properties {
			parts = append(parts, strconv.Quote(p.name)+": "+p.shape(", "))
		}
		text = "{" + strings.Join(parts, separator) + "}"
	}
	if n.Description != "" {
		// A profile's description stays on its line and inside its comment.
		text += " /* " + strings.ReplaceAll(strings.Join(strings.Fields(n.Description), " "), "*/", "* /") + " */"
	}
	return text
}

func (n *node) choices() string {
	values := make([]string, len(n.Enum))
	for i, value := range n.Enum {
		values[i] = string(value)
	}
	return strings.Join(values, "|")
}
