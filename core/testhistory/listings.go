package testhistory

import (
	"cmp"
	"context"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// CyclesRequest asks for a project's cycles.
type CyclesRequest struct {
	Scope
	Paging
}

// Cycles lists a project's cycles, the most recently run first.
type Cycles struct {
	Offline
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
func (s *Service) Cycles(ctx context.Context, request CyclesRequest) (Cycles, error) {
	return read(ctx, s, request.Scope, func(b *book) (result Cycles, err error) {
		result.Project = b.name
		result.Cycles, result.Listing, err = paginate(request.Paging, latestOfEach(b.recent, cycleOf).newestFirst(), maxItems, request.room(0),
			func(r *run) Cycle { return Cycle{r.Cycle, len(b.all.inCycle(r.Cycle)), r.summary()} })
		return result, err
	})
}

// RunsRequest asks for a cycle's runs.
type RunsRequest struct {
	CycleScope
	Branch string `json:"branch,omitempty"`
	Limit  int    `json:"limit,omitempty" doc:"Default 20, at most 50."`
	Paging
	// Standing gives the branch's latest states that have a pass rate, in the order of their commits.
	Standing bool `json:"standing,omitempty" schema:"-"`
}

// Runs lists runs, newest first.
type Runs struct {
	Offline
	Runs []RunSummary `json:"runs"`
	Listing
}

// Runs lists a cycle's runs.
func (s *Service) Runs(ctx context.Context, request RunsRequest) (Runs, error) {
	const defaultLimit = 20
	if request.Limit < 0 {
		return Runs{}, fault.Errorf("limit is %d; give a number from 1 to %d", request.Limit, maxItems)
	}
	return read(ctx, s, request.Scope, func(b *book) (result Runs, err error) {
		if len(b.all) == 0 && request.Cycle == "" {
			return Runs{Runs: []RunSummary{}}, nil
		}
		cycle, err := b.cycle(request.Cycle)
		if err == nil {
			cycle, err = b.recent.inCycle(cycle[0].Cycle).ofBranch(request.Branch)
		}
		if err == nil && request.Standing {
			cycle = b.all.inCycle(cycle[0].Cycle).onBranch(request.Branch).states((*run).place).last(maxItems).where((*run).hasPassRate)
		}
		if err == nil {
			result.Runs, result.Listing, err = paginate(request.Paging, cycle.newestFirst(), cmp.Or(request.Limit, defaultLimit), request.room(0), (*run).summary)
		}
		return result, err
	})
}
