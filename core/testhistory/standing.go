package testhistory

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// BranchRequest asks about a branch. Where that has no run in a cycle, the latest run's branch stands in.
type BranchRequest struct {
	CycleScope
	Branch string `json:"branch,omitempty"`
}

// Verdict is a state's summary, with what the quarantine makes of it.
type Verdict struct {
	RunSummary
	// Gate is set where the quarantine excuses every failure. It is the outcome without them, up to the day GateThrough, if that is set.
	Gate        Outcome `json:"gate,omitempty"`
	GateThrough string  `json:"gate_through,omitempty"`
}

// CycleStanding is the state of a branch's latest commit, in its worst environment.
type CycleStanding struct {
	Verdict
	// Failing has each environment with failures, where the commit was tested in several.
	Failing []Verdict `json:"failing_environments,omitempty"`
	// RedSince is the first of the failed states that lead up to it, in any environment.
	RedSince *RunSummary `json:"red_since,omitempty"`
	// OrEarlier says that no pass is recorded before that in its environment, as when older runs were removed.
	OrEarlier bool `json:"red_since_or_earlier,omitempty"`
	// Flaky counts the flaky tests in the cycle's window. Growth is by how many that exceeds what it was a window ago,
	// or halfway through a history of less than two.
	Flaky  int `json:"flaky"`
	Growth int `json:"flaky_growth"`
}

// Excused is the state of a branch that fails only quarantined tests.
const Excused Outcome = "quarantined"

// State is the outcome today, with the quarantined failures aside.
func (c Verdict) State() Outcome {
	switch {
	case c.Gate == "" || hasExpired(c.GateThrough, time.Now()):
		return c.Outcome
	case c.Gate == Passed:
		return Excused
	}
	return c.Gate
}

// Shown lists the environments that account for the state: each one that is red today, or else the worst.
func (c CycleStanding) Shown() []Verdict {
	if red := lists.Where(c.Failing, func(v Verdict) bool { return v.State() == Failed }); len(red) > 0 {
		return red
	}
	return []Verdict{c.Verdict}
}

// Standing says of each cycle whether the branch is red, and since when.
func (s *Service) Standing(ctx context.Context, request BranchRequest) ([]CycleStanding, error) {
	return read(ctx, s, request.Scope, func(b *book) (cycles []CycleStanding, _ error) {
		holding, _ := b.quarantine()
		for _, name := range b.all.names(cycleOf) {
			if name == cmp.Or(request.Cycle, name) {
				cycles = append(cycles, b.standing(b.all.inCycle(name), request.Branch, holding))
			}
		}
		return cycles, nil
	})
}

func (b *book) standing(cycle runs, branch string, holding quarantine) CycleStanding {
	own := cycle.onBranch(branch)
	latest := own.withCode(own.latest().code()).byEnvironment()
	var result CycleStanding
	gate := trial{book: b, states: latest, isGate: true}
	for _, state := range latest {
		if summary, _ := gate.summary(state); summary.Outcome.severity() > result.Outcome.severity() {
			result.RunSummary = summary
		}
		if own := (Verdict{RunSummary: state.summary()}); own.Outcome == Failed && len(latest) > 1 {
			own.excuse(trial{book: b, states: runs{state}}, holding)
			result.Failing = append(result.Failing, own)
		}
	}
	result.excuse(gate, holding)
	if first, hasPassed := own.where(b.lineage.mayLeadTo(result.Commit)).states((*run).place).redSince(holding); first != nil {
		result.RedSince, result.OrEarlier = new(first.summary()), !hasPassed
		result.RedSince.CreatedAt = slices.MinFunc(first.imports, byTime).CreatedAt.Truncate(time.Second)
	}
	countFlaky := func(rs runs) int {
		flaky, _ := b.unreliable(rs.window(0))
		return len(flaky)
	}
	result.Flaky = countFlaky(cycle)
	result.Growth = result.Flaky - countFlaky(cycle[:len(cycle)-min(DefaultWindow, len(cycle)/2)])
	return result
}

// excuse judges the states as the gate does. A standing is stored, so it notes the last day on which the entries suffice.
func (c *Verdict) excuse(gate trial, holding quarantine) {
	if c.Outcome != Failed || len(holding) == 0 {
		return
	}
	block, _ := gate.weigh(holding)
	if c.RunSummary = block.Run; block.Gate == Failed {
		return
	}
	days := lists.Map(holding, func(entry config.Quarantine) string { return entry.Expires })
	days = slices.DeleteFunc(slices.Sorted(slices.Values(days)), func(day string) bool { return day == "" })
	last := sort.Search(len(days), func(i int) bool {
		then, _ := gate.weigh(lists.Where(holding, func(entry config.Quarantine) bool { return entry.Expires == "" || entry.Expires > days[i] }))
		return then.Gate == Failed
	})
	c.Gate, c.GateThrough = block.Gate, append(days, "")[last]
}

// redSince is the first of the failed states that the list ends with, or nil. In an environment only a whole pass ends their series,
// and another environment's failure of the commit before carries it on.
func (rs runs) redSince(holding quarantine) (first *run, hasPassed bool) {
	isRed, adjoins := map[string]bool{}, true
	for _, ofCode := range lists.GroupBy(rs.newestFirst(), (*run).code) {
		for _, state := range ofCode.where(func(s *run) bool { return adjoins || isRed[s.Environment] }) {
			excused := holding.excuses(state)
			if state.hasFailed() && (excused == 0 || state.outcomeExcusing(excused) == Failed) {
				first, isRed[state.Environment] = state, true
			} else if state.outcomeExcusing(excused) == Passed && !state.isRerun() && state.counts().Ran() > 0 {
				delete(isRed, state.Environment)
			}
		}
		if adjoins = slices.Contains(ofCode, first); len(isRed) == 0 {
			return first, true
		}
	}
	return first, first == nil || !isRed[first.Environment]
}
