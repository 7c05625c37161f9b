package badger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"
)

// smallTable is the size up to which a table is held against all its checksums at every opening.
const smallTable = 256 << 10

// checkTables finds damage before Badger does, which would panic in a goroutine of its own,
// read a spoiled block as missing keys, or delete the tables of a lost MANIFEST as leftovers.
func checkTables(opts badger.Options) error {
	names, _ := fs.Glob(os.DirFS(opts.Dir), "*.sst")
	if len(names) == 0 {
		return nil
	}
	manifest, err := os.Open(filepath.Join(opts.Dir, badger.ManifestFilename))
	if err != nil {
		return err
	}
	defer manifest.Close()
	info, err := manifest.Stat()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := checkTable(filepath.Join(opts.Dir, name), info.ModTime()); err != nil && isListed(manifest, opts, name) {
			return fmt.Errorf("its table %s: %w", name, err)
		}
	}
	return nil
}

// checkTable reads a table's index, and all of one that is small or has changed since it was listed.
func checkTable(path string, listed time.Time) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return errCutShort
	}
	data, err := z.Mmap(file, false, info.Size())
	if err != nil {
		return err
	}
	defer func() {
		if _ = z.Munmap(data); recover() != nil {
			err = errCutShort
		}
	}()
	t, err := table.OpenInMemoryTable(data, 0, &table.Options{})
	if err == nil && (info.Size() <= smallTable || info.ModTime().After(listed)) {
		err = t.VerifyChecksum()
	}
	return err
}

var errCutShort = errors.New("it is cut short or overwritten")

// isListed is false for a table that a killed process left unfinished, which Badger deletes.
func isListed(manifest *os.File, opts badger.Options, name string) bool {
	id, isTable := table.ParseFileID(name)
	if _, err := manifest.Seek(0, 0); err != nil || !isTable {
		return isTable
	}
	listing, _, err := badger.ReplayManifestFile(manifest, opts.ExternalMagicVersion, opts)
	_, listed := listing.Tables[id]
	return listed || err != nil
}
