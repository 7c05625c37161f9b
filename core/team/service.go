package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// ErrNotFound matches the error for a record that does not exist, or that the caller may not see.
var ErrNotFound = errors.New("not found")

const maxNameBytes = 1000

// Service runs operations on a server's store, for the caller of each context. It is safe for concurrent use.
type Service struct{ Store store.Store }

// Do checks the caller's role, and runs the operation.
func (s Service) Do(ctx context.Context, op Operation, request Request, reply any) error {
	about, caller, scope := op.About(), CallerOf(ctx), request.Where()
	switch scope.Project = store.ProjectName(scope.Project); {
	case scope.Project == "" && about.is(spansProjects):
	case scope.Project == "" || scope.Project == EveryProject || len(scope.Project) > maxNameBytes:
		return fault.Errorf(`the request names no project; give one such as "github.com/OWNER/NAME"`)
	default:
		if err := caller.Require(about.Needs, scope.Project); err != nil {
			return err
		}
	}
	db := &journal{Store: s.Store, caller: caller, project: scope.Project, action: about.Name}
	if at := scope.Checkout; at != nil {
		at.Branch = db.lane(at.Branch, at.Commit)
	}
	return op.run(ctx, newRecords(db), request, reply)
}

// records are what one call works on.
type records struct {
	*testhistory.Service
	db *journal
}

func newRecords(db *journal) *records { return &records{testhistory.NewService(db), db} }

// journal is a store on which each change to a project also updates its entry and its audit log, in one transaction.
type journal struct {
	store.Store
	caller          Caller
	project, action string
	// subject says in the log what was written.
	subject string
	// cycle, if set, is the only one whose standing the write can change.
	cycle string
	// admit, if set, may refuse the write or learn from it.
	admit func(*Project) error
}

// isTrusted says that the caller is more than a contributor.
func (j *journal) isTrusted() bool { return j.caller.Grants.In(j.project).Includes(Writer) }

// lane gives a contributor's work on a detached HEAD a branch of its own, which no ref can name.
func (j *journal) lane(branch, commit string) string {
	if branch == "" && commit != "" && j.caller.Grants.In(j.project) == Contributor {
		return fmt.Sprintf("detached:%.12s", commit)
	}
	return branch
}

func (j *journal) keys() store.Project { return store.ProjectNamed(j.project) }

// UpdateProject is a write to the test history. It keeps the project's standing with it, so that no reader works that out.
func (j *journal) UpdateProject(ctx context.Context, _ store.Project, write func(*store.Tx) error) error {
	return j.change(ctx, write, func(tx *store.Tx, p *Project) error {
		scope := testhistory.CycleScope{Scope: testhistory.Scope{Project: p.Name}, Cycle: j.cycle}
		fresh, err := testhistory.NewService(within{tx: tx}).Standing(ctx, testhistory.BranchRequest{CycleScope: scope, Branch: p.DefaultBranch})
		p.Cycles = append(slices.DeleteFunc(p.Cycles, func(c testhistory.CycleStanding) bool { return c.Cycle == cmp.Or(j.cycle, c.Cycle) }), fresh...)
		slices.SortFunc(p.Cycles, func(a, b testhistory.CycleStanding) int { return strings.Compare(a.Cycle, b.Cycle) })
		return err
	})
}

// within is a store that reads a running transaction.
type within struct {
	store.Store
	tx *store.Tx
}

func (w within) View(_ context.Context, read func(*store.Tx) error) error { return read(w.tx) }

// update is any other write.
func (j *journal) update(ctx context.Context, write func(*store.Tx) error) error {
	return j.change(ctx, write, func(*store.Tx, *Project) error { return nil })
}

func (j *journal) change(ctx context.Context, write func(*store.Tx) error, restate func(*store.Tx, *Project) error) error {
	keys := j.keys()
	return j.Store.UpdateProject(ctx, keys, func(tx *store.Tx) error {
		project, err := store.GetJSON[Project](tx, keys.Entry())
		if errors.Is(err, store.ErrNotFound) {
			project, err = Project{ID: string(keys[:len(keys)-1]), Name: j.project}, nil
		}
		if err == nil && j.admit != nil {
			err = j.admit(&project)
		}
		if err == nil {
			err = write(tx)
		}
		if err != nil || !tx.Changed() {
			return err
		}
		if err := restate(tx, &project); err != nil {
			return err
		}
		project.Revision = rand.Text()
		return errors.Join(store.PutJSON(tx, keys.Entry(), project), Log(tx, Event{By: j.caller.Name, ByID: j.caller.ID, Action: j.action, Project: j.project, Subject: j.subject}))
	})
}

