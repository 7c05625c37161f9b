package testhistory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// BranchRequest asks about a branch. Where that has no run in a cycle, the latest run's branch stands in.
type BranchRequest struct {
	CycleScope
	Branch string `json:"branch,omitempty"`
}

// CycleStanding is the state of a branch's latest commit, in its worst environment.
type CycleStanding struct {
	RunSummary
	// RedSince is the first of the failed states that lead up to it.
	RedSince *RunSummary `json:"red_since,omitempty"`
	// Flaky counts the flaky tests in the cycle's latest runs, and FlakyBefore in as many before those, if there are any.
	Flaky       int  `json:"flaky"`
	FlakyBefore *int `json:"flaky_before,omitempty"`
}

func (rs runs) onBranch(branch string) runs {
	rs = rs.ownOrTrusted(branch)
	if committed := rs.where(func(r *run) bool { return r.Tree == "" }); len(committed) > 0 {
		rs = committed
	}
	branch = rs.latest().Branch
	return rs.where(func(r *run) bool { return r.Branch == branch })
}

// Standing says of each cycle whether the branch is red, and since when.
func (s *Service) Standing(ctx context.Context, request BranchRequest) ([]CycleStanding, error) {
	return read(ctx, s, request.Scope, func(b *book) (cycles []CycleStanding, _ error) {
		for _, name := range b.all.names(cycleOf) {
			if name == cmp.Or(request.Cycle, name) {
				cycles = append(cycles, b.standing(b.all.inCycle(name), request.Branch))
			}
		}
		return cycles, nil
	})
}

func (b *book) standing(cycle runs, branch string) CycleStanding {
	own := cycle.onBranch(branch)
	latest := own.where(func(r *run) bool { return r.code() == own.latest().code() }).byEnvironment()
	worst := slices.MaxFunc(latest, func(a, b *run) int { return a.outcome().severity() - b.outcome().severity() })
	result := CycleStanding{RunSummary: worst.summary()}
	for _, state := range slices.Backward(own.inLane(worst.lane()).states((*run).place)) {
		if state.outcome() == Failed {
			result.RedSince = new(state.summary())
			result.RedSince.CreatedAt = slices.MinFunc(state.imports, byTime).CreatedAt.Truncate(time.Second)
		} else if state.outcome() == Passed && !state.isRerun() || result.RedSince == nil {
			break
		}
	}
	countFlaky := func(rs runs) int {
		flaky, _ := b.unreliable(newWindow(rs.last(DefaultWindow)))
		return len(flaky)
	}
	if result.Flaky = countFlaky(cycle); len(cycle) > DefaultWindow {
		result.FlakyBefore = new(countFlaky(cycle[:len(cycle)-DefaultWindow]))
	}
	return result
}

// Trouble names the tests that cost a cycle most.
type Trouble struct {
	// Flakiest has the broken tests too. Their histories are of the runs in Columns.
	Flakiest []FlakyTest `json:"flakiest"`
	Total    int         `json:"flakiest_total"`
	Columns  []Column    `json:"columns"`
	Slowest  []SlowTest  `json:"slowest"`
}

// SlowTest is a test's median time in the branch's latest runs.
type SlowTest struct {
	TestName
	Duration float64  `json:"duration_s"`
	Owners   []string `json:"owners,omitempty"`
}

// Trouble finds the flakiest and the slowest tests.
func (s *Service) Trouble(ctx context.Context, request BranchRequest) (Trouble, error) {
	const most = 15
	return read(ctx, s, request.Scope, func(b *book) (result Trouble, err error) {
		cycle, err := b.cycle(request.Cycle)
		if err != nil {
			return result, err
		}
		w, ids, owners := newWindow(cycle.last(DefaultWindow)), b.tests(cycle[0].Cycle), b.owners(cycle[0].Cycle)
		worst := interleave(b.unreliable(w))
		result.Total, result.Columns = len(worst), w.columns()
		for _, u := range lists.First(worst, most) {
			test := u.describe(w, ids[u.test], nil, true)
			test.Ownership = Ownership{Owners: owners[ids[u.test].prefix()]}
			result.Flakiest = append(result.Flakiest, test)
		}
		medians := cycle.onBranch(request.Branch).last(5).medianMillis()
		slowest := slices.SortedFunc(maps.Keys(medians), func(a, b int) int { return cmp.Or(cmp.Compare(medians[b], medians[a]), a-b) })
		for _, test := range lists.First(slowest, most) {
			result.Slowest = append(result.Slowest, SlowTest{ids[test].shown(), seconds(medians[test]), owners[ids[test].prefix()]})
		}
		return result, nil
	})
}

// medianMillis leaves out the tests that took no time.
func (rs runs) medianMillis() map[int]uint32 {
	times := map[int][]uint32{}
	for _, r := range rs {
		for test, millis := range r.millis() {
			if millis > 0 {
				times[test] = append(times[test], millis)
			}
		}
	}
	medians := make(map[int]uint32, len(times))
	for test, all := range times {
		slices.Sort(all)
		medians[test] = all[len(all)/2]
	}
	return medians
}
