package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// What the model providers allow in one schema.
const (
	maxUnions = 16 // Anthropic
	maxDepth  = 10 // OpenAI
	// Gemini names no figure, and refuses a schema with "too many states". These bound what a profile adds.
	maxDetailsValues = 100
	maxDetailsBytes  = 8000
)

// Strict is t's schema as OpenAI, Anthropic and Gemini all take it: every property is required, and no other is allowed.
// An optional one may be empty, or null where it has no empty value. What their rules cannot express
// travels as JSON in a string, which [DecodeAnswer] reads.
//
// A json.RawMessage field is held to details, which may be any JSON Schema, and is left out if that is nil.
// So are t's fields, at any depth, that without names.
func Strict(t reflect.Type, details json.RawMessage, without ...string) json.RawMessage {
	root := nodeOf(t, nil, func() *node { return foreign(details) })
	root.omit(without)
	unions := budget(maxUnions)
	return unions.tighten(root, 1, false).marshal()
}

func (n *node) omit(names []string) {
	if n.source != nil {
		return
	}
	n.Properties = slices.DeleteFunc(n.Properties, func(p property) bool { return slices.Contains(names, p.name) })
	for _, p := range n.Properties {
		p.omit(names)
	}
	if n.Items != nil {
		n.Items.omit(names)
	}
}

// foreign reads a profile's schema. The model is held to the nearest strict one, and the profile's validator to the real one.
func foreign(schema json.RawMessage) *node {
	if schema == nil {
		return nil
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, schema) // What is no JSON says nothing.
	n, values := new(node), 0
	fits := compact.Len() <= maxDetailsBytes && json.Unmarshal(schema, n) == nil
	if fits {
		n.walk(0, func(n *node, _ int) {
			fits = n.narrow() && fits
			values += len(n.Properties) + len(n.Enum)
		})
	}
	if !fits || values > maxDetailsValues {
		n = &node{Type: "object"}
	}
	n.source = compact.Bytes()
	return n
}

// narrow drops the keywords that do not belong to n's type, and says whether strict mode has such a type.
func (n *node) narrow() bool {
	names := len(n.Enum) > 0 && !slices.ContainsFunc(n.Enum, func(value json.RawMessage) bool { return value[0] != '"' })
	if n.Type == "" && names {
		n.Type = "string"
	}
	was := *n
	*n = node{Type: was.Type, Description: was.Description, zeroCounts: true}
	switch n.Type {
	case "object":
		n.Properties, n.Required = was.Properties, was.Required
		return len(n.Properties) > 0
	case "array":
		n.Items = was.Items
		return n.Items != nil
	}
	// Gemini's enums hold only strings, and no empty one.
	if n.Enum = was.Enum; !names || n.Type != "string" || slices.ContainsFunc(n.Enum, func(value json.RawMessage) bool { return len(value) == 2 }) {
		n.describeEnum()
	}
	return slices.Contains([]string{"string", "number", "integer", "boolean"}, n.Type)
}

// describeEnum moves the allowed values from the schema's rules to its description.
func (n *node) describeEnum() {
	if len(n.Enum) > 0 {
		n.Description = strings.TrimSpace(n.Description + " One of " + n.choices() + ".")
	}
	n.Enum = nil
}

// budget is how many more unions the schema may have.
type budget int

func (b *budget) spend() bool {
	*b--
	return *b >= 0
}

// tighten returns the strict form of n, which stands at this depth.
func (b *budget) tighten(n *node, depth int, optional bool) *node {
	if !b.affords(n, depth) {
		return n.inString()
	}
	if n.AnyOf != nil && !b.spend() {
		n.Type, n.AnyOf = "string", nil
	}
	nullable := optional && n.AnyOf == nil && (n.zeroCounts || n.Type == "object" || n.Enum != nil)
	if nullable && !b.spend() {
		if n.Type == "object" {
			return n.inString()
		}
		nullable = false
		n.describeEnum()
	}
	if n.Items != nil {
		n.Items = b.tighten(n.Items, depth+1, false)
	}
	if n.Type == "object" {
		var names []string
		for i, p := range n.Properties {
			n.Properties[i].node, names = b.tighten(p.node, depth+1, !n.requires(p.name)), append(names, p.name)
		}
		n.Required, n.Open = names, new(false)
	}
	if nullable {
		description := n.Description
		n.Description = ""
		return &node{AnyOf: []*node{n, {Type: "null"}}, Description: description}
	}
	return n
}

// affords says whether n can keep its structure. A profile's schema keeps all of it or none, as nothing reads strings within it.
func (b *budget) affords(n *node, depth int) bool {
	deepest, unions := depth, 1
	if n.source != nil {
		n.walk(depth, func(n *node, depth int) {
			deepest = max(deepest, depth)
			unions += lists.Count(n.Properties, func(p property) bool { return !n.requires(p.name) })
		})
	} else if n.Type == "object" || n.Type == "array" {
		deepest++
	}
	return deepest <= maxDepth && (n.source == nil || unions <= int(*b)) && (n.Type != "object" || len(n.Properties) > 0)
}

// inString is a string that holds n's value as JSON.
func (n *node) inString() *node {
	description := n.Description
	n.Description = ""
	form := n.shape(", ")
	if len(n.source) > 0 {
		form = fmt.Sprintf("%.*s", maxDetailsBytes, n.source)
	}
	return &node{Type: "string", Description: strings.TrimSpace(description + " Empty if there is none, or else written as JSON that fits " + form)}
}
