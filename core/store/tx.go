package store

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"
)

// maxKeyBytes is a little under Badger's limit.
const maxKeyBytes = 60_000

// ErrNotFound means that a key has no value.
var ErrNotFound = errors.New("not found")

// Tx is a transaction. It sees its own changes, and is valid only inside View or Update, on one goroutine.
type Tx struct {
	dir      string
	snapshot *badger.Txn       // Nil when the store does not exist yet.
	changes  map[string]change // Nil in View.
}

type change struct {
	value   []byte
	deleted bool
}

// Get returns the value of key, or ErrNotFound. The caller must not change the bytes.
func (tx *Tx) Get(key string) ([]byte, error) {
	change, changed := tx.changes[key]
	switch {
	case change.deleted || tx.snapshot == nil:
		return nil, ErrNotFound
	case changed:
		return change.value, nil
	}
	return tx.load(userPrefix + key)
}

// Set gives key a value. The caller must not change the bytes until Update returns.
func (tx *Tx) Set(key string, value []byte) error { return tx.stage(key, change{value: value}) }

// Delete removes key, if it exists.
func (tx *Tx) Delete(key string) error { return tx.stage(key, change{deleted: true}) }

func (tx *Tx) stage(key string, c change) error {
	if tx.changes == nil {
		return errors.New("store: a write inside View")
	}
	if key == "" || len(key) > maxKeyBytes {
		return fmt.Errorf("store: a key of %d bytes; it must have 1 to %d", len(key), maxKeyBytes)
	}
	tx.changes[key] = c
	return nil
}

// Range selects keys for a scan.
type Range struct {
	Prefix string
	// After, if set, is a whole key: the scan starts just past it, in the scan's direction.
	After   string
	Reverse bool
}

// compare orders keys as the scan meets them.
func (r Range) compare(a, b string) int {
	if r.Reverse {
		a, b = b, a
	}
	return strings.Compare(a, b)
}

func (r Range) holds(key string) bool {
	return strings.HasPrefix(key, r.Prefix) && (r.After == "" || r.compare(r.After, key) < 0)
}

// Scan yields the keys of r in byte order, and reads no values: call Get for those that you need.
// The loop may set and delete keys; keys that it adds are not yielded.
func (tx *Tx) Scan(r Range) iter.Seq[string] {
	return func(yield func(string) bool) {
		var staged []string
		for key := range tx.changes {
			if r.holds(key) {
				staged = append(staged, key)
			}
		}
		slices.SortFunc(staged, r.compare)
		emit := func(key string) bool { return tx.changes[key].deleted || yield(key) }
		for key := range tx.storedKeys(r) {
			for ; len(staged) > 0 && r.compare(staged[0], key) <= 0; staged = staged[1:] {
				if staged[0] != key && !emit(staged[0]) {
					return
				}
			}
			if !emit(key) {
				return
			}
		}
		for _, key := range staged {
			if !emit(key) {
				return
			}
		}
	}
}

func (tx *Tx) storedKeys(r Range) iter.Seq[string] {
	return func(yield func(string) bool) {
		if tx.snapshot == nil {
			return
		}
		start := r.Prefix
		if r.Reverse {
			start += strings.Repeat("\xff", maxKeyBytes)
		}
		if r.After != "" && r.compare(start, r.After) < 0 {
			start = r.After
		}
		cursor := tx.snapshot.NewIterator(badger.IteratorOptions{Prefix: []byte(userPrefix + r.Prefix), Reverse: r.Reverse})
		defer cursor.Close()
		for cursor.Seek([]byte(userPrefix + start)); cursor.Valid(); cursor.Next() {
			if key := string(cursor.Item().Key()[len(userPrefix):]); key != r.After && !yield(key) {
				return
			}
		}
	}
}
