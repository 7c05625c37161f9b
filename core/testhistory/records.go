package testhistory

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// keyPrefix follows the project in every key of test history.
const keyPrefix = "history/"

// The parts of a project. A cycle lists its tests once, and a run knows each by its place in that list.
// So a run costs a few bytes a test, and a query reads only the parts that it needs.
const (
	testsPart = "tests/" // By cycle and first number: the identities that one import added.
	causePart = "cause/" // By cycle and signature.
	aliasPart = "alias/" // By name: another project, under which runs of this repository were recorded.

	headerPart   = "run/"      // The rest are by run id.
	marksPart    = "marks/"    // A byte for each test.
	millisPart   = "millis/"   // A varint for each test.
	failuresPart = "failures/" // JSON, by test number.
	tracesPart   = "traces/"   // JSON, by test number.
	filesPart    = "files/"    // JSON: the digests of the reports.
)

// records are one project's history within a transaction. They keep the first error, which fails the transaction.
type records struct {
	tx     *store.Tx
	prefix string
	err    error
}

func (s *Service) view(ctx context.Context, p *project, read func(*records) error) error {
	return s.store.View(ctx, p.inRecords(read))
}

func (s *Service) update(ctx context.Context, p *project, write func(*records) error) error {
	return s.store.Update(ctx, p.inRecords(write))
}

func (p *project) inRecords(use func(*records) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		db := &records{tx: tx, prefix: projectPrefix(p.name)}
		err := use(db)
		return cmp.Or(db.err, err)
	}
}

// linkToRepository lets a review, which knows only the repository, find a project that the user named.
func (db *records) linkToRepository(p *project) {
	if p.repo != nil && p.name != p.ownName {
		own := records{tx: db.tx, prefix: projectPrefix(p.ownName)}
		own.setJSON(aliasPart+shortDigest(p.name), p.name)
		db.note(own.err)
	}
}

func (db *records) aliases() (names []string) {
	for _, key := range db.keys(aliasPart) {
		names = append(names, getJSON[string](db, key))
	}
	return names
}

func projectPrefix(name string) string { return store.ProjectNamed(name).Key(keyPrefix) }

func shortDigest(parts ...string) string {
	return digest.Bytes([]byte(strings.Join(parts, "\x00")))[:16]
}

func (db *records) note(err error) { db.err = cmp.Or(db.err, err) }

func (db *records) get(key string) []byte {
	value, err := db.tx.Get(db.prefix + key)
	if errors.Is(err, store.ErrNotFound) {
		err = errors.New("a run was pruned while it was being read; try again")
	}
	db.note(err)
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

func getJSON[T any](db *records, key string) (value T) {
	if data := db.get(key); db.err == nil {
		db.note(json.Unmarshal(data, &value))
	}
	return value
}

func (db *records) setJSON(key string, value any) {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	db.note(err)
	db.set(key, data)
}

func (db *records) runs() (all runs) {
	for _, key := range db.keys(headerPart) {
		all = append(all, new(getJSON[run](db, key)))
	}
	all.sort()
	return all
}

func (db *records) marks(r *run) marks {
	if r.held != nil {
		return r.held.Marks
	}
	return db.get(marksPart + r.ID)
}

func (db *records) failures(r *run) map[int]failure {
	if r.held != nil {
		return r.held.Failures
	}
	return getJSON[map[int]failure](db, failuresPart+r.ID)
}

func (db *records) traces(r *run) map[int]string {
	if r.held != nil {
		return r.held.Traces
	}
	return getJSON[map[int]string](db, tracesPart+r.ID)
}

func (db *records) files(r *run) []string { return getJSON[[]string](db, filesPart+r.ID) }

// millis has an entry for each of the run's marks.
func (db *records) millis(r *run) (millis []uint32) {
	for data := db.get(millisPart + r.ID); len(data) > 0; {
		value, size := binary.Uvarint(data)
		millis, data = append(millis, uint32(value)), data[max(size, 1):]
	}
	return millis
}

func (db *records) results(r *run) *results {
	stored := &results{append(marks{}, db.marks(r)...), db.millis(r), db.failures(r), db.traces(r)}
	if db.err != nil {
		return newResults()
	}
	return stored
}

// save stores a run whose results are numbered by ids, the tests of its cycle.
func (db *records) save(r *run, results *results, ids []identity, files []string) {
	r.settle(results, ids)
	millis := make([]byte, 0, 2*len(results.Millis))
	for _, value := range results.Millis {
		millis = binary.AppendUvarint(millis, uint64(value))
	}
	db.setJSON(headerPart+r.ID, r)
	db.set(marksPart+r.ID, results.Marks)
	db.set(millisPart+r.ID, millis)
	db.setJSON(failuresPart+r.ID, results.Failures)
	db.setJSON(tracesPart+r.ID, results.Traces)
	db.setJSON(filesPart+r.ID, files)
}

// settle fills in what the header says about the results.
func (r *run) settle(results *results, ids []identity) {
	results.settleSubtests(ids)
	r.Counts = results.counts()
	for _, failure := range results.Failures {
		r.Partial = r.Partial || failure.Synthetic
	}
}

func (db *records) remove(r *run) {
	for _, part := range []string{headerPart, marksPart, millisPart, failuresPart, tracesPart, filesPart} {
		db.note(db.tx.Delete(db.prefix + part + r.ID))
	}
}

func testsKey(cycle string) string { return testsPart + shortDigest(cycle) + "/" }

// tests returns a cycle's identities, by number.
func (db *records) tests(cycle string) (ids []identity) {
	for _, key := range db.keys(testsKey(cycle)) {
		chunk := string(db.get(key))
		ids = slices.Grow(ids, strings.Count(chunk, identityEnd))
		for id := range strings.SplitSeq(chunk, identityEnd) {
			if id != "" {
				ids = append(ids, identity(id))
			}
		}
	}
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
	if size > 0 {
		db.set(fmt.Sprintf("%s%010d", testsKey(cycle), first), chunk)
	}
}

// enrol returns the cycle's number for each test of the roster, and the cycle's tests with the new ones appended.
func (r *roster) enrol(known []identity) (numbers []int, all []identity) {
	numbers = make([]int, len(r.ids))
	isKnown, unseen := make([]bool, len(r.ids)), len(r.ids)
	for number, id := range known {
		if own, found := r.numbers[id]; found {
			numbers[own], isKnown[own], unseen = number, true, unseen-1
		}
	}
	all = slices.Grow(known, unseen)
	for own, id := range r.ids {
		if !isKnown[own] {
			numbers[own], all = len(all), append(all, id)
		}
	}
	return numbers, all
}

// enrol is roster.enrol for a stored cycle, to which it adds the new tests.
func (db *records) enrol(cycle string, tests *roster) (numbers []int, all []identity) {
	known := db.tests(cycle)
	numbers, all = tests.enrol(known)
	db.addTests(cycle, all, len(known))
	return numbers, all
}
