package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// move is an entry of HEAD's reflog, such as "commit (amend): Subject".
type move struct{ commit, action, detail string }

func (m move) makesCommit() bool {
	_, step, _ := strings.Cut(m.action, " (")
	return m.action == "commit" || m.action == "cherry-pick" || !slices.Contains([]string{"", "start)", "finish)", "abort)", "reset)"}, step)
}

// stints cuts HEAD's reflog wherever other work was checked out. The newest stint comes first, and in each the newest move.
func (r *Repo) stints(ctx context.Context, limit int) (stints [][]move) {
	output, _ := r.git.output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(limit), "--format=%H %gs", "HEAD", "--")
	var stint []move
	var checkedOut string
	for _, line := range slices.Backward(slices.Collect(strings.Lines(output))) {
		commit, event, _ := strings.Cut(strings.TrimSpace(line), " ")
		action, detail, _ := strings.Cut(event, ": ")
		stint = append(stint, move{commit, action, detail})
		start := 0
		if action == "checkout" {
			_, checkedOut, _ = strings.Cut(detail, " to ")
			start = len(stint) - 1
		} else if branch, isRebased := strings.CutPrefix(detail, "returning to refs/heads/"); isRebased && checkedOut != "" && branch != checkedOut {
			// `git rebase main topic` checks a branch out, and tells of it only at the end.
			for checkedOut, start = branch, len(stint)-1; start > 0 && !strings.HasSuffix(stint[start].action, "(start)"); {
				start--
			}
		}
		if start > 0 {
			stints, stint = append(stints, stint[:start]), stint[start:]
		}
	}
	stints = append(stints, stint)
	for _, stint := range stints {
		slices.Reverse(stint)
	}
	slices.Reverse(stints)
	return stints
}

// Forerunners lists the commits that a line of commits, newest first, has replaced here, as by an amendment or a rebase:
// those that HEAD held before one of the line was made, with no checkout in between.
func (r *Repo) Forerunners(ctx context.Context, line []string, limit int) []string {
	known := lists.Set(line)
	var tips []string
	for i, stint := range r.stints(ctx, limit) {
		made := slices.IndexFunc(stint, func(m move) bool {
			isUndone := i == 0 && m.commit == line[0] && m.action == "reset" && strings.HasPrefix(m.detail, "moving to HEAD")
			return isUndone || known[m.commit] && m.makesCommit()
		})
		if made < 0 {
			continue
		}
		for _, m := range stint[made:] {
			if !known[m.commit] {
				known[m.commit], tips = true, append(tips, m.commit)
			}
		}
	}
	if len(tips) == 0 {
		return nil
	}
	output, _ := r.git.output(ctx, slices.Concat([]string{"rev-list", "--max-count=" + strconv.Itoa(limit), "^" + line[0]}, tips, []string{"--"})...)
	return strings.Fields(output)
}
