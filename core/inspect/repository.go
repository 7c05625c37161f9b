package inspect

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/inventory"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
)

// openCommit pins a commit against itself, so that its files are read through the gate that guards a review.
func openCommit(ctx context.Context, from material.Sources, repository, revision string, paths []string) (*evidence.Change, error) {
	change, _, err := from.Pin(ctx, evidence.Selection{Repository: repository, Base: revision, Head: revision, Paths: paths})
	return change, err
}

// ProfileRepository describes a commit's languages and tests. The result is cached by the commit's tree.
func ProfileRepository(ctx context.Context, from material.Sources, repository, revision string) (*inventory.Inventory, error) {
	repo, err := git.Open(ctx, repository)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Commit(ctx, revision)
	if err != nil {
		return nil, err
	}
	tree, err := repo.TreeID(ctx, commit)
	if err != nil {
		return nil, fmt.Errorf("reading the commit %s: %w", commit, err)
	}
	result := memo.Of("repository profile", repo.CommonDir, tree) // Another clone may lack some of the files.
	var profile *inventory.Inventory
	if kept, found := result.Get(); found && json.Unmarshal([]byte(kept), &profile) == nil {
		profile.Commit, profile.Cached = commit, true
		return profile, nil
	}
	change, err := openCommit(ctx, from, repository, commit, nil)
	if err != nil {
		return nil, err
	}
	if profile, err = inventory.Read(ctx, change); err != nil {
		return nil, err
	}
	if data, err := json.Marshal(profile); err == nil && profile.Unread.Missing == 0 {
		result.Put(string(data))
	}
	return profile, nil
}

// WeakTests looks for weak tests in a commit, or in those of its files that paths select.
func WeakTests(ctx context.Context, from material.Sources, repository, revision string, paths []string) (*weaktests.Report, error) {
	change, err := openCommit(ctx, from, repository, revision, paths)
	if err != nil {
		return nil, err
	}
	return weaktests.Commit(ctx, change, change.Selects())
}
