package main

import (
	"encoding/binary"
	"log"
	"slices"
)

// The few parts of WebAssembly's binary format that the rewrites need.
const (
	headerBytes = 8
	codeSection = 10
	dataSection = 11

	opBlock    = 0x02
	opLoop     = 0x03
	opIf       = 0x04
	opEnd      = 0x0b
	opBr       = 0x0c
	opBrIf     = 0x0d
	opBrTable  = 0x0e
	opLocalGet = 0x20
	opLocalSet = 0x21
	opI32Const = 0x41
	opI32LeU   = 0x4d
	opI32Sub   = 0x6b
	noResult   = 0x40
)

// optimize rewrites the linker's output into a module that does the same, and is quicker to start and to run.
func optimize(module []byte) []byte {
	out := slices.Clone(module[:headerBytes])
	for rest := cursor(module[headerBytes:]); len(rest) > 0; {
		id := rest.take(1)[0]
		section := rest.take(rest.number())
		switch id {
		case codeSection:
			section = directJumps(section)
		case dataSection:
			section = joinSegments(section)
		}
		out = appendSized(append(out, id), section)
	}
	return out
}

// cursor is the unread part of the linker's output.
type cursor []byte

func (c *cursor) take(n int) (taken []byte) {
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

// number reads a LEB128 number, whose value is right unless it is negative.
func (c *cursor) number() (value int) {
	for shift := 0; ; shift += 7 {
		b := c.take(1)[0]
		if value |= int(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
}

type instruction struct {
	op       byte
	operands []int
	encoded  []byte
}

// instruction reads one of those that Go's compiler emits.
func (c *cursor) instruction() instruction {
	start := *c
	in := instruction{op: c.take(1)[0]}
	operands := 0
	switch op := in.op; {
	case op == opBrTable:
		operands = c.number() + 1
	case op == 0x11, 0x28 <= op && op <= 0x3e: // call_indirect, loads and stores
		operands = 2
	case opBlock <= op && op <= opIf, op == opBr, op == opBrIf, op == 0x10, 0x20 <= op && op <= 0x24, 0x3f <= op && op <= 0x42:
		operands = 1
	case op == 0x43: // f32.const
		c.take(4)
	case op == 0x44: // f64.const
		c.take(8)
	case op == 0xfc: // memory.copy, memory.fill, or a conversion
		operands = map[int]int{10: 2, 11: 1}[c.number()]
	case op > 0xc4:
		log.Panicf("this Go version emits the unknown opcode %#x", op)
	}
	for range operands {
		in.operands = append(in.operands, c.number())
	}
	in.encoded = start[:len(start)-len(*c)]
	return in
}

func appendNumber(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

func appendSized(out, data []byte) []byte { return append(appendNumber(out, len(data)), data...) }

// appendConstant appends an i32.const that is not negative. Its operand is signed, so bit 6 must not end it.
func appendConstant(out []byte, n int) []byte {
	for out = append(out, opI32Const); n >= 0x40; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return append(out, byte(n))
}
