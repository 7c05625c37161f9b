// Package badger keeps a store in an embedded Badger database that several processes share.
//
// Badger's lock is exclusive, so a process keeps the database open only while it is in use,
// and hands it over as soon as another one waits. See docs/reference/storage.md.
package badger

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/qa-orch/qa-orch/core/store"
)

const (
	// waitLimit is how long a transaction waits for one other process.
	waitLimit = 15 * time.Second
	// idleLimit keeps the database open between the transactions of one burst.
	idleLimit = 250 * time.Millisecond

	reader = 1
	writer = 1 << 30
)

var errClosed = errors.New("the store is closed")

// Store is one folder of data. It is safe for concurrent use.
type Store struct {
	dir       string
	waitLimit time.Duration
	idleLimit time.Duration
	lastUse   atomic.Pointer[time.Time]

	// turn lets one UpdateProject at a time queue for access, so that a crowd of them does not keep readers waiting.
	turn *semaphore.Weighted
	// access admits many readers or one writer, in order of arrival. Only a writer may change what follows.
	access *semaphore.Weighted
	db     *database
	closed bool
	// gaveUp is when a wait last ended in vain.
	gaveUp time.Time
}

// Open returns the store in dir. Nothing is read or created until a transaction needs it.
func Open(dir string) *Store {
	return &Store{dir: dir, waitLimit: waitLimit, idleLimit: idleLimit, turn: semaphore.NewWeighted(1), access: semaphore.NewWeighted(writer)}
}

// OpenResident is Open for a server, which keeps the database between requests unless another process waits.
func OpenResident(dir string) *Store {
	s := Open(dir)
	s.idleLimit = time.Minute
	return s
}

// Close waits for running transactions and hands the database back.
func (s *Store) Close() error {
	_ = s.access.Acquire(context.Background(), writer) // Fails only when its context ends.
	defer s.access.Release(writer)
	s.closed = true
	return s.release()
}

// View reads a store that was never written as empty, and does not create it.
func (s *Store) View(ctx context.Context, read func(*store.Tx) error) error {
	if err := s.access.Acquire(ctx, reader); err != nil {
		return err
	}
	if s.db == nil {
		s.access.Release(reader)
		if format, err := checkFormat(s.dir); err != nil {
			return err
		} else if format == 0 {
			return store.Read(empty{}, read)
		}
		if err := s.acquire(ctx); err != nil {
			return err
		}
		s.access.Release(writer - reader)
	}
	defer s.access.Release(reader)
	defer s.touch()
	stored := s.db.snapshot()
	defer stored.txn.Discard()
	return store.Read(stored, read)
}

// Update runs write alone among all processes.
func (s *Store) Update(ctx context.Context, write func(*store.Tx) error) error {
	if err := s.acquire(ctx); err != nil {
		return err
	}
	defer s.access.Release(writer)
	defer s.touch()
	stored := s.db.snapshot()
	defer stored.txn.Discard()
	changes, err := store.Stage(stored, write)
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := s.db.apply(stored, changes); err != nil {
		// Opening again finishes a commit that stopped halfway, so that nobody reads half of it.
		stored.txn.Discard()
		return errors.Join(err, s.release())
	}
	return nil
}

// UpdateProject is Update, as Badger has one writer.
func (s *Store) UpdateProject(ctx context.Context, project store.Project, write func(*store.Tx) error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	return s.Update(ctx, store.Confine(project, write))
}

// Verify holds every table against its checksums, which ordinary reads are too brief to do.
func (s *Store) Verify(ctx context.Context) error {
	return s.Update(ctx, func(*store.Tx) error {
		if err := s.db.kv.VerifyChecksum(); err != nil {
			return damaged(s.dir, err)
		}
		return nil
	})
}

// acquire takes writer access with the database open.
func (s *Store) acquire(ctx context.Context) error {
	deadline := time.Now().Add(s.waitLimit) // Calls that queue here share one wait; they do not add up.
	if err := s.access.Acquire(ctx, writer); err != nil {
		return err
	}
	err := s.ensureOpen(ctx, deadline)
	if err != nil {
		s.access.Release(writer)
	}
	return err
}

func (s *Store) ensureOpen(ctx context.Context, deadline time.Time) error {
	if s.closed {
		return errClosed
	}
	if s.db != nil {
		return nil
	}
	if time.Since(s.gaveUp) < s.waitLimit {
		deadline = time.Now().Add(s.waitLimit / 10) // Nor do the waits of one command's calls add up.
	}
	db, err := openDatabase(ctx, s.dir, patience{deadline, s.waitLimit})
	if errors.Is(err, errStuck) {
		s.gaveUp = time.Now()
	}
	if err != nil {
		return err
	}
	s.db = db
	s.touch()
	go s.watch(db)
	return nil
}

// watch closes db when another process waits for it or this one has stopped using it.
func (s *Store) watch(db *database) {
	for open := true; open; {
		time.Sleep(pollEvery)
		_ = s.access.Acquire(context.Background(), reader)
		open = s.db == db && time.Since(*s.lastUse.Load()) < s.idleLimit && !hasWaiter(s.dir)
		s.access.Release(reader)
	}
	_ = s.access.Acquire(context.Background(), writer)
	defer s.access.Release(writer)
	if s.db == db {
		_ = s.release() // Every commit is already on disk, and a lasting fault fails the next open.
	}
}

func (s *Store) touch() { s.lastUse.Store(new(time.Now())) }

func (s *Store) release() error {
	db := s.db
	if db == nil {
		return nil
	}
	s.db = nil
	return db.close()
}
