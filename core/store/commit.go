package store

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"maps"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// recordOverhead is about what Badger adds to a key and its value.
const recordOverhead = 32

// commit stores the changes of tx atomically.
func (db *database) commit(tx *Tx) error {
	if len(tx.changes) == 0 {
		return nil
	}
	records, err := db.plan(tx)
	if err == nil {
		err = db.write(records)
	}
	if errors.Is(err, badger.ErrTxnTooBig) {
		if err = db.writeJournal(records); err == nil {
			err = db.replayJournal()
		}
	}
	if err != nil || slices.ContainsFunc(records, func(r record) bool { return r.Key[:1] == blobPrefix }) {
		db.sweepBlobs()
	}
	return err
}

// plan turns the changes of tx into records, and makes sure that the disk has room for them.
func (db *database) plan(tx *Tx) ([]record, error) {
	garbage, err := db.garbage()
	if err != nil {
		return nil, err
	}
	var records []record
	var size, allFreed int64
	for _, name := range slices.Sorted(maps.Keys(tx.changes)) {
		key, change := userPrefix+name, tx.changes[name]
		freed, replaced, err := tx.retire(key)
		if err != nil {
			return nil, err
		}
		written := []record{{Key: key, Deleted: true}}
		if !change.deleted {
			if written, err = db.encode(key, change.value); err != nil {
				return nil, err
			}
		}
		allFreed += freed
		records = append(append(records, replaced...), written...)
	}
	for _, r := range records {
		size += int64(len(r.Key)+len(r.Value)) + recordOverhead
	}
	// The data may stand in the journal, in new tables and in compacted ones at once.
	needed := 3*size + spareBytes
	if size <= allFreed {
		needed = 3*size + workingBytes
	}
	return append(records, garbageRecord(garbage+allFreed)), checkSpace(db.dir, needed)
}

// retire accounts for the stored value of key, which is about to go: its size, and the record that frees its blob.
func (tx *Tx) retire(key string) (size int64, records []record, err error) {
	item, err := tx.snapshot.Get([]byte(key))
	if errors.Is(err, badger.ErrKeyNotFound) {
		return 0, nil, nil
	}
	if err != nil {
		return 0, nil, err
	}
	if item.UserMeta()&inBlob != 0 {
		err = item.Value(func(name []byte) error {
			records = []record{{Key: blobPrefix + string(name), Deleted: true}}
			return nil
		})
	}
	return item.EstimatedSize() + recordOverhead, records, err
}

// write stores records in one Badger transaction, or fails with badger.ErrTxnTooBig.
func (db *database) write(records []record) error {
	return db.kv.Update(func(txn *badger.Txn) error { return addRecords(txn, records) })
}

// batch is what Badger's atomic and unbounded writers have in common.
type batch interface {
	SetEntry(*badger.Entry) error
	Delete(key []byte) error
}

func addRecords(to batch, records []record) (err error) {
	for _, r := range records {
		if r.Deleted {
			err = to.Delete([]byte(r.Key))
		} else {
			err = to.SetEntry(badger.NewEntry([]byte(r.Key), r.Value).WithMeta(r.Flags))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeJournal commits records that are too many for one Badger transaction, by storing them as one value.
func (db *database) writeJournal(records []record) error {
	var journal bytes.Buffer
	if err := gob.NewEncoder(&journal).Encode(records); err != nil {
		return err
	}
	stored, err := db.encode(journalKey, journal.Bytes())
	if err != nil {
		return err
	}
	return db.write(stored)
}

// replayJournal applies the journal, if there is one, and removes it. After a kill it simply runs again.
func (db *database) replayJournal() error {
	tx := db.begin()
	defer tx.snapshot.Discard()
	journal, err := tx.load(journalKey)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	var records []record
	if err := gob.NewDecoder(bytes.NewReader(journal)).Decode(&records); err != nil {
		return err
	}
	all := db.kv.NewWriteBatch()
	defer all.Cancel()
	if err := errors.Join(addRecords(all, records), all.Flush()); err != nil {
		return err
	}
	_, blob, err := tx.retire(journalKey)
	if err == nil {
		err = db.write(append(blob, record{Key: journalKey, Deleted: true}))
	}
	if err == nil {
		db.sweepBlobs()
	}
	return err
}

func (db *database) garbage() (int64, error) {
	tx := db.begin()
	defer tx.snapshot.Discard()
	value, err := tx.load(garbageKey)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	size, _ := binary.Varint(value)
	return size, err
}

func garbageRecord(size int64) record {
	return record{Key: garbageKey, Value: binary.AppendVarint(nil, size)}
}
