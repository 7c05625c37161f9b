package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/team"
)

// apiSchema is a JSON Schema of what encoding/json does with a type. Those of core/schema are for models, and hide fields,
// and huma's cannot say that an object may be null.
type apiSchema struct {
	Ref         string               `json:"$ref,omitempty"`
	AnyOf       []apiSchema          `json:"anyOf,omitempty"`
	Type        string               `json:"type,omitempty"`
	Format      string               `json:"format,omitempty"`
	Encoding    string               `json:"contentEncoding,omitempty"`
	Description string               `json:"description,omitempty"`
	Items       *apiSchema           `json:"items,omitempty"`
	Properties  map[string]apiSchema `json:"properties,omitempty"`
	Values      *apiSchema           `json:"additionalProperties,omitempty"`
}

// apiSchemas holds the named structs.
type apiSchemas map[string]apiSchema

func (all apiSchemas) of(t reflect.Type) apiSchema {
	orNull := func(s apiSchema) apiSchema { return apiSchema{AnyOf: []apiSchema{s, {Type: "null"}}} }
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return apiSchema{Type: "string", Format: "date-time"}
	case kind == reflect.Pointer:
		return orNull(all.of(t.Elem()))
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return apiSchema{}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return orNull(apiSchema{Type: "string", Encoding: "base64"})
	case kind == reflect.Slice:
		return orNull(apiSchema{Type: "array", Items: new(all.of(t.Elem()))})
	case kind == reflect.Map:
		return orNull(apiSchema{Type: "object", Values: new(all.of(t.Elem()))})
	case kind == reflect.Struct:
		return all.named(t)
	default:
		plain := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number"}
		return apiSchema{Type: cmp.Or(plain[kind], "integer")}
	}
}

func (all apiSchemas) named(t reflect.Type) apiSchema {
	if t.Name() == "" {
		return apiSchema{Type: "object"}
	}
	name := path.Base(t.PkgPath()) + "." + strings.NewReplacer("[", ".", "]", "").Replace(t.Name())
	if _, known := all[name]; !known {
		all[name] = apiSchema{Type: "object", Properties: map[string]apiSchema{}}
		all.addFields(t, all[name].Properties)
	}
	return apiSchema{Ref: "#/components/schemas/" + name}
}

func (all apiSchemas) addFields(t reflect.Type, into map[string]apiSchema) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Pointer:
			all.addFields(field.Type.Elem(), into)
		case field.Anonymous && name == "":
			all.addFields(field.Type, into)
		case field.IsExported() && name != "-":
			s := all.of(field.Type)
			if s.Description = field.Tag.Get("doc"); field.Tag.Get("enum") != "" {
				s.Description = strings.TrimSpace(s.Description + " One of " + field.Tag.Get("enum") + ".")
			}
			into[cmp.Or(name, field.Name)] = s
		}
	}
}

type apiBody struct {
	Description string `json:"description"`
	Content     struct {
		JSON struct {
			Schema apiSchema `json:"schema"`
		} `json:"application/json"`
	} `json:"content"`
}

func (all apiSchemas) body(description string, pointer any) apiBody {
	body := apiBody{Description: description}
	body.Content.JSON.Schema = all.of(reflect.TypeOf(pointer).Elem())
	return body
}

type apiOperation struct {
	ID          string             `json:"operationId"`
	Summary     string             `json:"summary"`
	Description string             `json:"description"`
	Request     apiBody            `json:"requestBody"`
	Responses   map[string]apiBody `json:"responses"`
}

type apiDocument struct {
	OpenAPI    string                             `json:"openapi"`
	Info       map[string]string                  `json:"info"`
	Security   json.RawMessage                    `json:"security"`
	Paths      map[string]map[string]apiOperation `json:"paths"`
	Components struct {
		Schemes json.RawMessage `json:"securitySchemes"`
		Schemas apiSchemas      `json:"schemas"`
	} `json:"components"`
}

// describe answers with the OpenAPI description of the operations.
func (s *Server) describe(w http.ResponseWriter, _ *http.Request) error {
	all := apiSchemas{}
	document := apiDocument{
		OpenAPI: "3.1.0", Info: map[string]string{"title": "qa-orch", "version": s.Version},
		Security: json.RawMessage(`[{"token": []}]`), Paths: map[string]map[string]apiOperation{},
	}
	document.Components.Schemes, document.Components.Schemas = json.RawMessage(`{"token": {"type": "http", "scheme": "bearer"}}`), all
	for _, op := range team.Operations() {
		request, reply := op.New()
		about := op.About()
		document.Paths[team.APIPath+about.Name] = map[string]apiOperation{"post": {
			ID: strings.NewReplacer("/", "_", "-", "_").Replace(about.Name), Summary: about.Summary, Description: "Needs the role " + string(about.Needs) + ".",
			Request:   all.body("The request.", request),
			Responses: map[string]apiBody{"200": all.body("The reply.", reply), "default": all.body("A refusal.", new(team.Problem))},
		}}
	}
	writeJSON(w, http.StatusOK, document)
	return nil
}
