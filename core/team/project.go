package team

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Project is a repository that something was uploaded for.
type Project struct {
	// ID is the digest of the name, as links have it.
	ID   string `json:"id"`
	Name string `json:"name"`
	// DefaultBranch is the one that writers' runs last gave as such. Protected are all that they ever have.
	DefaultBranch string   `json:"default_branch,omitempty"`
	Protected     []string `json:"protected_branches,omitempty"`
	// Cycles say how the default branch stands. Outside a list, the latest run's branch stands in where it has no run.
	Cycles []testhistory.CycleStanding `json:"cycles,omitempty"`
}

// projectEntry is a project as it is stored, with what only the server needs.
type projectEntry struct {
	Project
	Certainty certainty `json:"default_branch_certainty,omitempty"`
	// Votes counts the runs that gave each branch, while none tells the default one for sure.
	Votes map[string]int `json:"default_branch_votes,omitempty"`
	// AsOf is the date of the newest commit that was tested as the default branch's own.
	AsOf    time.Time `json:"default_branch_as_of,omitzero"`
	Figures Figures   `json:"review_figures,omitzero"`
	// Newest is a cursor for each kind of list, which none of the project's records comes after.
	Newest map[string]string `json:"newest,omitempty"`
}

// ProjectID is that of the project with a name.
func ProjectID(name string) string { return idOf(store.ProjectNamed(name)) }

func idOf(keys store.Project) string { return strings.TrimSuffix(string(keys), "/") }

// ProjectName is the server's name for a project. People spell an origin such as GitHub.com/Acme/Shop as its forge shows it.
func ProjectName(origin string) string {
	name := store.ProjectName(origin)
	if host, _, hasPath := strings.Cut(name, "/"); hasPath && strings.Contains(host, ".") {
		return strings.ToLower(name)
	}
	return name
}

// Projects lists projects.
type Projects struct {
	Projects []ListedProject `json:"projects"`
}

// ListedProject tells only of the default branch, so that no pull request's state passes for the project's.
type ListedProject struct {
	Project
	OtherCycles []string `json:"other_cycles,omitempty" doc:"Those in which the default branch has no run."`
}

func (p projectEntry) listed() ListedProject {
	listed := ListedProject{Project: p.Project}
	listed.Cycles = nil
	for _, cycle := range p.Cycles {
		if cycle.Branch == p.DefaultBranch {
			listed.Cycles = append(listed.Cycles, cycle)
		} else {
			listed.OtherCycles = append(listed.OtherCycles, cycle.Cycle)
		}
	}
	return listed
}

func (p *projectEntry) noteNewest(prefix, cursor string) {
	if p.Newest == nil {
		p.Newest = map[string]string{}
	}
	p.Newest[prefix] = max(p.Newest[prefix], cursor)
}

var knownProjects store.Memo[projectEntry]

// visible lists the call's project, or with none named all in which the caller has the role.
func (r *records) visible(tx *store.Tx, role Role) (projects []projectEntry, err error) {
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

// overProjects answers from those that are visible, in one transaction.
func overProjects[Reply any](ctx context.Context, r *records, role Role, answer func(*store.Tx, []projectEntry) (Reply, error)) (reply Reply, err error) {
	err = r.db.View(ctx, func(tx *store.Tx) error {
		projects, err := r.visible(tx, role)
		if err == nil {
			reply, err = answer(tx, projects)
		}
		return err
	})
	return reply, err
}

func (r *records) projects(ctx context.Context, _ testhistory.Scope) (Projects, error) {
	return overProjects(ctx, r, Viewer, func(_ *store.Tx, projects []projectEntry) (Projects, error) {
		return Projects{lists.Map(projects, projectEntry.listed)}, nil
	})
}

// IsEmpty says that nothing has been uploaded for any project.
func (s Service) IsEmpty(ctx context.Context) (bool, error) {
	var found bool
	err := s.Store.View(ctx, func(tx *store.Tx) error {
		_, found = tx.First(store.Range{Prefix: store.Directory})
		return nil
	})
	return !found, err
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
