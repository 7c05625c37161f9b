package evidence

import (
	"fmt"

	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Identity stands for both versions of a changed file, as the gate serves them, in the key of a result that is kept.
func (c *Change) Identity(path string) string {
	if i, found := c.index(report.Head, path); found {
		return c.identify(c.deltas[i])
	}
	return ""
}

// identify includes the repository, so that one cannot reach another's text by naming its blob.
func (c *Change) identify(delta git.Delta) string {
	return fmt.Sprint(describe(delta), c.commits.store.Dirs[0], c.Snapshot, c.commits.Format1, secret.OwnDigest())
}
