// Package store is the transactional key-value interface that holds reviews, checkpoints and test history.
//
// A back end implements [Store] and [Snapshot], and passes the suite in store_test.go.
// Every key starts with its [Project]. See docs/reference/storage.md.
package store

import (
	"context"
	"errors"
	"iter"
	"strings"
)

// ErrNotFound means that a key has no value.
var ErrNotFound = errors.New("not found")

// Store is a sorted map from keys, which may hold any bytes, to values. It is safe for concurrent use.
// A transaction holds up others, so it must do no slow work and start no other transaction.
type Store interface {
	// View runs read on one consistent state.
	View(ctx context.Context, read func(*Tx) error) error
	// Update runs write once, as if alone, and stores all of its changes or none. When it returns nil they are durable.
	// There is no limit on their number or size but memory.
	Update(ctx context.Context, write func(*Tx) error) error
	// UpdateProject is Update for a write that reads and changes only the keys that the project owns.
	// A back end may run it beside those of other projects.
	UpdateProject(ctx context.Context, project Project, write func(*Tx) error) error
	// Verify looks for damage that ordinary reads would not notice.
	Verify(ctx context.Context) error
	// Close waits for running transactions.
	Close() error
}

// Snapshot is the state that a transaction began with, as a back end reads it.
type Snapshot interface {
	// Get returns the value of key, or ErrNotFound.
	Get(key string) ([]byte, error)
	// Keys yields the keys of r in order. The loop may call Get and Keys.
	// A back end that cannot list them all must fail the transaction, and each later Get.
	Keys(r Range) iter.Seq[string]
}

// Range selects keys for a scan, in byte order.
type Range struct {
	Prefix string
	// After, if set, is a whole key: the scan starts just past it, in the scan's direction.
	After   string
	Reverse bool
}

// Compare orders keys as the scan meets them.
func (r Range) Compare(a, b string) int {
	if r.Reverse {
		a, b = b, a
	}
	return strings.Compare(a, b)
}

func (r Range) holds(key string) bool {
	return strings.HasPrefix(key, r.Prefix) && (r.After == "" || r.Compare(r.After, key) < 0)
}
