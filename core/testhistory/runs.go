package testhistory

import (
	"cmp"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// runs is a list of runs, oldest first.
type runs []*run

func (rs runs) where(keep func(*run) bool) runs { return lists.Where(rs, keep) }

// prefer keeps the runs of which the first condition holds that any meets, or else all.
func (rs runs) prefer(conditions ...func(*run) bool) runs {
	for _, keep := range conditions {
		if kept := rs.where(keep); len(kept) > 0 {
			return kept
		}
	}
	return rs
}

func (rs runs) inCycle(cycle string) runs {
	return rs.where(func(r *run) bool { return r.Cycle == cycle })
}

func (rs runs) inBranch(branch string) runs {
	return rs.where(func(r *run) bool { return r.Branch == branch })
}

func (rs runs) withCode(code string) runs {
	return rs.where(func(r *run) bool { return r.code() == code })
}

func (rs runs) inLane(l lane) runs { return rs.where(func(r *run) bool { return r.lane() == l }) }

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
func (rs runs) names(field func(*run) string) []string {
	return lists.Map(latestOfEach(rs, field).newestFirst(), field)
}

func cycleOf(r *run) string       { return r.Cycle }
func idOf(r *run) string          { return r.ID }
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

// ofBranch takes any spelling of a branch, in the question and in the runs.
func (rs runs) ofBranch(name string) (runs, error) {
	return rs.having("branch", BranchName(name), func(r *run) string { return BranchName(r.Branch) })
}

func (rs runs) imports() (imports []*Header) {
	for _, r := range rs {
		imports = append(imports, r.imports...)
	}
	return imports
}

// state folds runs of one code and environment.
func (rs runs) state() *run {
	if len(rs) == 1 {
		return rs[0]
	}
	latest := slices.MaxFunc(rs, func(a, b *run) int { return byTime(a.Header, b.Header) })
	return &run{Header: latest.Header, ID: latest.ID, imports: rs.imports(), members: rs, position: latest.position, db: latest.db}
}

// place is what the runs of one state share.
type place struct {
	lane
	code string
}

func (r *run) place() place { return place{r.lane(), r.code()} }

// states folds the runs that share a place. Each state stands where its last run did.
func (rs runs) states(placeOf func(*run) place) (states runs) {
	for _, members := range lists.GroupBy(rs.newestFirst(), placeOf) {
		slices.Reverse(members)
		states = append(states, members.state())
	}
	slices.Reverse(states)
	return states
}

// byEnvironment folds runs of one code.
func (rs runs) byEnvironment() runs {
	states := rs.states(func(r *run) place { return place{lane: lane{environment: r.Environment}} })
	slices.SortFunc(states, func(a, b *run) int { return cmp.Compare(a.Environment, b.Environment) })
	return states
}
