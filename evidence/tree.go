package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// tree is a commit's files, sorted by path.
type tree struct{ entries []git.Entry }

func (r *Range) tree(ctx context.Context, side report.Side) (*tree, error) {
	held := &r.head
	if r.commit(side) == r.BaseSHA {
		held = &r.base
	}
	return held.Get(func() (*tree, error) {
		entries, err := r.objects.Tree(ctx, r.commit(side))
		slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
		return &tree{entries}, r.explain(ctx, err)
	})
}

func (t *tree) find(path string) (git.Entry, bool) {
	i, found := slices.BinarySearchFunc(t.entries, path, func(entry git.Entry, path string) int {
		return strings.Compare(entry.Path, path)
	})
	if !found {
		return git.Entry{}, false
	}
	return t.entries[i], true
}

func (t *tree) paths() []string {
	return lists.Map(t.entries, func(entry git.Entry) string { return entry.Path })
}

func blobIDs(entries []git.Entry) []string {
	return lists.Map(entries, func(entry git.Entry) string { return entry.ID })
}