// Project is a repository that something was uploaded for.
type Project struct {
	// ID is the digest of the name, as links have it.
	ID   string `json:"id"`
	Name string `json:"name"`
	// DefaultBranch is the one that writers' runs last gave as such. Protected are all that they ever have.
	DefaultBranch string   `json:"default_branch,omitempty"`
	Protected     []string `json:"protected_branches,omitempty"`
	// Cycles say how the default branch stands. In a cycle where it has no run, the latest run's branch stands in.
	Cycles []testhistory.CycleStanding `json:"cycles,omitempty"`
	// Revision changes with each write.
	Revision string `json:"revision"`
}

// Projects lists projects.
type Projects struct {
	Projects []Project `json:"projects"`
}

// learn takes the default branch from a trusted run.
func (p *Project) learn(h *testhistory.Header) {
	// A clone that knows no base branch may well be on the default one.
	trunk := cmp.Or(h.BaseBranch, h.Branch)
	if h.Untrusted || trunk == "" || trunk != h.Branch && p.DefaultBranch != "" {
		return
	}
	if p.DefaultBranch == "" || h.Branch == h.BaseBranch || trunk == "main" {
		p.DefaultBranch = trunk
	}
	if !slices.Contains(p.Protected, trunk) && (h.BaseBranch != "" || trunk == p.DefaultBranch) {
		p.Protected = append(p.Protected, trunk)
	}
}

// admit refuses a contributor's write to a branch that is, may be or reads as the default one.
func (p *Project) admit(branch string) error {
	branch, _, _ = strings.Cut(testhistory.BranchName(strings.TrimSpace(branch)), " ")
	if branch == "main" || branch == "master" || slices.Contains(p.Protected, branch) {
		return fault.Errorf("%w: a contributor cannot write to the default branch %q; use a writer's token there", ErrForbidden, branch)
	}
	return nil
}

func (r *records) importRun(ctx context.Context, upload testhistory.Upload) (testhistory.Imported, error) {
	var headers []*testhistory.Header
	for _, archive := range upload.Archives {
		headers = append(headers, archive.Headers()...)
	}
	if r.db.subject = "exported history"; upload.Recording != nil {
		h := &upload.Recording.Header
		h.Untrusted, h.Branch = !r.db.isTrusted(), r.db.lane(h.Branch, h.Commit)
		headers, r.db.subject = append(headers, h), cmp.Or(h.Run, h.ID)+" on "+h.Branch
		if len(upload.Archives) == 0 {
			r.db.cycle = h.Cycle
		}
	}
	r.db.admit = func(p *Project) error {
		if r.db.isTrusted() {
			before := p.DefaultBranch
			for _, h := range headers {
				p.learn(h)
			}
			if p.DefaultBranch != before {
				r.db.cycle = ""
			}
			return nil
		}
		if len(upload.Archives) > 0 || len(headers) == 0 {
			return fault.Errorf("%w: a contributor cannot merge exported history; use a writer's token", ErrForbidden)
		}
		if h := headers[0]; h.Branch == "" || h.Branch == h.BaseBranch {
			return fault.Errorf("%w: a contributor cannot write to the default branch, or to none; name the work's own with --branch", ErrForbidden)
		} else if h.BaseBranch == "" {
			h.BaseBranch = p.DefaultBranch
		}
		return p.admit(headers[0].Branch)
	}
	return r.Import(ctx, upload)
}

var knownProjects store.Memo[Project]

// visible lists the call's project, or with none named all in which the caller has the role.
func (r *records) visible(tx *store.Tx, role Role) (projects []Project, err error) {
	entries := store.Range{Prefix: store.Directory}
	if r.db.project != "" {
		entries.Prefix = r.db.keys().Entry()
	}
	for key := range tx.Scan(entries) {
		project, err := knownProjects.Get(tx, key)
		if err != nil {
			return nil, err
		}
		if r.db.caller.Grants.In(project.Name).Includes(role) {
			projects = append(projects, *project)
		}
	}
	return projects, nil
}

func (r *records) projects(ctx context.Context, _ testhistory.Scope) (result Projects, err error) {
	err = r.db.View(ctx, func(tx *store.Tx) error {
		projects, err := r.visible(tx, Viewer)
		result.Projects = append([]Project{}, projects...)
		return err
	})
	return result, err
}

// Project finds one by its id.
func (s Service) Project(ctx context.Context, id string) (project Project, err error) {
	err = s.Store.View(ctx, func(tx *store.Tx) (err error) {
		project, err = store.GetJSON[Project](tx, store.Project(id+"/").Entry())
		return err
	})
	if errors.Is(err, store.ErrNotFound) || err == nil && CallerOf(ctx).Require(Viewer, project.Name) != nil {
		return Project{}, fault.Errorf("%w: there is no such project, or you have no role in it", ErrNotFound)
	}
	return project, err
}

func (p Project) key(record string) string { return p.ID + "/" + record }
