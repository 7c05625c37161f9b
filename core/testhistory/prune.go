package testhistory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// PruneRequest asks to remove the runs from before a time that are not among the latest Keep of their cycle, or of its default branch.
type PruneRequest struct {
	CycleScope
	Before time.Time `json:"before,omitzero"`
	Keep   *int      `json:"keep,omitempty"`
	DryRun bool      `json:"dry_run,omitempty"`
	// OlderThan is for the Client, which sends it as Before: a date has no unit to mistake.
	OlderThan time.Duration `json:"-"`
}

// Pruned counts runs.
type Pruned struct {
	Removed int  `json:"removed"`
	Kept    int  `json:"kept"`
	DryRun  bool `json:"dry_run,omitempty"`
}

// Prune removes old runs from a cycle, or with none named from all. Causes stay.
func (s *Service) Prune(ctx context.Context, request PruneRequest) (Pruned, error) {
	result, keep := Pruned{DryRun: request.DryRun}, *cmp.Or(request.Keep, new(0))
	if request.Keep == nil && request.Before.IsZero() {
		return result, fault.Errorf("nothing says which runs to remove; give a time in the past, a number to keep or both")
	}
	if keep < 0 || request.Before.After(s.now()) {
		return result, fault.Errorf("the time may not be in the future, nor the number of runs to keep negative")
	}
	err := s.update(ctx, request.Project, func(db *records) error {
		b := db.book(request.Scope, db.headers())
		if len(b.all) == 0 {
			return nil
		}
		chosen, err := b.recent.having("cycle", request.Cycle, cycleOf)
		trunks := b.all.trunks()
		for _, name := range chosen.names(cycleOf) {
			cycle := chosen.inCycle(name)
			wanted := cycle.where(func(r *run) bool { return !request.Before.IsZero() && !r.CreatedAt.Before(request.Before) })
			for _, trunk := range trunks {
				wanted = append(wanted, b.all.inCycle(name).onBranch(trunk).inBranch(trunk).last(keep)...)
			}
			removed, kept := cycle.split(append(wanted, cycle.last(keep)...))
			result.Removed, result.Kept = result.Removed+len(removed), result.Kept+len(kept)
			if len(removed) > 0 && !request.DryRun {
				for _, h := range removed.imports() {
					db.remove(h)
				}
				db.forgetUnusedTests(name, kept.imports())
			}
		}
		return err
	})
	return result, err
}

// split removes the runs that are not wanted, but for the failed ones without which code that keeps a run would no longer fail.
func (rs runs) split(wanted runs) (removed, kept runs) {
	isKept := lists.Set(wanted)
	fails := func(some runs) bool { return slices.ContainsFunc(some.byEnvironment(), (*run).hasFailed) }
	for _, ofCode := range lists.GroupBy(rs, func(r *run) [2]string { return [2]string{r.Branch, r.code()} }) {
		if left := ofCode.where(func(r *run) bool { return isKept[r] }); len(left) > 0 && len(left) < len(ofCode) && fails(ofCode) && !fails(left) {
			maps.Copy(isKept, lists.Set(ofCode.where((*run).hasFailed)))
		}
	}
	return rs.where(func(r *run) bool { return !isKept[r] }), rs.where(func(r *run) bool { return isKept[r] })
}

// forgetUnusedTests drops the tests that none of a cycle's runs has, and renumbers the rest.
func (db *records) forgetUnusedTests(cycle string, kept []*Header) {
	ids := db.tests(cycle)
	isUsed := make([]bool, len(ids))
	for _, h := range kept {
		for test, mark := range db.marks(h) {
			isUsed[test] = isUsed[test] || mark != 0
		}
	}
	var used []identity
	numbers := make([]int, len(ids))
	for test, id := range ids {
		if isUsed[test] {
			numbers[test], used = len(used), append(used, id)
		}
	}
	if len(used) == len(ids) {
		return
	}
	for _, key := range db.keys(testsKey(cycle)) {
		db.note(db.tx.Delete(db.prefix + key))
	}
	db.addTests(cycle, used, 0)
	for _, h := range kept {
		db.save(h, db.results(h).renumbered(numbers), db.files(h))
	}
}
