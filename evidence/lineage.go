package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/git"
)

// Lineage says to which line of work a change belongs, so that "last" can mean its own last review.
type Lineage struct {
	// Branch is the one that was reviewed. It is empty where the head was detached, or given as a commit.
	Branch string `json:"branch,omitempty"`
	// Checkout is the branch that was checked out at the time.
	Checkout string `json:"checkout,omitempty"`
	// Commit is the head or, of uncommitted work, the commit under it.
	Commit string `json:"commit,omitempty"`
	// Part says that less than the branch's work was chosen: one commit, what is uncommitted, some paths, or a base that may lie within it.
	Part bool `json:"part,omitempty"`
}

func lineageOf(selection Selection, checkout, commit, target string) Lineage {
	name := branchNamed(cmp.Or(selection.Head, selection.Commit, "HEAD"), checkout, commit)
	base := branchNamed(selection.Base, checkout, target)
	startsWithin := selection.Base != "" && selection.Branch == "" && (base == "" || strings.HasSuffix("/"+base, "/"+name))
	isPart := selection.Commit != "" || selection.Uncommitted || selection.Staged || len(selection.Paths) > 0 || startsWithin
	return Lineage{name, checkout, commit, isPart}
}

// branchNamed is the branch that a revision of a commit names, or "".
func branchNamed(revision, checkout, commit string) string {
	switch {
	case revision == "HEAD" || revision == "@":
		return checkout
	case strings.HasPrefix(commit, revision) || strings.ContainsAny(revision, "~^:{") || strings.HasSuffix(revision, "_HEAD"):
		return ""
	}
	return strings.TrimPrefix(revision, "refs/heads/")
}

// Continues returns a test of whether this is later work on an earlier lineage: it has the same branch, perhaps renamed but not
// made anew, or, where one of them has none, it descends from that commit or from what has replaced it.
func (l Lineage) Continues(ctx context.Context, dir string) func(earlier Lineage) bool {
	const farthest = 1000
	var ancestors []string
	life := sync.OnceValue(func() git.Life {
		repo, err := git.Open(ctx, dir)
		if err != nil {
			return git.Life{}
		}
		return repo.LifeOf(ctx, l.Branch)
	})
	return func(earlier Lineage) bool {
		if earlier.Branch != "" && l.Branch != "" {
			return (earlier.Branch == l.Branch || slices.Contains(life().FormerNames, earlier.Branch)) &&
				(life().Commits == nil || slices.Contains(life().Commits, earlier.Commit))
		}
		if ancestors == nil {
			ancestors = []string{l.Commit}
			if repo, err := git.Open(ctx, dir); err == nil {
				found, _ := repo.Ancestors(ctx, l.Commit, farthest) // Before the first commit there are none.
				ancestors = append(ancestors, found...)
				ancestors = append(ancestors, repo.Forerunners(ctx, ancestors, farthest)...)
			}
		}
		return slices.Contains(ancestors, earlier.Commit)
	}
}

// IsApartFrom says that an earlier review is known to be of other work: of another branch that this one does not grow from,
// or of another repository. Where that cannot be told, as between detached heads, it is false.
func (l Lineage) IsApartFrom(ctx context.Context, dir, repository, branch string, earlier Pin) bool {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return false
	}
	if _, err := repo.Commit(ctx, earlier.BaseSHA); err != nil && repository != nameOf(repo) {
		return true
	}
	isNamesake := strings.HasSuffix("/"+l.Branch, "/"+branch) || strings.HasSuffix("/"+branch, "/"+l.Branch)
	return l.Branch != "" && branch != "" && !isNamesake &&
		!slices.Contains(repo.LifeOf(ctx, l.Branch).FormerNames, branch) && !l.Continues(ctx, dir)(Lineage{Commit: earlier.HeadSHA})
}

// Checkout names the repository that holds dir, and the branch that is checked out there.
func Checkout(ctx context.Context, dir string) (repository, branch string, err error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", "", err
	}
	branch, err = repo.Branch(ctx)
	return nameOf(repo), branch, err
}

// Holdings names the repository that holds dir, and lists its recent commits. Where there is none, both are empty.
func Holdings(ctx context.Context, dir string) (repository string, commits []string) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", nil
	}
	return nameOf(repo), repo.Recent(ctx)
}

// CheckedOut is the commit that is checked out in dir, or "".
func CheckedOut(ctx context.Context, dir string) (commit string) {
	if repo, err := git.Open(ctx, dir); err == nil {
		commit, _ = repo.Commit(ctx, "HEAD")
	}
	return commit
}

// nameOf is the same in all of a repository's work trees.
func nameOf(repo *git.Repo) string { return cmp.Or(repo.Origin(), repo.MainFolder()) }
