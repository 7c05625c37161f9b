package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// DecodeAnswer is Decode for what a model said, into a struct. It finds the object among any reasoning, prose or fences.
// An optional field that is empty is absent, a string may hold a value as JSON, and an enum's case does not count.
// An unknown key is told those of asked, the schema that the model was given.
func DecodeAnswer(text []byte, asked json.RawMessage, into any) error {
	object, err := findAnswer(text, fieldsOf(reflect.TypeOf(into).Elem()))
	if err != nil {
		return err
	}
	root := new(node)
	if err := json.Unmarshal(asked, root); err != nil {
		return err
	}
	return decode(object, reflect.ValueOf(into).Elem(), field{required: true}, answered, root)
}

// at is the schema of the value at a pointer, which is empty where n has none.
func (n *node) at(pointer jsontext.Pointer) *node {
	for token := range pointer.Tokens() {
		if i := slices.IndexFunc(n.Properties, func(p property) bool { return p.name == token }); i >= 0 {
			n = n.Properties[i].node
		} else {
			n = cmp.Or(n.Items, new(node))
		}
		if n.AnyOf != nil { // The other choice is null.
			n = n.AnyOf[0]
		}
	}
	return n
}

// offer lists every key, as a model's own word is seldom a misspelling of one.
func (n *node) offer() string {
	if len(n.Properties) == 0 {
		return "leave it out"
	}
	return "use only " + plaintext.Join(", ", n.Properties, func(p property) string { return p.name })
}

// member reads one field of an object. In an answer, an optional field that is empty is never at fault.
func (d *decoder) member(v reflect.Value, f field) error {
	start, faults := d.InputOffset(), len(d.faults)
	err := d.value(v, f)
	if err == nil && d.source == answered && !f.required && len(d.faults) > faults && isEmpty(d.data[start:d.InputOffset()]) {
		d.faults = d.faults[:faults]
		v.SetZero()
	}
	return err
}

// isEmpty says whether the value that follows a key holds nothing but null, "", 0 and false.
func isEmpty(value []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimLeft(value, ": \t\r\n")))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		within, read := decoder.StackIndex(decoder.StackDepth())
		isKey := within == '{' && read%2 == 1
		if !isKey && !slices.Contains([]string{"null", "", "0", "false", "[", "]", "{", "}"}, strings.TrimSpace(token.String())) {
			return false
		}
	}
}

// quoted reads a value that is written as JSON in a string.
func (d *decoder) quoted(v reflect.Value, f field) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	inner := jsontext.Value(token.String())
	if !inner.IsValid() || inner.Kind() == '"' {
		d.fault("got string, want %s", typeName(v.Type()))
		return nil
	}
	faults, _ := errors.AsType[fault.List](decode(inner, v, f, answered, d.asked.at(d.StackPointer())))
	for _, found := range faults {
		found.Pointer = string(d.StackPointer()) + found.Pointer
		d.faults = append(d.faults, found)
	}
	return nil
}
