package wasm

import (
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tetratelabs/wazero"
)

const (
	// cachedModules bounds the cache, in which a Go module takes about 15 MiB.
	cachedModules = 24
	sealSuffix    = ".crc"
)

func cacheFolder(cacheDir, sha256 string) string { return filepath.Join(cacheDir, "wasm", sha256) }

// loadCached compiles a module, or loads its native code from folder. Trouble with the cache only costs time.
//
// wazero's own checksum leaves out the table of function addresses, so each entry gets a seal that
// covers all of it, and an entry that does not match its seal is compiled again.
func loadCached(binary []byte, folder string) (*guest, error) {
	var sealed []string
	for _, entry := range cacheEntries(folder) {
		if seal, err := os.ReadFile(entry + sealSuffix); err == nil && string(seal) == checksum(entry) {
			sealed = append(sealed, entry)
		} else {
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
