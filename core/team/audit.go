package team

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

const auditPrefix = "team/audit/"

// Event is a line of the audit log.
type Event struct {
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	ByID    string    `json:"by_id,omitempty"`
	Action  string    `json:"action"`
	Project string    `json:"project,omitempty"`
	Subject string    `json:"subject,omitempty"`
}

// Log adds an event to its project's log, or to the server's own.
func Log(tx *store.Tx, e Event) error {
	keys := store.NoProject
	if e.At, e.Subject = time.Now().UTC(), fmt.Sprintf("%.300s", e.Subject); e.Project != "" {
		keys = store.ProjectNamed(e.Project)
	}
	return store.PutJSON(tx, keys.Key(auditPrefix+stamp(e.At)+rand.Text()[:8]), e)
}

// stamp makes keys sort by time.
func stamp(t time.Time) string { return fmt.Sprintf("%020d/", t.UnixNano()) }

// Window picks a page of a list that is in order of time.
type Window struct {
	Cursor string `json:"cursor,omitempty"`
	Limit  int    `json:"limit,omitempty" doc:"Default 50, at most 1000."`
}

// newest merges the records under several prefixes, whose keys go on with a time.
func newest[T any](tx *store.Tx, prefixes []string, w Window, keep func(T) bool) (items []T, next string, err error) {
	const usual, most = 50, 1000
	if w.Limit == 0 {
		w.Limit = usual
	} else if w.Limit < 0 || w.Limit > most {
		return nil, "", fault.Errorf("limit is %d; give a number from 1 to %d", w.Limit, most)
	}
	found := map[string]T{}
	for _, prefix := range prefixes {
		r, count := store.Range{Prefix: prefix, Reverse: true}, 0
		if w.Cursor != "" {
			r.After = prefix + w.Cursor
		}
		for key := range tx.Scan(r) {
			item, err := store.GetJSON[T](tx, key)
			if err != nil {
				return nil, "", err
			} else if keep(item) {
				found[key[len(prefix):]], count = item, count+1
			}
			if count > w.Limit {
				break
			}
		}
	}
	cursors := slices.Sorted(maps.Keys(found))
	if slices.Reverse(cursors); len(cursors) > w.Limit {
		cursors, next = cursors[:w.Limit], cursors[w.Limit-1]
	}
	items = make([]T, len(cursors))
	for i, cursor := range cursors {
		items[i] = found[cursor]
	}
	return items, next, nil
}

// AuditRequest asks for the log of a project, or with none named for all that the caller is an admin of.
type AuditRequest struct {
	testhistory.Scope
	Window
}

// Audit is a page of the log.
type Audit struct {
	Events     []Event `json:"events"`
	NextCursor string  `json:"next_cursor,omitempty"`
}

func (r *records) audit(ctx context.Context, request AuditRequest) (result Audit, err error) {
	if !r.db.caller.IsAdmin() {
		return result, fault.Errorf("%w: only an admin can read the audit log", ErrForbidden)
	}
	err = r.db.View(ctx, func(tx *store.Tx) error {
		projects, err := r.visible(tx, Admin)
		if err != nil {
			return err
		}
		var prefixes []string
		if request.Project == "" && r.db.caller.Grants[EveryProject] == Admin {
			prefixes = append(prefixes, store.NoProject.Key(auditPrefix))
		}
		for _, project := range projects {
			prefixes = append(prefixes, project.key(auditPrefix))
		}
		result.Events, result.NextCursor, err = newest(tx, prefixes, request.Window, func(Event) bool { return true })
		return err
	})
	return result, err
}
