package evidence

import (
	"fmt"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// settled is all that the diff makes of one file. It is kept, so that a later push reads and compares only the files that differ.
type settled struct {
	file File
	// shown are the reviewable hunks, with no Index, and with a CheckText only where it is not the Text.
	shown []DiffHunk
	// diffBytes is what the file counts towards the limit.
	diffBytes int
}

// recall settles the files that an earlier run has, and returns the others that have to be read.
func (c pinning) recall(files []*pending) (fresh []*pending) {
	for _, p := range files {
		if p.excluded != "" {
			continue
		}
		p.kept = memo.Of("changed file", c.identify(p.Delta), memo.Input(c.gate.attributes.of(p.Path())))
		if p.isSettled = p.kept.Load(&p.settled); !p.isSettled {
			fresh = append(fresh, p)
		}
	}
	if len(fresh) > 0 && c.commits.OnNewFiles != nil {
		c.commits.OnNewFiles()
	}
	return fresh
}

func keptBytes(files []*pending) (size int) {
	for _, p := range files {
		size += p.diffBytes
	}
	return size
}

// fewOf returns the fresh files where it is quicker to ask git again, for those alone, than to read on through all.
func fewOf(fresh, all []*pending) (few []git.Delta) {
	const most = 64 // They go on a command line.
	for _, p := range fresh {
		if few = append(few, p.Delta); !p.StandsAlone() || len(few) > min(most, len(all)/2) {
			return nil
		}
	}
	return few
}

// Identity stands for both versions of a changed file, as the gate serves them, in the key of a result that is kept.
func (c *Change) Identity(path string) string {
	if i, found := c.index(report.Head, path); found {
		return c.identify(c.deltas[i])
	}
	return ""
}

// identify includes the repository, so that one cannot reach another's text by naming its blob.
func (c *Change) identify(delta git.Delta) string {
	return fmt.Sprint(describe(delta), c.commits.store.Dirs[0], c.Snapshot, c.commits.Format1, secret.OwnDigest(), c.Masking())
}
