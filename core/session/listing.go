package session

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Summary is a session in a list.
type Summary struct {
	RunID       string          `json:"run_id"`
	Revision    int             `json:"revision"`
	TaskType    string          `json:"task_type"`
	Evidence    review.Evidence `json:"evidence"`
	Status      string          `json:"status"`
	CurrentStep workflow.Step   `json:"current_step"`
	Repository  string          `json:"repository,omitempty"`
	Branch      string          `json:"branch,omitempty"`
	Compared    string          `json:"compared,omitempty"`
	Findings    int             `json:"findings"`
	CreatedAt   time.Time       `json:"created_at"`
	// ExpiresAt is absent once the review has ended.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Cursor continues a list after this session.
func (s Summary) Cursor() string { return cursorOf(s.RunID, s.CreatedAt) }

// Summary is the session as a list shows it.
func (s Session) Summary() Summary { return listingOf(s).Summary }

// listing is a summary, with what housekeeping needs to know without reading the session.
type listing struct {
	Summary
	HasReports bool             `json:"has_reports,omitempty"`
	Decided    bool             `json:"decided,omitempty"`
	Snapshot   *evidence.Handle `json:"snapshot,omitempty"`
	Lineage    evidence.Lineage `json:"lineage,omitzero"`
	// Folder is the work tree of a repository that goes by its origin. Any other goes by its folder.
	Folder string `json:"folder,omitempty"`
	// Placed says that the review recorded no lineage, as in format 1, and that only its commit has been found since.
	Placed bool `json:"placed,omitempty"`
}

func listingOf(r Session) listing {
	m := r.Material
	l := listing{HasReports: len(r.Reports) > 0, Decided: r.Final != nil, Summary: Summary{
		RunID: r.ID, Revision: r.Revision, TaskType: m.TaskType, Evidence: r.Terms.Evidence,
		Status: r.Status(), CurrentStep: r.Step, CreatedAt: r.CreatedAt,
	}}
	if r.Step != workflow.Finished {
		l.ExpiresAt = r.ExpiresAt
	}
	if m.Context != nil {
		l.Repository = m.Context.Repository
	}
	if m.Handle != nil {
		if m.Handle.Home == l.Repository {
			l.Folder = m.Handle.WorkTree
		}
		if l.Compared, l.Lineage = m.Handle.Brief(), m.Handle.Lineage; m.Handle.Snapshot {
			l.Snapshot = m.Handle
		}
	}
	if r.Step == workflow.Finished {
		l.Findings = r.Review().FindingCount()
	}
	return l
}

// eachListing visits the sessions of all projects before a cursor, the newest first, until visit returns false.
func (s *Store) eachListing(ctx context.Context, before string, visit func(listing) bool) error {
	removedBefore := s.Now().Add(-gracePeriod)
	return s.DB.View(ctx, func(tx *store.Tx) error {
		keys := map[string]string{} // By cursor.
		for project := range store.Projects(tx) {
			prefix := project.Key(listingPrefix)
			for key := range tx.Scan(store.Range{Prefix: prefix}) {
				if cursor := key[len(prefix):]; before == "" || cursor < before {
					keys[cursor] = key
				}
			}
		}
		for _, cursor := range slices.Backward(slices.Sorted(maps.Keys(keys))) {
			l, err := store.GetJSON[listing](tx, keys[cursor])
			abandoned := !l.HasReports && !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(removedBefore)
			if err != nil || (!abandoned && !visit(l)) {
				return err
			}
		}
		return nil
	})
}

// eachPlaced is eachListing, but gives a lineage to each of the repository's reviews that it meets without one, and stores that.
func (s *Store) eachPlaced(ctx context.Context, isOwn, visit func(listing) bool) error {
	for before := ""; ; {
		var unplaced string
		err := s.eachListing(ctx, before, func(l listing) bool {
			if l.Evidence == review.GitVerified && l.Lineage.Commit == "" && !l.Placed && isOwn(l) {
				unplaced = l.RunID
				return false
			}
			before = l.Cursor()
			return visit(l)
		})
		if err != nil || unplaced == "" {
			return err
		}
		if err := s.place(ctx, unplaced); err != nil {
			return err
		}
	}
}

func (s *Store) place(ctx context.Context, runID string) error {
	loaded, err := s.Load(ctx, runID)
	if err != nil {
		return err
	}
	lineage := loaded.Material.Lineage(ctx)
	return s.DB.Update(ctx, func(tx *store.Tx) error {
		l, err := store.GetJSON[listing](tx, loaded.listingKey())
		if l.Lineage, l.Placed = lineage, true; err != nil {
			return err
		}
		return store.PutJSON(tx, loaded.listingKey(), l)
	})
}

// List is a page of sessions, the newest first.
type List struct {
	Sessions   []Summary `json:"sessions"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

// Filter narrows a list. An empty field takes all.
type Filter struct {
	// Repository is a folder in it, or its name as a list gives it.
	Repository string
	Branch     string
}

// List returns up to limit sessions from cursor on. A limit of 0 means all.
func (s *Store) List(ctx context.Context, filter Filter, cursor string, limit int) (List, error) {
	var dir string
	if info, err := os.Stat(filter.Repository); err == nil && info.IsDir() {
		dir = filter.Repository
		if filter.Repository, _, err = evidence.Checkout(ctx, dir); err != nil {
			return List{}, err
		}
	}
	list, isOwn := List{Sessions: []Summary{}}, ofRepository(ctx, filter.Repository, dir)
	if cursor != "" && len(cursor) != len(cursorOf("qar-", time.Unix(0, 0)))+32 {
		return list, page.BadCursor(cursor)
	}
	err := s.eachListing(ctx, cursor, func(l listing) bool {
		l.Branch = l.Lineage.Branch
		if l.Branch != cmp.Or(filter.Branch, l.Branch) || filter.Repository != "" && !isOwn(l) {
			return true
		}
		if count := len(list.Sessions); count > 0 && count == limit {
			list.NextCursor = list.Sessions[count-1].Cursor()
			return false
		}
		list.Sessions = append(list.Sessions, l.Summary)
		return true
	})
	return list, err
}

// Find returns the run id that a person means by the start of an id, or by "last" in the folder dir.
func (s *Store) Find(ctx context.Context, name, dir string) (string, error) {
	var ids []string
	var err error
	if name == "last" {
		return s.Latest(ctx, dir, false)
	} else if start := strings.TrimPrefix(name, "qar-"); start != "" && len(start) <= 32 {
		err = s.DB.View(ctx, func(tx *store.Tx) error {
			for key := range tx.Scan(store.Range{Prefix: indexPrefix + "qar-" + start}) {
				ids = append(ids, strings.TrimPrefix(key, indexPrefix))
			}
			return nil
		})
	}
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", fault.Errorf("no stored review matches %.60q; 'qa-orch reviews list' shows those that exist", name)
	case len(ids) > 1:
		return "", fault.Errorf("%q matches %d reviews; give more of the id", name, len(ids))
	}
	return ids[0], nil
}
