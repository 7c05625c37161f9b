// Package page measures results as JSON, for the services that end a list where an agent's host would cut or hide it.
package page

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// MaxBytes is the most JSON that one result holds.
const MaxBytes = 10_000

// BadCursor is the error for a cursor that no page gave.
func BadCursor(cursor string) error {
	return fault.List{{Pointer: "/cursor", Message: fmt.Sprintf(
		"%.40q is not a cursor of this listing; give the last next_cursor with the same other arguments, or none to start again", cursor)}}
}

// First returns as many leading items as fit in budget bytes of JSON.
func First[T any](items []T, budget int) []T {
	for i, item := range items {
		if budget -= len(Marshal(item)) + 1; budget < 0 {
			return items[:i]
		}
	}
	return items
}

// Marshal is compact JSON in which <, > and & stand for themselves.
// It panics on a value that has no JSON form, which is a mistake in the program.
func Marshal(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(buffer.Bytes())
}
