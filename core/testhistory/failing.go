package testhistory

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// BlockOptions shapes a failure block.
type BlockOptions struct {
	Runner testreport.Runner `json:"runner,omitempty" doc:"For rerun commands, where a note asks for it: go, pytest, jest, maven, ..."`
	Paging
	// Traces adds each failure's trace. No tool can set it.
	Traces bool `json:"-"`
}

// ShowRequest asks for one run.
type ShowRequest struct {
	Scope
	RunID string `json:"run_id"`
	BlockOptions
	// Test, if set, keeps only the failures that it names, and adds their traces.
	Test string `json:"-"`
}

// Show returns a run and its failures.
func (s *Service) Show(ctx context.Context, request ShowRequest) (*Failures, error) {
	b, err := s.openBook(ctx, request.Scope)
	if err != nil {
		return nil, err
	}
	r, err := b.run(request.RunID)
	if err != nil {
		return nil, err
	}
	request.Traces = request.Traces || request.Test != ""
	return s.judge(ctx, trial{book: b, cycle: b.all.inCycle(r.Cycle), run: r, options: request.BlockOptions, only: request.Test})
}

// FailingRequest asks what fails in a branch's latest run, or in reports that are not to be stored.
type FailingRequest struct {
	CycleScope
	Branch      string   `json:"branch,omitempty" doc:"Default: the current one."`
	Commit      string   `json:"commit,omitempty"`
	Environment string   `json:"environment,omitempty"`
	Paths       []string `json:"paths,omitempty" doc:"Report files, folders, globs or zips to judge against the history. They are not stored."`
	BlockOptions

	// The rest is about Paths, which start from Dir.
	Dir               string    `json:"-"`
	Stdin             io.Reader `json:"-"`
	ExitCode          *int      `json:"-"`
	RepeatsAreRetries bool      `json:"-"`
}

// Failing returns the latest run that fits the request, and its failures.
func (s *Service) Failing(ctx context.Context, request FailingRequest) (*Failures, error) {
	if len(request.Paths) > 0 {
		return s.failingInReports(ctx, request)
	}
	if request.ExitCode != nil || request.RepeatsAreRetries {
		return nil, fault.Errorf("an exit code and retries describe reports; name the reports, or give these flags to `tests import`")
	}
	b, cycle, err := s.openCycle(ctx, request.CycleScope)
	if err != nil {
		return nil, err
	}
	candidates, err := cycle.having("environment", request.Environment, environmentOf)
	if err != nil {
		return nil, err
	}
	t := trial{book: b, cycle: cycle, options: request.BlockOptions}
	if request.Branch == "" && request.Commit == "" {
		candidates, t.notes, err = s.current(ctx, b.project, candidates)
	} else {
		candidates, err = b.narrow(ctx, candidates, request.Branch, request.Commit)
	}
	if err != nil {
		return nil, err
	}
	t.run = candidates.latest()
	for _, other := range latestOfEach(candidates.where(t.run.hasCodeOf), environmentOf) {
		if other != t.run && other.outcome() != Passed && len(t.notes) < 5 {
			t.notes = append(t.notes, fmt.Sprintf("the same code is %s in the environment %q: see run %s", other.outcome(), other.Environment, other.ID))
		}
	}
	return s.judge(ctx, t)
}

// current keeps the runs of the checked-out branch, or where it has none, of the checked-out commit.
// Off every branch, as in a checkout of a pull request's merge, any run may be the one that is meant.
func (s *Service) current(ctx context.Context, p *project, rs runs) (kept runs, notes []string, err error) {
	branch := s.readCI().branch
	if branch == "" {
		branch = p.branch(ctx)
	}
	if onBranch := rs.where(func(r *run) bool { return branch != "" && r.Branch == branch }); len(onBranch) > 0 {
		return onBranch, nil, nil
	}
	if p.repo == nil {
		return rs, nil, nil
	}
	head := p.commit(ctx, "HEAD")
	if atHead := rs.where(func(r *run) bool { return r.Commit == head }); len(atHead) > 0 {
		return atHead, nil, nil
	}
	if branch == "" {
		return rs, []string{"no branch is checked out and no run is of HEAD, so this is the latest run of any branch"}, nil
	}
	return nil, nil, fault.Errorf("no run is recorded for %q, which is checked out; import one, or ask for another branch: the latest run is of %q",
		branch, cmp.Or(rs.latest().Branch, rs.latest().Commit))
}

// narrow keeps the runs of a branch and a commit, each of which may be left out.
func (p *project) narrow(ctx context.Context, rs runs, branch, commit string) (runs, error) {
	rs, err := rs.having("branch", branch, branchOf)
	if err != nil || commit == "" {
		return rs, err
	}
	id := p.commit(ctx, commit)
	at := rs.where(func(r *run) bool {
		return r.Tree == "" && (r.Commit == id || len(id) >= 7 && strings.HasPrefix(r.Commit, id))
	})
	if len(at) == 0 {
		return nil, fault.Errorf("no run is recorded for the commit %q; the latest is of %q", cut(commit), rs.latest().Commit)
	}
	return at, nil
}

// failingInReports judges reports as if they had been imported just now.
func (s *Service) failingInReports(ctx context.Context, request FailingRequest) (*Failures, error) {
	a, err := s.receive(ctx, ImportRequest{
		Scope: request.Scope, RepeatsAreRetries: request.RepeatsAreRetries, Runner: request.Runner,
		Origin: Origin{Branch: request.Branch, Commit: request.Commit, Environment: request.Environment, ExitCode: request.ExitCode},
	}, testreport.Sources{Paths: request.Paths, Dir: request.Dir, Stdin: request.Stdin})
	if err != nil {
		return nil, err
	}
	t := trial{book: &book{project: a.project}, run: a.run, arrival: a, options: request.BlockOptions}
	err = s.view(ctx, a.project, func(db *records) (err error) {
		if t.all = db.runs(); len(t.all) == 0 {
			a.run.Cycle = cmp.Or(request.Cycle, DefaultCycle)
			return nil
		}
		if t.cycle, err = t.book.cycle(request.Cycle); err != nil {
			return err
		}
		a.run.Cycle = t.cycle[0].Cycle
		// Reports that were imported already must not be their own baseline.
		last := t.cycle.inLane(a.run.lane()).latest()
		if last != nil && last.hasCodeOf(a.run) && len(a.batch.Reports) > 0 && len(union(db.files(last), a.files())) == len(db.files(last)) {
			t.cycle = slices.DeleteFunc(slices.Clone(t.cycle), func(r *run) bool { return r == last })
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.run.ID, a.run.CreatedAt, t.cycle = "", s.now().UTC(), append(t.cycle, a.run)
	return s.judge(ctx, t)
}
