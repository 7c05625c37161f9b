package team

import (
	"strings"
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

func TestAModelAloneClosesNoReproducedFinding(t *testing.T) {
	const fingerprint, commit = "45e377ae46434929dd62178b6231698450a07b21f27224bdf89b8e5a00000023", "1111111111111111111111111111111111111111"
	with := func(label string, proof *review.Proof) []review.Finding {
		return []review.Finding{{Fingerprint: fingerprint, ShortID: review.ShortID(fingerprint), Severity: review.High, Label: label, Proof: proof}}
	}
	fails, passes := &review.Proof{Status: review.Reproduced}, &review.Proof{Status: review.NotReproduced}
	for name, test := range map[string]struct {
		later []review.Review
		open  int
	}{
		"lacked":                   {[]review.Review{{}}, 1},
		"unproved, then lacked":    {[]review.Review{{Findings: with("", nil)}, {}}, 1},
		"a weak test, then lacked": {[]review.Review{{Findings: with("", passes)}, {}}, 1},
		"rejected, unaware of it":  {[]review.Review{{Earlier: with("open", nil)}}, 1},
		"its line is edited":       {[]review.Review{{Resolved: with("resolved", nil)}}, 1},
		"its test passes":          {[]review.Review{{Earlier: with("open", fails), Resolved: with("resolved", passes)}}, 0},
		"it passes, then lacked":   {[]review.Review{{Findings: with("open", passes)}, {}}, 0},
	} {
		var witnesses []*witness
		for i, r := range append([]review.Review{{Findings: with("", fails)}}, test.later...) {
			var s ReviewSummary
			r.CreatedAt, s.Lineage.Commit = time.Unix(int64(i), 0), commit
			w := witnessOf(&r, s, evidence.Footprint{}, nil)
			w.Whole, w.Profiles = true, []string{""}
			witnesses = append([]*witness{w}, witnesses...)
		}
		if open := openFindings(witnesses); len(open) != test.open {
			t.Errorf("%s: %d are open", name, len(open))
		}
	}
}

func TestAFixOnOneBranchClosesNothingOnItsSibling(t *testing.T) {
	finding := review.Finding{ShortID: "45e377ae", Fingerprint: "45e377ae46434929dd62178b6231698450a07b21f27224bdf89b8e5a00000023", Severity: review.High}
	seen := func(branch, digit string) (s ReviewSummary) {
		s.Branch, s.Lineage = branch, evidence.Lineage{Branch: branch, Commit: strings.Repeat(digit, 40)}
		return s
	}
	reported := witnessOf(&review.Review{CreatedAt: time.Unix(1, 0), Findings: []review.Finding{finding}}, seen("one", "1"), evidence.Footprint{}, nil)
	for branch, want := range map[string]int{"one": 0, "sibling": 1} {
		fixed := witnessOf(&review.Review{CreatedAt: time.Unix(2, 0), Earlier: []review.Finding{finding}}, seen(branch, "2"), evidence.Footprint{}, nil)
		if open := openFindings([]*witness{fixed, reported}); len(open) != want {
			t.Errorf("fixed on %s, %d are open", branch, len(open))
		}
	}
}
