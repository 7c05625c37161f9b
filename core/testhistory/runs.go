package testhistory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// runs is a list of runs, oldest first.
type runs []*run

func (rs runs) sort() {
	slices.SortFunc(rs, func(a, b *run) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
}

func (rs runs) where(keep func(*run) bool) (kept runs) {
	for _, r := range rs {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (rs runs) inCycle(cycle string) runs {
	return rs.where(func(r *run) bool { return r.Cycle == cycle })
}

func (rs runs) inLane(l lane) runs { return rs.where(func(r *run) bool { return r.lane() == l }) }

// upTo returns the runs up to and including r.
func (rs runs) upTo(r *run) runs { return rs[:slices.Index(rs, r)+1] }

func (rs runs) last(n int) runs { return rs[max(0, len(rs)-n):] }

// latest is nil where there are no runs.
func (rs runs) latest() *run {
	if len(rs) == 0 {
		return nil
	}
	return rs[len(rs)-1]
}

func (rs runs) newestFirst() runs {
	reversed := slices.Clone(rs)
	slices.Reverse(reversed)
	return reversed
}

// latestOfEach keeps the latest run for each value of key.
func latestOfEach[Key comparable](rs runs, key func(*run) Key) runs {
	latest := map[Key]*run{}
	for _, r := range rs {
		latest[key(r)] = r
	}
	return rs.where(func(r *run) bool { return latest[key(r)] == r })
}

// names lists the distinct values of a field.
func (rs runs) names(field func(*run) string) (names []string) {
	for _, r := range latestOfEach(rs, field).newestFirst() {
		names = append(names, field(r))
	}
	return names
}

func cycleOf(r *run) string       { return r.Cycle }
func branchOf(r *run) string      { return r.Branch }
func environmentOf(r *run) string { return r.Environment }

// having keeps the runs whose field has a value, if one is given. Keeping none is an error.
func (rs runs) having(kind, value string, field func(*run) string) (runs, error) {
	if value == "" {
		return rs, nil
	}
	kept := rs.where(func(r *run) bool { return field(r) == value })
	if len(kept) == 0 {
		return nil, unknown(kind, value, rs.names(field))
	}
	return kept, nil
}

// book is a project with the headers of all its runs.
type book struct {
	*project
	all runs
}

func (s *Service) openBook(ctx context.Context, scope Scope) (*book, error) {
	p, err := openProject(ctx, scope)
	if err != nil {
		return nil, err
	}
	return s.bookOf(ctx, p)
}

func (s *Service) bookOf(ctx context.Context, p *project) (*book, error) {
	b := &book{project: p}
	err := s.view(ctx, p, func(db *records) error {
		b.all = db.runs()
		return nil
	})
	return b, err
}

func (b *book) requireRuns() error {
	if len(b.all) == 0 {
		return fault.Errorf("no test run is recorded for %s; record one with `qa-orch tests import REPORT`", b.name)
	}
	return nil
}

// cycle returns the runs of the named cycle, or of the only one.
func (b *book) cycle(name string) (runs, error) {
	if err := b.requireRuns(); err != nil {
		return nil, err
	}
	if cycles := b.all.names(cycleOf); name == "" && len(cycles) > 1 {
		return nil, fault.Errorf("the project has several cycles; name one of: %s", strings.Join(cycles[:min(len(cycles), maxItems)], ", "))
	}
	return b.all.having("cycle", name, cycleOf)
}

// run finds a run by its id, or by a start that only one id has.
func (b *book) run(id string) (*run, error) {
	if err := b.requireRuns(); err != nil {
		return nil, err
	}
	found := b.all.where(func(r *run) bool { return len(id) >= 4 && strings.HasPrefix(r.ID, id) })
	if len(found) != 1 {
		return nil, unknown("run", id, b.all.names(func(r *run) string { return r.ID }))
	}
	return found[0], nil
}

// CycleScope picks a cycle of a project.
type CycleScope struct {
	Scope
	Cycle string `json:"cycle,omitempty" doc:"Needed only where there are several."`
}

func (s *Service) openCycle(ctx context.Context, scope CycleScope) (*book, runs, error) {
	b, err := s.openBook(ctx, scope.Scope)
	if err != nil {
		return nil, nil, err
	}
	cycle, err := b.cycle(scope.Cycle)
	return b, cycle, err
}

// CyclesRequest asks for a project's cycles.
type CyclesRequest struct {
	Scope
	Paging
}

// Cycles lists a project's cycles, the most recently run first.
type Cycles struct {
	Project string  `json:"project"`
	Cycles  []Cycle `json:"cycles"`
	Listing
}

// Cycle is a named test job.
type Cycle struct {
	Name   string     `json:"name"`
	Runs   int        `json:"runs"`
	Latest RunSummary `json:"latest_run"`
}

// Cycles lists the project's cycles.
func (s *Service) Cycles(ctx context.Context, request CyclesRequest) (result Cycles, err error) {
	b, err := s.openBook(ctx, request.Scope)
	if err != nil {
		return result, err
	}
	result.Project = b.name
	result.Cycles, result.Listing, err = paginate(request.Paging, latestOfEach(b.all, cycleOf).newestFirst(), maxItems, page.ItemBytes,
		func(r *run) Cycle { return Cycle{r.Cycle, len(b.all.inCycle(r.Cycle)), r.summary()} })
	return result, err
}

// RunsRequest asks for a cycle's runs.
type RunsRequest struct {
	CycleScope
	Branch string `json:"branch,omitempty"`
	Limit  int    `json:"limit,omitempty" doc:"Default 20, at most 50."`
	Paging
}

// Runs lists runs, newest first.
type Runs struct {
	Runs []RunSummary `json:"runs"`
	Listing
}

// Runs lists a cycle's runs.
func (s *Service) Runs(ctx context.Context, request RunsRequest) (result Runs, err error) {
	const defaultLimit = 20
	if request.Limit < 0 {
		return result, fault.Errorf("limit is %d; give a number from 1 to %d", request.Limit, maxItems)
	}
	b, err := s.openBook(ctx, request.Scope)
	if err != nil || len(b.all) == 0 && request.Cycle == "" {
		return Runs{Runs: []RunSummary{}}, err
	}
	cycle, err := b.cycle(request.Cycle)
	if err == nil {
		cycle, err = cycle.having("branch", request.Branch, branchOf)
	}
	if err == nil {
		result.Runs, result.Listing, err = paginate(request.Paging, cycle.newestFirst(), cmp.Or(request.Limit, defaultLimit), page.ItemBytes, (*run).summary)
	}
	return result, err
}
