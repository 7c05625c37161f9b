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
	return c.add(ctx, files, func(installed, added []review.Module) ([]review.Module, error) {
		for _, pin := range added {
			installed = append(slices.DeleteFunc(installed, func(old review.Module) bool { return old.ID == pin.ID }), pin)
		}
		return installed, nil
	})
}

// add tries the modules, stores them, and lets list say what is installed then.
func (c *Catalog) add(ctx context.Context, files []File, list func(installed, added []review.Module) ([]review.Module, error)) ([]Profile, error) {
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
		return list(installed, added.Modules())
	})
}

// Remove uninstalls a profile. Only if none of that id is installed does it take the copies that repositories require, and it says so.
// The module stays in the data folder, for the sessions that started with it.
func (c *Catalog) Remove(ctx context.Context, id string) (wasRequired bool, err error) {
	if isBuiltIn(id) {
		return false, fault.Errorf("%s is built in, and cannot be removed", id)
	}
	err = c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		left := slices.DeleteFunc(slices.Clone(installed), func(m review.Module) bool { return m.ID == id })
		if wasRequired = len(left) == len(installed); wasRequired && !c.unsync(id) {
			return nil, fault.Errorf("no profile %.80q is installed; `qa-orch profile list` shows those that are", id)
		}
		return left, nil
	})
	return wasRequired, err
}

// Prune deletes the stored modules that are neither installed, synced nor among those that sessions still use.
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
		for _, sum := range c.shelf.synced() {
			needed[sum] = true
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
