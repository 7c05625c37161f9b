package review

import "testing"

func TestADismissalEndsTheWaitForATestThatCannotRun(t *testing.T) {
	closed := Finding{Fingerprint: "45e377ae46434929dd62178b6231698450a07b21f27224bdf89b8e5a00000023", Proof: &Proof{Status: Inconclusive, ReproducedAt: "c0ffee"}}
	for want, dismissals := range []Dismissals{{closed.Fingerprint: "The function is gone."}, nil} {
		r := Review{Untested: []Finding{closed}}
		if r.Settle(nil, nil, dismissals, nil); len(r.Untested) != want {
			t.Errorf("with %v, %d are untested", dismissals, len(r.Untested))
		}
	}
}
