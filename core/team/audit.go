package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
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
	if e.At, e.Subject = cmp.Or(e.At, time.Now()).UTC(), fmt.Sprintf("%.300s", e.Subject); e.Project != "" {
		keys = store.ProjectNamed(e.Project)
	}
	return store.PutJSON(tx, keys.Key(auditPrefix+stamp(e.At)+rand.Text()[:8]), e)
}

func moment(t time.Time) string { return t.UTC().Format(time.DateTime) }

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

var knownEvents store.Memo[Event]

func (r *records) audit(ctx context.Context, request AuditRequest) (Audit, error) {
	if !r.db.caller.Holds(Admin) {
		return Audit{}, fault.Errorf("%w: only an admin can read the audit log", ErrForbidden)
	}
	return overProjects(ctx, r, Admin, func(tx *store.Tx, projects []projectEntry) (Audit, error) {
		if request.Project == "" && r.db.caller.Grants[EveryProject] == Admin {
			projects = append(projects, projectEntry{Project: Project{ID: idOf(store.NoProject)}, Newest: map[string]string{auditPrefix: "\xff"}})
		}
		events, next, err := newest(tx, &knownEvents, projects, auditPrefix, request.Window, func(*Event) bool { return true })
		return Audit{events, next}, err
	})
}
