package workflow

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

// model is the test's own record of what the session accepted.
type model struct {
	served, attested map[int]bool
	candidates       []review.Source
	decided          []review.Source
}

func TestNoCallSequenceCompletesAReviewWithGaps(t *testing.T) {
	completedWithCandidates := 0
	rapid.Check(t, func(t *rapid.T) {
		s := Start(terms(rapid.IntRange(0, 3).Draw(t, "hunks")), clock)
		m := model{served: map[int]bool{}, attested: map[int]bool{}}
		for range 60 {
			before, revision := digest.JSON(s), s.Revision
			next, err := m.call(t, s)
			if digest.JSON(s) != before || (err != nil && digest.JSON(next) != before) {
				t.Fatalf("a call changed its receiver, or a refusal changed the session: %v", err)
			}
			if s = next; s.Revision > revision+1 || len(s.Audit) != s.Revision+1 {
				t.Fatalf("revision %d follows %d, with %d transitions", s.Revision, revision, len(s.Audit))
			}
		}
		if s.Status() != "completed" {
			return
		}
		for hunk := range s.Terms.Hunks {
			if !m.attested[hunk] || !m.served[hunk] {
				t.Fatalf("completed with hunk %d unattested or unserved", hunk)
			}
		}
		for _, source := range m.candidates {
			if !slices.Contains(m.decided, source) {
				t.Fatalf("completed with %s undecided", source)
			}
		}
		if len(m.candidates) > 0 && s.Terms.Hunks > 0 {
			completedWithCandidates++
		}
	})
	if completedWithCandidates < 10 {
		t.Errorf("only %d sequences completed a review with candidates, too few to show anything", completedWithCandidates)
	}
}

// rarely is true in about one draw of eight. The mistake is a middling value, as rapid favours the ends.
func rarely(t *rapid.T, label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 3 }

func (m *model) call(t *rapid.T, s State) (State, error) {
	switch {
	case rapid.Bool().Draw(t, "serve"):
		hunk := rapid.IntRange(0, 2).Draw(t, "hunk")
		m.served[hunk] = m.served[hunk] || s.Step != Finished
		return s.Serve([]report.HunkRange{{First: hunk, Last: hunk}}), nil
	case (s.Step == AwaitingOutcome) != rarely(t, "out of turn"):
		return m.finish(t, s)
	default:
		return m.advance(t, s)
	}
}

func (m *model) advance(t *rapid.T, s State) (State, error) {
	a := Advance{Step: s.Step, More: rarely(t, "more"), AcceptGaps: rarely(t, "accept"), SkipSynthesis: rarely(t, "skip")}
	if rarely(t, "other step") {
		a.Step = rapid.SampledFrom([]Step{Triage, PrimaryReview, DeepReview, Synthesis}).Draw(t, "step")
	}
	if rarely(t, "trouble") && rarely(t, "stop") {
		a.Status, a.StopReason = review.Partial, "tired"
	}
	if a.Step == Triage {
		a.Route = rapid.SampledFrom([]routing.Route{{Profile: "code_reviewer"}, {Bundle: "python_backend"}, {Bundle: "requirements"}}).Draw(t, "route")
	}
	if s.OnLastGroup() && !a.More {
		deep := rapid.Bool().Draw(t, "deep")
		a.Risk = &RiskSignals{HighRiskDomain: deep, EvidenceUncertain: deep, Rationale: "r", EvidenceRefs: []string{"e"}}
	}
	for _, profile := range s.reporters() {
		r := report.Report{Profile: profile, Scope: "s"}
		for hunk := range s.Terms.Hunks {
			if !rarely(t, "overlook") {
				r.ReviewedHunks = append(r.ReviewedHunks, report.HunkRange{First: hunk, Last: hunk})
			}
		}
		if rarely(t, "suspect") {
			r.Candidates = append(r.Candidates, candidate(CandidateID(len(m.candidates)), "x"))
		}
		a.Reports = append(a.Reports, r)
	}
	next, err := s.Advance(a, clock)
	if err != nil {
		return next, err
	}
	for _, r := range a.Reports {
		for _, hunk := range r.ReviewedHunks {
			m.attested[hunk.First] = m.attested[hunk.First] || !slices.Contains(s.Terms.Observers, r.Profile)
		}
		for _, c := range r.Candidates {
			m.candidates = append(m.candidates, review.Source{Profile: r.Profile, CandidateID: c.ID})
		}
	}
	return next, nil
}

func (m *model) finish(t *rapid.T, s State) (State, error) {
	f := Finish{Outcome: review.Completed}
	var decided []review.Source
	if !rarely(t, "no report") {
		f.Report = &review.FinalReport{Summary: "s"}
		for _, source := range m.candidates {
			if !rarely(t, "forget") {
				decided = append(decided, source)
				f.Report.Decisions = append(f.Report.Decisions, review.Decision{
					Source: source, Verdict: review.Rejected, EvidenceRefs: []string{"e"}, Refutation: review.Refutation{Status: "refuted"},
				})
			}
		}
	}
	f.Digest = digest.JSON(f)
	next, err := s.Finish(f, clock)
	if next.Revision > s.Revision {
		m.decided = decided
	}
	return next, err
}

func TestRangeArithmeticMatchesSets(t *testing.T) {
	indexes := rapid.SliceOfDistinct(rapid.IntRange(0, 20), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		from, cuts := indexes.Draw(t, "from"), indexes.Draw(t, "cuts")
		singles := func(list []int) (ranges []report.HunkRange) {
			for _, i := range list {
				ranges = append(ranges, report.HunkRange{First: i, Last: i})
			}
			return union(ranges)
		}
		got := subtract(singles(from), singles(cuts))
		slices.Sort(from)
		want := report.Ranges(slices.DeleteFunc(from, func(i int) bool { return slices.Contains(cuts, i) }))
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
