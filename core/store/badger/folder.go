package badger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"
)

// Format is the version of the folder's layout. A release opens every format up to its own.
const Format = 2

const (
	formatFile = "FORMAT"
	badgerDir  = "badger"
	blobDir    = "blobs"

	// workingBytes is the free space that Badger needs to flush and compact.
	workingBytes = 12 << 20
	// spareBytes is what a growing store leaves free, so that it can still be read and pruned.
	spareBytes = 32 << 20
)

// checkFormat returns the format of the store in dir, or 0 for none. It refuses one that this release cannot read.
func checkFormat(dir string) (int, error) {
	text, err := os.ReadFile(filepath.Join(dir, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, badgerDir)); err == nil {
			return 1, nil
		}
		return 0, nil
	}
	if err != nil {
		return 0, unusable(err)
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || format < 1 {
		return 0, damaged(dir, fmt.Errorf("%s holds no number", formatFile))
	}
	if format > Format {
		return 0, fmt.Errorf("the store in %s has format %d, and this release reads formats up to %d; "+
			"upgrade qa-orch, or set QA_ORCHESTRATOR_DATA_DIR to another folder", dir, format, Format)
	}
	return format, nil
}

// prepareFolder lays out a new store, or claims an older one. The caller holds the lock.
// The claim comes before any migration, so that an older release never sees half of one.
func prepareFolder(dir string) error {
	// A newer release may have had its turn while this one waited.
	if format, err := checkFormat(dir); format == Format || err != nil {
		return err
	}
	return cmp.Or(
		os.Chmod(dir, 0o700),
		writeDurably(filepath.Join(dir, formatFile), fmt.Appendln(nil, Format)),
	)
}

func unusable(err error) error {
	return fmt.Errorf("cannot use the store: %w; set QA_ORCHESTRATOR_DATA_DIR to a folder that you can write to", err)
}

func damaged(dir string, err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n") // Badger appends stack traces.
	return fmt.Errorf("the store in %s is damaged or unreadable: %s; check its permissions, "+
		"restore it from a backup, or move it away to start anew", dir, cause)
}

// checkSpace refuses a write that might not fit. Badger writes through memory maps,
// where a full disk is a fatal signal and not an error.
func checkSpace(dir string, needed int64) error {
	free, err := freeBytes(dir)
	if err != nil {
		return unusable(err)
	}
	if free < uint64(needed) {
		return fmt.Errorf("the disk that holds %s has %d MiB free, and the store needs %d MiB; free some space and try again",
			dir, free>>20, needed>>20)
	}
	return nil
}

// writeDurably makes path appear whole or not at all, even across a power cut. The caller holds the lock.
func writeDurably(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return cmp.Or(atomic.WriteFile(path, bytes.NewReader(data)), syncDir(dir))
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder.
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

// makePrivate narrows the mode of Badger's files, for which it has no option.
func makePrivate(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			err = cmp.Or(err, os.Chmod(filepath.Join(dir, entry.Name()), 0o600))
		}
	}
	return err
}
