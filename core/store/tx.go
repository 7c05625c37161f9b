package store

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// MaxKeyBytes is the longest key, and is within what an index of a SQL database takes.
const MaxKeyBytes = 2000

// Tx gets, sets, deletes and scans in a transaction, and sees its own changes.
// It is valid only inside View or Update, on one goroutine.
type Tx struct {
	stored  Snapshot
	changes map[string]Write // Nil in View.
	// project, if set, owns every key that may be changed.
	project Project
}

// Write is what a transaction did to one key.
type Write struct {
	Value   []byte
	Deleted bool
}

// Read is how a back end runs the function given to View.
func Read(stored Snapshot, read func(*Tx) error) error { return read(&Tx{stored: stored}) }

// Stage is how a back end runs the function given to Update. It returns the changes to commit, by key.
func Stage(stored Snapshot, write func(*Tx) error) (map[string]Write, error) {
	tx := &Tx{stored: stored, changes: map[string]Write{}}
	return tx.changes, write(tx)
}

// Confine is how a back end holds the function given to UpdateProject to its project.
func Confine(project Project, write func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		tx.project = project
		return write(tx)
	}
}

// Changed says whether the transaction has set or deleted anything.
func (tx *Tx) Changed() bool { return len(tx.changes) > 0 }

// Get returns the value of key, or ErrNotFound. The caller must not change the bytes.
func (tx *Tx) Get(key string) ([]byte, error) {
	change, changed := tx.changes[key]
	switch {
	case change.Deleted || len(key) > MaxKeyBytes:
		return nil, ErrNotFound
	case changed:
		return change.Value, nil
	}
	return tx.stored.Get(key)
}

// Set gives key a value. The caller must not change the bytes until Update returns.
func (tx *Tx) Set(key string, value []byte) error { return tx.stage(key, Write{Value: value}) }

// Delete removes key, if it exists.
func (tx *Tx) Delete(key string) error { return tx.stage(key, Write{Deleted: true}) }

func (tx *Tx) stage(key string, c Write) error {
	if tx.changes == nil {
		return errors.New("store: a write inside View")
	}
	if key == "" || len(key) > MaxKeyBytes {
		return fmt.Errorf("store: a key of %d bytes; it must have 1 to %d", len(key), MaxKeyBytes)
	}
	if !strings.HasPrefix(key, string(tx.project)) && key != tx.project.Entry() {
		return fmt.Errorf("store: %q is outside the project %s", key, tx.project)
	}
	tx.changes[key] = c
	return nil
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
		slices.SortFunc(staged, r.Compare)
		emit := func(key string) bool { return tx.changes[key].Deleted || yield(key) }
		for key := range tx.stored.Keys(r) {
			for ; len(staged) > 0 && r.Compare(staged[0], key) <= 0; staged = staged[1:] {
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

// First returns the key that a scan of r would start with.
func (tx *Tx) First(r Range) (key string, found bool) {
	for key := range tx.Scan(r) {
		return key, true
	}
	return "", false
}
