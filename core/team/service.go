package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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
	switch scope.Project = ProjectName(scope.Project); {
	case scope.Project == "" && about.is(spansProjects):
	case len(scope.Project) > maxNameBytes:
		return fault.Errorf("the project's name is over %d bytes; give a shorter one", maxNameBytes)
	case scope.Project == "" || scope.Project == EveryProject:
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

func (r *records) mark(ctx context.Context, request testhistory.MarkRequest) (testhistory.Marked, error) {
	r.db.subject = request.Cause + ": " + request.Signature()
	return r.Mark(ctx, request)
}

// failing takes the default branch for a caller who has no clone and names no code. Where that has no run, the latest run's branch stands in.
func (r *records) failing(ctx context.Context, request testhistory.FailingRequest) (*testhistory.Failures, error) {
	if request.Checkout != nil || request.Recording != nil {
		return r.Failing(ctx, request)
	}
	found, err := r.projects(ctx, request.Scope)
	if err != nil {
		return nil, err
	}
	var project ListedProject
	if len(found.Projects) > 0 {
		project = found.Projects[0]
	}
	request.Checkout = &testhistory.Checkout{Branch: cmp.Or(testhistory.BranchName(request.Branch), project.DefaultBranch), NoClone: true}
	if request.Branch != "" || request.Commit != "" {
		return r.Failing(ctx, request)
	}
	why := "as the default branch has no run"
	if slices.ContainsFunc(project.Cycles, func(c testhistory.CycleStanding) bool { return c.Cycle == cmp.Or(request.Cycle, c.Cycle) }) {
		request.Branch, why = project.DefaultBranch, "the default one"
	}
	block, err := r.Failing(ctx, request)
	if err == nil {
		block.Notes = append(block.Notes, fmt.Sprintf("this is the branch %q, %s; give branch or commit for another", block.Run.Branch, why))
	}
	return block, err
}

func (r *records) prune(ctx context.Context, request testhistory.PruneRequest) (testhistory.Pruned, error) {
	keep := *cmp.Or(request.Keep, new(0))
	r.db.subject = fmt.Sprintf("runs of %s before %s, but for the latest %d", cmp.Or(request.Cycle, "each cycle"), moment(cmp.Or(request.Before, time.Now())), keep)
	return r.Prune(ctx, request)
}

func (r *records) importRun(ctx context.Context, upload testhistory.Upload) (testhistory.Imported, error) {
	var headers []*testhistory.Header
	for _, archive := range upload.Archives {
		headers = append(headers, archive.Headers()...)
	}
	if r.db.subject = "exported history"; upload.Recording != nil {
		h := &upload.Recording.Header
		h.Untrusted, h.Branch = !r.db.isTrusted(), r.db.lane(h.Branch, h.Commit)
		headers = append(headers, h)
		upload.Placed = func(runID string) { r.db.subject = runID + " on " + h.Branch }
		if len(upload.Archives) == 0 {
			r.db.cycle = h.Cycle
		}
	}
	r.db.admit = func(p *projectEntry) error {
		if !r.db.isTrusted() {
			return p.admitRun(upload)
		}
		before := p.DefaultBranch
		for _, h := range headers {
			p.learn(h)
		}
		if p.DefaultBranch != before {
			r.db.cycle = ""
		}
		return nil
	}
	return r.Import(ctx, upload)
}
