package catalog

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/profiles/internal/registry"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/validators"
)

// syncedMark ends the name of an empty file beside a module that some repository requires.
// Such a module is not installed for all: it serves only the repositories that name its digest.
const syncedMark = ".synced"

func (s shelf) synced() (digests []string) {
	names, _ := fs.Glob(os.DirFS(string(s)), "*"+syncedMark) // The pattern is valid.
	for _, name := range names {
		digests = append(digests, strings.TrimSuffix(name, syncedMark))
	}
	return digests
}

// Sync stores modules for the repositories that require them. If one is refused, nothing changes.
func (c *Catalog) Sync(ctx context.Context, files ...File) ([]Profile, error) {
	return c.add(ctx, files, func(installed, added []review.Module) ([]review.Module, error) {
		for _, pin := range added {
			if err := c.Require(pin.SHA256); err != nil {
				return nil, err
			}
		}
		return installed, nil
	})
}

// Require keeps a stored module for the repositories that name its digest, whether or not it stays installed for all.
func (c *Catalog) Require(sha256 string) error { return c.shelf.write(sha256+syncedMark, nil) }

// Intact returns the profiles of the module with this digest, if it is synced or installed and its file is undamaged.
func (c *Catalog) Intact(sha256 string) []Profile {
	if _, err := c.shelf.binary(sha256); err != nil {
		return nil
	}
	return c.offered(sha256, "")
}

// offered names a ruleset after source, or with none as it was last stored.
func (c *Catalog) offered(sha256, source string) []Profile {
	m, err := c.stored(sha256)
	if err != nil {
		return nil
	}
	installed, _ := c.shelf.installed() // Current reports a list that cannot be read.
	isAbsent := func(p Profile) bool {
		return !slices.ContainsFunc(installed, func(pin review.Module) bool { return pin.SHA256 == sha256 && (pin.ID == p.ID || p.IsRuleset()) })
	}
	if !slices.Contains(c.shelf.synced(), sha256) && slices.ContainsFunc(m.profiles, isAbsent) {
		return nil
	}
	return m.named(rulesetID(source))
}

// Clash refuses two modules that offer one id. It passes over those that are neither at hand nor the module of unstored.
func (c *Catalog) Clash(modules []config.RequiredProfile, unstored ...Profile) error {
	if len(modules) < 2 {
		return nil
	}
	owners := map[string]config.RequiredProfile{}
	for _, module := range modules {
		profiles := c.offered(module.SHA256, module.Source)
		if len(unstored) > 0 && unstored[0].SHA256 == module.SHA256 {
			profiles = unstored
		}
		for _, profile := range profiles {
			if other, taken := owners[profile.ID]; taken && other.SHA256 != module.SHA256 {
				return fault.Errorf("%s cannot require both %s and %s, as both have the profile id %s; keep one, or ship the other under another name",
					config.RepositoryFile, other.Source, module.Source, profile.ID)
			}
			owners[profile.ID] = module
		}
	}
	return nil
}

// For returns the set for a repository: Current with the profiles that it requires, which take the place of any
// installed ones of the same ids. Those are returned too. One that is neither synced nor installed is bad input.
func (c *Catalog) For(modules []config.RequiredProfile) (set *Set, required []Profile, err error) {
	if err := c.Clash(modules); err != nil {
		return nil, nil, err
	}
	for _, want := range modules {
		profiles := c.offered(want.SHA256, want.Source)
		if profiles == nil {
			return nil, nil, notInstalled(want)
		}
		for _, profile := range profiles {
			if _, found := find(required, profile.ID); !found {
				required = append(required, profile)
			}
		}
	}
	installed, err := c.shelf.installed()
	if err == nil {
		set, err = c.Pinned(append((&Set{required}).Modules(), installed...))
	}
	return set, required, err
}

func notInstalled(want config.RequiredProfile) error {
	command := "qa-orch profile sync"
	if strings.HasPrefix(want.Source, registry.Scheme) && registry.IsLoopback(want.Source) {
		command += " --plain-http"
	}
	return fault.Errorf("%s requires the profile %s (sha256 %s), which is not installed; run `%s`", config.RepositoryFile, git.WithoutCredentials(want.Source), want.SHA256, command)
}

// Displaced lists the installed profiles whose ids a repository's required ones take.
func (c *Catalog) Displaced(required []Profile) ([]review.Module, error) {
	installed, err := c.shelf.installed()
	return slices.DeleteFunc(slices.Clone(installed), func(module review.Module) bool {
		profile, found := find(required, module.ID)
		return !found || profile.SHA256 == module.SHA256
	}), err
}

// Known is Current with the profiles that have been synced for any repository. It is for showing them, not for a review.
func (c *Catalog) Known() (*Set, error) {
	set, err := c.Current()
	for _, sha256 := range c.shelf.synced() {
		for _, profile := range c.offered(sha256, "") {
			if err == nil && !slices.ContainsFunc(set.profiles, func(p Profile) bool { return p.Module() == profile.Module() }) {
				set.profiles = append(set.profiles, profile)
			}
		}
	}
	return set, err
}

// Same returns the set of exactly the modules that a review ran, or else names those that are not at hand.
// It also names those that any review must have run, and that this one omits: the built-in module and the required ones.
func (c *Catalog) Same(pins []review.Module, required []config.RequiredProfile) (set *Set, lacking, omitted []string) {
	const builtIn = "the built-in module"
	listed := func(sha256 string) bool {
		return slices.ContainsFunc(pins, func(pin review.Module) bool { return pin.SHA256 == sha256 })
	}
	if !slices.ContainsFunc(pins, func(pin review.Module) bool { return pin.ID == routing.General }) {
		omitted = append(omitted, builtIn)
	} else if !listed(validators.SHA256) {
		lacking = append(lacking, builtIn)
	}
	for _, module := range required {
		if !listed(module.SHA256) {
			omitted = append(omitted, git.WithoutCredentials(module.Source))
		}
	}
	if lacking != nil { // Another release may have had other profiles.
		return nil, lacking, omitted
	}
	for _, pin := range pins {
		if _, err := c.Pinned([]review.Module{pin}); err != nil {
			lacking = append(lacking, pin.ID)
		}
	}
	set, _ = c.Pinned(pins) // Each failure is among those lacking.
	return set, lacking, omitted
}

// unsync forgets the synced modules that have a profile of this id, and says whether there was one.
func (c *Catalog) unsync(id string) (removed bool) {
	for _, sha256 := range c.shelf.synced() {
		if _, found := find(c.offered(sha256, ""), id); found {
			removed = os.Remove(c.shelf.path(sha256+syncedMark)) == nil || removed
		}
	}
	return removed
}
