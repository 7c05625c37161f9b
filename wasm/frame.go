package wasm

import (
	"encoding/binary"
	"io"
	"sync"
)

// frame is one message on a worker's pipes. The first request holds the module, and each later one
// a guest's stdin. A reply has its request's ID.
type frame struct {
	header
	body []byte
}

type header struct {
	ID   uint32
	Kind kind
	Size uint32
}

type kind uint8

const (
	data    kind = iota // A request, or a guest's stdout.
	failure             // The words of an error, in place of stdout.
	flooded             // The guest passed OutputLimit.
	started             // The guest starts now. Its reply follows.
)

func readFrame(r io.Reader) (frame, error) {
	var f frame
	if err := binary.Read(r, binary.LittleEndian, &f.header); err != nil {
		return f, err
	}
	f.body = make([]byte, f.Size)
	_, err := io.ReadFull(r, f.body)
	return f, err
}

// frameWriter keeps the frames of concurrent calls apart.
type frameWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// send ignores a broken pipe, which the other pipe's reader notices.
func (w *frameWriter) send(id uint32, kind kind, body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if binary.Write(w.w, binary.LittleEndian, header{id, kind, uint32(len(body))}) == nil {
		_, _ = w.w.Write(body)
	}
}
