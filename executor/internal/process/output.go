package process

import (
	"bytes"
	"context"
	"fmt"
)

const (
	maxOutputBytes = 32 << 20
	tailBytes      = 600
)

// output gathers one of a program's streams, and stops the program when it is too long or watch objects.
type output struct {
	text    []byte
	watched int
	watch   func([]byte) error
	stop    context.CancelCauseFunc
}

func (o *output) Write(data []byte) (int, error) {
	if len(o.text)+len(data) > maxOutputBytes {
		o.stop(fmt.Errorf("the program printed more than the limit of %d bytes", maxOutputBytes))
		return len(data), nil
	}
	o.text = append(o.text, data...)
	if last := bytes.LastIndexByte(data, '\n'); last >= 0 && o.watch != nil {
		end := len(o.text) - len(data) + last + 1
		for line := range bytes.Lines(o.text[o.watched:end]) {
			if err := o.watch(line); err != nil {
				o.stop(err)
			}
		}
		o.watched = end
	}
	return len(data), nil
}

// tail is the end of the stream, in whole words: half a credential would not be recognised and hidden.
func (o *output) tail() string {
	text := bytes.TrimSpace(o.text)
	if len(text) <= tailBytes {
		return string(text)
	}
	text = text[len(text)-tailBytes:]
	return "..." + string(bytes.TrimLeftFunc(text, func(r rune) bool { return r > ' ' }))
}
