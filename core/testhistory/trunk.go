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

// ownOrTrusted keeps the branch's runs. Where it has none, those of the project's other branches stand in, before any fork's.
func (rs runs) ownOrTrusted(branch string) runs {
	return rs.prefer(func(r *run) bool { return r.Branch == branch }, func(r *run) bool { return !r.isForeign() })
}

// preferringCI drops the runs by hand of code that CI has tested, as a slip or a lack on one laptop says nothing about a commit.
// One that names a cycle or an environment which CI did not run stays. A stranger's CI speaks only for its own branch.
func (rs runs) preferringCI() runs {
	ofCI := map[string]runs{}
	for _, r := range rs.where((*run).isOfCI) {
		ofCI[r.code()] = append(ofCI[r.code()], r)
	}
	return rs.where(func(r *run) bool {
		return r.isOfCI() || !slices.ContainsFunc(ofCI[r.code()], func(ci *run) bool {
			return (r.Cycle == DefaultCycle || r.Cycle == ci.Cycle) && (r.Environment == "" || r.Environment == ci.Environment) &&
				(r.Branch == ci.Branch || !ci.isForeign())
		})
	})
}

// onBranch returns the runs that say how a branch stands, which work in progress on a laptop does not.
func (rs runs) onBranch(branch string) runs {
	rs = rs.ownOrTrusted(branch).prefer((*run).isCommitted)
	return rs.inBranch(rs.latest().Branch).preferringCI().upToCI(func(*run) bool { return false })
}

// upToCI drops a base branch's runs of commits after the CI's latest, as a laptop may never push those. The asker's own stay.
func (rs runs) upToCI(isOwn func(*run) bool) runs {
	ci := rs.where((*run).isOfCI).latest()
	if ci == nil || ci.Commit == "" {
		return rs
	}
	return rs.where(func(r *run) bool { return r.position <= ci.position || r.isOnBranch() || isOwn(r) })
}
