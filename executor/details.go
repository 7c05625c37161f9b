package executor

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/qa-orch/qa-orch/core/schema"
)

// A profile's details_schema may be any JSON Schema, and providers take only a strict subset.
// The model is held to the nearest strict schema, and the profile's validator to the real one.

// maxDetailsDepth keeps an answer within the providers' ten levels of nesting.
const maxDetailsDepth = 4

// node is the part of JSON Schema that strict mode has.
type node struct {
	Type        string            `json:"type,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	Items       *node             `json:"items,omitempty"`
	Properties  map[string]*node  `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	AnyOf       []*node           `json:"anyOf,omitempty"`
	Open        *bool             `json:"additionalProperties,omitempty"`
}

// strictDetails is the strict form of a details_schema. Where there is none, details travel as JSON in a string.
func strictDetails(schema json.RawMessage) json.RawMessage {
	if schema == nil {
		return nil
	}
	var root node
	if json.Unmarshal(schema, &root) != nil || !root.tighten(maxDetailsDepth) {
		root = node{Type: "string", Description: "The details, written as JSON."}
	}
	strict, _ := json.Marshal(root) // Its raw values came from the decoder.
	return strict
}

// tighten makes n strict, and says whether that could be done.
func (n *node) tighten(depth int) bool {
	if n == nil || depth == 0 || n.AnyOf != nil {
		return false
	}
	if n.Type == "" && n.Enum != nil && !slices.ContainsFunc(n.Enum, func(value json.RawMessage) bool { return value[0] != '"' }) {
		n.Type = "string"
	}
	switch n.Type {
	case "object":
		for name, property := range n.Properties {
			if !property.tighten(depth - 1) {
				return false
			}
			if !slices.Contains(n.Required, name) {
				n.Properties[name] = &node{AnyOf: []*node{property, {Type: "null"}}}
			}
		}
		n.Required, n.Open, n.Items = slices.Sorted(maps.Keys(n.Properties)), new(false), nil
		return len(n.Properties) > 0
	case "array":
		*n = node{Type: n.Type, Description: n.Description, Items: n.Items}
		return n.Items.tighten(depth - 1)
	default:
		*n = node{Type: n.Type, Description: n.Description, Enum: n.Enum}
		return slices.Contains([]string{"string", "number", "integer", "boolean"}, n.Type)
	}
}

// plainDetails undoes what strictDetails asks of a model: JSON in a string, and null for what is absent.
func plainDetails(details json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(details, &text) == nil && json.Valid([]byte(text)) {
		details = []byte(text)
	}
	return schema.WithoutNulls(details)
}
