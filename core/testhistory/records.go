package testhistory

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// keyPrefix follows the project in every key of test history.
const keyPrefix = "history/"

// The kinds of record. A cycle lists its tests once, and an import knows each by its place in that list.
// So an import costs a few bytes a test, and a query reads only the records that it needs.
const (
	testsPart = "tests/" // By cycle and first number: the identities that one import added.
	causePart = "cause/" // By cycle and signature.
	ownerPart = "owner/" // By cycle: the owners of each group of tests, as the default branch last had them.
	aliasPart = "alias/" // By name: another project, under which runs of this repository were recorded.

	versionKey = "version" // It changes with the imports.

	headerPart   = "run/"      // The rest are by the import's id.
	marksPart    = "marks/"    // A byte for each test.
	millisPart   = "millis/"   // A varint for each test.
	failuresPart = "failures/" // JSON, by test number.
	tracesPart   = "traces/"   // JSON, by test number.
	filesPart    = "files/"    // JSON: the digests of the reports.

	quarantinePart = "quarantine/" // JSON, where an upload told of one.
	leftOutPart    = "left-out/"   // JSON: the keys of Unrun tests that its sender found in the source.
)

// records are one project's history within a transaction. They keep the first error, which fails the transaction.
type records struct {
	tx     *store.Tx
	prefix string
	err    error
	now    time.Time
	// identities remembers each cycle's tests.
	identities map[string][]identity
	// knownMarks are a shelf's. Only a transaction that changes nothing has them.
	knownMarks *sync.Map
}

func (s *Service) view(ctx context.Context, project string, read func(*records) error) error {
	return s.store.View(ctx, s.inRecords(project, read))
}

func (s *Service) update(ctx context.Context, project string, write func(*records) error) error {
	return s.store.UpdateProject(ctx, store.ProjectNamed(project), s.inRecords(project, write))
}

func (s *Service) inRecords(project string, use func(*records) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if project == "" {
			return fault.Errorf("the request names no project")
		}
		db := &records{tx: tx, now: s.now(), prefix: store.ProjectNamed(project).Key(keyPrefix), identities: map[string][]identity{}}
		err := use(db)
		return cmp.Or(db.err, err)
	}
}

func shortDigest(parts ...string) string {
	return digest.Bytes([]byte(strings.Join(parts, "\x00")))[:16]
}

func (db *records) note(err error) { db.err = cmp.Or(db.err, err) }

func (db *records) get(key string) []byte {
	value, err := db.tx.Get(db.prefix + key)
	db.note(err)
	return value
}

// find is get for a record that may be absent.
func (db *records) find(key string) []byte {
	value, err := db.tx.Get(db.prefix + key)
	if !errors.Is(err, store.ErrNotFound) {
		db.note(err)
	}
	return value
}

func (db *records) set(key string, value []byte) { db.note(db.tx.Set(db.prefix+key, value)) }

// keys lists the keys that start with prefix.
func (db *records) keys(prefix string) (keys []string) {
	for key := range db.tx.Scan(store.Range{Prefix: db.prefix + prefix}) {
		keys = append(keys, key[len(db.prefix):])
	}
	return keys
}

func getJSON[T any](db *records, key string) T { return decode[T](db, db.get(key)) }

// decode gives the zero value for no data.
func decode[T any](db *records, data []byte) (value T) {
	if data != nil {
		db.note(json.Unmarshal(data, &value))
	}
	return value
}

func (db *records) setJSON(key string, value any) {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	db.note(err)
	db.set(key, data)
}

func (db *records) failures(h *Header) map[int]failure {
	if h.held != nil {
		return h.held.Failures
	}
	failures := getJSON[map[int]failure](db, failuresPart+h.ID)
	maskMessages(failures)
	return failures
}

func (db *records) traces(h *Header) map[int]string {
	if h.held != nil {
		return h.held.Traces
	}
	return getJSON[map[int]string](db, tracesPart+h.ID)
}

func (db *records) files(h *Header) []string { return getJSON[[]string](db, filesPart+h.ID) }

// millis has an entry for each of the import's marks.
func (db *records) millis(h *Header) []uint32 {
	data := db.get(millisPart + h.ID)
	millis := make([]uint32, 0, len(data))
	for len(data) > 0 {
		value, size := binary.Uvarint(data)
		millis, data = append(millis, uint32(value)), data[max(size, 1):]
	}
	return millis
}

func (db *records) results(h *Header) *results {
	stored := &results{append(marks{}, db.marks(h)...), db.millis(h), db.failures(h), db.traces(h)}
	if db.err != nil {
		return newResults()
	}
	return stored
}

// save stores an import whose results are numbered as the tests of its cycle are.
func (db *records) save(h *Header, results *results, files []string) {
	millis := make([]byte, 0, 2*len(results.Millis))
	for _, value := range results.Millis {
		millis = binary.AppendUvarint(millis, uint64(value))
	}
	db.noteChange(false)
	db.setJSON(headerPart+h.ID, h)
	db.set(marksPart+h.ID, results.Marks)
	db.set(millisPart+h.ID, millis)
	db.setJSON(failuresPart+h.ID, results.Failures)
	db.setJSON(tracesPart+h.ID, results.Traces)
	db.setJSON(filesPart+h.ID, files)
}

func (db *records) remove(h *Header) {
	db.noteChange(true)
	for _, part := range []string{headerPart, marksPart, millisPart, failuresPart, tracesPart, filesPart, quarantinePart, leftOutPart} {
		db.note(db.tx.Delete(db.prefix + part + h.ID))
	}
}

func testsKey(cycle string) string { return testsPart + shortDigest(cycle) + "/" }

// tests returns a cycle's identities, by number.
func (db *records) tests(cycle string) (ids []identity) {
	if known, isRead := db.identities[cycle]; isRead {
		return known
	}
	for _, key := range db.keys(testsKey(cycle)) {
		for id := range strings.SplitSeq(string(db.get(key)), identityEnd) {
			if id != "" {
				ids = append(ids, identity(id))
			}
		}
	}
	db.identities[cycle] = ids
	return ids
}

// addTests stores the identities from number first on.
func (db *records) addTests(cycle string, ids []identity, first int) {
	size := 0
	for _, id := range ids[first:] {
		size += len(id) + len(identityEnd)
	}
	chunk := make([]byte, 0, size)
	for _, id := range ids[first:] {
		chunk = append(append(chunk, id...), identityEnd...)
	}
	if db.identities[cycle] = ids; len(chunk) > 0 {
		db.set(fmt.Sprintf("%s%010d", testsKey(cycle), first), chunk)
	}
}
