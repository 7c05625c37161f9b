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
	if p.repo != nil {
		at.Merge, _ = p.repo.Commit(ctx, "HEAD") // There is none before the first commit.
	}
	at.Commit = cmp.Or(p.commit(ctx, p.ci.commit), at.Merge)
	asking.Wait()
	return at
}

// asked describes the code that a request names, or with none named the working tree.
func (p *project) asked(ctx context.Context, branch, commit string) *Checkout {
	if commit != "" || branch != "" && branch != p.branch(ctx, "") {
		at := &Checkout{Branch: p.branch(ctx, ""), Commit: commit, ByHand: !p.ci.isCI}
		if at.Branch = cmp.Or(branch, at.Branch); commit == "" {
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

// tip returns the later of the local and the remote branch's commits, or "" where the clone has neither.
func (p *project) tip(ctx context.Context, branch string) string {
	if p.repo == nil || branch == "" {
		return ""
	}
	tips := p.repo.Tips(ctx, "refs/remotes/origin/"+branch, "refs/heads/"+branch)
	remote, local := tips[0], tips[1]
	if remote != "" && local != "" {
		if common, _ := p.repo.MergeBase(ctx, remote, local); common == remote {
			return local
		}
	}
	return cmp.Or(remote, local)
}

// quarantine reads the base branch's list, so that no branch can excuse its own failures.
// On the base branch itself, and in a repository with no origin and one branch, that is the working tree's.
func (p *project) quarantine(ctx context.Context, givenBase string) (entries []config.Quarantine, note string, err error) {
	own, ownErr := config.ReadRepository(p.root)
	base := p.baseBranch(ctx, givenBase)
	isLone := base == "" && !p.ci.isCI && p.ownName == p.folderName && (p.repo == nil || !p.repo.HasSeveralBranches(ctx))
	if isLone || base != "" && p.branch(ctx, "") == base {
		return own.Quarantine, "", wrapQuarantine(ownErr)
	}
	text, found, err := p.settingsAtBase(ctx, base)
	var settings config.Repository
	if err == nil && text != nil {
		settings, err = config.ParseRepository(config.RepositoryFile+" on "+base, text)
	}
	switch {
	case !slices.ContainsFunc(own.Quarantine, func(entry config.Quarantine) bool { return !slices.Contains(settings.Quarantine, entry) }):
	case found:
		note = fmt.Sprintf("the quarantine is that of %s: entries that only this branch has do not count yet", base)
	case base == "":
		note = "nothing is quarantined, as the base branch is not known; name it with --base-branch"
	default:
		note = fmt.Sprintf("nothing is quarantined, as this clone lacks the base branch; run `git fetch --depth=1 origin %s:refs/remotes/origin/%[1]s`", base)
	}
	return settings.Quarantine, cut(note), wrapQuarantine(err)
}

// settingsAtBase takes the commit that the CI names, if the clone has it, else the base branch's tip.
func (p *project) settingsAtBase(ctx context.Context, base string) (text []byte, found bool, err error) {
	if p.repo == nil {
		return nil, false, nil
	}
	var commit string
	if p.ci.baseCommit != "" && base == p.ci.baseBranch {
		commit, _ = p.repo.Commit(ctx, p.ci.baseCommit)
	}
	if commit == "" {
		commit = p.tip(ctx, base)
	}
	if commit == "" {
		return nil, false, nil
	}
	text, err = p.repo.ReadFile(ctx, commit, config.RepositoryFile)
	return text, true, err
}

func wrapQuarantine(err error) error {
	if err != nil {
		return fmt.Errorf("cannot tell which tests are quarantined: %w", err)
	}
	return nil
}
