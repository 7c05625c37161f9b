package main

import (
	"encoding/binary"
	"slices"
)

const (
	headerBytes   = 8
	dataSectionID = 11
)

// joinData rewrites a module's data section as one segment. Go's linker leaves out every run of
// zeros, which makes tens of thousands of segments, and the sandbox pays for each at every start.
func joinData(module []byte) []byte {
	out := slices.Clone(module[:headerBytes])
	for rest := cursor(module[headerBytes:]); len(rest) > 0; {
		id := rest.take(1)[0]
		section := rest.take(rest.number())
		if id == dataSectionID {
			section = joinSegments(section)
		}
		out = appendSized(append(out, id), section)
	}
	return out
}

// joinSegments takes segments of the form: 0, i32.const, address, end, size, bytes.
func joinSegments(section cursor) []byte {
	var memory []byte
	for range section.number() {
		section.take(2)
		address := section.number()
		section.take(1)
		data := section.take(section.number())
		memory = append(memory, make([]byte, max(0, address+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	const count, i32Const, end = 1, 0x41, 0x0b
	return appendSized([]byte{count, 0, i32Const, 0, end}, memory)
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

// cursor is the unread part of the linker's output.
type cursor []byte

func (c *cursor) take(n int) (taken []byte) {
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

func (c *cursor) number() int {
	value, size := binary.Uvarint(*c)
	c.take(size)
	return int(value)
}
