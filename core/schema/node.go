package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// node is the part of JSON Schema that every host and model provider takes.
type node struct {
	Type        string            `json:"type,omitempty"`
	AnyOf       []*node           `json:"anyOf,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	Items       *node             `json:"items,omitempty"`
	Properties  properties        `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
	Open        *bool             `json:"additionalProperties,omitempty"`
	Description string            `json:"description,omitempty"`

	// zeroCounts says that "", 0, false and [] are values here, and cannot stand for an absent one.
	zeroCounts bool
	// source is the schema as a profile wrote it, with the keywords that a node has not.
	source json.RawMessage
}

func (n *node) marshal() json.RawMessage {
	text, _ := json.Marshal(n) // Its raw values came from the decoder or from tags.
	return text
}

// walk visits n and all that it holds, with their depth below n.
func (n *node) walk(depth int, visit func(n *node, depth int)) {
	visit(n, depth)
	for _, option := range n.AnyOf {
		option.walk(depth, visit)
	}
	for _, p := range n.Properties {
		p.walk(depth+1, visit)
	}
	if n.Items != nil {
		n.Items.walk(depth+1, visit)
	}
}

func (n *node) requires(name string) bool { return slices.Contains(n.Required, name) }

// properties keep their order, which is the order in which a model writes them.
type properties []property

type property struct {
	name string
	*node
}

func (ps properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(ps))
	for i, p := range ps {
		name, _ := json.Marshal(p.name) // Every string has a JSON form.
		members[i] = slices.Concat(name, []byte(":"), p.marshal())
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

func (ps *properties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return errors.New("properties is no object")
	}
	for decoder.More() {
		key, _ := decoder.Token() // The caller has checked the syntax.
		name, _ := key.(string)
		p := property{name, new(node)}
		if err := decoder.Decode(p.node); err != nil {
			return err
		}
		*ps = append(*ps, p)
	}
	return nil
}
