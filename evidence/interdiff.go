package evidence

import (
	"context"
	"errors"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Interdiff is what has been done to a file since an earlier head. Its hunks are for comparing, and may be unmasked.
type Interdiff struct {
	// Before is nil for a new file.
	Before *Source
	Hunks  []DiffHunk
	// FromBase says that the earlier version is not at hand, as after a forced push, and that the base's stands in for it.
	FromBase bool
}

// IsCode says that a line is neither a comment nor bare punctuation.
func IsCode(line string) bool { return identity.IsCode(line) }

// Edit is a run of removed and added lines. Old and New number its first line, or the next where a side has none.
type Edit struct {
	Old, New       int
	Removed, Added []string
}

// Edits lists the hunks' runs.
func (d Interdiff) Edits() (edits []Edit) {
	for _, hunk := range d.Hunks {
		next, isOpen := Edit{Old: max(hunk.OldStart, 1), New: max(hunk.NewStart, 1)}, false
		for line := range hunk.Lines() {
			if line.Op != ' ' && !isOpen {
				edits = append(edits, next)
			}
			switch isOpen = line.Op != ' '; line.Op {
			case '-':
				edits[len(edits)-1].Removed = append(edits[len(edits)-1].Removed, line.Text)
			case '+':
				edits[len(edits)-1].Added = append(edits[len(edits)-1].Added, line.Text)
			default:
				next = Edit{Old: line.Old + 1, New: line.New + 1}
			}
		}
	}
	return edits
}

// Since returns a way to compare files with an earlier head, which may be a snapshot.
func (c *Change) Since(ctx context.Context, dataDir, head string) func(path string) (Interdiff, error) {
	earlier, err := rangeOf(dataDir, Pin{BaseSHA: c.BaseSHA, HeadSHA: head, Snapshot: hasSnapshot(dataDir, head)}, c.commits.store, "")
	isAtHand := err == nil && earlier.objects.Has(ctx, head)
	return func(path string) (edits Interdiff, err error) {
		if now, err := c.Read(ctx, report.Head, path); err != nil && !errors.Is(err, fault.ErrBad) {
			return edits, err
		} else if err == nil && isAtHand {
			if text, err := earlier.objects.ReadPath(ctx, head, now.Path); err == nil && text != nil && inspect(path, git.Blob{Text: string(text), Size: int64(len(text))}, true, false).unservable() == "" {
				edits.Before = c.newSource(report.Head, now.Path, string(text))
				hunks, err := git.DiffText(edits.Before.raw, now.raw)
				for _, raw := range hunks {
					edits.Hunks = append(edits.Hunks, newHunk(0, now.Path, raw, nil, nil))
				}
				return edits, err
			}
		}
		if base, err := c.Read(ctx, report.Base, c.nameOn(report.Base, path)); err == nil {
			edits.Before = base
		}
		edits.Hunks, edits.FromBase = c.HunksOf(path), true
		return edits, ctx.Err()
	}
}
