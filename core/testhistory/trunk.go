package testhistory

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// IsUsualDefault says whether a branch has a name that default branches have.
func IsUsualDefault(branch string) bool { return branch == "main" || branch == "master" }

// trunks names the default branch, and then what it was called before. Where no run tells it, the bases of other branches stand in.
func (rs runs) trunks() []string {
	rs = rs.where(func(r *run) bool { return r.Branch != "" })
	own := rs.where((*run).isOnTrunk)
	if len(own) == 0 {
		isBase := lists.Set(rs.names(func(r *run) string { return r.BaseBranch }))
		own = rs.where(func(r *run) bool { return !r.isForeign() && isBase[r.Branch] })
	}
	return own.names(func(r *run) string { return r.Branch })
}

// onTrunk returns the runs that say how the default branch stands, if it has any.
func (rs runs) onTrunk() runs {
	if trunks := rs.trunks(); len(trunks) > 0 {
		return rs.onBranch(trunks[0])
	}
	return nil
}

// usualWindow is the latest runs and the default branch's, which busy pull requests would otherwise push out, and any that are given.
func (rs runs) usualWindow(more ...*run) runs {
	isIn := lists.Set(slices.Concat(rs.last(DefaultWindow), rs.onTrunk().last(DefaultWindow), more))
	return rs.where(func(r *run) bool { return isIn[r] })
}
