package testhistory

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/qa-orch/qa-orch/core/store"
)

// shelf is what a process remembers of one version of a project's imports, so that a server's answers
// do not slow down as the history grows. All that it holds is shared, and must not be changed.
type shelf struct {
	version string
	// imports are in the order of their times.
	imports []*Header
	// order is that of a request which knows no commit.
	order func() *order
	// marks holds them by *Header. It passes from version to version while the tests keep their numbers.
	marks *sync.Map
}

var (
	knownHeaders store.Memo[Header]
	// shelves has the latest shelf of each project, and shelved is roughly their bytes.
	shelves sync.Map
	shelved atomic.Int64
)

func noteShelved(bytes int) {
	const mostBytes = 256 << 20
	if shelved.Add(int64(bytes)) > mostBytes {
		shelved.Store(0)
		shelves.Clear()
	}
}

// version is NUMBERING/CHANGE, both random, or "" where no write has set it.
func (db *records) version() string { return string(db.find(versionKey)) }

func numberingOf(version string) string {
	numbering, _, _ := strings.Cut(version, "/")
	return numbering
}

// noteChange must go with each change to the imports. A removal may renumber the tests.
func (db *records) noteChange(isRemoval bool) {
	numbering := numberingOf(db.version())
	if isRemoval || numbering == "" {
		numbering = rand.Text()
	}
	db.set(versionKey, []byte(numbering+"/"+rand.Text()))
}

func (db *records) shelf() *shelf {
	const headerBytes = 3000 // With its place in an order.
	known, _ := shelves.LoadOrStore(db.prefix, &shelf{})
	last, version := known.(*shelf), db.version()
	if last.version == version && version != "" {
		return last
	}
	s := &shelf{version: version, marks: last.marks}
	if numberingOf(version) != numberingOf(last.version) || version == "" {
		s.marks = new(sync.Map)
	}
	for key := range db.tx.Scan(store.Range{Prefix: db.prefix + headerPart}) {
		h, err := knownHeaders.Get(db.tx, key)
		if db.note(err); err == nil {
			s.imports = append(s.imports, h)
		}
	}
	slices.SortFunc(s.imports, byTime)
	s.order = sync.OnceValue(func() *order { return orderOf(s.imports, &Checkout{}) })
	if db.version() == version && db.err == nil { // After a scan that broke off, this read fails too.
		shelves.Store(db.prefix, s)
		noteShelved(headerBytes * max(0, len(s.imports)-len(last.imports)))
	}
	return s
}

// headers returns those of every import, in the order of their times. They must not be changed.
func (db *records) headers() []*Header { return slices.Clone(db.shelf().imports) }

func (db *records) marks(h *Header) marks {
	if h.held != nil {
		return h.held.Marks
	} else if db.knownMarks == nil {
		return db.get(marksPart + h.ID)
	} else if known, isKnown := db.knownMarks.Load(h); isKnown {
		return known.(marks)
	}
	stored := marks(slices.Clip(db.get(marksPart + h.ID)))
	if db.err == nil {
		db.knownMarks.Store(h, stored)
		noteShelved(len(stored))
	}
	return stored
}
