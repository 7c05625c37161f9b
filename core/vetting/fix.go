package vetting

import (
	"context"
	"errors"

	"github.com/qa-orch/qa-orch/evidence/fix"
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
	c.Fix, err = (&fix.Judge{Read: v.change.Editable}).Settle(ctx, edits)
	return err
}
