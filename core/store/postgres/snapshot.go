package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"

	"github.com/qa-orch/qa-orch/core/store"
)

// A scan brings small values along, which saves a round trip for each Get that follows.
const scanQuery = `SELECT key, CASE WHEN octet_length(value) <= 4096 THEN value END
	FROM qa_orch_records WHERE key >= $1 AND key < $2 ORDER BY key `

// snapshot reads within one transaction, and keeps the first error, which fails that.
type snapshot struct {
	ctx     context.Context
	tx      pgx.Tx
	scanned map[string][]byte
	err     error
}

func newSnapshot(ctx context.Context, tx pgx.Tx) *snapshot {
	return &snapshot{ctx: ctx, tx: tx, scanned: map[string][]byte{}}
}

func (s *snapshot) Get(key string) ([]byte, error) {
	if s.err != nil {
		return nil, s.err
	}
	value := s.scanned[key]
	if value == nil {
		err := s.tx.QueryRow(s.ctx, `SELECT value FROM qa_orch_records WHERE key = $1`, []byte(key)).Scan(&value)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, store.ErrNotFound
		} else if err != nil {
			s.err = cmp.Or(s.err, err)
			return nil, err
		}
	}
	value, err := s2.Decode(nil, value)
	if err != nil {
		return nil, fmt.Errorf("the stored record %q is damaged: %w", key, err)
	}
	return value, nil
}

// Keys reads pages that grow, as most scans want either the first key or all.
func (s *snapshot) Keys(r store.Range) iter.Seq[string] {
	return func(yield func(string) bool) {
		for r, limit := r, 8; ; limit = min(32*limit, 4096) {
			keys := s.page(r, limit)
			for _, r.After = range keys {
				if !yield(r.After) {
					return
				}
			}
			if len(keys) < limit {
				return
			}
		}
	}
}

func (s *snapshot) page(r store.Range, limit int) (keys []string) {
	from, before, order := r.Prefix, r.Prefix+strings.Repeat("\xff", store.MaxKeyBytes+1), "ASC"
	if r.Reverse {
		before, order = min(before, cmp.Or(r.After, before)), "DESC"
	} else if r.After != "" {
		from = max(from, r.After+"\x00")
	}
	var key, value []byte
	rows, _ := s.tx.Query(s.ctx, scanQuery+order+" LIMIT $3", []byte(from), []byte(before), limit) // The rows hold any error.
	_, err := pgx.ForEachRow(rows, []any{&key, &value}, func() error {
		keys, s.scanned[string(key)] = append(keys, string(key)), value
		return nil
	})
	s.err = cmp.Or(s.err, err)
	return keys
}
