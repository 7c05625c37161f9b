package authoring

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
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
	if err := commitSides(ctx, repository, folder); err != nil {
		return nil, err
	}
	change, settings, err := material.Sources{DataDir: scratch}.Pin(ctx, evidence.Selection{Repository: repository, Commit: "HEAD"})
	if err != nil {
		return nil, err
	}
	return checkChange(ctx, set, catalog.Input{Files: material.ModuleFiles(change), Rules: settings.Rules, Settings: settings.Settings, Source: catalog.SourceOf(change)})
}

// commitSides takes an absent base for an empty one.
func commitSides(ctx context.Context, repository, folder string) error {
	commands := [][]string{{"init", "--bare", "--template="}}
	for _, side := range []string{"base", "head"} {
		workTree, err := filepath.Abs(filepath.Join(folder, side))
		if err != nil {
			return err
		}
		if _, err := os.Stat(workTree); err == nil {
			commands = append(commands, []string{"-C", workTree, "--work-tree=.", "add", "--all", "--force"},
				[]string{"-C", workTree, "--work-tree=.", "-c", "user.name=fixture", "-c", "user.email=fixture@example.com", "commit", "--allow-empty", "-m", side})
		}
	}
	for _, arguments := range commands {
		git := exec.CommandContext(ctx, "git", arguments...)
		git.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
		git.Env = append(git.Env, "GIT_DIR="+repository, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if log, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot commit the fixture: %w: %s", err, log)
		}
	}
	return nil
}
