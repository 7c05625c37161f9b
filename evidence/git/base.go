package git

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// DefaultBranch is what origin/HEAD points to, such as origin/main, or else main or master.
// It is the zero Ref where there is none of them.
func (r *Repo) DefaultBranch(ctx context.Context) (Ref, error) {
	copies, err := r.defaultCopies(ctx)
	if len(copies) == 0 {
		return Ref{}, err
	}
	return copies[0].Ref, err
}

// branchCopy is the default branch as this repository or one of its remotes has it.
type branchCopy struct {
	Ref
	// remote is "" for the local branch.
	remote     string
	checkedOut bool
}

// defaultCopies lists the default branch's copies, the most authoritative first.
func (r *Repo) defaultCopies(ctx context.Context) ([]branchCopy, error) {
	const format = "--format=%(HEAD)%00%(refname)%00%(objectname)%00%(symref:lstrip=3)"
	list := func(names ...string) (rows [][]string, err error) {
		args := []string{"for-each-ref", format}
		for _, name := range names {
			args = append(args, "refs/heads/"+name, "refs/remotes/*/"+name)
		}
		output, err := r.git.output(ctx, args...)
		for line := range strings.Lines(output) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\x00"))
		}
		return rows, err
	}
	rows, err := list("HEAD", "main", "master")
	var names []string
	for _, row := range rows {
		if row[1] == "refs/remotes/origin/HEAD" || row[1] == "refs/remotes/upstream/HEAD" {
			names = append(names, row[3])
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return name != "main" && name != "master" }) {
		rows, err = list(names...)
	}
	if copies := copiesNamed(rows, names...); len(copies) > 0 {
		if origin := slices.IndexFunc(copies, func(c branchCopy) bool { return c.remote == "origin" }); origin > 0 {
			copies[0], copies[origin] = copies[origin], copies[0]
		}
		return copies, err
	}
	main, master := copiesNamed(rows, "main"), copiesNamed(rows, "master")
	if len(main) == 0 || len(master) > 0 && main[0].remote != "" && master[0].remote == "" {
		return master, err
	}
	return main, err
}

func copiesNamed(rows [][]string, names ...string) (copies []branchCopy) {
	for _, row := range rows {
		if name, isLocal := strings.CutPrefix(row[1], "refs/heads/"); isLocal && slices.Contains(names, name) {
			copies = append(copies, branchCopy{Ref{name, row[2]}, "", row[0] == "*"})
		} else if name, isRemote := strings.CutPrefix(row[1], "refs/remotes/"); isRemote {
			if remote, branch, _ := strings.Cut(name, "/"); slices.Contains(names, branch) {
				copies = append(copies, branchCopy{Ref{name, row[2]}, remote, false})
			}
		}
	}
	return copies
}

// NearestDefault is the copy of the default branch whose merge base with head is the latest, so that no copy
// that lags has others' work counted as the change's. Of several, it is the newest.
func (r *Repo) NearestDefault(ctx context.Context, head string) (Ref, error) {
	copies, err := r.defaultCopies(ctx)
	if err == nil {
		err = r.checkNotOwnBase(ctx, copies, head, "main", "master", "trunk", "develop", "development", "dev")
	}
	// A copy that is the work itself would leave nothing to review: the local branch with commits
	// that are not pushed, or the default branch of a contributor's fork.
	others := slices.DeleteFunc(slices.Clone(copies), func(c branchCopy) bool {
		return c.checkedOut || c.Commit == head && c.remote != "origin" && c.remote != "upstream" && c.remote != ""
	})
	if len(others) > 0 {
		copies = others
	}
	if err != nil || len(copies) == 0 {
		return Ref{}, err
	}
	var tips []string
	for _, c := range copies {
		if !slices.Contains(tips, c.Commit) {
			tips = append(tips, c.Commit)
		}
	}
	if len(tips) == 1 {
		return copies[0].Ref, nil
	}
	// Where git finds no merge base, MergeBase says why.
	nearest, _ := r.git.output(ctx, append([]string{"merge-base", head}, tips...)...)
	newest, _ := r.git.output(ctx, append([]string{"merge-base", "--independent"}, tips...)...)
	for _, c := range copies {
		if !strings.Contains(newest, c.Commit) {
			continue
		}
		if _, err := r.git.output(ctx, "merge-base", "--is-ancestor", nearest, c.Commit); err == nil {
			return c.Ref, nil
		}
	}
	return copies[0].Ref, ctx.Err()
}

// CheckEmptyDefault is for a head in which the default base leaves nothing to review. Then even a usual name, such as develop, is in doubt.
func (r *Repo) CheckEmptyDefault(ctx context.Context, head string) error {
	copies, err := r.defaultCopies(ctx)
	if err != nil {
		return err
	}
	return r.checkNotOwnBase(ctx, copies, head, "main", "master")
}

// checkNotOwnBase doubts a default branch that may be the feature under review: in a clone of a checkout,
// origin/HEAD names whatever was checked out there.
func (r *Repo) checkNotOwnBase(ctx context.Context, copies []branchCopy, head string, trusted ...string) error {
	at := slices.IndexFunc(copies, func(c branchCopy) bool { return c.Commit == head })
	if at < 0 {
		return nil
	}
	name := strings.TrimPrefix(copies[at].Name, copies[at].remote+"/")
	if slices.Contains(trusted, name) {
		return nil
	}
	if current, err := r.Branch(ctx); err != nil || current != "" && current != name {
		return err
	}
	rival, err := r.git.output(ctx, "for-each-ref", "--count=1", "--format=%(refname:short)", "--no-contains", head,
		"refs/heads/main", "refs/heads/master", "refs/remotes/*/main", "refs/remotes/*/master")
	const doubt = "the remote's HEAD names %s, the branch under review, %s; give %s as base to review its commits, or origin/%[1]s to leave them out"
	if rival != "" {
		return fault.Errorf(doubt, name, "which is ahead of "+rival, rival)
	}
	if fetched, _ := r.git.output(ctx, "config", "--get-all", "remote.origin.fetch"); strings.HasSuffix(fetched, ":refs/remotes/origin/"+name) && !strings.Contains(fetched, "\n") {
		return fault.Errorf(doubt, name, "and this clone fetches no other", "the target branch, once fetched,")
	}
	return err
}
