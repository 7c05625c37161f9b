// Package memo keeps, from one run to the next, results that depend only on their input and on this build.
//
// Processes share two files with no lock: values are appended to one, and the other is a hash table of their places.
// A checksum binds each value to its key, so damage, a race or a full disk is only a miss.
package memo

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

const (
	// maxBytes is the size at which the values are dropped, and largest that of one value.
	maxBytes, largest = 256 << 20, 8 << 20
	// The table has buckets of slots. A slot is three numbers: a part of the key, and its record's offset and size.
	buckets, slots, slotBytes = 1 << 16, 5, 12
	bucketBytes, sumBytes     = 64, 8
)

var (
	current atomic.Pointer[func() *store]
	order   = binary.LittleEndian
)

type store struct {
	build         [sha256.Size]byte
	table, values *os.File
	writing       sync.Mutex
}

// Use has the process keep results in dir, which is made when it is first needed. Until then nothing is kept.
func Use(dir string) {
	// The program's file tells apart two builds of one commit. An upgrade may replace it later.
	name, _ := os.Executable()
	program, err := os.Stat(name)
	if err != nil {
		return
	}
	open := sync.OnceValue(func() *store {
		_ = os.MkdirAll(dir, 0o700)
		info, _ := debug.ReadBuildInfo()
		s := &store{build: sha256.Sum256(fmt.Append(nil, info, program.Size(), program.ModTime().UnixNano()))}
		if s.table, err = os.OpenFile(filepath.Join(dir, "table"), os.O_RDWR|os.O_CREATE, 0o600); err == nil {
			s.values, err = os.OpenFile(filepath.Join(dir, "values"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
		}
		if err != nil {
			return nil
		}
		return s
	})
	current.Store(&open)
}

// Stop undoes Use.
func Stop() { current.Store(nil) }

// Result is the place of one result.
type Result struct {
	store *store
	key   [sha256.Size]byte
	text  string
}

// Of names a result by its kind and by all that it depends on.
func Of(kind string, inputs ...string) (r Result) {
	if open := current.Load(); open != nil {
		r.store = (*open)()
	}
	if r.store != nil {
		hash := sha256.New()
		hash.Write(r.store.build[:])
		for _, part := range append(inputs, kind) {
			hash.Write(order.AppendUint64(nil, uint64(len(part))))
			hash.Write(unsafe.Slice(unsafe.StringData(part), len(part)))
		}
		hash.Sum(r.key[:0])
	}
	return r
}

// Get returns what Put was given, if that is still there.
func (r Result) Get() (value string, found bool) {
	if r.store == nil {
		return "", false
	}
	_, slot := r.slot()
	offset, size := order.Uint32(slot[4:]), order.Uint32(slot[8:])
	if [4]byte(slot) != [4]byte(r.key[:]) || size < sumBytes || size > sumBytes+largest {
		return "", false
	}
	record := make([]byte, size)
	if _, err := r.store.values.ReadAt(record, int64(offset)); err != nil {
		return "", false
	}
	return unsafe.String(&record[0], size)[sumBytes:], order.Uint64(record) == r.sum(record[sumBytes:]) // Nothing else holds record.
}

// Put keeps the value, if it can.
func (r Result) Put(value string) {
	if r.store != nil {
		r.put(func(record []byte) []byte { return append(record, value...) })
	}
}

// records are room in which to write one.
var records = sync.Pool{New: func() any { return new(make([]byte, sumBytes)) }}

func (r Result) put(appendValue func([]byte) []byte) {
	s, room := r.store, records.Get().(*[]byte)
	defer records.Put(room)
	*room = appendValue((*room)[:sumBytes])
	record := *room
	if len(record) > sumBytes+largest {
		return
	}
	order.PutUint64(record, r.sum(record[sumBytes:]))
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.values.Write(record)
	end, _ := s.values.Seek(0, io.SeekCurrent)
	if end > maxBytes {
		_, _ = os.Truncate(s.values.Name(), 0), s.table.Truncate(0)
	} else if err == nil {
		at, _ := r.slot()
		_, _ = s.table.WriteAt(order.AppendUint32(order.AppendUint32(r.key[:4:4], uint32(end)-uint32(len(record))), uint32(len(record))), at)
	}
}

// slot finds the key's own slot, or else a free one, or else the one that it displaces.
func (r Result) slot() (at int64, slot []byte) {
	start, bucket := int64(order.Uint32(r.key[4:])%buckets)*bucketBytes, make([]byte, bucketBytes)
	_, _ = r.store.table.ReadAt(bucket, start) // What is not there reads as free.
	chosen := int(r.key[8]) % slots
	for i := range slots {
		if tag := [4]byte(bucket[i*slotBytes:]); tag == [4]byte(r.key[:]) || tag == [4]byte{} {
			chosen = i
			break
		}
	}
	return start + int64(chosen*slotBytes), bucket[chosen*slotBytes:]
}

func (r Result) sum(value []byte) uint64 { return xxhash.Sum64(r.key[:]) ^ xxhash.Sum64(value) }
