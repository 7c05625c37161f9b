package store

import (
	"iter"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// Project is how the keys of one project start: a digest of its name, and a slash.
// The kind of record follows, and one service owns each kind.
type Project string

// NoProject holds the indexes that span projects, and the records that belong to none.
const NoProject Project = "-/"

// ProjectNamed returns the project of a name that ProjectName gave.
func ProjectNamed(name string) Project {
	return Project(digest.Bytes(name)[:16] + "/")
}

// ProjectOf returns the project of a repository's origin or folder. An empty one has none.
func ProjectOf(origin string) Project {
	if origin == "" {
		return NoProject
	}
	return ProjectNamed(ProjectName(origin))
}

// Key is the key of one of the project's records.
func (p Project) Key(record string) string { return string(p) + record }

// Directory is how the projects' entries start, so that one scan lists them.
const Directory = string(NoProject) + "project/"

// Entry is the one key outside the project that it owns.
func (p Project) Entry() string { return Directory + string(p) }

// Projects yields those that have keys, NoProject too.
func Projects(tx *Tx) iter.Seq[Project] {
	return func(yield func(Project) bool) {
		for key, found := tx.First(Range{}); found; {
			id, _, _ := strings.Cut(key, "/")
			if !yield(Project(id + "/")) {
				return
			}
			key, found = tx.First(Range{After: id + "/\xff"})
		}
	}
}

// ProjectName gives one name to the ways of spelling a remote, and to a folder and its git folder.
func ProjectName(origin string) string {
	name := filepath.ToSlash(origin)
	scheme, rest, isURL := strings.Cut(name, "://")
	host, path, _ := strings.Cut(rest, "/")
	isRemote := isURL && scheme != "file"
	if isURL {
		name = rest
	} else if before, after, found := strings.Cut(name, ":"); found && len(before) > 1 && !strings.Contains(before, "/") {
		host, path, isRemote = before, after, true // As in git@host:path.
	}
	if isRemote {
		host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
		name = strings.ToLower(host + "/" + strings.TrimLeft(path, "/"))
	}
	for _, suffix := range []string{"/", "/.", ".git", "/"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
