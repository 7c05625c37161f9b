// Package postgres keeps a store in one table of a PostgreSQL database, which any number of servers can share.
//
// Writers take advisory locks, so none conflicts or is retried. Readers take none. See docs/reference/server.md.
package postgres

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/semaphore"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// A writer is durable whatever the server's default, and one that has frozen loses its locks after a minute.
const beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = '1min';
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';`

// The lock on the whole store. A project's writer shares it, and holds the project's own alone.
const (
	lockAll     = `SELECT pg_advisory_xact_lock(1902210930, 0)`
	lockProject = `SELECT pg_advisory_xact_lock_shared(1902210930, 0); SELECT pg_advisory_xact_lock(%d)`
)

// Store is one database. It is safe for concurrent use.
type Store struct {
	// Readers have connections of their own, so that waiting writers cannot take them all.
	readers, writers *pgxpool.Pool
	// turns holds a semaphore for each project, so that its writers wait here, and not on a connection each.
	turns sync.Map
}

// Open connects to the database at url, and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // Its message may quote the password.
		return nil, fault.Errorf("the database's address is not valid; give one such as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	s := &Store{}
	if s.readers, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if s.writers, err = pgxpool.NewWithConfig(ctx, config.Copy()); err != nil {
		s.readers.Close()
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, cmp.Or(fmt.Errorf("opening the database: %w", err), s.Close())
	}
	return s, nil
}

// Close waits for running transactions.
func (s *Store) Close() error {
	s.readers.Close()
	s.writers.Close()
	return nil
}

// View waits for no writer.
func (s *Store) View(ctx context.Context, read func(*store.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.readers, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		stored := newSnapshot(ctx, tx)
		err := store.Read(stored, read)
		return cmp.Or(stored.err, err)
	})
}

// Update runs write alone among all servers.
func (s *Store) Update(ctx context.Context, write func(*store.Tx) error) error {
	return s.update(ctx, lockAll, write)
}

// UpdateProject runs write beside those of other projects.
func (s *Store) UpdateProject(ctx context.Context, project store.Project, write func(*store.Tx) error) error {
	known, _ := s.turns.LoadOrStore(project, semaphore.NewWeighted(1))
	turn := known.(*semaphore.Weighted)
	if err := turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer turn.Release(1)
	return s.update(ctx, fmt.Sprintf(lockProject, xxhash.Sum64String(string(project))>>1), store.Confine(project, write))
}

func (s *Store) update(ctx context.Context, lock string, write func(*store.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.writers, pgx.TxOptions{BeginQuery: beginWrite + lock}, func(tx pgx.Tx) error {
		stored := newSnapshot(ctx, tx)
		changes, err := store.Stage(stored, write)
		if err = cmp.Or(stored.err, err); err != nil || len(changes) == 0 {
			return err
		}
		var batch pgx.Batch
		for key, change := range changes {
			if change.Deleted {
				batch.Queue(`DELETE FROM qa_orch_records WHERE key = $1`, []byte(key))
			} else {
				batch.Queue(`INSERT INTO qa_orch_records VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
					[]byte(key), s2.Encode(nil, change.Value))
			}
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// Verify reads and decompresses every value.
func (s *Store) Verify(ctx context.Context) error {
	return s.View(ctx, func(tx *store.Tx) error {
		for key := range tx.Scan(store.Range{}) {
			if _, err := tx.Get(key); err != nil {
				return err
			}
		}
		return nil
	})
}
