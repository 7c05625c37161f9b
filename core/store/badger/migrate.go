package badger

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/core/store"
)

// migrationStep is about how many bytes one transaction of a migration moves.
const migrationStep = 4 << 20

// migrate gives the keys of format 1 their projects. A key is moved atomically, with its value as it is stored,
// and every opening moves those that are left, so a migration may be killed at any point.
func (db *database) migrate() error {
	m := migration{db: db, old: db.snapshot()}
	defer m.old.txn.Discard()
	m.each("history/1/", func(key, rest string) {
		project, rest, _ := strings.Cut(rest, "/")
		m.move(key, project+"/history/"+rest)
	})
	m.each("review/list/", m.moveSession)
	m.each("review/leases", func(key, _ string) { m.move(key, "-/"+key) })
	m.each("doctor/", func(key, _ string) { m.move(key, "-/"+key) })
	m.each("checkpoint/v1/answer/", func(key, name string) { m.move(key, "-/checkpoint/answer/"+name) })
	m.each("checkpoint/v1/use/", func(key, use string) {
		timeAndSize, name := path.Split(use)
		m.move(key, "-/checkpoint/use/"+timeAndSize+"-/checkpoint/answer/"+name)
	})
	return m.err
}

// migration gathers moves. It keeps the first error, and commits nothing after that.
type migration struct {
	db      *database
	old     snapshot
	records []record
	size    int64
	err     error
}

// each visits the keys that start with prefix, and commits between two visits.
func (m *migration) each(prefix string, visit func(key, rest string)) {
	commitFrom := func(size int64) {
		if m.err == nil && m.size >= size {
			m.err = m.db.commit(m.records, m.size)
			m.records, m.size = nil, 0
		}
	}
	for key := range m.old.Keys(store.Range{Prefix: prefix}) {
		visit(key, key[len(prefix):])
		commitFrom(migrationStep)
	}
	commitFrom(1)
}

func (m *migration) move(from, to string) {
	item, err := m.old.txn.Get([]byte(userPrefix + from))
	if m.err = cmp.Or(m.err, err); m.err != nil {
		return
	}
	moved := record{Key: userPrefix + to, Flags: item.UserMeta()}
	moved.Value, m.err = item.ValueCopy(nil)
	m.records = append(m.records, record{Key: userPrefix + from, Deleted: true}, moved)
	m.size += moved.size()
}

// moveSession moves all of a session's records together, and indexes it.
func (m *migration) moveSession(listingKey, cursor string) {
	var listing struct{ Repository string }
	if data, err := m.old.Get(listingKey); err == nil {
		_ = json.Unmarshal(data, &listing) // A damaged record is kept too, in no project.
	}
	project, runID := store.ProjectOf(listing.Repository), path.Base(cursor)
	for _, key := range []string{listingKey, "review/run/" + runID, "review/binding/" + runID} {
		m.move(key, project.Key(key))
	}
	m.records = append(m.records, record{Key: userPrefix + "-/review/id/" + runID, Value: []byte(project)})
}
