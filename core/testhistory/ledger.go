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

// keyPrefix starts every key, and carries the version of what is stored. A digest of the project follows.
const keyPrefix = "history/1/"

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

// ledger reads and writes one project within a transaction. It keeps the first error, which fails the transaction.
type ledger struct {
	tx     *store.Tx
	prefix string
	err    error
}

func (s *Service) view(ctx context.Context, p *project, read func(*ledger) error) error {
	return s.store.View(ctx, p.inLedger(read))
}

func (s *Service) update(ctx context.Context, p *project, write func(*ledger) error) error {
	return s.store.Update(ctx, p.inLedger(write))
}

func (p *project) inLedger(use func(*ledger) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		l := &ledger{tx: tx, prefix: projectPrefix(p.name)}
		err := use(l)
		return cmp.Or(l.err, err)
	}
}

// linkToRepository lets a review, which knows only the repository, find a project that the user named.
func (l *ledger) linkToRepository(p *project) {
	if p.repo != nil && p.name != p.ownName {
		own := ledger{tx: l.tx, prefix: projectPrefix(p.ownName)}
		own.setJSON(aliasPart+shortDigest(p.name), p.name)
		l.note(own.err)
	}
}

func (l *ledger) aliases() (names []string) {
	for _, key := range l.keys(aliasPart) {
		names = append(names, getJSON[string](l, key))
	}
	return names
}

func projectPrefix(name string) string { return keyPrefix + shortDigest(name) + "/" }

func shortDigest(parts ...string) string {
	return digest.Bytes([]byte(strings.Join(parts, "\x00")))[:16]
}

func (l *ledger) note(err error) { l.err = cmp.Or(l.err, err) }

func (l *ledger) get(key string) []byte {
	value, err := l.tx.Get(l.prefix + key)
	if errors.Is(err, store.ErrNotFound) {
		err = errors.New("a run was pruned while it was being read; try again")
	}
	l.note(err)
	return value
}

func (l *ledger) set(key string, value []byte) { l.note(l.tx.Set(l.prefix+key, value)) }

// keys lists the keys that start with prefix.
func (l *ledger) keys(prefix string) (keys []string) {
	for key := range l.tx.Scan(store.Range{Prefix: l.prefix + prefix}) {
		keys = append(keys, key[len(l.prefix):])
	}
	return keys
}

func getJSON[T any](l *ledger, key string) (value T) {
	if data := l.get(key); l.err == nil {
		l.note(json.Unmarshal(data, &value))
	}
	return value
}

func (l *ledger) setJSON(key string, value any) {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	l.note(err)
	l.set(key, data)
}

func (l *ledger) runs() (all runs) {
	for _, key := range l.keys(headerPart) {
		all = append(all, new(getJSON[run](l, key)))
	}
	all.sort()
	return all
}

func (l *ledger) marks(r *run) marks {
	if r.held != nil {
		return r.held.Marks
	}
	return l.get(marksPart + r.ID)
}

func (l *ledger) failures(r *run) map[int]failure {
	if r.held != nil {
		return r.held.Failures
	}
	return getJSON[map[int]failure](l, failuresPart+r.ID)
}

func (l *ledger) traces(r *run) map[int]string {
	if r.held != nil {
		return r.held.Traces
	}
	return getJSON[map[int]string](l, tracesPart+r.ID)
}

func (l *ledger) files(r *run) []string { return getJSON[[]string](l, filesPart+r.ID) }

// millis has an entry for each of the run's marks.
func (l *ledger) millis(r *run) (millis []uint32) {
	for data := l.get(millisPart + r.ID); len(data) > 0; {
		value, size := binary.Uvarint(data)
		millis, data = append(millis, uint32(value)), data[max(size, 1):]
	}
	return millis
}

func (l *ledger) results(r *run) *results {
	stored := &results{append(marks{}, l.marks(r)...), l.millis(r), l.failures(r), l.traces(r)}
	if l.err != nil {
		return newResults()
	}
	return stored
}

// save stores a run whose results are numbered by ids, the tests of its cycle.
func (l *ledger) save(r *run, results *results, ids []identity, files []string) {
	r.settle(results, ids)
	millis := make([]byte, 0, 2*len(results.Millis))
	for _, value := range results.Millis {
		millis = binary.AppendUvarint(millis, uint64(value))
	}
	l.setJSON(headerPart+r.ID, r)
	l.set(marksPart+r.ID, results.Marks)
	l.set(millisPart+r.ID, millis)
	l.setJSON(failuresPart+r.ID, results.Failures)
	l.setJSON(tracesPart+r.ID, results.Traces)
	l.setJSON(filesPart+r.ID, files)
}

// settle fills in what the header says about the results.
func (r *run) settle(results *results, ids []identity) {
	results.settleSubtests(ids)
	r.Counts = results.counts()
	for _, failure := range results.Failures {
		r.Partial = r.Partial || failure.Synthetic
	}
}

func (l *ledger) remove(r *run) {
	for _, part := range []string{headerPart, marksPart, millisPart, failuresPart, tracesPart, filesPart} {
		l.note(l.tx.Delete(l.prefix + part + r.ID))
	}
}

func testsKey(cycle string) string { return testsPart + shortDigest(cycle) + "/" }

// tests returns a cycle's identities, by number.
func (l *ledger) tests(cycle string) (ids []identity) {
	for _, key := range l.keys(testsKey(cycle)) {
		chunk := string(l.get(key))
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
func (l *ledger) addTests(cycle string, ids []identity, first int) {
	size := 0
	for _, id := range ids[first:] {
		size += len(id) + len(identityEnd)
	}
	chunk := make([]byte, 0, size)
	for _, id := range ids[first:] {
		chunk = append(append(chunk, id...), identityEnd...)
	}
	if size > 0 {
		l.set(fmt.Sprintf("%s%010d", testsKey(cycle), first), chunk)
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
func (l *ledger) enrol(cycle string, tests *roster) (numbers []int, all []identity) {
	known := l.tests(cycle)
	numbers, all = tests.enrol(known)
	l.addTests(cycle, all, len(known))
	return numbers, all
}
