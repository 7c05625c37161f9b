package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// proofs are those that were run on the file's own head. Any other came with an earlier finding.
func (c *checking) proofs() review.Proofs {
	proofs := review.Proofs{}
	for _, f := range slices.Concat(c.file.Resolved, c.file.Standing()) {
		if f.Proof != nil && f.Proof.HeadSHA == c.HeadSHA && len(f.Sources) > 0 && (f.Proof.Runs != nil || f.Proof.Content == "") {
			proofs[f.ProofName()] = *f.Proof
		}
	}
	return proofs
}

// checkProofs holds each proof against its own runs and, given a site, against new ones.
func (c *checking) checkProofs(ctx context.Context, site *proof.Site) string {
	var lab *proof.Lab
	count := 0
	for _, list := range []struct {
		at       string
		findings []review.Finding
	}{{"/findings", c.file.Findings}, {"/unsettled_findings", c.file.Unsettled}, {"/unverified_candidates", c.file.Doubts}} {
		for i, f := range list.findings {
			if f.Proof == nil {
				continue
			}
			at, stated := fault.Pointer(list.at, i, "proof"), *f.Proof
			if stated.Runs != nil || f.Label != "open" {
				c.compare(at, stated, stated.Judged(), "its runs give")
			}
			if stated.Content == "" || f.Untested { // That claims nothing of this head.
				continue
			}
			if count++; site != nil && lab == nil && c.err == nil {
				if lab, c.err = site.Open(ctx, c.file.Change); c.err == nil {
					defer lab.Close()
				}
			}
			c.rerun(ctx, lab, at, f)
		}
	}
	switch {
	case count == 0:
		return ""
	case site == nil:
		c.cannotProve("That the tests of %s give the stated results; --rerun runs them.", terminal.Count(count, "proof"))
		return ""
	}
	return fmt.Sprintf("The tests of %s, run again, give the same results.", terminal.Count(count, "proof"))
}

func (c *checking) rerun(ctx context.Context, lab *proof.Lab, at string, f review.Finding) {
	// A test that had to be refused is kept for a later head.
	if lab == nil || f.WasReproduced() && !f.Reproduced() {
		return
	}
	actual, err := lab.ProveFinding(ctx, f.Proof.ProofTest, f)
	if f.Proof.ReproducedAt != "" && f.Label == "open" {
		actual = actual.After(*f.Proof)
	}
	// What was inconclusive claimed nothing, and a fix that has since been dropped is not claimed again.
	if c.ok(at, err) && f.Proof.Status != review.Inconclusive && (actual.Status != f.Proof.Status || (f.Proof.FixVerified && !actual.FixVerified && f.Fix != nil)) {
		c.Faults.Add(at, "is %s, with fix_verified %t, but here it is %s, with %t. %s", f.Proof.Status, f.Proof.FixVerified, actual.Status, actual.FixVerified, actual.Reason)
	}
}
