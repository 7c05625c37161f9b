package team

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// certainty is how well a run tells the default branch.
type certainty int

const (
	anyBranch certainty = iota + 1 // A clone that knows no base branch may well be on the default one.
	anothersBase
	usualName
	ownBase
)

// learn takes the default branch from a trusted run, unless an earlier one told it better.
func (p *projectEntry) learn(h *testhistory.Header) {
	trunk, sure := cmp.Or(h.BaseBranch, h.Branch), anyBranch
	switch {
	case h.Untrusted || trunk == "":
		return
	case h.Branch == h.BaseBranch:
		sure = ownBase
	case h.BaseBranch != "":
		sure = anothersBase
	case testhistory.IsUsualDefault(trunk):
		sure = usualName
	}
	// After a rename, a late upload or a stale clone must not bring the former name back.
	isNews := h.CommittedAt.After(p.AsOf) || !slices.Contains(p.Protected, trunk) && (h.CommittedAt.IsZero() || h.CommittedAt.Equal(p.AsOf))
	if p.weigh(h, trunk, sure) || sure == ownBase && isNews {
		p.DefaultBranch, p.Certainty = trunk, sure
	}
	if sure == ownBase && h.CommittedAt.After(p.AsOf) && h.CommittedAt.Before(time.Now()) {
		p.AsOf = h.CommittedAt
	}
	if trunk == p.DefaultBranch && !slices.Contains(p.Protected, trunk) {
		p.Protected = append(p.Protected, trunk)
	}
}

// weigh says whether a run's guess beats the earlier ones. A base may be a backport's or a stacked request's,
// so among unusual names the one that most runs gave stands.
func (p *projectEntry) weigh(h *testhistory.Header, trunk string, sure certainty) bool {
	if max(sure, p.Certainty) >= usualName || testhistory.IsUsualDefault(trunk) || testhistory.IsUsualDefault(p.DefaultBranch) {
		return sure > p.Certainty
	}
	if p.Votes == nil || p.Certainty == anyBranch && h.Branch == p.DefaultBranch && sure == anothersBase {
		p.Votes = map[string]int{} // A branch that was only guessed turns out to have a base.
	}
	if sure == anothersBase || p.Votes[trunk] > 0 || p.DefaultBranch == "" {
		p.Votes[trunk]++
	}
	return p.Votes[trunk] > p.Votes[p.DefaultBranch] || trunk == p.DefaultBranch && sure > p.Certainty
}

// admit refuses a contributor's write to a branch that is, may be or reads as the default one.
func (p *projectEntry) admit(branch string) error {
	branch, _, _ = strings.Cut(testhistory.BranchName(strings.TrimSpace(branch)), " ")
	if testhistory.IsUsualDefault(branch) || slices.Contains(p.Protected, branch) {
		return fault.Errorf("%w: a contributor cannot write to the default branch %q; use a writer's token there", ErrForbidden, branch)
	}
	return nil
}

// admitRun is admit for a contributor's run, which it gives the default branch as its base where it names none.
func (p *projectEntry) admitRun(upload testhistory.Upload) error {
	if len(upload.Archives) > 0 || upload.Recording == nil {
		return fault.Errorf("%w: a contributor cannot merge exported history; use a writer's token", ErrForbidden)
	}
	h := &upload.Recording.Header
	if h.Branch == "" || h.Branch == h.BaseBranch {
		return fault.Errorf("%w: a contributor cannot write to the default branch, or to none; name the work's own with --branch", ErrForbidden)
	}
	h.BaseBranch = cmp.Or(h.BaseBranch, p.DefaultBranch)
	return p.admit(h.Branch)
}
