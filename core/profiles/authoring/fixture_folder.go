package authoring

import (
	"context"
	"os"
	"path/filepath"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// checkFolder runs the module's checks on the change from the folder's base to its head.
// It commits both to a repository of their own, so that the module is served as in a review.
func checkFolder(ctx context.Context, set *catalog.Set, folder string) ([]string, error) {
	scratch, err := os.MkdirTemp("", "qa-orch-fixture")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	repository := filepath.Join(scratch, "repository")
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	sides := []string{filepath.Join(folder, "base"), filepath.Join(folder, "head")}
	if _, err := os.Stat(sides[0]); err != nil { // An absent base is an empty one.
		sides = sides[1:]
	}
	if err := git.CommitFolders(ctx, repository, sides); err != nil {
		return nil, err
	}
	change, settings, err := material.Sources{DataDir: scratch}.Pin(ctx, evidence.Selection{Repository: repository, Commit: "HEAD"})
	if err != nil {
		return nil, err
	}
	files, err := material.ModuleFiles(ctx, change)
	if err != nil {
		return nil, err
	}
	return checkChange(ctx, set, catalog.Input{Files: files, Excluded: material.ExcludedFiles(change), Rules: settings.Rules, Settings: settings.Settings, Source: catalog.SourceOf(change)})
}
