package team

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// stamp makes keys sort by time.
func stamp(t time.Time) string { return fmt.Sprintf("%020d/", t.UnixNano()) }

// Window picks a page of a list that is in order of time.
type Window struct {
	Cursor string `json:"cursor,omitempty"`
	Limit  int    `json:"limit,omitempty" doc:"Default 50, at most 1000."`
}

// newest merges the projects' records under a prefix, whose keys go on with a time.
// It reads no project whose newest one would not be on the page.
func newest[T any](tx *store.Tx, known *store.Memo[T], projects []projectEntry, prefix string, w Window, keep func(*T) bool) (items []T, next string, err error) {
	const usual, most = 50, 1000
	if w.Limit = cmp.Or(w.Limit, usual); w.Limit < 0 || w.Limit > most {
		return nil, "", fault.Errorf("limit is %d; give a number from 1 to %d", w.Limit, most)
	}
	type entry struct {
		cursor string
		item   *T
	}
	var found []entry // The newest first, and one more than a page at most.
	fits := func(cursor string) bool {
		return cursor != "" && (len(found) <= w.Limit || cursor > found[w.Limit].cursor)
	}
	projects = slices.DeleteFunc(projects, func(p projectEntry) bool { return p.Newest[prefix] == "" })
	slices.SortFunc(projects, func(a, b projectEntry) int { return cmp.Compare(b.Newest[prefix], a.Newest[prefix]) })
	for _, project := range projects {
		if !fits(project.Newest[prefix]) {
			break
		}
		r := store.Range{Prefix: project.key(prefix), Reverse: true}
		r.After = r.Prefix + cmp.Or(w.Cursor, "\xff")
		for key := range tx.Scan(r) {
			cursor := key[len(r.Prefix):]
			if !fits(cursor) {
				break
			}
			item, err := known.Get(tx, key)
			if err != nil {
				return nil, "", err
			} else if keep(item) {
				at, _ := slices.BinarySearchFunc(found, cursor, func(e entry, cursor string) int { return cmp.Compare(cursor, e.cursor) })
				found = slices.Insert(found, at, entry{cursor, item})[:min(len(found), w.Limit)+1]
			}
		}
	}
	if len(found) > w.Limit {
		found, next = found[:w.Limit], found[w.Limit-1].cursor
	}
	return lists.Map(found, func(e entry) T { return *e.item }), next, nil
}
