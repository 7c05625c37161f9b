package core

import (
	"context"
	"errors"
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
	Compared    string          `json:"compared,omitempty"`
	Findings    int             `json:"findings"`
	CreatedAt   time.Time       `json:"created_at"`
	// ExpiresAt is absent once the review has ended.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// listing is a summary, with what housekeeping needs to know without reading the session.
type listing struct {
	Summary
	HasReports bool             `json:"has_reports,omitempty"`
	Decided    bool             `json:"decided,omitempty"`
	Snapshot   *evidence.Handle `json:"snapshot,omitempty"`
}

func listingOf(r run, m *Material) listing {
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
		if l.Compared = m.Handle.Compared; m.Handle.Snapshot {
			l.Snapshot = m.Handle
		}
	}
	findings, _ := m.findings(r)
	l.Findings = len(findings)
	return l
}

// eachListing visits the sessions before a key, the newest first, until visit returns false.
func (s *Service) eachListing(ctx context.Context, before string, visit func(listing) bool) error {
	removedBefore := s.now().Add(-gracePeriod)
	return s.Store.View(ctx, func(tx *store.Tx) error {
		for l, err := range store.ScanJSON[listing](tx, store.Range{Prefix: listingPrefix, After: before, Reverse: true}) {
			abandoned := !l.HasReports && !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(removedBefore)
			if err != nil || (!abandoned && !visit(l)) {
				return err
			}
		}
		return nil
	})
}

// Sessions is a page of sessions, the newest first.
type Sessions struct {
	Sessions   []Summary `json:"sessions"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

// List returns up to limit sessions from cursor on. A limit of 0 means as many as fit a page, and a negative one all.
func (s *Service) List(ctx context.Context, cursor string, limit int) (Sessions, error) {
	list, before, room := Sessions{Sessions: []Summary{}}, "", page.ItemBytes
	if cursor != "" {
		if before = listingPrefix + cursor; len(before) != len(listingKey("qar-", time.Unix(0, 0)))+32 {
			return list, page.BadCursor(cursor)
		}
	}
	err := s.eachListing(ctx, before, func(l listing) bool {
		room -= len(page.Marshal(l.Summary)) + 1
		if count := len(list.Sessions); count > 0 && (count == limit || (limit == 0 && room < 0)) {
			last := list.Sessions[count-1]
			list.NextCursor = strings.TrimPrefix(listingKey(last.RunID, last.CreatedAt), listingPrefix)
			return false
		}
		list.Sessions = append(list.Sessions, l.Summary)
		return true
	})
	return list, err
}

// Find returns the run id that a person means by "last" or by the start of an id.
func (s *Service) Find(ctx context.Context, name string) (string, error) {
	var ids []string
	var err error
	if name == "last" {
		err = s.eachListing(ctx, "", func(l listing) bool { ids = append(ids, l.RunID); return false })
	} else if start := strings.TrimPrefix(name, "qar-"); start != "" && len(start) <= 32 {
		err = s.Store.View(ctx, func(tx *store.Tx) error {
			for key := range tx.Scan(store.Range{Prefix: runPrefix + "qar-" + start}) {
				ids = append(ids, strings.TrimPrefix(key, runPrefix))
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

// Delete removes sessions, with their snapshots. An unknown id is no error.
func (s *Service) Delete(ctx context.Context, runIDs ...string) error {
	hadSnapshot := false
	err := s.Store.Update(ctx, func(tx *store.Tx) error {
		leases, err := getLeases(tx)
		for _, runID := range runIDs {
			delete(leases, runID)
			s.materials.forget(runID)
			err = errors.Join(err, removeRun(tx, runID, func(r run) bool {
				l, _ := store.GetJSON[listing](tx, listingKey(r.ID, r.CreatedAt))
				hadSnapshot = hadSnapshot || l.Snapshot != nil
				return true
			}))
		}
		return errors.Join(err, store.PutJSON(tx, leasesKey, leases))
	})
	if err == nil && hadSnapshot {
		_ = s.pruneSnapshots(ctx) // The sessions are gone all the same. Prune tries again, and reports a failure.
	}
	return err
}

// Prune removes the sessions that started longer ago than age and are not live,
// and then whatever snapshots and modules no session needs. It returns their ids.
func (s *Service) Prune(ctx context.Context, age time.Duration) ([]string, error) {
	now, old := s.now(), []string{}
	var unfinished []string
	err := s.eachListing(ctx, "", func(l listing) bool {
		if now.Sub(l.CreatedAt) >= age && !l.ExpiresAt.After(now) {
			old = append(old, l.RunID)
		} else if l.CurrentStep != workflow.Finished {
			unfinished = append(unfinished, l.RunID)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	var modules []review.Module
	for _, runID := range unfinished {
		_, m, err := s.load(ctx, runID)
		if err != nil {
			return nil, err
		}
		modules = slices.Concat(modules, m.Modules)
	}
	if err := s.Delete(ctx, old...); err != nil {
		return nil, err
	}
	return old, errors.Join(s.pruneSnapshots(ctx), s.Catalog.Prune(ctx, modules))
}

func (s *Service) pruneSnapshots(ctx context.Context) error {
	var inUse []evidence.Handle
	err := s.eachListing(ctx, "", func(l listing) bool {
		if l.Snapshot != nil {
			inUse = append(inUse, *l.Snapshot)
		}
		return true
	})
	if err != nil {
		return err
	}
	// A recent snapshot may belong to a review that another process has yet to store.
	return evidence.PruneSnapshots(s.Settings.DataDir, inUse, 10*time.Minute)
}
