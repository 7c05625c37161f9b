package session

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/pack"
)

// A session has three records in its project: its binding, its run, and a listing in order of time.
const (
	bindingPrefix = "review/binding/"
	runPrefix     = "review/run/"
	listingPrefix = "review/list/"
	// indexPrefix and a run id hold the session's project.
	indexPrefix = string(store.NoProject) + "review/id/"
	// leasesKey holds the leases of the unfinished sessions, so that counting them reads no session.
	leasesKey = string(store.NoProject) + "review/leases"
	// gracePeriod is how long an expired session with no report is kept.
	gracePeriod = 24 * time.Hour
)

func (r Run) bindingKey() string { return r.project.Key(bindingPrefix + r.ID) }
func (r Run) runKey() string     { return r.project.Key(runPrefix + r.ID) }
func (r Run) listingKey() string { return r.project.Key(listingPrefix + cursorOf(r.ID, r.CreatedAt)) }

func cursorOf(runID string, created time.Time) string {
	return fmt.Sprintf("%020d/%s", created.UnixNano(), runID)
}

// Store keeps the sessions. It is safe for concurrent use.
type Store struct {
	DB      store.Store
	Sources material.Sources
	// Settings and Now are read on each call.
	Settings *config.Settings
	Now      func() time.Time
	// OnFinished, if set, is told of each finished session that has been stored or changed.
	OnFinished func(context.Context, Session)

	materials materialCache
}

// Create stores a new session.
func (s *Store) Create(ctx context.Context, m *material.Material, state workflow.State) (Session, error) {
	var id [16]byte
	rand.Read(id[:])
	created := Session{Run{ID: "qar-" + hex.EncodeToString(id[:]), CreatedAt: state.Audit[0].At, State: state, project: m.Project()}, m}
	err := s.DB.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(s.put(tx, created), store.PutJSON(tx, created.bindingKey(), m.Binding),
			tx.Set(indexPrefix+created.ID, []byte(created.project)))
	})
	if err != nil {
		return Session{}, err
	}
	s.materials.get(created.ID, m)
	s.announce(ctx, created)
	return created, nil
}

func (s *Store) announce(ctx context.Context, stored Session) {
	if s.OnFinished != nil && stored.Step == workflow.Finished {
		s.OnFinished(ctx, stored)
	}
}

// Load reads a session. It needs no repository.
func (s *Store) Load(ctx context.Context, runID string) (loaded Session, err error) {
	err = s.DB.View(ctx, func(tx *store.Tx) error {
		if loaded.Run, err = getRun(tx, runID, s.Now()); err != nil {
			return err
		}
		if loaded.Material = s.materials.get(runID, nil); loaded.Material != nil {
			return nil
		}
		binding, err := store.GetJSON[material.Binding](tx, loaded.bindingKey())
		if err != nil {
			return fmt.Errorf("reading the evidence of %s: %w", runID, err)
		}
		loaded.Material = s.materials.get(runID, s.Sources.Reopen(binding, loaded.Terms))
		return nil
	})
	return loaded, err
}

// Review returns the record of a stored session.
func (s *Store) Review(ctx context.Context, runID string) (*review.Review, error) {
	loaded, err := s.Load(ctx, runID)
	if err != nil {
		return nil, err
	}
	return loaded.Review(), nil
}

// Update changes a session atomically. The change runs on the stored state, which another process may have moved on.
func (s *Store) Update(ctx context.Context, session Session, change func(*Session) error) (Session, error) {
	runID := session.ID
	err := s.DB.Update(ctx, func(tx *store.Tx) (err error) {
		if session.Run, err = getRun(tx, runID, s.Now()); err != nil {
			return err
		}
		if err := change(&session); err != nil {
			return err
		}
		return s.put(tx, session)
	})
	if err == nil {
		s.announce(ctx, session)
	}
	return session, err
}

// Serve records the parts of hunks as sent to the host, which may then attest them.
func (s *Store) Serve(ctx context.Context, session Session, parts []pack.Part) (err error) {
	if session.serve(parts) {
		_, err = s.Update(ctx, session, func(stored *Session) error { stored.serve(parts); return nil })
	}
	return err
}

func (s *Store) put(tx *store.Tx, session Session) error {
	return errors.Join(
		s.putLease(tx, session),
		store.PutJSON(tx, session.runKey(), session.Run),
		store.PutJSON(tx, session.listingKey(), listingOf(session)),
	)
}

func readRun(tx *store.Tx, runID string) (Run, error) {
	project, err := tx.Get(indexPrefix + runID)
	if err != nil {
		return Run{}, err
	}
	r, err := store.GetJSON[Run](tx, store.Project(project).Key(runPrefix+runID))
	r.project = store.Project(project)
	return r, err
}

func getRun(tx *store.Tx, runID string, now time.Time) (Run, error) {
	r, err := readRun(tx, runID)
	if errors.Is(err, store.ErrNotFound) || (err == nil && r.abandoned(now)) {
		return Run{}, fault.List{{Pointer: "/run_id", Kind: workflow.NoSession, Message: fmt.Sprintf("there is no session %.60q", runID)}}
	}
	return r, err
}

// putLease records the session's lease, refuses one live session too many, and removes the abandoned ones.
// The limit is for hosts, which may leave sessions behind. It never stops a supervised review, which ends its own.
func (s *Store) putLease(tx *store.Tx, r Session) error {
	leases, err := getLeases(tx)
	if err != nil {
		return err
	}
	now, live := s.Now(), 0
	wasLive := leases[r.ID].After(now)
	delete(leases, r.ID)
	for runID, expiry := range leases {
		if expiry.After(now) {
			live++
		} else if now.Sub(expiry) >= gracePeriod {
			delete(leases, runID)
			if err := removeRun(tx, runID, func(r Run) bool { return r.abandoned(now) }); err != nil {
				return err
			}
		}
	}
	if r.Step != workflow.Finished {
		if !wasLive && !r.Expired(now) && !r.Material.Supervised() && live >= s.Settings.MaxSessions {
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
func removeRun(tx *store.Tx, runID string, unwanted func(Run) bool) error {
	r, err := readRun(tx, runID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil || !unwanted(r) {
		return err
	}
	return errors.Join(tx.Delete(r.runKey()), tx.Delete(r.bindingKey()), tx.Delete(r.listingKey()), tx.Delete(indexPrefix+r.ID))
}

// KeepProof stores a finding's proof, unless it has one that tells more.
func (s *Store) KeepProof(ctx context.Context, session Session, f review.Finding, proof review.Proof) (Session, error) {
	return s.Update(ctx, session, func(stored *Session) error {
		if stored.Proofs == nil {
			stored.Proofs = review.Proofs{}
		}
		stored.Proofs.Keep(f, proof)
		return nil
	})
}
