package badger

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"maps"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/qa-orch/qa-orch/core/store"
)

// recordOverhead is about what Badger adds to a key and its value.
const recordOverhead = 32

// apply stores a transaction's changes.
func (db *database) apply(stored snapshot, changes map[string]store.Write) (err error) {
	var records []record
	defer func() {
		if err != nil || slices.ContainsFunc(records, func(r record) bool { return r.Key[:1] == blobPrefix }) {
			db.sweepBlobs()
		}
	}()
	var allFreed int64
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		key, change := userPrefix+name, changes[name]
		freed, replaced, err := stored.retire(key)
		if err != nil {
			return err
		}
		written := []record{{Key: key, Deleted: true}}
		if !change.Deleted {
			if written, err = db.encode(key, change.Value); err != nil {
				return err
			}
		}
		allFreed += freed
		records = append(append(records, replaced...), written...)
	}
	return db.commit(records, allFreed)
}

// commit stores records atomically, if the disk has room. They make freed bytes of older ones garbage.
func (db *database) commit(records []record, freed int64) error {
	var size int64
	for _, r := range records {
		size += r.size()
	}
	// The data may stand in the journal, in new tables and in compacted ones at once.
	needed := 3*size + spareBytes
	if size <= freed {
		needed = 3*size + workingBytes
	}
	garbage, err := db.garbage()
	if err := cmp.Or(err, checkSpace(db.dir, needed)); err != nil {
		return err
	}
	records = append(records, garbageRecord(garbage+freed))
	if err = db.write(records); errors.Is(err, badger.ErrTxnTooBig) {
		if err = db.writeJournal(records); err == nil {
			err = db.replayJournal()
		}
	}
	return err
}

// retire accounts for the stored value of key, which is about to go: its size, and the record that frees its blob.
func (s snapshot) retire(key string) (size int64, records []record, err error) {
	item, err := s.txn.Get([]byte(key))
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
	stored := db.snapshot()
	defer stored.txn.Discard()
	journal, err := stored.load(journalKey)
	if errors.Is(err, store.ErrNotFound) {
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
	_, blob, err := stored.retire(journalKey)
	if err == nil {
		err = db.write(append(blob, record{Key: journalKey, Deleted: true}))
	}
	if err == nil {
		db.sweepBlobs()
	}
	return err
}

func (db *database) garbage() (int64, error) {
	stored := db.snapshot()
	defer stored.txn.Discard()
	value, err := stored.load(garbageKey)
	if errors.Is(err, store.ErrNotFound) {
		return 0, nil
	}
	size, _ := binary.Varint(value)
	return size, err
}

func garbageRecord(size int64) record {
	return record{Key: garbageKey, Value: binary.AppendVarint(nil, size)}
}
