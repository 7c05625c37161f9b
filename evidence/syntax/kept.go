package syntax

import (
	"encoding/binary"
	"strconv"
	"unsafe"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
)

// ParseOnce is Parse with its result kept for later runs. That holds names from the text, whose secrets must be masked.
func ParseOnce(path, text string, options Options) (outline Outline) {
	result := memo.Of("outline", path, text, strconv.FormatBool(options.Tests))
	if kept, found := result.Get(); found {
		(&codec{text: text, data: []byte(kept), reading: true}).outline(&outline)
		return outline
	}
	outline = Parse(path, text, options)
	c := codec{text: text}
	c.outline(&outline)
	result.Put(string(c.data))
	return outline
}

// codec writes an outline, or reads back what it wrote. A string that is part of the text is stored as its place there.
type codec struct {
	text    string
	data    []byte
	reading bool
}

func (c *codec) outline(o *Outline) {
	list(c, &o.Symbols, c.symbol)
	list(c, &o.Details, c.symbol)
	list(c, &o.Calls, c.call)
	c.string((*string)(&o.Unparsed))
}

func (c *codec) symbol(s *Symbol) {
	c.ints(&s.Start, &s.End, &s.Line, &s.parent)
	for _, field := range []*string{&s.Name, &s.Owner, (*string)(&s.Kind), &s.Body} {
		c.string(field)
	}
}

func (c *codec) call(call *Call) {
	conditional := 0
	if call.Conditional {
		conditional = 1
	}
	c.ints(&call.Start, &call.End, &conditional)
	call.Conditional = conditional == 1
	c.string(&call.Callee)
	c.string(&call.Body)
	list(c, &call.Arguments, c.string)
}

func list[T any](c *codec, items *[]T, each func(*T)) {
	count := len(*items)
	if c.ints(&count); c.reading && count > 0 {
		*items = make([]T, count)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

func (c *codec) ints(numbers ...*int) {
	for _, number := range numbers {
		if c.reading {
			value, size := binary.Varint(c.data)
			*number, c.data = int(value), c.data[size:]
		} else {
			c.data = binary.AppendVarint(c.data, int64(*number))
		}
	}
}

func (c *codec) string(s *string) {
	offset, size := -1, len(*s)
	if at := uintptr(unsafe.Pointer(unsafe.StringData(*s))) - uintptr(unsafe.Pointer(unsafe.StringData(c.text))); size > 0 && at < uintptr(len(c.text)) {
		offset = int(at)
	}
	switch c.ints(&offset, &size); {
	case c.reading && offset >= 0:
		*s = c.text[offset:][:size]
	case c.reading:
		*s, c.data = string(c.data[:size]), c.data[size:]
	case offset < 0:
		c.data = append(c.data, *s...)
	}
}
