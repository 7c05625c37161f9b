package schema

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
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
	text := cmp.Or(n.choices(), n.Type)
	switch {
	case n.AnyOf != nil:
		text = plaintext.Join("|", n.AnyOf, func(option *node) string { return option.shape(", ") })
	case n.Items != nil:
		text = "[" + n.Items.shape(", ") + "]"
	case len(n.Properties) > 0:
		text = "{" + plaintext.Join(separator, n.Properties, func(p property) string { return strconv.Quote(p.name) + ": " + p.shape(", ") }) + "}"
	}
	if n.Description != "" {
		// A profile's description stays on its line and inside its comment.
		text += " /* " + strings.ReplaceAll(plaintext.OneLine(n.Description), "*/", "* /") + " */"
	}
	return text
}

func (n *node) choices() string {
	return plaintext.Join("|", n.Enum, func(value json.RawMessage) string { return string(value) })
}
