package vetting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// fix fills in the lines that a candidate's fix replaces. A fix that does not hold is dropped, and the error says why.
func (v *Vetting) fix(ctx context.Context, c *report.Candidate) error {
	edits := slices.Clone(c.Fix)
	if c.Fix = nil; len(edits) == 0 {
		return nil
	}
	if !v.hasEvidence(ctx) || v.change == nil {
		return errors.New("only a git change can take a fix")
	}
	sources := map[string]*evidence.Source{}
	for i, e := range edits {
		source, err := v.change.Read(ctx, report.Head, e.Path)
		if err != nil {
			return err
		}
		if e.StartLine < 1 || e.LastLine() > len(source.Lines()) {
			return fmt.Errorf("%s has %d lines", e.Path, len(source.Lines()))
		}
		original := strings.Join(source.Lines()[e.StartLine-1:e.LastLine()], "")
		if secret.IsMasked(original + secret.Mask(e.Text)) {
			return errors.New("its lines hold a secret")
		}
		if strings.HasSuffix(e.Text, "\r") { // A model copies the ending of a CRLF line as far as it sees it.
			edits[i].Text += "\n"
		}
		edits[i].EndLine, edits[i].Original, sources[e.Path] = e.LastLine(), original, source
	}
	for path, source := range sources {
		switch fixed, err := report.Apply(path, source.Text, edits); {
		case err != nil:
			return err
		case fixed == source.Text:
			return fmt.Errorf("it leaves %s as it is", path)
		case syntax.Breaks(path, source.Text, fixed):
			return fmt.Errorf("%s would no longer parse", path)
		}
	}
	c.Fix = edits
	return nil
}
