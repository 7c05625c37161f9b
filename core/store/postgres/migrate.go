package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// migrations are only ever added to. A database records how many of them it has had.
// Setting up a library for this would take as much code.
var migrations = []string{
	// Values arrive compressed.
	`CREATE TABLE qa_orch_records (key bytea PRIMARY KEY, value bytea NOT NULL);
	ALTER TABLE qa_orch_records ALTER value SET STORAGE EXTERNAL`,
}

// migrate has a lock of its own: replicas may start at once, and none should wait for the writers.
func (s *Store) migrate(ctx context.Context) error {
	const schemaVersion = `SELECT coalesce(max(version), 0) FROM qa_orch_migrations`
	// A current schema is only read, as a standby or a role that may create no table allows no more.
	var version int
	err := s.readers.QueryRow(ctx, schemaVersion).Scan(&version)
	if _, isUnreachable := errors.AsType[*pgconn.ConnectError](err); isUnreachable || err == nil && version == len(migrations) {
		return err
	}
	begin := beginWrite + `SELECT pg_advisory_xact_lock(1902210930, 1);
		CREATE TABLE IF NOT EXISTS qa_orch_migrations (version integer PRIMARY KEY)`
	return pgx.BeginTxFunc(ctx, s.writers, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, schemaVersion).Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return fmt.Errorf("a newer release has given it schema %d, and this one knows up to %d; upgrade qa-orch", version, len(migrations))
		}
		for ; version < len(migrations); version++ {
			if _, err := tx.Exec(ctx, fmt.Sprintf("%s; INSERT INTO qa_orch_migrations VALUES (%d)", migrations[version], version+1)); err != nil {
				return err
			}
		}
		return nil
	})
}
