// Package schema derives JSON Schemas and a strict decoder from Go types,
// so that a field is defined once for MCP, for executors and for the docs.
//
// A field is required unless its json tag has omitempty or omitzero. Further tags:
//
//	enum:"a,b"          the values allowed
//	doc:"..."           its description
//	schema:"optional"   always written, but may be absent or empty when read
//	schema:"-"          passed between our own programs, and neither shown to a model nor taken from one
//	schema:"derived"    filled in by the server, so no schema shows it
//	schema:"unlisted"   written by people, and too rare for a schema to show
package schema

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

type field struct {
	name     string
	index    []int
	typ      reflect.Type
	doc      string
	enum     []string
	required bool
	derived  bool
	unlisted bool
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf lists a struct's JSON fields, with those of embedded structs in their place.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" || f.Tag.Get("schema") == "-" || !isPromoted(t, f.Index) {
			continue
		}
		role := f.Tag.Get("schema")
		fields = append(fields, field{
			name:     name,
			index:    f.Index,
			typ:      f.Type,
			doc:      f.Tag.Get("doc"),
			enum:     strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
			required: role == "" && !strings.Contains(options, "omit"),
			derived:  role == "derived",
			unlisted: role == "unlisted",
		})
	}
	fieldCache.Store(t, fields)
	return fields
}

func indexOf(fields []field, name string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.name == name })
}

// isPromoted is false for a field of an embedded struct that has a JSON name of its own.
func isPromoted(t reflect.Type, index []int) bool {
	for depth := 1; depth < len(index); depth++ {
		if t.FieldByIndex(index[:depth]).Tag.Get("json") != "" {
			return false
		}
	}
	return true
}
