package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The blobs of all snapshots lie in one pool beside their folders, so that each is stored once.
// A snapshot's folder lists those that it needs.
const (
	poolName = "blobs"
	listName = "blobs.txt"
)

func poolOf(dir string) string { return filepath.Join(filepath.Dir(dir), poolName) }

// WithSnapshot is the store together with the objects of a snapshot that is kept in dir.
func (s Store) WithSnapshot(dir, commit string) Store {
	own := []string{filepath.Join(dir, commit, "objects")}
	if _, err := os.Stat(poolOf(dir)); err == nil {
		own = append(own, poolOf(dir))
	}
	s.Dirs = append(own, s.Dirs...)
	return s
}

// pool moves the blobs that the snapshot needs into the pool, and drops the others that git has written.
// A blob that is there already is replaced, which mends it and shows that it is in use.
func (s *snapshot) pool() error {
	objects := filepath.Join(s.private.dir, "objects")
	var list strings.Builder
	for _, file := range s.edits.paths() {
		if edit := s.edits[file]; edit.stored && edit.mode != SubmoduleMode {
			name := filepath.Join(edit.id[:2], edit.id[2:])
			if sizeOf(filepath.Join(objects, name)) == 0 {
				continue // The parent commit has it, or another path has the same content.
			}
			list.WriteString(edit.id + "\n")
			target := filepath.Join(poolOf(s.Dir), name)
			if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
				return err
			}
			// Windows replaces no read-only file.
			if now := time.Now(); os.Rename(filepath.Join(objects, name), target) != nil {
				if err := os.Chtimes(target, now, now); err != nil {
					return err
				}
			}
		}
	}
	loose, err := filepath.Glob(filepath.Join(objects, "[0-9a-f][0-9a-f]"))
	for _, folder := range loose {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(s.private.dir, listName), []byte(list.String()), 0o600))
}

// PrunePool removes the blobs that no snapshot in dir lists, unless they were stored within unusedFor.
func PrunePool(dir string, unusedFor time.Duration) error {
	folders, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, folder := range folders {
		list, err := os.ReadFile(filepath.Join(dir, folder.Name(), listName))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for id := range strings.FieldsSeq(string(list)) {
			used[id] = true
		}
	}
	blobs, _ := fs.Glob(os.DirFS(poolOf(dir)), "*/*") // The pattern is well formed.
	for _, name := range blobs {
		path := filepath.Join(poolOf(dir), name)
		if info, gone := os.Stat(path); gone == nil && !used[strings.Replace(name, "/", "", 1)] && time.Since(info.ModTime()) >= unusedFor {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
