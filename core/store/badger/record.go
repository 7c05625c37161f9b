package badger

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/klauspost/compress/s2"

	"github.com/qa-orch/qa-orch/core/store"
)

// The keys in Badger.
const (
	// userPrefix precedes every caller's key.
	userPrefix = "k"
	// blobPrefix precedes the name of each blob file that is in use.
	blobPrefix = "b"
	// journalKey holds a large transaction until all of it is applied.
	journalKey = "j"
	// garbageKey counts the bytes that were overwritten or deleted. Every commit writes it,
	// which also makes all new tables overlap, so that one compaction merges them.
	garbageKey = "g"
)

// The flags that say how a value is kept.
const (
	compressed = 1 << iota // In the S2 block format.
	inBlob                 // In a file of its own, whose name is the value.
)

const (
	compressFrom = 512
	// inlineLimit is the largest value kept in Badger. A larger one is a file, which no compaction
	// copies, and whose space comes back as soon as it is deleted.
	inlineLimit = 128 << 10
)

// record is one write to Badger.
type record struct {
	Key     string
	Value   []byte
	Flags   byte
	Deleted bool
}

func (r record) size() int64 { return int64(len(r.Key)+len(r.Value)) + recordOverhead }

// encode returns the records that store value under key, and writes its blob if it needs one.
func (db *database) encode(key string, value []byte) ([]record, error) {
	r := record{Key: key, Value: value}
	if len(value) >= compressFrom && s2.MaxEncodedLen(len(value)) > 0 {
		if packed := s2.Encode(nil, value); len(packed) < len(value) {
			r.Value, r.Flags = packed, compressed
		}
	}
	if len(r.Value) <= inlineLimit {
		return []record{r}, nil
	}
	if err := checkSpace(db.dir, int64(len(r.Value))+spareBytes); err != nil {
		return nil, err
	}
	name := rand.Text() + checksum(r.Value)
	if err := writeDurably(filepath.Join(db.dir, blobDir, name), r.Value); err != nil {
		return nil, err
	}
	return []record{{Key: key, Value: []byte(name), Flags: r.Flags | inBlob}, {Key: blobPrefix + name}}, nil
}

func checksum(data []byte) string { return fmt.Sprintf("-%08x", crc32.ChecksumIEEE(data)) }

// sweepBlobs removes the files that no record names: deleted values, and those of a commit that failed.
// What it cannot remove, the next sweep finds again.
func (db *database) sweepBlobs() {
	stored := db.snapshot()
	defer stored.txn.Discard()
	if _, err := stored.txn.Get([]byte(journalKey)); !errors.Is(err, badger.ErrKeyNotFound) {
		return // The journal may name blobs that no record names yet.
	}
	files, _ := os.ReadDir(filepath.Join(db.dir, blobDir))
	for _, file := range files {
		if _, err := stored.load(blobPrefix + file.Name()); errors.Is(err, store.ErrNotFound) {
			_ = os.Remove(filepath.Join(db.dir, blobDir, file.Name()))
		}
	}
}
