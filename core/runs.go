package core

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// A session is stored under three keys: its binding, its run, and a listing in order of time.
const (
	runPrefix     = "review/run/"
	listingPrefix = "review/list/"
	// leasesKey holds the leases of the unfinished sessions, so that counting them reads no session.
	leasesKey = "review/leases"
	// gracePeriod is how long an expired session with no report is kept.
	gracePeriod = 24 * time.Hour
)

func bindingKey(runID string) string { return "review/binding/" + runID }

func listingKey(runID string, created time.Time) string {
	return fmt.Sprintf("%s%020d/%s", listingPrefix, created.UnixNano(), runID)
}

// run is the part of a session that changes.
type run struct {
	ID        string    `json:"run_id"`
	CreatedAt time.Time `json:"created_at"`
	workflow.Session
	// Cited are the records that reports have added to the registry.
	Cited []evidence.Record `json:"cited,omitempty"`
	// ServedParts are the parts of split hunks that the host has been sent.
	ServedParts []pack.Part `json:"served_parts,omitempty"`
	Execution   Execution   `json:"execution,omitzero"`
}

func (r run) abandoned(now time.Time) bool {
	return len(r.Reports) == 0 && r.Expired(now.Add(-gracePeriod))
}

func getRun(tx *store.Tx, runID string, now time.Time) (run, error) {
	r, err := store.GetJSON[run](tx, runPrefix+runID[:min(len(runID), 100)])
	if errors.Is(err, store.ErrNotFound) || (err == nil && r.abandoned(now)) {
		return run{}, fault.List{{Pointer: "/run_id", Message: fmt.Sprintf(
			"there is no session %.60q; list_qa_orchestrations shows those that exist", runID)}}
	}
	return r, err
}

// create stores a new session.
func (s *Service) create(ctx context.Context, m *Material, session workflow.Session) (run, error) {
	var id [16]byte
	rand.Read(id[:])
	r := run{ID: "qar-" + hex.EncodeToString(id[:]), CreatedAt: session.Audit[0].At, Session: session}
	err := s.Store.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(s.putRun(tx, r, m), store.PutJSON(tx, bindingKey(r.ID), m.Binding))
	})
	if err != nil {
		return run{}, err
	}
	s.materials.get(r.ID, m)
	return r, nil
}

// update changes a session atomically. The change runs on the stored state, which another process may have moved on.
func (s *Service) update(ctx context.Context, runID string, m *Material, change func(*run) error) (r run, err error) {
	err = s.Store.Update(ctx, func(tx *store.Tx) error {
		if r, err = getRun(tx, runID, s.now()); err != nil {
			return err
		}
		if err := change(&r); err != nil {
			return err
		}
		return s.putRun(tx, r, m)
	})
	return r, err
}

func (s *Service) putRun(tx *store.Tx, r run, m *Material) error {
	return errors.Join(
		s.putLease(tx, r),
		store.PutJSON(tx, runPrefix+r.ID, r),
		store.PutJSON(tx, listingKey(r.ID, r.CreatedAt), listingOf(r, m)),
	)
}

// putLease records the session's lease, refuses one live session too many, and removes the abandoned ones.
func (s *Service) putLease(tx *store.Tx, r run) error {
	leases, err := getLeases(tx)
	if err != nil {
		return err
	}
	now, live := s.now(), 0
	wasLive := leases[r.ID].After(now)
	delete(leases, r.ID)
	for runID, expiry := range leases {
		if expiry.After(now) {
			live++
		} else if now.Sub(expiry) >= gracePeriod {
			delete(leases, runID)
			if err := removeRun(tx, runID, func(r run) bool { return r.abandoned(now) }); err != nil {
				return err
			}
		}
	}
	if r.Step != workflow.Finished {
		if !wasLive && !r.Expired(now) && live >= s.Settings.MaxSessions {
			return fault.Errorf("%d sessions are live, which is the limit; finish or delete one, wait for one to expire, "+
				"or raise QA_ORCHESTRATOR_ORCHESTRATION_MAX_SESSIONS", live)
		}
		leases[r.ID] = r.ExpiresAt
	}
	return store.PutJSON(tx, leasesKey, leases)
}

func getLeases(tx *store.Tx) (map[string]time.Time, error) {
	leases, err := store.GetJSON[map[string]time.Time](tx, leasesKey)
	if errors.Is(err, store.ErrNotFound) {
		return map[string]time.Time{}, nil
	}
	return leases, err
}

// removeRun deletes a session's keys, if it exists and is unwanted. The caller sees to its lease.
func removeRun(tx *store.Tx, runID string, unwanted func(run) bool) error {
	r, err := store.GetJSON[run](tx, runPrefix+runID[:min(len(runID), 100)])
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil || !unwanted(r) {
		return err
	}
	return errors.Join(tx.Delete(runPrefix+r.ID), tx.Delete(bindingKey(r.ID)), tx.Delete(listingKey(r.ID, r.CreatedAt)))
}

// Execution is what a supervisor adds to the record of a review.
type Execution struct {
	DecidedBy string           `json:"decided_by,omitempty"`
	Attempts  []review.Attempt `json:"attempts,omitempty"`
	Reused    int              `json:"reused,omitempty"`
}
