package catalog

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/digest"
	"github.com/qa-orch/qa-orch/evidence/input"
	"github.com/qa-orch/qa-orch/sdk"
)

// Install stores the module at source, a file or an HTTPS URL, in place of any installed profiles of
// the same ids. A URL needs sha256. A module that is refused changes nothing.
func (c *Catalog) Install(ctx context.Context, source, sha256 string) ([]Profile, error) {
	binary, err := Fetch(ctx, source, sha256)
	if err != nil {
		return nil, err
	}
	return c.Add(ctx, source, binary)
}

// Add is Install for a module that has been read. Errors speak of name.
func (c *Catalog) Add(ctx context.Context, name string, binary []byte) ([]Profile, error) {
	set, release, err := c.Try(ctx, name, binary)
	if err != nil {
		return nil, err
	}
	release()
	sum := digest.Bytes(binary)
	reply := sdk.DescribeReply{ABI: sdk.ABI}
	for _, profile := range set.profiles {
		reply.Profiles = append(reply.Profiles, profile.Description)
	}
	return set.profiles, c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		kept := slices.DeleteFunc(installed, func(old review.Module) bool {
			_, replaced := set.Profile(old.ID)
			return replaced
		})
		return append(kept, set.Modules()...), cmp.Or(c.shelf.write(sum+".wasm", binary), c.shelf.writeJSON(sum+".json", reply))
	})
}

// Remove uninstalls a profile. Its module stays in the data folder, for the sessions that started with it.
func (c *Catalog) Remove(ctx context.Context, id string) error {
	if isBuiltIn(id) {
		return input.Errorf("%s is built in, and cannot be removed", id)
	}
	return c.shelf.update(ctx, func(installed []review.Module) ([]review.Module, error) {
		i := slices.IndexFunc(installed, func(m review.Module) bool { return m.ID == id })
		if i < 0 {
			return nil, input.Errorf("no profile %.80q is installed; `qa-orch profile list` shows those that are", id)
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
