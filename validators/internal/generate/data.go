package main

// joinSegments rewrites a data section as one segment. Go's linker leaves out every run of
// zeros, which makes tens of thousands of segments, and the sandbox pays for each at every start.
//
// A segment has the form: 0, i32.const, address, end, size, bytes.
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
	const count = 1
	return appendSized([]byte{count, 0, opI32Const, 0, opEnd}, memory)
}
