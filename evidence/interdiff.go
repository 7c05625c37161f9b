package evidence

import (
	"context"
	"errors"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Interdiff is what has been done to a file since an earlier head. It is for comparing, and its text is not for reviewers.
type Interdiff struct {
	Before string
	Hunks  []DiffHunk
	// FromBase says that the earlier version is not at hand, as after a forced push, and that the base's stands in for it.
	FromBase bool
}

// IsCode says that a line is neither a comment nor bare punctuation.
func IsCode(line string) bool { return identity.IsCode(line) }

// Since returns a way to compare files with an earlier head, which may be a snapshot.
func (c *Change) Since(ctx context.Context, dataDir, head string) func(path string) (Interdiff, error) {
	earlier, err := rangeOf(dataDir, Pin{BaseSHA: c.BaseSHA, HeadSHA: head, Snapshot: hasSnapshot(dataDir, head)}, c.commits.store, "")
	isAtHand := err == nil && earlier.objects.Has(ctx, head)
	return func(path string) (edits Interdiff, err error) {
		if now, err := c.Read(ctx, report.Head, path); err != nil && !errors.Is(err, fault.ErrBad) {
			return edits, err
		} else if err == nil && isAtHand {
			if text, err := earlier.objects.ReadPath(ctx, head, now.Path); err == nil && text != nil {
				edits.Before = decoded(string(text))
				hunks, err := git.DiffText(edits.Before, now.raw)
				for _, raw := range hunks {
					edits.Hunks = append(edits.Hunks, newHunk(0, now.Path, raw, nil, nil))
				}
				return edits, err
			}
		}
		if base, err := c.Read(ctx, report.Base, c.nameOn(report.Base, path)); err == nil {
			edits.Before = base.raw
		}
		edits.Hunks, edits.FromBase = c.HunksOf(path), true
		return edits, ctx.Err()
	}
}
