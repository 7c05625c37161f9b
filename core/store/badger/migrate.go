package badger

import (
	"cmp"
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
	for key := range m.old.Keys(store.Range{Prefix: "history/1/"}) {
		project, rest, _ := strings.Cut(strings.TrimPrefix(key, "history/1/"), "/")
		m.move(key, project+"/history/"+rest)
		m.commit(migrationStep)
	}
	m.commit(1)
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

// commit stores the moves gathered so far, if they come to atLeast bytes.
func (m *migration) commit(atLeast int64) {
	if m.err == nil && m.size >= atLeast {
		m.err = m.db.commit(m.records, m.size)
		m.records, m.size = nil, 0
	}
}
