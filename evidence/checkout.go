package evidence

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Checkout makes the folder hold one side's files, less the credential files, and returns their paths.
// The index is a file outside the folder, with which a later call writes only what differs.
func (r *Range) Checkout(ctx context.Context, side report.Side, folder *os.Root, index string) ([]string, error) {
	files, err := r.objects.Checkout(ctx, r.commit(side), folder.Name(), index)
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		if IsCredential(file) {
			err = cmp.Or(err, folder.RemoveAll(file))
			return true
		}
		return false
	})
	return files, err
}
