package badger

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/klauspost/compress/s2"

	"github.com/qa-orch/qa-orch/core/store"
)

// snapshot reads one state of the database. Its txn must be discarded.
type snapshot struct {
	dir string
	txn *badger.Txn
	// scanning holds the item that a scan is at, if any, which spares its Get the search.
	scanning **badger.Item
}

func (db *database) snapshot() snapshot {
	return snapshot{db.dir, db.kv.NewTransaction(false), new(*badger.Item)}
}

func (s snapshot) Get(key string) ([]byte, error) { return s.load(userPrefix + key) }

func (s snapshot) Keys(r store.Range) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := r.Prefix
		if r.Reverse {
			start += strings.Repeat("\xff", store.MaxKeyBytes)
		}
		if r.After != "" && r.Compare(start, r.After) < 0 {
			start = r.After
		}
		cursor := s.txn.NewIterator(badger.IteratorOptions{Prefix: []byte(userPrefix + r.Prefix), Reverse: r.Reverse})
		defer cursor.Close()
		for cursor.Seek([]byte(userPrefix + start)); cursor.Valid(); cursor.Next() {
			*s.scanning = cursor.Item()
			key := string(cursor.Item().Key()[len(userPrefix):])
			isDone := key != r.After && !yield(key)
			if *s.scanning = nil; isDone {
				return
			}
		}
	}
}

// load returns the value that encode stored under key.
func (s snapshot) load(key string) (value []byte, err error) {
	item := *s.scanning
	if item == nil || string(item.Key()) != key {
		item, err = s.txn.Get([]byte(key))
	}
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, store.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	value, err = item.ValueCopy(nil)
	if err == nil && item.UserMeta()&inBlob != 0 {
		value, err = readBlob(filepath.Join(s.dir, blobDir, string(value)))
	}
	if err == nil && item.UserMeta()&compressed != 0 {
		value, err = s2.Decode(nil, value)
	}
	if err != nil {
		return nil, damaged(s.dir, err)
	}
	return value, nil
}

func readBlob(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil && !strings.HasSuffix(path, checksum(data)) {
		err = fmt.Errorf("%s does not match its checksum", path)
	}
	return data, err
}

// empty is the state of a store that was never written.
type empty struct{}

func (empty) Get(string) ([]byte, error)        { return nil, store.ErrNotFound }
func (empty) Keys(store.Range) iter.Seq[string] { return func(func(string) bool) {} }
