package schema

import (
	"encoding/json"
	"reflect"
	"strconv"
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
func Compact(t reflect.Type) json.RawMessage {
	return json.RawMessage(generator{}.schema(field{typ: t, required: true}))
}

// Strict is t's schema under the model providers' strict-mode rules: every property is
// required, an optional one may be null, and no other is allowed. Strict mode has no
// free-form object, so a json.RawMessage field gets the schema raw, and is left out if that is nil.
func Strict(t reflect.Type, raw json.RawMessage) json.RawMessage {
	return json.RawMessage(generator{strict: true, raw: raw}.schema(field{typ: t, required: true}))
}

// generator writes JSON text directly, which keeps properties in the order of their fields.
type generator struct {
	strict bool
	raw    json.RawMessage
}

func (g generator) schema(f field) string {
	t := f.typ
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	keywords := g.keywords(t, f.enum)
	if g.strict && !f.required {
		keywords = `"anyOf":[{` + keywords + `},{"type":"null"}]`
	}
	if f.doc != "" {
		keywords += `,"description":` + strconv.Quote(f.doc)
	}
	return "{" + keywords + "}"
}

func (g generator) keywords(t reflect.Type, enum []string) string {
	switch {
	case t == rawType && g.strict:
		return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(g.raw)), "{"), "}")
	case t == hunkRangeType:
		return `"anyOf":[{"type":"integer"},{"type":"string"}]`
	case t == rawType || t.Kind() == reflect.Map:
		return `"type":"object"`
	case t == timeType:
		return `"type":"string"`
	case t.Kind() == reflect.Struct:
		return g.object(t)
	case t.Kind() == reflect.Slice:
		return `"type":"array","items":` + g.schema(field{typ: t.Elem(), enum: enum, required: true})
	case len(enum) > 0:
		return `"type":"string","enum":` + quoteAll(enum)
	default:
		return `"type":"` + typeName(t) + `"`
	}
}

func (g generator) object(t reflect.Type) string {
	var properties, required []string
	for _, f := range fieldsOf(t) {
		if f.derived || (g.strict && f.typ == rawType && g.raw == nil) {
			continue
		}
		properties = append(properties, strconv.Quote(f.name)+":"+g.schema(f))
		if f.required || g.strict {
			required = append(required, f.name)
		}
	}
	keywords := `"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if len(required) > 0 {
		keywords += `,"required":` + quoteAll(required)
	}
	if g.strict {
		keywords += `,"additionalProperties":false`
	}
	return keywords
}

func quoteAll(names []string) string { return `["` + strings.Join(names, `","`) + `"]` }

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
