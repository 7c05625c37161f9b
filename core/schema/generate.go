package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	rawType       = reflect.TypeFor[json.RawMessage]()
	hunkRangeType = reflect.TypeFor[report.HunkRange]()
	timeType      = reflect.TypeFor[time.Time]()
)

// Compact is t's schema for an MCP tool. Hosts drop parts of a large schema,
// so it leaves out additionalProperties, which Decode enforces instead.
func Compact(t reflect.Type) json.RawMessage { return nodeOf(t, nil, nil).marshal() }

// nodeOf is the schema of a type. Where details is set, it gives the schema of a json.RawMessage, or nil to leave that out.
func nodeOf(t reflect.Type, enum []string, details func() *node) *node {
	switch {
	case t.Kind() == reflect.Pointer:
		n := nodeOf(t.Elem(), enum, details)
		n.zeroCounts = true
		return n
	case t == rawType && details != nil:
		return details()
	case t == rawType || t.Kind() == reflect.Map:
		return &node{Type: "object"}
	case t == hunkRangeType:
		return &node{AnyOf: []*node{{Type: "integer"}, {Type: "string"}}}
	case t == timeType:
		return &node{Type: "string"}
	case t.Kind() == reflect.Struct:
		return objectOf(t, details)
	case t.Kind() == reflect.Slice:
		return &node{Type: "array", Items: nodeOf(t.Elem(), enum, details)}
	}
	n := &node{Type: typeName(t)}
	for _, value := range enum {
		n.Enum = append(n.Enum, json.RawMessage(`"`+value+`"`))
	}
	return n
}

func objectOf(t reflect.Type, details func() *node) *node {
	n := &node{Type: "object", Properties: properties{}}
	for _, f := range fieldsOf(t) {
		if f.derived || f.unlisted {
			continue
		}
		child := nodeOf(f.typ, f.enum, details)
		if child == nil {
			continue
		}
		child.Description = strings.TrimSpace(f.doc + " " + child.Description)
		n.Properties = append(n.Properties, property{f.name, child})
		if f.required {
			n.Required = append(n.Required, f.name)
		}
	}
	return n
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	default:
		return "integer"
	}
}
