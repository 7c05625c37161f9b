package vetting

import (
	"context"
	"errors"
	"slices"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/fix"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// fix fills in the lines that a candidate's fix replaces. A fix that does not hold is dropped, and the error says why.
func (v *Vetting) fix(ctx context.Context, c *report.Candidate) (err error) {
	edits := c.Fix
	if c.Fix = nil; len(edits) == 0 {
		return nil
	}
	if !v.hasEvidence(ctx) || v.change == nil {
		return errors.New("only a git change can take a fix")
	}
	if echoes := v.Echoes(ctx); slices.ContainsFunc(edits, func(edit report.Edit) bool { return echoes.Mask(edit.Text) != edit.Text }) {
		return errors.New("it holds a value that the change has masked")
	}
	c.Fix, err = (&fix.Judge{Read: v.change.Editable}).Settle(ctx, edits)
	if v.IsStored && errors.Is(err, fix.ErrHidden) && !slices.ContainsFunc(edits, func(edit report.Edit) bool {
		return mask.In(edit.Original+edit.Text) || !v.change.Shows(ctx, report.Location{Path: edit.Path, StartLine: edit.StartLine, Quote: edit.Original})
	}) {
		c.Fix, err = edits, nil // Less was masked when it was taken.
	}
	return err
}

// dropMisnumberedFix drops a fix to a file in which its author miscounted a quote's lines.
// An edit has no quote by which to move it, and would overwrite other code.
func dropMisnumberedFix(c *report.Candidate, found evidence.Anchored) bool {
	drop := found.Moved && slices.ContainsFunc(c.Fix, func(edit report.Edit) bool { return edit.Path == found.Location.Path })
	if drop {
		c.Fix = nil
	}
	return drop
}
