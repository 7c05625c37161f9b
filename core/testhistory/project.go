package testhistory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// project is a repository, or a plain folder, whose runs belong together.
type project struct {
	name string
	// ownName is the name that it has where the user gives none.
	ownName string
	// repo is nil outside git.
	repo *git.Repo
	root string
	// located remembers what locate found.
	located map[string]string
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
		p.name = store.ProjectName(p.root)
	case err != nil:
		return nil, err
	default:
		p.name, p.root = store.ProjectName(cmp.Or(p.repo.Origin(), p.repo.CommonDir)), cmp.Or(p.repo.WorkTree, dir)
	}
	p.ownName = p.name
	if scope.Project != "" {
		p.name = store.ProjectName(scope.Project)
	}
	return p, nil
}

func (p *project) files() fs.FS { return os.DirFS(p.root) }

// locate turns the path of a file on another machine, or in a Go package, into its path in the project.
func (p *project) locate(file string, runner testreport.Runner) string {
	if file == "" || !testreport.IsAbsolute(file) && runner != testreport.GoTest {
		return file
	}
	if found, known := p.located[file]; known {
		return found
	}
	p.located[file] = file
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if info, err := fs.Stat(p.files(), rest); err == nil && !info.IsDir() {
			p.located[file] = rest
			break
		}
	}
	return p.located[file]
}

// commit resolves a revision. One that git does not know, such as another clone's, stands as it is.
func (p *project) commit(ctx context.Context, revision string) string {
	if p.repo == nil || revision == "" || git.IsID(revision) {
		return revision
	}
	id, _ := p.repo.Commit(ctx, revision)
	return cmp.Or(id, revision)
}

// branch is the checked-out branch, or "" where there is none.
func (p *project) branch(ctx context.Context) (branch string) {
	if p.repo != nil {
		branch, _ = p.repo.Branch(ctx)
	}
	return branch
}

// fork returns where commit left the base branch, or "" where this clone cannot tell.
// Of the local and the remote branch, the one that shares more with commit decides.
func (p *project) fork(ctx context.Context, commit, baseBranch string) (fork string) {
	if p.repo == nil || !git.IsID(commit) {
		return ""
	}
	for _, ref := range []string{"refs/remotes/origin/" + baseBranch, "refs/heads/" + baseBranch} {
		found, err := p.repo.MergeBase(ctx, commit, ref)
		if err != nil {
			continue
		}
		if common, _ := p.repo.MergeBase(ctx, cmp.Or(fork, found), found); fork == "" || common == fork {
			fork = found
		}
	}
	return fork
}

// ancestors lists commit and those before it, nearest first, or nothing where git cannot tell.
func (p *project) ancestors(ctx context.Context, commit string) []string {
	const most = 5000
	if p.repo == nil || !git.IsID(commit) {
		return nil
	}
	commits, _ := p.repo.Ancestors(ctx, commit, most)
	return commits
}
