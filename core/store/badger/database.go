package badger

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/gofrs/flock"
)

const (
	// looseTableLimit is how many unmerged tables, one for each turn that wrote, call for a merge.
	looseTableLimit = 8
	// garbageFloor is the least amount of dead data that is worth rewriting the database for.
	garbageFloor = 2 << 20
)

// database is one turn at the folder, from taking the lock to giving it back.
type database struct {
	dir  string
	lock *flock.Flock
	kv   *badger.DB
}

func openDatabase(ctx context.Context, dir string, p patience) (*database, error) {
	if _, err := checkFormat(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unusable(err)
	}
	if err := checkSpace(dir, workingBytes); err != nil {
		return nil, err
	}
	lock, err := takeLock(ctx, dir, p)
	if err != nil {
		return nil, err
	}
	db := &database{dir: dir, lock: lock}
	if err = prepareFolder(dir); err == nil {
		db.kv, err = openBadger(db.options())
	}
	if err != nil {
		return nil, cmp.Or(err, lock.Close())
	}
	if err = db.replayJournal(); err == nil {
		err = db.migrate()
	}
	if err != nil {
		return nil, cmp.Or(err, db.close())
	}
	return db, nil
}

// options suit a process that lives for milliseconds. The defaults take hundreds of MiB to open.
func (db *database) options() badger.Options {
	return badger.DefaultOptions(filepath.Join(db.dir, badgerDir)).
		WithLogger(nil).
		WithMetricsEnabled(false).
		WithSyncWrites(true).
		WithBypassLockGuard(true). // Our own lock covers it.
		WithDetectConflicts(false).
		WithMemTableSize(4 << 20).
		WithNumMemtables(2).
		WithNumCompactors(2).
		WithBaseLevelSize(4 << 20).
		WithValueThreshold(2 * inlineLimit). // The value log stays empty: large values are blobs.
		WithValueLogFileSize(1 << 20).
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithIndexCacheSize(0)
}

func openBadger(opts badger.Options) (*badger.DB, error) {
	if err := checkTables(opts); err != nil {
		return nil, damaged(filepath.Dir(opts.Dir), err)
	}
	// A kill can leave a log file empty. Each attempt repairs one such file and then reports it as an error.
	const attempts = 5
	for attempt := 1; ; attempt++ {
		kv, err := badger.Open(opts)
		if err == nil {
			return kv, nil
		}
		if attempt == attempts || !strings.Contains(err.Error(), "Create a new file") {
			return nil, damaged(filepath.Dir(opts.Dir), err)
		}
	}
}

// close ends the turn. Badger compacts only in a process that lives for a while, so the upkeep is done here.
func (db *database) close() error {
	defer db.lock.Close()
	var size int64
	loose := 0
	for _, table := range db.kv.Tables() {
		size += int64(table.OnDiskSize)
		if table.Level == 0 {
			loose++
		}
	}
	garbage, err := db.garbage()
	if err := cmp.Or(err, db.kv.Close()); err != nil {
		return err
	}
	rewrite := garbage > max(garbageFloor, size/2) && checkSpace(db.dir, max(size-garbage, 0)+workingBytes) == nil
	if rewrite || loose >= looseTableLimit {
		err = db.compact(rewrite)
	}
	return cmp.Or(err, makePrivate(db.options().Dir))
}

// compact merges the loose tables, and with rewrite all tables, which drops what was deleted.
// It opens the database again because only closing turns the latest writes into a table.
func (db *database) compact(rewrite bool) (err error) {
	if db.kv, err = openBadger(db.options().WithCompactL0OnClose(true)); err != nil {
		return err
	}
	if rewrite {
		err = cmp.Or(db.kv.Flatten(1), db.write([]record{garbageRecord(0)}))
	}
	return cmp.Or(err, db.kv.Close())
}
