package catalog

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Install stores modules, in place of any installed profiles of the same ids. If one is refused, nothing changes.
func (c *Catalog) Install(ctx context.Context, files ...File) ([]Profile, error) {
	var added Set
	var modules []*module
	for _, file := range files {
		set, release, err := c.Try(ctx, file)
		if err != nil {
			return nil, err
		}
		release()
		added.profiles, modules = append(added.profiles, set.profiles...), append(modules, set.profiles[0].module)
	}
	return added.profiles, c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		for i, m := range modules {
			if err := c.shelf.store(m, files[i].Binary); err != nil {
				return nil, err
			}
		}
		for _, pin := range added.Modules() {
			installed = append(slices.DeleteFunc(installed, func(old review.Module) bool { return old.ID == pin.ID }), pin)
		}
		return installed, nil
	})
}

// Intact returns the profiles of the module with this digest, if they are all installed and its file is undamaged.
func (c *Catalog) Intact(sha256 string) []Profile {
	installed, listErr := c.shelf.installed()
	m, openErr := c.stored(sha256)
	_, readErr := c.shelf.binary(sha256)
	if cmp.Or(listErr, openErr, readErr) != nil ||
		slices.ContainsFunc(m.profiles, func(p Profile) bool { return !slices.Contains(installed, p.Module()) }) {
		return nil
	}
	return slices.Clone(m.profiles)
}

// Remove uninstalls a profile. Its module stays in the data folder, for the sessions that started with it.
func (c *Catalog) Remove(ctx context.Context, id string) error {
	if isBuiltIn(id) {
		return fault.Errorf("%s is built in, and cannot be removed", id)
	}
	return c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		i := slices.IndexFunc(installed, func(m review.Module) bool { return m.ID == id })
		if i < 0 {
			return nil, fault.Errorf("no profile %.80q is installed; `qa-orch profile list` shows those that are", id)
		}
		return slices.Delete(installed, i, i+1), nil
	})
}

// Prune deletes the stored modules that are neither installed nor among those that sessions still use.
func (c *Catalog) Prune(ctx context.Context, inUse []review.Module) error {
	entries, _ := os.ReadDir(string(c.shelf))
	if len(entries) == 0 {
		return nil
	}
	return c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		needed := map[string]bool{}
		for _, m := range slices.Concat(installed, inUse) {
			needed[m.SHA256] = true
		}
		var err error
		for _, entry := range entries {
			if sum, isModule := strings.CutSuffix(entry.Name(), ".wasm"); isModule && !needed[sum] {
				err = cmp.Or(err, os.RemoveAll(c.shelf.path(sum+".json")), os.RemoveAll(c.shelf.path(sum+".wasm")))
			}
		}
		return installed, err
	})
}
