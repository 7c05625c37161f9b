package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// source is who wrote a text, which decides what is forgiven in it.
type source int

const (
	given source = iota
	written
	answered
)

// Decode fills the value that into points at from one JSON value. Null means absent.
// Its error is a fault.List with every unknown key, missing field and wrong value.
func Decode(data []byte, into any) error {
	return decode(data, reflect.ValueOf(into).Elem(), field{required: true}, given, nil)
}

// DecodeWritten is Decode for what this program wrote, in which a required string may be blank and a required list null.
func DecodeWritten(data []byte, into any) error {
	return decode(data, reflect.ValueOf(into).Elem(), field{required: true}, written, nil)
}

func decode(data []byte, v reflect.Value, f field, from source, asked *node) error {
	d := decoder{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true)), data: data, source: from, asked: asked}
	err := d.value(v, f)
	if err == nil && len(bytes.TrimSpace(data[d.InputOffset():])) > 0 {
		err = errors.New("more text follows the value")
	}
	if err != nil {
		return syntaxFault(data, d.InputOffset(), err)
	}
	return d.faults.Err()
}

func syntaxFault(data []byte, offset int64, err error) (faults fault.List) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the text ends too soon")
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	faults.Add("", "not valid JSON at line %d: %v; give one whole JSON value", line, err)
	return faults
}

// decoder's methods return only syntax errors. They note any other mistake and carry on.
type decoder struct {
	*jsontext.Decoder
	data   []byte
	source source
	// asked is the schema that a model was given, which may have fewer keys than the type.
	asked  *node
	faults fault.List
}

// fault notes a mistake in the value or key that was read last.
func (d *decoder) fault(format string, args ...any) {
	d.faults.Add(string(d.StackPointer()), format, args...)
}

func (d *decoder) value(v reflect.Value, f field) error {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if custom, ok := reflect.TypeAssert[json.Unmarshaler](v.Addr()); ok {
		raw, err := d.ReadValue()
		if err == nil {
			if mistake := custom.UnmarshalJSON(raw); mistake != nil {
				d.fault("%v", mistake)
			}
		}
		return err
	}
	got, want := kindNames[d.PeekKind()], typeName(v.Type())
	switch {
	case got != want && got == "string" && d.source == answered:
		return d.quoted(v, f)
	case got != want && (got != "number" || want != "integer"):
		err := d.SkipValue()
		d.fault("got %s, want %s", got, want)
		return err
	case v.Kind() == reflect.Struct:
		return d.object(v)
	case v.Kind() == reflect.Map:
		return d.dictionary(v)
	case v.Kind() == reflect.Slice:
		return d.array(v, f)
	default:
		return d.scalar(v, f)
	}
}

var kindNames = [...]string{
	'n': "null", 'f': "boolean", 't': "boolean", '"': "string", '0': "number", '{': "object", '}': "", '[': "array",
}

func (d *decoder) scalar(v reflect.Value, f field) error {
	if v.Kind() != reflect.String && v.Kind() != reflect.Bool {
		return d.number(v)
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Bool {
		v.SetBool(token.Bool())
		return nil
	}
	text := token.String()
	// Anthropic does not hold a model to an enum's capitals.
	if i := slices.IndexFunc(f.enum, func(value string) bool { return strings.EqualFold(value, text) }); i >= 0 && d.source == answered {
		text = f.enum[i]
	}
	v.SetString(text)
	switch {
	case len(f.enum) > 0 && !slices.Contains(f.enum, text) && (f.required || text != ""):
		d.fault("%.60q is not allowed; use one of %s", text, strings.Join(f.enum, ", "))
	case f.required && d.source != written && strings.TrimSpace(text) == "":
		d.fault("is empty; fill it in")
	}
	return nil
}

func (d *decoder) number(v reflect.Value) error {
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	const exact = 1 << 53
	n, err := json.Number(raw).Float64()
	isWhole := n == math.Trunc(n) && math.Abs(n) <= exact
	switch {
	case err == nil && v.CanFloat():
		v.SetFloat(n)
	case isWhole && v.CanInt() && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	case isWhole && v.CanUint() && n >= 0 && !v.OverflowUint(uint64(n)):
		v.SetUint(uint64(n))
	default:
		d.fault("%.40s is out of range; give a whole number", raw)
	}
	return nil
}

// each calls read for every member of the array or object that comes next.
func (d *decoder) each(end jsontext.Kind, read func() error) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != end {
		err = read()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// members calls read for every member of an object whose value is not null.
func (d *decoder) members(read func(key string) error) error {
	return d.each('}', func() error {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		if d.PeekKind() == 'n' {
			return d.SkipValue()
		}
		return read(key)
	})
}

func (d *decoder) array(v reflect.Value, f field) error {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	return d.each(']', func() error {
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		return d.value(v.Index(v.Len()-1), field{enum: f.enum})
	})
}

func (d *decoder) dictionary(v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	return d.members(func(key string) error {
		element := reflect.New(v.Type().Elem()).Elem()
		err := d.value(element, field{})
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), element)
		return err
	})
}

func (d *decoder) object(v reflect.Value) error {
	fields := fieldsOf(v.Type())
	present := make([]bool, len(fields))
	err := d.members(func(key string) error {
		i := indexOf(fields, key)
		if i < 0 {
			d.fault("unknown key; %s", d.suggest(key, fields))
			return d.SkipValue()
		}
		present[i] = true
		return d.member(v.FieldByIndex(fields[i].index), fields[i])
	})
	for i, f := range fields {
		if f.required && !present[i] && (d.source != written || f.typ.Kind() != reflect.Slice) {
			d.faults.Add(string(d.StackPointer().AppendToken(f.name)), "is missing; add %s", describe(f))
		}
	}
	return err
}

func (d *decoder) suggest(key string, fields []field) string {
	if d.source == answered {
		return d.asked.at(d.StackPointer().Parent()).offer()
	}
	var names []string
	for _, f := range fields {
		if !f.derived {
			names = append(names, f.name)
		}
	}
	if len(names) == 0 {
		return "nothing is taken here"
	}
	return `the nearest known one is "` + fault.Nearest(key, names, 1)[0] + `"`
}

func describe(f field) string {
	if len(f.enum) > 0 {
		return "one of " + strings.Join(f.enum, ", ")
	}
	return strings.TrimSuffix("this "+typeName(f.typ)+". "+f.doc, ". ")
}
