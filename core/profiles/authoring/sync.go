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
	"github.com/qa-orch/qa-orch/core/profiles/catalog"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// SyncOptions says whose requirements Sync meets.
type SyncOptions struct {
	DataDir    string
	Repository string
	// Base is the commit whose settings count. By default it is the one that a review of the current
	// branch starts from, so that checking out a stranger's branch installs nothing of theirs.
	Base string
}

// Synced is what Sync did.
type Synced struct {
	Commit    string            `json:"commit"`
	Installed []catalog.Profile `json:"installed"`
	Present   []catalog.Profile `json:"already_installed"`
	// Pending are the modules that only the working tree requires. They were left alone.
	Pending []config.RequiredProfile `json:"pending,omitempty"`
}

// Sync installs the modules that a repository requires. If one is refused, none is installed.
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
	synced := Synced{base.BaseSHA, []catalog.Profile{}, []catalog.Profile{}, s.pending(required)}
	var missing []catalog.File
	for _, module := range required {
		if profiles := c.Intact(module.SHA256); profiles != nil {
			synced.Present = append(synced.Present, profiles...)
			continue
		}
		file, err := s.fetch(ctx, module)
		if err != nil {
			return Synced{}, err
		}
		missing = append(missing, file)
	}
	if len(missing) == 0 {
		return synced, nil
	}
	if synced.Installed, err = c.Install(ctx, missing...); err != nil {
		return Synced{}, err
	}
	if slices.ContainsFunc(required, func(m config.RequiredProfile) bool { return c.Intact(m.SHA256) == nil }) {
		return Synced{}, fault.Errorf("%s requires two modules with one profile id; keep one of them", config.RepositoryFile)
	}
	return synced, nil
}

// source is a repository as a place to get modules from.
type source struct {
	base     *evidence.Range
	workTree string
}

func (s source) required(ctx context.Context) ([]config.RequiredProfile, error) {
	text, err := s.base.ReadBase(ctx, config.RepositoryFile)
	if err != nil {
		return nil, err
	}
	settings, err := config.ParseRepository(fmt.Sprintf("%.12s:%s", s.base.BaseSHA, config.RepositoryFile), text)
	return settings.Profiles, err
}

// pending is only a hint, so a working copy that cannot be read requires nothing.
func (s source) pending(required []config.RequiredProfile) []config.RequiredProfile {
	file := filepath.Join(s.workTree, config.RepositoryFile)
	if info, err := os.Lstat(file); s.workTree == "" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file)
	settings, _ := config.ParseRepository(file, text)
	return slices.DeleteFunc(settings.Profiles, func(m config.RequiredProfile) bool { return slices.Contains(required, m) })
}

// fetch takes a relative path from the commit, or else from the working tree, where Git LFS or a build puts it.
func (s source) fetch(ctx context.Context, module config.RequiredProfile) (catalog.File, error) {
	location := module.Source
	if !catalog.IsURL(location) && !filepath.IsAbs(location) {
		if binary, err := s.base.ReadBase(ctx, path.Clean(location)); err == nil && digest.Bytes(binary) == module.SHA256 {
			return catalog.File{Name: location, Binary: binary}, nil
		}
		location = filepath.Join(s.workTree, location)
	}
	return catalog.Fetch(ctx, location, module.SHA256)
}
