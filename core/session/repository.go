package session

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// ofRepository returns the test for a review of the repository that has this name and holds dir, which may be "".
// One under another name counts if its commit is here, and its folder has this name now or, being its only name, has lost that commit.
func ofRepository(ctx context.Context, name, dir string) func(listing) bool {
	name = store.ProjectName(name)
	names, commits := map[string]string{}, map[string]map[string]bool{}
	holds := func(folder, commit string) bool {
		if _, known := names[folder]; !known && folder != "" {
			now, recent := evidence.Holdings(ctx, folder)
			names[folder], commits[folder] = store.ProjectName(now), lists.Set(recent)
		}
		return commits[folder][commit]
	}
	return func(l listing) bool {
		if store.ProjectName(l.Repository) == name {
			return true
		}
		folder := cmp.Or(l.Folder, l.Repository)
		if !filepath.IsAbs(folder) || !holds(dir, l.Lineage.Commit) {
			return false
		}
		if holds(folder, l.Lineage.Commit) {
			return names[folder] == name
		}
		return folder == l.Repository
	}
}
