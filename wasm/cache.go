package wasm

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"
)

const (
	// cachedModules bounds the cache, in which a Go module takes about 15 MiB.
	cachedModules  = 24
	sealSuffix     = ".crc"
	longestSilence = 10 * time.Second
)

func cacheFolder(cacheDir, sha256 string) string { return filepath.Join(cacheDir, "wasm", sha256) }

// loadCached compiles a module, or loads its native code from folder. Trouble with the cache only costs time.
func loadCached(binary []byte, folder string) (*guest, error) {
	sealed, release := awaitTurn(folder)
	defer release()
	for _, entry := range cacheEntries(folder) {
		if !slices.Contains(sealed, entry) {
			_ = os.Remove(entry)
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	if err != nil {
		return compile(binary, nil)
	}
	g, err := compile(binary, cache)
	if err != nil {
		_ = os.RemoveAll(folder)
		return compile(binary, nil)
	}
	_ = os.Chtimes(folder, time.Time{}, time.Now())
	for _, entry := range cacheEntries(folder) {
		if !slices.Contains(sealed, entry) {
			_ = os.WriteFile(entry+sealSuffix, []byte(checksum(entry)), 0o600)
			prune(filepath.Dir(folder))
		}
	}
	return g, nil
}

// awaitTurn returns the folder's sound entries, or else waits for the right to compile,
// so that of many processes that start cold, one compiles and the rest load its work.
func awaitTurn(folder string) (sealed []string, release func()) {
	for pause := 10 * time.Millisecond; ; pause = min(pause*5/4, 300*time.Millisecond) {
		if sealed = sealedEntries(folder); sealed != nil || os.MkdirAll(folder, 0o700) != nil {
			return sealed, func() {}
		}
		if release := claim(folder); release != nil {
			return sealedEntries(folder), release
		}
		time.Sleep(pause)
	}
}

// claim takes the right to compile, or returns nil while another process is at work.
// It passes over the lock of one that shows no sign of life, such as a suspended one.
func claim(folder string) (release func()) {
	for number := 0; ; number++ {
		lock := flock.New(filepath.Join(folder, fmt.Sprintf("%d.lock", number)))
		if locked, err := lock.TryLock(); locked || err != nil {
			done := make(chan struct{})
			go showLife(lock.Path(), done)
			return func() { close(done); _ = lock.Close() }
		}
		if info, err := os.Stat(lock.Path()); err != nil || time.Since(info.ModTime()) < longestSilence {
			return nil
		}
	}
}

func showLife(path string, done <-chan struct{}) {
	for {
		_ = os.Chtimes(path, time.Time{}, time.Now())
		select {
		case <-time.After(time.Second):
		case <-done:
			return
		}
	}
}

// sealedEntries lists the entries that match their seals. wazero's own checksum leaves out
// the table of function addresses, and a seal covers all of an entry.
func sealedEntries(folder string) (sealed []string) {
	for _, entry := range cacheEntries(folder) {
		if seal, err := os.ReadFile(entry + sealSuffix); err == nil && string(seal) == checksum(entry) {
			sealed = append(sealed, entry)
		}
	}
	return sealed
}

// cacheEntries lists wazero's finished files, which have no extension, in its folder for each version.
func cacheEntries(folder string) []string {
	var entries []string
	names, _ := fs.Glob(os.DirFS(folder), "*/*")
	for _, name := range names {
		if filepath.Ext(name) == "" {
			entries = append(entries, filepath.Join(folder, name))
		}
	}
	return entries
}

func checksum(path string) string {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(sum, file) // A short read gives another sum.
	}
	return strconv.FormatUint(uint64(sum.Sum32()), 16)
}

// prune removes the modules that were used longest ago.
func prune(root string) {
	var folders []fs.FileInfo
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, folder := range folders[min(len(folders), cachedModules):] {
		_ = os.RemoveAll(filepath.Join(root, folder.Name()))
	}
}
