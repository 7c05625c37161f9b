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

// FormerNames lists what a branch was called before, as far as its reflog tells.
func (r *Repo) FormerNames(ctx context.Context, branch string) (names []string) {
	output, _ := r.git.output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "refs/heads/"+branch, "--")
	for line := range strings.Lines(output) {
		if renaming, found := strings.CutPrefix(line, "Branch: renamed refs/heads/"); found {
			name, _, _ := strings.Cut(renaming, " ")
			names = append(names, name)
		}
	}
	return names
}

// HasSeveralBranches says whether there is more than one local branch.
func (r *Repo) HasSeveralBranches(ctx context.Context) bool {
	output, _ := r.git.output(ctx, "for-each-ref", "--count=2", "--format=%(refname)", "refs/heads")
	return len(strings.Fields(output)) > 1
}
