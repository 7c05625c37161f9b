package authoring

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/core/profiles/internal/registry"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// SyncOptions says whose requirements Sync meets.
type SyncOptions struct {
	DataDir    string
	Repository string
	// Base is the commit whose settings count. By default it is the tip of the
	// default branch, so that checking out a stranger's branch installs nothing of theirs.
	Base string
	// PlainHTTP is for the registries on this machine.
	PlainHTTP bool
}

// Synced is what Sync did.
type Synced struct {
	Commit    string            `json:"commit"`
	Installed []catalog.Profile `json:"installed"`
	Present   []catalog.Profile `json:"already_installed"`
	// Pending are the modules that only the working tree requires. They were left alone.
	Pending []config.RequiredProfile `json:"pending,omitempty"`
}

// Sync installs the modules that a repository requires, for that repository alone. If one is refused, none is installed.
func Sync(ctx context.Context, c *catalog.Catalog, options SyncOptions) (Synced, error) {
	base, err := evidence.Resolve(ctx, options.DataDir, evidence.Selection{
		Repository: options.Repository, Base: options.Base, Head: cmp.Or(options.Base, "HEAD"),
	})
	if err != nil {
		return Synced{}, err
	}
	repo, err := git.Open(ctx, options.Repository)
	if err != nil {
		return Synced{}, err
	}
	s := source{base, repo.WorkTree}
	required, err := s.required(ctx)
	if err != nil {
		return Synced{}, err
	}
	synced := Synced{base.SettingsCommit(), []catalog.Profile{}, []catalog.Profile{}, s.pending(required)}
	var missing []catalog.File
	for _, module := range required {
		if profiles := c.Intact(module.SHA256); profiles != nil {
			synced.Present = append(synced.Present, profiles...)
			if err := c.Require(module.SHA256); err != nil {
				return Synced{}, err
			}
			continue
		}
		file, err := s.fetch(ctx, module, options.PlainHTTP)
		if err != nil {
			return Synced{}, err
		}
		missing = append(missing, file)
	}
	if len(missing) == 0 {
		return synced, nil
	}
	synced.Installed, err = c.Sync(ctx, missing...)
	return synced, err
}

// source is a repository as a place to get modules from.
type source struct {
	base     *evidence.Range
	workTree string
}

func (s source) required(ctx context.Context) ([]config.RequiredProfile, error) {
	commit := s.base.SettingsCommit()
	settings, err := material.ReadSettings(ctx, s.base, commit, fmt.Sprintf(" (at %.12s)", commit))
	return settings.Profiles, err
}

// pending is only a hint, so a working copy that cannot be read requires nothing.
func (s source) pending(required []config.RequiredProfile) []config.RequiredProfile {
	file := filepath.Join(s.workTree, config.RepositoryFile)
	if info, err := os.Lstat(file); s.workTree == "" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	settings, _ := config.ReadRepository(s.workTree)
	return slices.DeleteFunc(settings.Profiles, func(m config.RequiredProfile) bool { return slices.Contains(required, m) })
}

// fetch takes a relative path from the commit, or else from the working tree, where Git LFS or a build puts it.
func (s source) fetch(ctx context.Context, module config.RequiredProfile, plainHTTP bool) (catalog.File, error) {
	location := module.Source
	if !catalog.IsURL(location) && !filepath.IsAbs(location) {
		binary, err := s.base.ReadAt(ctx, s.base.SettingsCommit(), path.Clean(location))
		if file, has := (catalog.File{Name: location, Binary: binary}).Pinned(module.SHA256); err == nil && has {
			return file, nil
		}
		location = filepath.Join(s.workTree, location)
	}
	return catalog.Fetch(ctx, catalog.Address{Source: location, SHA256: module.SHA256, PlainHTTP: plainHTTP && registry.IsLoopback(location), TagMayHaveMoved: true})
}
