// Package catalog knows the reviewer profiles, built in and installed, and runs their validators
// and checks in the sandbox.
package catalog

import (
	"path/filepath"
	"sync"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators"
	"github.com/qa-orch/qa-orch/wasm"
)

// Catalog is the profiles of one data folder. It is safe for concurrent use, also by several processes.
type Catalog struct {
	shelf    shelf
	cacheDir string
	builtIn  func() (*module, error)

	mu sync.Mutex
	// modules holds each module that has been opened, by digest, so that all sets share its worker.
	modules map[string]*module
	closed  bool
}

// New returns a catalog. It touches nothing until a call needs it.
func New(settings config.Settings) *Catalog {
	c := &Catalog{
		shelf:    shelf(filepath.Join(settings.DataDir, "profiles")),
		cacheDir: settings.CacheDir,
		modules:  map[string]*module{},
	}
	c.builtIn = sync.OnceValues(func() (*module, error) {
		sandbox := wasm.New(c.cacheDir, validators.SHA256, func() ([]byte, error) { return validators.Module(), nil }).Trust()
		return c.keep(&module{sha256: validators.SHA256, abi: sdk.ABI, builtIn: true, sandbox: sandbox}, validators.Descriptions())
	})
	return c
}

// Close ends the sandbox's workers.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, m := range c.modules {
		m.sandbox.Close()
	}
}

// Warm starts loading the modules that check every change, so that they are ready when git is done.
func (c *Catalog) Warm() {
	if set, err := c.Current(); err == nil {
		for _, profile := range set.profiles {
			if len(profile.Paths) == 0 && !profile.IsRuleset() {
				profile.module.sandbox.Warm()
			}
		}
	}
}

// WarmBuiltIn is Warm for the built-in module alone.
func (c *Catalog) WarmBuiltIn() {
	if m, err := c.builtIn(); err == nil {
		m.sandbox.Warm()
	}
}

// Current returns the built-in profiles, and then those installed at this moment, in order of id.
func (c *Catalog) Current() (*Set, error) {
	installed, err := c.shelf.installed()
	if err != nil {
		return nil, err
	}
	return c.Pinned(installed)
}

// Pinned returns the set that gave these Modules, whatever has been installed or removed since.
// The built-in profiles are always those of the running program.
func (c *Catalog) Pinned(pins []review.Module) (*Set, error) {
	builtIn, err := c.builtIn()
	if err != nil {
		return nil, err
	}
	set := &Set{profiles: append([]Profile(nil), builtIn.profiles...)}
	for _, pin := range pins {
		if _, known := set.Profile(pin.ID); known {
			continue
		}
		m, err := c.stored(pin.SHA256)
		if err != nil {
			return nil, lost(pin.ID, err)
		}
		profile, found := find(m.named(pin.ID), pin.ID)
		if !found {
			return nil, lost(pin.ID, errNotInModule)
		}
		set.profiles = append(set.profiles, profile)
	}
	return set, nil
}

func (c *Catalog) stored(sha256 string) (*module, error) {
	c.mu.Lock()
	m := c.modules[sha256]
	c.mu.Unlock()
	if m != nil {
		return m, nil
	}
	described, err := c.shelf.described(sha256)
	if err != nil {
		return nil, err
	}
	sandbox := wasm.New(c.cacheDir, sha256, func() ([]byte, error) { return c.shelf.binary(sha256) })
	m = &module{sha256: sha256, abi: described.ABI, sandbox: sandbox}
	if m.abi == 0 {
		if m.rules, err = c.storedRules(sha256); err != nil {
			return nil, err
		}
	}
	return c.keep(m, described.Profiles)
}

// keep gives a module its profiles and makes it the catalog's, unless another call was quicker.
func (c *Catalog) keep(m *module, descriptions []sdk.Description) (*module, error) {
	if err := m.setProfiles(descriptions); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		m.sandbox.Close()
	}
	if c.modules[m.sha256] == nil {
		c.modules[m.sha256] = m
	}
	return c.modules[m.sha256], nil
}
