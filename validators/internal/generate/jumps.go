package main

import (
	"log"
	"slices"
)

// directJumps rewrites a code section so that a jump goes straight to its target.
//
// Go compiles a function as one loop around a table of its basic blocks, so that a goroutine can resume in any.
// Each jump sets local 0, the program counter, and goes round through that table, which costs an indirect
// branch and keeps every variable out of the registers. Here a jump forward becomes a plain branch, and a jump
// back a real loop. The table is left to serve the function's entry, and each loop gets one for its own blocks.
func directJumps(section cursor) []byte {
	count := section.number()
	out := appendNumber(nil, count)
	for range count {
		body := section.take(section.number())
		if f := parseFunction(body); f != nil {
			body = f.rewrite()
		}
		out = appendSized(out, body)
	}
	return out
}

type function struct {
	// before and after are the code around the loop.
	before, after []byte
	blocks        [][]instruction
	// table gives the block for each value of the program counter. It never falls.
	table []int
	// loopEnds gives the last block of the loop that starts at a block.
	loopEnds map[int]int

	out    []byte
	labels []label
}

// A label is an open wasm block that ends before these basic blocks, or an open loop around them.
type label struct {
	first, last int
	isLoop      bool
}

// parseFunction returns nil for a function that has no jumps.
func parseFunction(body cursor) *function {
	rest := body
	for range rest.number() { // The locals: a count and a type.
		rest.number()
		rest.take(1)
	}
	f := &function{loopEnds: map[int]int{}}
	for len(rest) > 0 && rest[0] != opLoop {
		rest.instruction()
	}
	f.before = body[:len(body)-len(rest)]
	if len(rest) < 3 || rest[2] != opBlock {
		return nil
	}
	for rest.instruction(); rest[0] == opBlock; f.blocks = append(f.blocks, nil) {
		rest.instruction()
	}
	if counter := rest.instruction(); counter.op != opLocalGet || counter.operands[0] != 0 || rest[0] != opBrTable {
		return nil // It is written in assembly.
	}
	if f.table = rest.instruction().operands; !slices.IsSorted(f.table) {
		log.Panic("this Go version emits basic blocks out of order")
	}
	rest.instruction()
	for b := range f.blocks {
		for depth := 0; depth > 0 || rest[0] != opEnd; {
			in := rest.instruction()
			f.blocks[b], depth = append(f.blocks[b], in), depth+in.nesting()
		}
		rest.instruction()
	}
	f.after = rest
	return f
}

func (in instruction) nesting() int {
	switch in.op {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}

// jumpTarget is the block that code jumps to, if it starts with a jump.
func (f *function) jumpTarget(code []instruction) (block int, isJump bool) {
	if len(code) < 3 || code[0].op != opI32Const || code[1].op != opLocalSet || code[1].operands[0] != 0 || code[2].op != opBr {
		return 0, false
	}
	return f.table[min(code[0].operands[0], len(f.table)-1)], true
}

// findLoops spans each jump back with a loop, and stretches loops that overlap until they nest.
func (f *function) findLoops() {
	for b, code := range f.blocks {
		for i := range code {
			if target, isJump := f.jumpTarget(code[i:]); isJump && target <= b {
				f.loopEnds[target] = b
			}
		}
	}
	for first := range f.blocks {
		for b := first; b < f.loopEnds[first]; b++ {
			f.loopEnds[first] = max(f.loopEnds[first], f.loopEnds[b+1])
		}
	}
}

func (f *function) rewrite() []byte {
	f.findLoops()
	f.out = slices.Clone(f.before)
	f.writeRegion(label{first: 0, last: len(f.blocks) - 1})
	return append(f.out, f.after...)
}

// writeRegion writes the whole function or a loop's body, as a row of parts: single blocks and inner loops.
func (f *function) writeRegion(region label) {
	var parts []label
	for b := region.first; b <= region.last; b = parts[len(parts)-1].last + 1 {
		if last, startsLoop := f.loopEnds[b]; startsLoop && (b > region.first || !region.isLoop) {
			parts = append(parts, label{b, last, true})
		} else {
			parts = append(parts, label{b, b, false})
		}
	}
	for _, part := range slices.Backward(parts) {
		f.open(opBlock, label{first: part.first, last: part.last})
	}
	f.writeTable(region)
	for i, part := range parts {
		if part.isLoop && i > 0 {
			f.setCounter(part.first) // For the part before, which may run on into the loop.
		}
		f.close()
		if part.isLoop {
			f.open(opLoop, part)
			f.writeRegion(part)
			f.close()
		} else {
			f.writeBlock(part.first)
		}
	}
}

// writeTable leads to the part that the program counter names. Most often that is the first.
func (f *function) writeTable(region label) {
	lowest, highest := slices.Index(f.table, region.first), f.counterOf(region.last)
	f.out = append(appendConstant(append(f.out, opLocalGet, 0), f.counterOf(region.first)), opI32LeU, opBrIf, 0)
	f.out = append(appendConstant(append(f.out, opLocalGet, 0), lowest), opI32Sub, opBrTable)
	f.out = appendNumber(f.out, highest-lowest)
	for _, block := range f.table[lowest : highest+1] {
		f.out = appendNumber(f.out, f.depthOf(block))
	}
}

func (f *function) writeBlock(b int) {
	for code, depth := f.blocks[b], 0; len(code) > 0; code = code[1:] {
		in := code[0]
		depth += in.nesting()
		if target, isJump := f.jumpTarget(code); isJump {
			f.writeJump(target, depth)
			code = code[2:]
		} else if (in.op == opBr || in.op == opBrIf) && in.operands[0] >= depth {
			// It leaves the old loop, to unwind the stack.
			outside := in.operands[0] - depth - (len(f.blocks) - b)
			if outside < 0 {
				log.Panic("this Go version emits an unknown kind of jump")
			}
			f.out = appendNumber(append(f.out, in.op), depth+len(f.labels)+outside)
		} else {
			f.out = append(f.out, in.encoded...)
		}
	}
}

func (f *function) writeJump(target, depth int) {
	outwards := f.depthOf(target)
	if _, meetsTable := f.loopEnds[f.labels[len(f.labels)-1-outwards].first]; meetsTable {
		f.setCounter(target)
	}
	f.out = appendNumber(append(f.out, opBr), depth+outwards)
}

// depthOf finds the innermost label that leads to a block.
func (f *function) depthOf(block int) int {
	for i, l := range slices.Backward(f.labels) {
		if l.first == block || !l.isLoop && l.first < block && block <= l.last {
			return len(f.labels) - 1 - i
		}
	}
	panic("every block is ahead, or starts an open loop")
}

// counterOf is the highest value of the program counter that leads no further than a block.
func (f *function) counterOf(block int) int {
	next, _ := slices.BinarySearch(f.table, block+1)
	return next - 1
}

func (f *function) setCounter(block int) {
	f.out = append(appendConstant(f.out, f.counterOf(block)), opLocalSet, 0)
}

func (f *function) open(op byte, l label) {
	f.out, f.labels = append(f.out, op, noResult), append(f.labels, l)
}

func (f *function) close() { f.out, f.labels = append(f.out, opEnd), f.labels[:len(f.labels)-1] }
