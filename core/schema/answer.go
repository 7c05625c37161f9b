package schema

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// DecodeAnswer is Decode for what a model said, into a struct. It finds the object among any reasoning, prose or fences.
// An optional field that is empty is absent, a string may hold a value as JSON, and an enum's case does not count.
func DecodeAnswer(text []byte, into any) error {
	object, found := findAnswer(text, fieldsOf(reflect.TypeOf(into).Elem()))
	if !found && !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return fault.Errorf("it is prose or empty, and not valid JSON of the shape that was asked for; give that one JSON object")
	}
	return decode(object, reflect.ValueOf(into).Elem(), field{required: true}, answered)
}

// findAnswer returns the last object that has any of the answer's keys, as models think first and answer last. It does so even
// if that one is broken, so that no draft passes for the answer. But a sentence that mentions a part of an answer does not replace it.
func findAnswer(text []byte, fields []field) (object []byte, found bool) {
	object, mostKeys := text, 0
	var decoder jsontext.Decoder
	for at := 0; ; {
		skipped := bytes.IndexByte(text[at:], '{')
		if skipped < 0 {
			return object, mostKeys > 0
		}
		before, start := text[at:at+skipped], at+skipped
		decoder.Reset(bytes.NewBuffer(text[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		keys, err := countKeys(&decoder, fields)
		at = start + int(decoder.InputOffset())
		mention := keys < mostKeys && endsInSentence(before) && !errors.Is(err, io.ErrUnexpectedEOF)
		if keys > 0 && !mention {
			if object, mostKeys = text[start:at], keys; err != nil {
				object = text[start:]
			}
		}
	}
}

// countKeys reads one object, as far as it is sound, and counts its keys that are fields.
func countKeys(decoder *jsontext.Decoder, fields []field) (keys int, err error) {
	for {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			return keys, err
		}
		if _, read := decoder.StackIndex(1); decoder.StackDepth() == 1 && read%2 == 1 && indexOf(fields, token.String()) >= 0 {
			keys++
		}
	}
}

// endsInSentence says whether the last line of text has anything on it but a fence or a closing tag.
func endsInSentence(text []byte) bool {
	line := string(bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:]))
	return line != "" && !strings.HasPrefix(line, "```") && !strings.HasSuffix(line, ">")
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
	faults, _ := errors.AsType[fault.List](decode(inner, v, f, answered))
	for _, found := range faults {
		found.Pointer = string(d.StackPointer()) + found.Pointer
		d.faults = append(d.faults, found)
	}
	return nil
}
