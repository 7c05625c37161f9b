package evidence

import (
	"context"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Change is a pinned diff, and the one gate through which its two commits are read.
// It holds no process, and is safe for concurrent use as long as its fields are only read.
type Change struct {
	Pin
	// Files accounts for every changed path, in diff order.
	Files []File
	// Hunks holds the reviewable hunks.
	Hunks []DiffHunk

	commits *Range
	exclude []string
	gate    gate
	local   localSecrets
	// deltas and firstHunks run beside Files.
	deltas     []git.Delta
	firstHunks []int
	// byPath finds a changed file by its name on one side, which for Files[i].Path is not always the head.
	byPath map[place]int

	mu       sync.Mutex
	sources  map[place]*Source
	held     int
	searches map[string]*Matches
	logged   lazy.Value[[]git.Logged]
	secrets  lazy.Value[secretsFound]
	echoes   lazy.Value[secret.Echoes]
	edits    lazy.Value[[]git.Delta]
	traces   lazy.Value[map[string][]git.Trace]
}

// place is a path on one side of a change.
type place struct {
	side report.Side
	path string
}

// index finds a changed file by its name on a side, or failing that on the other.
func (c *Change) index(side report.Side, path string) (int, bool) {
	for _, side := range []report.Side{side, report.Head, report.Base} {
		if i, found := c.byPath[place{side, path}]; found {
			return i, true
		}
	}
	return 0, false
}

// File finds a changed file by its path, or by the path that it was renamed from.
func (c *Change) File(path string) (File, bool) {
	i, found := c.index(report.Head, path)
	if !found {
		return File{}, false
	}
	return c.Files[i], true
}

// HunksOf returns the reviewable hunks of the file that File finds.
func (c *Change) HunksOf(path string) []DiffHunk {
	i, found := c.index(report.Head, path)
	if !found {
		return nil
	}
	return c.hunksAt(i)
}

func (c *Change) hunksAt(i int) []DiffHunk {
	return slices.Clip(c.Hunks[c.firstHunks[i]:][:c.Files[i].Hunks])
}

// Work describes the head: a commit, and for a snapshot the edits on top of it.
func (c *Change) Work(ctx context.Context) (Work, error) { return c.commits.work(ctx) }
