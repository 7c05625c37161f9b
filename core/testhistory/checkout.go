package testhistory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/core/config"
)

// Checkout is what only a clone knows of the code that a request is about.
type Checkout struct {
	Commit string `json:"commit,omitempty"`
	// Merge is the commit that is checked out in its place, as a pull request's merge is.
	Merge string `json:"merge,omitempty"`
	// Tree is the digest of the uncommitted work, if any.
	Tree      string   `json:"tree,omitempty"`
	Branch    string   `json:"branch,omitempty"`
	Ancestors Ancestry `json:"ancestors,omitempty"`
	// Quarantine is the base branch's. The note says where that is not the one in the working tree.
	Quarantine     []config.Quarantine `json:"quarantine,omitempty"`
	QuarantineNote string              `json:"quarantine_note,omitempty"`
	// LeftOut are the keys of an earlier reply's Unrun tests that are still in the source.
	LeftOut []string `json:"left_out,omitempty"`
	// ByHand says that the asker is in a clone outside CI, where a run that has just failed must show.
	ByHand bool `json:"by_hand,omitempty"`
	// NoClone says that the asker cannot read the quarantine.
	NoClone bool `json:"-"`
}

// askedAncestors is how far back a query tells the order of commits.
const askedAncestors = 200

// head describes the checked-out commit, or the CI's, but not the edits on top of it.
func (p *project) head(ctx context.Context) *Checkout {
	at := &Checkout{ByHand: !p.ci.isCI}
	var asking sync.WaitGroup
	asking.Go(func() { at.Branch = p.branch(ctx, "") })
	asking.Go(func() { _, at.Ancestors = p.ancestry(ctx, cmp.Or(p.ci.commit, "HEAD"), askedAncestors) })
	at.Merge = p.resolve(ctx, "HEAD")
	at.Commit = cmp.Or(p.commit(ctx, p.ci.commit), at.Merge)
	asking.Wait()
	return at
}

// asked describes the code that a request names, or with none named the working tree.
func (p *project) asked(ctx context.Context, branch, commit string) *Checkout {
	if commit != "" || branch != "" && branch != p.branch(ctx, "") {
		at := &Checkout{Branch: cmp.Or(branch, p.branch(ctx, "")), Commit: commit, ByHand: !p.ci.isCI}
		if commit == "" {
			at.Commit = p.tip(ctx, branch)
		}
		_, at.Ancestors = p.ancestry(ctx, at.Commit, askedAncestors)
		return at
	}
	var tree string
	var asking sync.WaitGroup
	if p.ci.commit == "" {
		asking.Go(func() { _, tree = p.checkedOut(ctx) })
	}
	at := p.head(ctx)
	asking.Wait()
	at.Tree = tree
	return at
}

// quarantine reads the base branch's list, so that no branch can excuse its own failures.
// On the base branch itself, and in a repository with no origin and one branch, that is the working tree's.
func (p *project) quarantine(ctx context.Context, givenBase string) (entries []config.Quarantine, note string, err error) {
	own, ownErr := config.ReadRepository(p.root)
	base := p.baseBranch(ctx, givenBase)
	isLone := base == "" && !p.ci.isCI && p.ownName == p.folderName && (p.repo == nil || !p.repo.HasSeveralBranches(ctx))
	if isLone || base != "" && p.branch(ctx, "") == base {
		return own.Quarantine, "", ownErr
	}
	var commit string
	if base == p.ci.baseBranch {
		commit = p.resolve(ctx, p.ci.baseCommit)
	}
	if commit == "" {
		commit = p.tip(ctx, base)
	}
	settings, err := p.settingsAt(ctx, commit, base)
	switch {
	case !slices.ContainsFunc(own.Quarantine, func(entry config.Quarantine) bool { return !slices.Contains(settings.Quarantine, entry) }):
	case commit != "":
		note = fmt.Sprintf("the quarantine is that of %s: entries that only this branch has do not count yet", base)
	case base == "":
		note = "nothing is quarantined, as the base branch is not known; name it with --base-branch"
	default:
		note = fmt.Sprintf("nothing is quarantined, as this clone lacks the base branch; run `git fetch --depth=1 origin %s:refs/remotes/origin/%[1]s`", base)
	}
	return settings.Quarantine, cut(note), err
}

// settingsAt are empty where there is no commit, or it has none.
func (p *project) settingsAt(ctx context.Context, commit, branch string) (settings config.Repository, err error) {
	if commit == "" {
		return settings, nil
	}
	text, err := p.repo.ReadFile(ctx, commit, config.RepositoryFile)
	if err != nil || text == nil {
		return settings, err
	}
	return config.ParseRepository(config.RepositoryFile+" on "+branch, text)
}

// withQuarantine adds the base branch's quarantine to the checkout, which is described meanwhile.
func (p *project) withQuarantine(ctx context.Context, baseBranch string, describe func(context.Context) *Checkout) (at *Checkout, err error) {
	var asking sync.WaitGroup
	asking.Go(func() { at = describe(ctx) })
	entries, note, err := p.quarantine(ctx, baseBranch)
	asking.Wait()
	if at.Quarantine, at.QuarantineNote = entries, note; err != nil {
		err = fmt.Errorf("cannot tell which tests are quarantined: %w", err)
	}
	return at, err
}
