package badger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func open(t testing.TB, dir string) *Store {
	s := Open(dir)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func set(s *Store, key string, value []byte) error {
	return s.Update(context.Background(), func(tx *store.Tx) error { return tx.Set(key, value) })
}

func get(s *Store, key string) (value []byte, err error) {
	err = s.View(context.Background(), func(tx *store.Tx) (err error) { value, err = tx.Get(key); return err })
	return value, err
}

// noise is data that does not compress.
func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// files describes everything under dir.
func files(t testing.TB, dir string) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		found[path] = info
		return err
	}))
	return found
}

func diskUse(t testing.TB, dir string) (size int64) {
	for _, info := range files(t, dir) {
		size += info.Size()
	}
	return size
}

// scaled is the full count in CI and the quick one elsewhere.
func scaled(quick, full int) int {
	if os.Getenv("QA_ORCH_TOOLS") == "" {
		return quick
	}
	return full
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s := open(t, dir)
	if _, err := get(s, "a"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
	wantError(t, s.View(t.Context(), func(tx *store.Tx) error { return tx.Set("a", nil) }), "inside View")
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder was created: %v", err)
	}
}

func TestACommittedJournalIsAppliedOnTheNextOpen(t *testing.T) {
	dir := t.TempDir()
	db, err := openDatabase(t.Context(), dir, patience{deadline: time.Now().Add(time.Minute)})
	must(t, err)
	large := noise(1, 2*inlineLimit)
	records, err := db.encode(userPrefix+"large", large)
	must(t, err)
	must(t, db.writeJournal(records))
	db.sweepBlobs()
	must(t, db.close())

	if got, err := get(open(t, dir), "large"); !bytes.Equal(got, large) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestDeletingFreesSpace(t *testing.T) {
	for name, size := range map[string]int{"inline": 20 << 10, "blobs": 1 << 20} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			const total = 24 << 20
			inOneRun := func(each func(tx *store.Tx, key string) error) {
				s := Open(dir)
				must(t, s.Update(t.Context(), func(tx *store.Tx) error {
					for i := range total / size {
						must(t, each(tx, fmt.Sprint(i)))
					}
					return tx.Set("kept", []byte("yes"))
				}))
				must(t, s.Close())
			}
			inOneRun(func(tx *store.Tx, key string) error { return tx.Set(key, noise(1, size)) })
			full := diskUse(t, dir)
			inOneRun((*store.Tx).Delete)
			if left := diskUse(t, dir); full < int64(total-size) || left > 2<<20 {
				t.Errorf("%d bytes on disk before deleting and %d after", full, left)
			}
			if got, err := get(open(t, dir), "kept"); string(got) != "yes" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestTextIsCompressed(t *testing.T) {
	dir := t.TempDir()
	s := Open(dir)
	must(t, set(s, "log", bytes.Repeat([]byte("--- PASS: TestSomething (0.00s)\n"), 1<<20)))
	must(t, s.Close())
	if size := diskUse(t, dir); size > 2<<20 {
		t.Errorf("32 MiB of repeated text takes %d bytes", size)
	}
}

func TestShortRunsDoNotPileUpTables(t *testing.T) {
	dir := t.TempDir()
	runs := scaled(100, 1000)
	for i := range runs {
		s := Open(dir)
		must(t, set(s, fmt.Sprintf("run/%04d", i), noise(byte(i), 2000)))
		must(t, s.Close())
		if tables, _ := filepath.Glob(filepath.Join(dir, badgerDir, "*.sst")); len(tables) > looseTableLimit+4 {
			t.Fatalf("%d tables after %d runs", len(tables), i+1)
		}
	}
	if all := files(t, dir); len(all) > 30 {
		t.Errorf("%d files are left", len(all))
	}
	must(t, open(t, dir).View(t.Context(), func(tx *store.Tx) error {
		if got := len(slices.Collect(tx.Scan(store.Range{}))); got != runs {
			t.Errorf("%d keys after %d runs", got, runs)
		}
		return nil
	}))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, formatFile), "3\n")
	before := files(t, dir)
	s := open(t, dir)
	_, err := get(s, "a")
	wantError(t, err, "format 3", "upgrade")
	wantError(t, set(s, "a", nil), "format 3", "upgrade")
	if !maps.EqualFunc(before, files(t, dir), func(a, b fs.FileInfo) bool { return a.ModTime().Equal(b.ModTime()) }) {
		t.Error("the folder changed")
	}
}

func TestAFullDiskIsAnErrorAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(t, set(s, "kept", []byte("yes")))
	measure := freeBytes
	freeBytes = func(string) (uint64, error) { return 1 << 20, nil }
	wantError(t, set(s, "small", []byte("no")), "1 MiB free", "free some space")
	wantError(t, set(s, "large", noise(1, 1<<20)), "free some space")
	freeBytes = measure
	if got, err := get(s, "kept"); string(got) != "yes" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := get(s, "small"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the refused write reads as %v", err)
	}
}

func TestADamagedBlobIsNoticed(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(t, set(s, "large", noise(1, 1<<20)))
	blobs, _ := filepath.Glob(filepath.Join(dir, blobDir, "*"))
	must(t, os.Truncate(blobs[0], 1000))
	_, err := get(s, "large")
	wantError(t, err, "damaged", "checksum")
}

func TestDamagedTablesAreNoticedAndKept(t *testing.T) {
	for cause, damage := range map[string]func(table string) error{
		"MANIFEST":  func(table string) error { return os.Remove(filepath.Join(filepath.Dir(table), "MANIFEST")) },
		"cut short": func(table string) error { return os.Truncate(table, 40) },
		"checksum": func(table string) error {
			data, _ := os.ReadFile(table)
			return os.WriteFile(table, bytes.Replace(data, []byte("written"), []byte("spoiled"), 1), 0o600)
		},
	} {
		dir := t.TempDir()
		s := Open(dir)
		must(t, errors.Join(set(s, "a", []byte("written")), s.Verify(t.Context()), s.Close()))
		tables, _ := filepath.Glob(filepath.Join(dir, badgerDir, "*.sst"))
		must(t, damage(tables[0]))
		_, err := get(open(t, dir), "a")
		wantError(t, err, "damaged", cause)
		_, err = os.Stat(tables[0])
		must(t, err)
	}
}

func TestAnUnfinishedTableIsNoDamage(t *testing.T) {
	dir := t.TempDir()
	s := Open(dir)
	must(t, errors.Join(set(s, "a", []byte("written")), s.Close()))
	must(t, os.WriteFile(filepath.Join(dir, badgerDir, "000099.sst"), make([]byte, 500), 0o600))
	must(t, open(t, dir).Verify(t.Context()))
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := filepath.Join(t.TempDir(), "data")
	s := Open(filepath.Join(dir, "store"))
	must(t, set(s, "large", noise(1, 1<<20)))
	must(t, s.Close())
	for path, info := range files(t, dir) {
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func BenchmarkOpenWriteClose(b *testing.B) {
	dir := b.TempDir()
	for i := 0; b.Loop(); i++ {
		s := Open(dir)
		must(b, set(s, fmt.Sprintf("run/%06d", i), noise(byte(i), 2000)))
		must(b, s.Close())
	}
}

func BenchmarkUpdate(b *testing.B) {
	s := open(b, b.TempDir())
	value := noise(1, 2000)
	for b.Loop() {
		must(b, set(s, "key", value))
	}
}
