package testhistory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// project is a repository, or a plain folder, whose runs belong together.
type project struct {
	name string
	// ownName is the name that it has where the user gives none, and folderName the one that it has without an origin.
	ownName, folderName string
	// repo is nil outside git.
	repo    *git.Repo
	root    string
	dataDir string
	ci      ci
	current lazy.Value[string]
	// located remembers what locate found.
	located map[string]string
	secrets *testSecrets
}

func openProject(ctx context.Context, scope Scope) (*project, error) {
	dir, err := filepath.Abs(scope.Repository)
	if err != nil {
		return nil, err
	}
	p := &project{root: dir, located: map[string]string{}}
	switch p.repo, err = git.Open(ctx, dir); {
	case errors.Is(err, git.ErrNoRepository):
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			p.root = resolved
		}
		p.folderName = store.ProjectName(p.root)
		p.ownName = p.folderName
	case err != nil:
		return nil, err
	default:
		p.folderName, p.root = store.ProjectName(p.repo.CommonDir), cmp.Or(p.repo.WorkTree, dir)
		p.ownName = store.ProjectName(cmp.Or(p.repo.Origin(), p.repo.CommonDir))
	}
	p.secrets = newTestSecrets(ctx, p.root)
	p.name = cmp.Or(store.ProjectName(scope.Project), p.ownName)
	return p, nil
}

func (p *project) files() fs.FS { return os.DirFS(p.root) }

// resolve returns a revision's commit, or "" where this clone has none.
func (p *project) resolve(ctx context.Context, revision string) (commit string) {
	if p.repo != nil && revision != "" {
		commit, _ = p.repo.Commit(ctx, revision)
	}
	return commit
}

// commit is resolve, but that a revision which git does not know, such as another clone's, stands as it is.
func (p *project) commit(ctx context.Context, revision string) string {
	if git.IsID(revision) {
		return revision
	}
	return cmp.Or(p.resolve(ctx, revision), revision)
}

// branch is the one that is given, else the CI's, else the checked-out one, or "" where there is none.
func (p *project) branch(ctx context.Context, given string) string {
	branch := p.ci.lane(given)
	if branch == "" && p.repo != nil {
		branch, _ = p.current.Get(func() (string, error) { return p.repo.Branch(ctx) })
	}
	return branch
}

// baseBranch is the one that is given, else the CI's, else the repository's default one, or "" where none is known.
func (p *project) baseBranch(ctx context.Context, given string) string {
	name := cmp.Or(given, p.ci.baseBranch)
	if name == "" && p.repo != nil {
		base, _ := p.repo.DefaultBranch(ctx)
		name = base.Name
	}
	return BranchName(name)
}

// tip returns the later of the remote and the local branch's commits, or "" where the clone has neither.
func (p *project) tip(ctx context.Context, branch string) string {
	if p.repo == nil || branch == "" {
		return ""
	}
	tips := p.repo.Tips(ctx, "refs/remotes/origin/"+branch, "refs/heads/"+branch)
	return p.later(ctx, tips[0], tips[1])
}

// fork returns where commit left the base branch, or "" where this clone cannot tell.
// Of the remote and the local branch, the one that shares more with commit decides.
func (p *project) fork(ctx context.Context, commit, baseBranch string) string {
	if p.repo == nil || !git.IsID(commit) {
		return ""
	}
	remote, _ := p.repo.MergeBase(ctx, commit, "refs/remotes/origin/"+baseBranch)
	local, _ := p.repo.MergeBase(ctx, commit, "refs/heads/"+baseBranch)
	return p.later(ctx, remote, local)
}

// later returns the remote commit, unless there is none or the local one descends from it.
func (p *project) later(ctx context.Context, remote, local string) string {
	if remote != "" && local != "" {
		if common, _ := p.repo.MergeBase(ctx, remote, local); common == remote {
			return local
		}
	}
	return cmp.Or(remote, local)
}

// ancestry returns a commit's time and first parents, or nothing where git cannot tell.
func (p *project) ancestry(ctx context.Context, commit string, most int) (time.Time, Ancestry) {
	if p.repo == nil || !git.IsID(commit) && commit != "HEAD" {
		return time.Time{}, ""
	}
	committed, parents, _ := p.repo.Lineage(ctx, commit, most)
	return committed, ancestryOf(parents)
}

// between lists the commits that to has and from lacks, newest first. It is nil where git cannot tell.
func (p *project) between(ctx context.Context, from, to string) (commits []Commit, more bool) {
	const most, budget = 20, 2200
	if p.repo == nil || !git.IsID(from) || !git.IsID(to) {
		return nil, false
	}
	found, err := p.repo.Between(ctx, from, to, most+1)
	if err != nil {
		return nil, false // This clone lacks one of them.
	}
	commits = []Commit{}
	for _, commit := range lists.First(found, most) {
		commits = append(commits, Commit{commit.ID, cut(secret.MaskProse(commit.Subject))})
	}
	commits = page.First(commits, budget)
	return commits, len(commits) < len(found)
}
