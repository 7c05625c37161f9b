package main

import (
	"encoding/binary"
	"slices"
)

// joinSegments rewrites a module to have one data segment. Go's linker leaves out every run of
// zeros, which makes tens of thousands of segments, and the sandbox pays for each at every start.
func joinSegments(module []byte) []byte {
	const headerBytes, dataSection = 8, 11
	out := slices.Clone(module[:headerBytes])
	for rest := cursor(module[headerBytes:]); len(rest) > 0; {
		id := rest.take(1)[0]
		section := rest.take(rest.number())
		if id == dataSection {
			section = oneSegment(section)
		}
		out = appendSized(append(out, id), section)
	}
	return out
}

// A segment has the form: 0, i32.const, address, end, size, bytes.
func oneSegment(section cursor) []byte {
	const count, i32Const, end = 1, 0x41, 0x0b
	var memory []byte
	for range section.number() {
		section.take(2)
		address := section.number()
		section.take(1)
		data := section.take(section.number())
		memory = append(memory, make([]byte, max(0, address+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	return appendSized([]byte{count, 0, i32Const, 0, end}, memory)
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

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}
