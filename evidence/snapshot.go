package evidence

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func snapshotsDir(dataDir string) string { return filepath.Join(dataDir, "snapshots") }

// takeSnapshot moves the head from HEAD's commit to the uncommitted work, if there is any.
// It leaves out the untracked files that ignore, if not nil, names.
func (r *Range) takeSnapshot(ctx context.Context, dataDir string, repo *git.Repo, staged bool, ignore func(string) bool, exclude Exclude) error {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return err
	}
	selected, ownFiles := r.Selects(), belowWorkTree(repo, dataDir)+"/"
	configured := sync.OnceValue(func() (globs glob.Set) {
		if exclude != nil {
			globs, _ = glob.Compile(exclude(r)) // Diff reports a bad one.
		}
		return globs
	})
	snapshot, err := repo.Snapshot(ctx, git.SnapshotRequest{
		Dir: snapshotsDir(dataDir), Parent: r.HeadSHA, Staged: staged, Withhold: r.withholds, Screen: screen,
		Spare: func(ctx context.Context, path string, blob git.Blob) (bool, error) {
			return r.spares(ctx, path, blob, configured())
		},
		Ignore: func(path string) bool {
			return !selected(strings.TrimSuffix(path, "/")) || strings.HasPrefix(path, ownFiles) || ignore != nil && ignore(path)
		},
	})
	if err != nil {
		return err
	}
	r.Snapshot, r.HeadSHA, r.Skipped, r.Shadowed = snapshot.Commit != r.HeadSHA, snapshot.Commit, snapshot.Nested, snapshot.Shadowed
	return r.open(dataDir)
}

// withholds says whether a file's uncommitted content must stay out of the data folder.
// On disk, a file that git would filter holds the plain text that its commits hide.
func (r *Range) withholds(ctx context.Context, path string, locallyFiltered bool) (bool, error) {
	attributes, err := r.baseAttributes(ctx)
	if err != nil {
		return false, err
	}
	if isSecret(attributes.exclusion(path)) {
		return true, nil
	}
	if !locallyFiltered {
		return false, nil
	}
	// A filter that the change itself declares cannot hide a file that the base has in the open.
	base, err := r.tree(ctx, report.Base)
	if err != nil {
		return false, err
	}
	_, inBase := base.find(path)
	return !inBase, nil
}

// spares says whether a file will be excluded, so that a stand-in serves as well as its content.
func (r *Range) spares(ctx context.Context, path string, blob git.Blob, configured glob.Set) (bool, error) {
	attributes, err := r.baseAttributes(ctx)
	if err != nil || strings.HasPrefix(path, ".qa-orch.") { // Settings are read even where they exclude themselves.
		return false, err
	}
	after := inspect(path, blob, false, false)
	if (&gate{attributes: attributes, configured: configured}).exclusion(path) != "" || after.binary && !after.script {
		return true, nil
	}
	if !after.generated || attributes.of(path).generated == unset {
		return false, nil
	}
	before, err := r.ReadAt(ctx, r.BaseSHA, path)
	return err == nil && hasGeneratedHeader(string(before), false), ctx.Err()
}

// PruneSnapshots removes the snapshots that no handle in keep uses. It spares those taken
// within the last unusedFor, which may belong to a review that is only starting.
func PruneSnapshots(dataDir string, keep []Handle, unusedFor time.Duration) error {
	folders, err := os.ReadDir(snapshotsDir(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range folders {
		spared := unusedFor
		if !git.IsID(folder.Name()) {
			spared = max(spared, time.Hour) // It is still being written, unless its process was killed.
		}
		used := slices.ContainsFunc(keep, func(handle Handle) bool { return handle.HeadSHA == folder.Name() })
		if info, gone := folder.Info(); gone == nil && !used && time.Since(info.ModTime()) >= spared {
			err = errors.Join(err, os.RemoveAll(filepath.Join(snapshotsDir(dataDir), folder.Name())))
		}
	}
	return errors.Join(err, git.PrunePool(snapshotsDir(dataDir), unusedFor))
}

// Work is a commit and what a working tree or an index changes in it.
type Work struct {
	// Commit is "" before the first commit.
	Commit string
	// Edits is sorted by path, and empty for a clean tree.
	Edits []Uncommitted
}

// Uncommitted is one path's uncommitted state.
type Uncommitted struct {
	Path string `json:"path"`
	// ID follows the content. It is "" for a deleted file.
	ID string `json:"id,omitempty"`
	// Added says that the commit has no such file.
	Added bool `json:"-"`
}

// CurrentWork describes a working tree as a review's snapshot of it would, but keeps nothing.
// It leaves out the untracked files that ignore, if not nil, names.
func CurrentWork(ctx context.Context, repo *git.Repo, ignore func(path string) bool) (Work, error) {
	scratch, err := os.MkdirTemp("", "qa-orch-")
	if err != nil {
		return Work{}, err
	}
	defer os.RemoveAll(scratch)
	r := &Range{store: repo.Store}
	r.HeadSHA, err = currentCommit(ctx, repo)
	if r.BaseSHA = r.HeadSHA; err == nil && repo.WorkTree != "" {
		if err = r.open(scratch); err == nil {
			err = r.takeSnapshot(ctx, scratch, repo, false, ignore, nil)
		}
	}
	if err != nil {
		return Work{}, err
	}
	return r.work(ctx)
}

func (r *Range) work(ctx context.Context) (work Work, err error) {
	work.Commit = r.HeadSHA
	var deltas []git.Delta
	if r.Snapshot {
		if work.Commit, err = r.objects.Parent(ctx, r.HeadSHA); err == nil {
			deltas, err = r.objects.Deltas(ctx, work.Commit, r.HeadSHA)
		}
	}
	var ids []string
	for _, delta := range deltas {
		work.Edits, ids = append(work.Edits, Uncommitted{delta.Path(), delta.New.ID, delta.Old.ID == ""}), append(ids, cmp.Or(delta.New.ID, r.store.EmptyTree()))
	}
	if err == nil { // Whether a file is spared depends on a review's settings, and its id must not.
		err = r.objects.Blobs(ctx, ids, func(i int, blob git.Blob) error {
			if standIn, isStandIn := blob.StandIn(); isStandIn {
				work.Edits[i].ID = standIn.ID
			}
			return nil
		})
	}
	if work.Commit == r.store.EmptyTree() {
		work.Commit = ""
	}
	return work, r.explain(ctx, err)
}
