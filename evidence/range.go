package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Range is two commits that no moved ref and no later edit can change. Its Pin has no digest yet.
type Range struct {
	Pin
	Lineage Lineage
	// Format1 reads files as a stored review of that format did: only UTF-8, and with a wider test of generated headers.
	Format1 bool
	// OnNewFiles, if set, is called as soon as Diff meets files that no earlier run has kept, and so none has checked.
	OnNewFiles func()

	home string
	// workTree is where the local secrets are, or "".
	workTree string
	store    git.Store
	objects  *git.Objects

	base, head lazy.Value[*tree]
	attributes lazy.Value[attributes]
}

// Resolve reads the selection's refs once, and keeps any uncommitted work in dataDir.
func Resolve(ctx context.Context, dataDir string, selection Selection) (*Range, error) {
	return ResolveExcluding(ctx, dataDir, selection, nil)
}

// Exclude gives the globs that Diff will be given for a range, whose head is not yet settled.
type Exclude func(*Range) []string

// ResolveExcluding is Resolve, but does not keep the content of the files that exclude names.
func ResolveExcluding(ctx context.Context, dataDir string, selection Selection, exclude Exclude) (*Range, error) {
	if err := selection.check(); err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, selection.Repository)
	if err != nil {
		return nil, err
	}
	r := &Range{store: repo.Store, home: cmp.Or(repo.Origin(), repo.CommonDir), workTree: repo.WorkTree}
	r.Repository = nameOf(repo)
	checkout, _ := repo.Branch(ctx) // A HEAD that cannot be read is on no branch.
	if r.Paths, err = rootedPaths(repo, selection.Paths); err != nil {
		return nil, err
	}
	switch {
	case selection.Commit != "":
		err = r.pinCommit(ctx, repo, selection.Commit)
	case selection.Uncommitted || selection.Staged:
		r.HeadSHA, err = currentCommit(ctx, repo)
		r.BaseSHA, r.Compared = r.HeadSHA, "HEAD to "+selection.headName(repo)
	default:
		err = r.pinBranch(ctx, repo, selection)
	}
	r.Lineage = lineageOf(selection, secret.MaskTokens(checkout), r.HeadSHA, r.TargetSHA)
	r.Compared = secret.MaskTokens(r.Compared)
	if r.Lineage.Branch = secret.MaskTokens(cmp.Or(selection.Branch, r.Lineage.Branch)); err == nil {
		err = r.open(dataDir)
	}
	if err == nil && selection.takesUncommitted(repo) {
		err = r.takeSnapshot(ctx, dataDir, repo, selection.Staged, nil, exclude)
	}
	if isDefaultBase := selection.Base == "" && r.TargetSHA != ""; err == nil && isDefaultBase && r.HeadSHA == r.BaseSHA {
		err = repo.CheckEmptyDefault(ctx, r.HeadSHA)
	}
	if err == nil {
		err = r.checkPaths(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (s Selection) check() error {
	ways := 0
	for _, given := range []bool{s.Base != "" || s.Head != "", s.Commit != "", s.Uncommitted, s.Staged} {
		if given {
			ways++
		}
	}
	if ways > 1 {
		return fault.Errorf("the change is chosen in more than one way; give only one of base and head, commit, uncommitted or staged")
	}
	return nil
}

func (s Selection) takesUncommitted(repo *git.Repo) bool {
	return s.Uncommitted || s.Staged || s.Commit == "" && s.Head == "" && repo.WorkTree != ""
}

func (s Selection) headName(repo *git.Repo) string {
	switch {
	case s.Staged:
		return "the index"
	case s.takesUncommitted(repo):
		return "the working tree"
	}
	return cmp.Or(s.Head, "HEAD")
}

// currentCommit is HEAD, or the empty tree before the first commit.
func currentCommit(ctx context.Context, repo *git.Repo) (string, error) {
	commit, err := repo.Commit(ctx, "HEAD")
	if errors.Is(err, git.ErrUnknownRevision) {
		return repo.Store.EmptyTree(), nil
	}
	return commit, err
}

func (r *Range) pinCommit(ctx context.Context, repo *git.Repo, revision string) (err error) {
	if r.HeadSHA, err = repo.Commit(ctx, revision); err != nil {
		return err
	}
	r.BaseSHA, err = repo.Parent(ctx, r.HeadSHA)
	r.Compared = fmt.Sprintf("the first parent of %s to that commit", revision)
	if r.BaseSHA == repo.Store.EmptyTree() {
		r.Compared = "the empty tree to the root commit " + revision
	}
	return err
}

// pinBranch compares from the merge base, so that the target's own progress is not blamed on the change.
func (r *Range) pinBranch(ctx context.Context, repo *git.Repo, selection Selection) (err error) {
	target := git.Ref{Name: selection.Base}
	if selection.Base != "" {
		if target.Commit, err = repo.Commit(ctx, selection.Base); err != nil {
			return err
		}
	}
	if selection.takesUncommitted(repo) {
		r.HeadSHA, err = currentCommit(ctx, repo)
	} else {
		r.HeadSHA, err = repo.Commit(ctx, selection.headName(repo))
	}
	if err == nil && selection.Base == "" {
		target, err = repo.NearestDefault(ctx, r.HeadSHA)
	}
	switch {
	case err != nil:
		return err
	case r.HeadSHA == repo.Store.EmptyTree():
		r.BaseSHA, r.Compared = r.HeadSHA, "the empty tree to the working tree, as there is no commit yet"
		return nil
	case target.Commit == "":
		return fault.Errorf("there is no default branch (origin/HEAD, main or master) to compare with; fetch it, or give base, commit, uncommitted or staged")
	}
	r.TargetSHA, r.Compared = target.Commit, fmt.Sprintf("the merge base with %s to %s", target.Name, selection.headName(repo))
	r.BaseSHA, err = repo.MergeBase(ctx, target.Commit, r.HeadSHA)
	if selection.Base != "" && selection.Branch == "" {
		r.TargetSHA = repo.NewestTip(ctx, target, r.HeadSHA)
	}
	return err
}

// open prepares to read the range's objects, its snapshot's among them.
func (r *Range) open(dataDir string) error {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return err
	}
	store := r.store
	if r.Snapshot {
		store = store.WithSnapshot(snapshotsDir(dataDir), r.HeadSHA)
	}
	r.objects, err = store.Open(filepath.Join(dataDir, "git"))
	return err
}

func (r *Range) commit(side report.Side) string {
	if side == report.Base {
		return r.BaseSHA
	}
	return r.HeadSHA
}

// ReadAt returns a settings file as a commit has it, or nil where there is none.
// It passes no gate, so its result is not for reviewers.
func (r *Range) ReadAt(ctx context.Context, commit, path string) ([]byte, error) {
	if commit != r.BaseSHA {
		text, err := r.objects.ReadPath(ctx, commit, path)
		if err != nil && ctx.Err() == nil && !r.objects.Has(ctx, commit) {
			return nil, fault.Errorf("the repository does not have commit %s, which holds the settings, and %w; run `git fetch origin %[1]s`", commit, git.ErrMissing)
		}
		return text, err
	}
	base, err := r.tree(ctx, report.Base) // The diff wants this listing too.
	if err != nil {
		return nil, err
	}
	entry, found := base.find(path)
	if !found {
		return nil, nil
	}
	return r.objects.ReadFile(ctx, r.BaseSHA, entry)
}
