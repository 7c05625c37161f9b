package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Lineage returns when a commit was made, and up to limit of its first parents, nearest first.
// It reads the commits' own text, so in a shallow clone the list ends with one that the clone lacks.
func (r *Repo) Lineage(ctx context.Context, commit string, limit int) (committed time.Time, parents []string, err error) {
	output, err := r.git.output(ctx, "rev-list", "--header", "--first-parent", "--max-count="+strconv.Itoa(limit), "--end-of-options", commit, "--")
	for i, record := range records(output) {
		header, _, _ := strings.Cut(record, "\n\n")
		if _, rest, hasParent := strings.Cut(header, "\nparent "); hasParent {
			parent, _, _ := strings.Cut(rest, "\n")
			parents = append(parents, parent)
		}
		if _, committer, _ := strings.Cut(header, "\ncommitter "); i == 0 {
			_, stamp, _ := strings.Cut(committer, "> ")
			stamp, _, _ = strings.Cut(stamp, " ")
			if seconds, err := strconv.ParseInt(stamp, 10, 34); err == nil {
				committed = time.Unix(seconds, 0).UTC()
			}
		}
	}
	return committed, parents, err
}

// Paths lists the files that the index holds.
func (r *Repo) Paths(ctx context.Context) ([]string, error) {
	output, err := r.git.output(ctx, "ls-files", "-z")
	return records(output), err
}

// PathsAt lists the files of a commit.
func (r *Repo) PathsAt(ctx context.Context, commit string) ([]string, error) {
	output, err := r.git.output(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "--end-of-options", commit)
	return records(output), err
}

// Tips returns the commit of each full ref name, or "" where there is no such ref.
func (r *Repo) Tips(ctx context.Context, refs ...string) []string {
	tips := make([]string, len(refs))
	output, _ := r.git.output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, refs...)...)
	for line := range strings.SplitSeq(output, "\n") {
		name, commit, _ := strings.Cut(line, " ")
		if i := slices.Index(refs, name); i >= 0 {
			tips[i] = commit
		}
	}
	return tips
}

// Recent lists the newest commits that a ref or a reflog leads to.
func (r *Repo) Recent(ctx context.Context) []string {
	output, _ := r.git.output(ctx, "rev-list", "--max-count=5000", "--all", "--reflog", "--")
	return strings.Fields(output)
}

// Life is what a branch's reflog tells of it.
type Life struct {
	FormerNames []string
	// Commits are all that it has had of its own, and the one from which it was made. They are known only if that is on the default branch:
	// one that was made from another copy of itself, as in a fresh clone, has had more.
	Commits []string
}

// LifeOf reads a branch's reflog.
func (r *Repo) LifeOf(ctx context.Context, branch string) (life Life) {
	output, _ := r.git.output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/heads/"+branch, "--")
	var tips []string
	var commit, event string
	for line := range strings.Lines(output) {
		commit, event, _ = strings.Cut(line, " ")
		if renaming, found := strings.CutPrefix(event, "Branch: renamed refs/heads/"); found {
			name, _, _ := strings.Cut(renaming, " ")
			life.FormerNames = append(life.FormerNames, name)
		}
		tips = append(tips, commit)
	}
	copies, _ := r.defaultCopies(ctx)
	holdsStart := func(c branchCopy) bool {
		base, _ := r.MergeBase(ctx, c.Commit, commit)
		return base == commit
	}
	isItself := func(c branchCopy) bool { return strings.HasSuffix("/"+c.Name, "/"+branch) }
	if strings.HasPrefix(event, "branch: Created from") && !slices.ContainsFunc(copies, isItself) && slices.ContainsFunc(copies, holdsStart) {
		if own, err := r.git.output(ctx, slices.Concat([]string{"rev-list", "^" + commit}, tips, []string{"--"})...); err == nil {
			life.Commits = append(strings.Fields(own), tips...)
		}
	}
	return life
}

// CopiesAhead lists the remotes' copies of a local branch that have commits which it lacks.
func (r *Repo) CopiesAhead(ctx context.Context, branch string) (copies []Ref) {
	output, _ := r.git.output(ctx, "for-each-ref", "--format=%(refname:short) %(objectname)", "--no-merged=refs/heads/"+branch, "refs/remotes/*/"+branch)
	for line := range strings.Lines(output) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		copies = append(copies, Ref{Name: name, Commit: commit})
	}
	return copies
}

// NewestTip is a local branch's commit, or that of a copy on origin or upstream which it only lags. A copy that holds head,
// which the branch does not, is the work itself.
func (r *Repo) NewestTip(ctx context.Context, branch Ref, head string) string {
	holds := func(tip, commit string) bool {
		_, err := r.git.output(ctx, "merge-base", "--is-ancestor", commit, tip)
		return err == nil
	}
	name, tip := strings.TrimPrefix(branch.Name, "refs/heads/"), branch.Commit
	for _, ahead := range r.CopiesAhead(ctx, name) {
		isTrusted := ahead.Name == "origin/"+name || ahead.Name == "upstream/"+name
		if isTrusted && holds(ahead.Commit, tip) && (!holds(ahead.Commit, head) || holds(branch.Commit, head)) {
			tip = ahead.Commit
		}
	}
	return tip
}

// HasSeveralBranches says whether there is more than one local branch.
func (r *Repo) HasSeveralBranches(ctx context.Context) bool {
	output, _ := r.git.output(ctx, "for-each-ref", "--count=2", "--format=%(refname)", "refs/heads")
	return len(strings.Fields(output)) > 1
}
