package memo

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// Keep returns the kept value, or else works it out and keeps it.
func Keep[T any](r Result, work func() T) (value T) {
	if !r.Load(&value) {
		value = work()
		r.Save(&value)
	}
	return value
}

// Within has the strings of a value that are part of text kept as their places there. The result must depend on text.
func (r Result) Within(text string) Result {
	r.text = text
	return r
}

// Save keeps all the fields of what a pointer points to. That may hold strings, ints, bools, structs, arrays and slices, and zeros of other kinds.
func (r Result) Save(pointer any) {
	if r.store != nil {
		r.put(func(record []byte) []byte { return encode(record, r.text, pointer) })
	}
}

// Load fills in a zero value with what Save was given, if that is still there.
func (r Result) Load(pointer any) bool {
	kept, found := r.Get()
	if found {
		(&codec{text: r.text, in: kept, reading: true}).value(reflect.ValueOf(pointer).Elem())
	}
	return found
}

// Input spells out, for [Of], a value that Save could keep.
func Input[T any](value T) string { return string(encode(make([]byte, 0, 256), "", &value)) }

func encode(out []byte, text string, pointer any) []byte {
	c := codec{text: text, out: out}
	c.value(reflect.ValueOf(pointer).Elem())
	return c.out
}

// codec writes a value, or reads back what it wrote. Unlike gob it leaves out no private field, and copies no string that it reads.
type codec struct {
	text, in string
	out      []byte
	reading  bool
}

func (c *codec) value(v reflect.Value) {
	switch at := unsafe.Pointer(v.UnsafeAddr()); v.Kind() {
	case reflect.String:
		c.string((*string)(at))
	case reflect.Int:
		c.number((*int)(at))
	case reflect.Uint64:
		c.bytes(unsafe.Slice((*byte)(at), 8))
	case reflect.Bool, reflect.Uint8, reflect.Int8:
		number := int(*(*uint8)(at))
		if c.number(&number); c.reading {
			*(*uint8)(at) = uint8(number)
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields would describe each one, which takes far longer.
			c.value(v.Field(i))
		}
	case reflect.Array:
		for i := range v.Len() {
			c.value(v.Index(i))
		}
	case reflect.Slice:
		c.slice(v, at)
	default:
		if !v.IsZero() {
			panic("memo cannot keep a " + v.Type().String())
		}
	}
}

func (c *codec) slice(v reflect.Value, at unsafe.Pointer) {
	count := v.Len()
	if v.IsNil() {
		count = -1
	}
	if c.number(&count); c.reading && count >= 0 {
		reflect.NewAt(v.Type(), at).Elem().Set(reflect.MakeSlice(v.Type(), count, count))
	}
	for i := range count {
		c.value(v.Index(i))
	}
}

func (c *codec) bytes(b []byte) {
	if c.reading {
		c.in = c.in[copy(b, c.in):]
	} else {
		c.out = append(c.out, b...)
	}
}

func (c *codec) number(n *int) {
	if !c.reading {
		c.out = binary.AppendVarint(c.out, int64(*n))
		return
	}
	value, size := binary.Varint(unsafe.Slice(unsafe.StringData(c.in), len(c.in)))
	*n, c.in = int(value), c.in[size:]
}

// string writes a size, which is negative where a place in the text follows and not the bytes.
func (c *codec) string(s *string) {
	size, offset := len(*s), uintptr(unsafe.Pointer(unsafe.StringData(*s)))-uintptr(unsafe.Pointer(unsafe.StringData(c.text)))
	if offset < uintptr(len(c.text)) {
		size = -size
	}
	switch c.number(&size); {
	case size < 0:
		place := int(offset)
		if c.number(&place); c.reading {
			*s = c.text[place : place-size]
		}
	case c.reading:
		*s, c.in = c.in[:size], c.in[size:]
	default:
		c.out = append(c.out, *s...)
	}
}
