package evidence

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// Handle is all that another process on this machine needs to open a change again.
type Handle struct {
	Pin
	// Home is the origin, or else the git folder that all of the repository's work trees share.
	Home     string    `json:"home,omitempty"`
	WorkTree string    `json:"work_tree,omitempty"`
	Store    git.Store `json:"store"`
	Exclude  []string  `json:"exclude,omitempty"`
	Lineage  Lineage   `json:"lineage,omitzero"`
	// Decodes is missing from the handles of store format 1.
	Decodes bool `json:"decodes,omitempty"`
}

// Handle is what to store in order to Reopen the change.
func (c *Change) Handle() Handle {
	return Handle{c.Pin, c.commits.home, c.commits.workTree, c.commits.store, c.exclude, c.commits.Lineage, !c.commits.Format1}
}

// Commits is the range that was compared.
func (c *Change) Commits() *Range { return c.commits }

// Reopen computes a stored change again, and checks that it is the same.
func Reopen(ctx context.Context, dataDir string, handle Handle) (*Change, error) {
	r, err := rangeOf(dataDir, handle.Pin, handle.Store, handle.WorkTree)
	if err != nil {
		return nil, err
	}
	r.Format1, r.home = !handle.Decodes, handle.Home
	change, err := r.Diff(ctx, handle.Exclude)
	if err == nil && change.DiffSHA256 != handle.DiffSHA256 {
		return nil, fault.Errorf("the diff from %.12s to %.12s is no longer the one that was pinned; start a new review", r.BaseSHA, r.HeadSHA)
	}
	return change, err
}

// Locate finds a pin's commits in the repository that holds dir, which may be any clone.
func Locate(ctx context.Context, dataDir, dir string, pin Pin) (*Range, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	pin.Snapshot = pin.Snapshot || hasSnapshot(dataDir, pin.HeadSHA) // A bare context does not say so.
	return rangeOf(dataDir, pin, repo.Store, repo.WorkTree)
}

func hasSnapshot(dataDir, commit string) bool {
	_, err := os.Stat(filepath.Join(snapshotsDir(dataDir), commit))
	return err == nil
}

func rangeOf(dataDir string, pin Pin, store git.Store, workTree string) (*Range, error) {
	for _, id := range []string{pin.BaseSHA, pin.HeadSHA} {
		if !git.IsID(id) {
			return nil, fault.Errorf("%.80q is not a full commit id", id)
		}
	}
	r := &Range{Pin: pin, store: store, workTree: workTree}
	return r, r.open(dataDir)
}

// explain turns git's complaint about a missing object into advice.
func (r *Range) explain(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, fault.ErrBad):
		return err
	case r.Snapshot && !r.objects.Has(ctx, r.HeadSHA):
		return fault.Errorf("the head %.12s is a snapshot of uncommitted work, and this data folder does not have it; "+
			"only the machine that took it can open it, until it is pruned", r.HeadSHA)
	}
	for _, commit := range []string{r.BaseSHA, r.HeadSHA} {
		if !r.objects.Has(ctx, commit) {
			return fault.Errorf("the repository does not have commit %s: it was never fetched, or was rewritten and collected, "+
				"or the repository has moved; run `git fetch origin %[1]s`, or start a new review", commit)
		}
	}
	if text := err.Error(); strings.Contains(text, "unable to read") || strings.Contains(text, "Could not read") || strings.Contains(text, "not a tree object") {
		return fault.Errorf("this clone lacks files that the change needs, and nothing is downloaded for you; "+
			"in a partial clone, `git diff --stat %.12s %s` fetches them (%w)", r.BaseSHA, r.fetchableHead(), err)
	}
	return err
}

// fetchableHead is the head as the user's own git can name it.
func (r *Range) fetchableHead() string {
	if r.Snapshot {
		return "HEAD"
	}
	return r.HeadSHA[:12]
}
