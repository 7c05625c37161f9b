package testhistory

import (
	"cmp"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// baseline lists the states that a run's failures are new against, nearest first. Each test takes its last known result.
type baseline runs

const maxBaseline = 50

// statesBefore returns the committed states at or before a commit. Those of the branch come first among a commit's.
func (b *book) statesBefore(r *run, commit, branch string) runs {
	isBefore := b.lineage.upFrom(commit)
	found := b.statesBeside(r).where(func(s *run) bool { return s.Tree == "" && !s.isForeign() && isBefore(s) }).newestFirst()
	slices.SortStableFunc(found, func(x, y *run) int {
		return cmp.Or(cmp.Compare(y.position, x.position), falseFirst(x.Branch != branch, y.Branch != branch))
	})
	return found
}

// statesBeside returns the states of the run's cycle that have tests, but for its own.
func (b *book) statesBeside(r *run) runs {
	return b.states(r.Cycle).where(func(s *run) bool {
		return slices.ContainsFunc(s.imports, (*Header).hasTests) && (s.Branch != r.Branch || s.code() != r.code())
	})
}

// baselineOf follows git as far as it is known, and then the order of the base branch, or failing that of the run's own.
func (b *book) baselineOf(r *run) baseline {
	branch, start := r.Branch, r.Commit
	if r.isOnBranch() {
		branch, start = r.BaseBranch, cmp.Or(r.Fork, r.Commit)
	}
	found := b.statesBefore(r, start, branch).where(func(s *run) bool {
		if r.isOnBranch() {
			return r.Fork != "" || s.Branch == branch
		}
		return s.code() != r.code()
	})
	isListed, isAfter, place := lists.Set(found), b.lineage.downFrom(start), r.position
	earlier := b.statesBeside(r).where(func(s *run) bool {
		if len(found) > 0 {
			return !isListed[s] && s.position < found.latest().position
		}
		return s.position < place || (s.position == place || s.Branch != r.Branch) && s.CreatedAt.Before(r.CreatedAt)
	}).newestFirst()
	found = append(found, earlier.where(func(s *run) bool { return s.Branch == branch && s.Tree == "" && !isAfter(s) })...)
	if len(found) == 0 {
		found = earlier.inBranch(r.Branch)
	}
	if len(found) == 0 && r.Tree == "" {
		found = b.all.inCycle(r.Cycle).inLane(r.lane()).where(func(other *run) bool {
			return other.code() == r.code() && other.CreatedAt.Before(r.CreatedAt) && other.ID != r.ID && other.counts().Total > 0
		}).newestFirst()
	}
	return found.preferring(r.Environment)
}

func (rs runs) preferring(environment string) baseline {
	slices.SortStableFunc(rs, func(a, b *run) int { return falseFirst(a.Environment != environment, b.Environment != environment) })
	return baseline(lists.First(rs, maxBaseline))
}

// lastKnown returns the nearest state that has a result for the test, or nil. A filter makes runners skip what it leaves out.
func (base baseline) lastKnown(test int) *run {
	for _, s := range base {
		if marks := s.marks(); marks.ran(test) || marks.skipped(test) && s.isWhole() {
			return s
		}
	}
	return nil
}

// lastMarks are those of lastKnown, or none.
func (base baseline) lastMarks(test int) marks {
	if s := base.lastKnown(test); s != nil {
		return s.marks()
	}
	return nil
}

// lacksSkipOf says whether a run skipped a test that was not skipped at its last known result.
func (base baseline) lacksSkipOf(r *run) bool {
	return r.marks().any(func(test int) bool { return r.marks().skipped(test) && !base.lastMarks(test).skipped(test) })
}

// isNew says whether a test that fails now did not before. It is nil where no state can tell.
// A package or suite is in a state only while it fails.
func (base baseline) isNew(test int, isSynthetic bool) *bool {
	if isSynthetic {
		base = base.untilWhole()
	}
	if last := base.lastMarks(test); last != nil || slices.ContainsFunc(base, (*run).isWhole) {
		return new(!last.fails(test))
	}
	return nil
}

// untilWhole ends with the first whole state.
func (base baseline) untilWhole() baseline {
	if i := slices.IndexFunc(base, (*run).isWhole); i >= 0 {
		return base[:i+1]
	}
	return base
}

// expects says whether a test was still there when the baseline last knew.
func (base baseline) expects(test int) bool {
	last := base.lastKnown(test)
	return last != nil && last.marks().ran(test) && !last.failures()[test].Synthetic
}
