package testhistory

import (
	"cmp"
	"context"
	"slices"
)

// isOnBranch says whether the run is of work that has left its base branch.
func (r *run) isOnBranch() bool { return r.BaseBranch != "" && r.Branch != r.BaseBranch }

// baseline returns the run of the cycle that r's failures are new against, or nil.
func (p *project) baseline(ctx context.Context, cycle runs, r *run) *run {
	hasTests := func(other *run) bool { return other != r && other.Counts.Total > 0 }
	earlier := cycle.upTo(r).where(hasTests)
	if r.isOnBranch() {
		onBase := func(other *run) bool { return other.Branch == r.BaseBranch && other.Tree == "" }
		if candidates := cycle.where(hasTests).where(onBase); len(candidates) > 0 {
			fork := r.Fork
			if fork == "" {
				fork = p.fork(ctx, r.Commit, r.BaseBranch)
			}
			found, gitKnows := p.nearest(ctx, candidates, fork, r.Environment)
			if !gitKnows {
				found = earlier.where(onBase).latestPreferring(r.Environment)
			}
			if found != nil {
				return found
			}
		}
	}
	return earlier.where(func(other *run) bool { return other.Branch == r.Branch }).latestPreferring(r.Environment)
}

// nearest returns the candidate at commit or nearest before it, of the same environment first.
func (p *project) nearest(ctx context.Context, candidates runs, commit, environment string) (found *run, gitKnows bool) {
	at := candidates.where(func(r *run) bool { return commit != "" && r.Commit == commit }).latestPreferring(environment)
	if at != nil && at.Environment == environment {
		return at, true
	}
	distances := map[string]int{}
	for distance, ancestor := range p.ancestors(ctx, commit) {
		distances[ancestor] = distance + 1
	}
	before := candidates.where(func(r *run) bool { return distances[r.Commit] > 0 })
	slices.SortStableFunc(before, func(a, b *run) int { return cmp.Compare(distances[b.Commit], distances[a.Commit]) })
	found = cmp.Or(before.latestPreferring(environment), at)
	return found, found != nil || len(distances) > 0 && !p.repo.Shallow
}

func (rs runs) latestPreferring(environment string) *run {
	return cmp.Or(rs.where(func(r *run) bool { return r.Environment == environment }).latest(), rs.latest())
}
