package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
)

// Delete removes sessions, with their snapshots. An unknown id is no error.
func (s *Store) Delete(ctx context.Context, runIDs ...string) error {
	defer func() { _ = s.pruneSnapshots(ctx) }() // The sessions are gone all the same. Prune tries again, and reports a failure.
	return s.DB.Update(ctx, func(tx *store.Tx) error {
		leases, err := getLeases(tx)
		for _, runID := range runIDs {
			delete(leases, runID)
			s.materials.forget(runID)
			err = errors.Join(err, removeRun(tx, runID, func(Run) bool { return true }))
		}
		return errors.Join(err, store.PutJSON(tx, leasesKey, leases))
	})
}

// Prune removes the sessions that started longer ago than age and are not live,
// and then whatever snapshots and modules no session needs. It returns their ids.
func (s *Store) Prune(ctx context.Context, age time.Duration) ([]string, error) {
	now, old := s.Now(), []string{}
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
		loaded, err := s.Load(ctx, runID)
		if err != nil {
			return nil, err
		}
		modules = slices.Concat(modules, loaded.Material.Modules)
	}
	if err := s.Delete(ctx, old...); err != nil {
		return nil, err
	}
	return old, errors.Join(s.pruneSnapshots(ctx), s.Sources.Catalog.Prune(ctx, modules))
}

func (s *Store) pruneSnapshots(ctx context.Context) error {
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
