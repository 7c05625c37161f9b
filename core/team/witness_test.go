package team

import (
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
)

func TestACommentDismissesOnlyOnItsRequestsBranch(t *testing.T) {
	const fingerprint, reason, first = "45e377ae46434929dd62178b6231698450a07b21f27224bdf89b8e5a00000023", "Dismissed by ana: Meant.", "1111111111111111111111111111111111111111"
	finding := review.Finding{Fingerprint: fingerprint, Severity: review.High}
	seen := func(branch, commit string) (s ReviewSummary) {
		s.Branch, s.Lineage = branch, evidence.Lineage{Branch: branch, Commit: commit}
		return s
	}
	reported := witnessOf(&review.Review{CreatedAt: time.Unix(1, 0), Findings: []review.Finding{finding}}, seen("one", first), evidence.Footprint{}, nil)
	dismissed := finding
	dismissed.DismissedReason = reason
	for _, test := range []struct {
		branch   string
		comments review.Dismissals
		open     int
	}{
		{"one", review.Dismissals{fingerprint: reason}, 0},
		{"stacked", review.Dismissals{fingerprint: reason}, 1},
		{"stacked", review.Dismissals{"another line of the quote": reason}, 1},
		{"stacked", nil, 0}, // The settings dismiss it.
	} {
		later := &review.Review{CreatedAt: time.Unix(3, 0), DismissedFindings: []review.Finding{dismissed}, RequestDismissals: test.comments}
		w := witnessOf(later, seen(test.branch, "2222"), evidence.Footprint{}, nil)
		again := witnessOf(&review.Review{CreatedAt: time.Unix(2, 0), Findings: []review.Finding{finding}}, seen(test.branch, "2222"), evidence.Footprint{}, nil)
		for _, w := range []*witness{w, again} {
			w.Whole, w.Own, w.Profiles = true, []string{git.ShortID(first)}, []string{""}
		}
		if open := openFindings([]*witness{w, again, reported}); len(open) != test.open {
			t.Errorf("%+v: %d are open", test, len(open))
		}
	}
}
