package testhistory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// How much of the history a review is shown.
const (
	maxReviewRuns    = 10
	maxReviewResults = 30
)

// ReviewRequest asks what the runs of a change's head say. The checkout is that of the change's base.
type ReviewRequest struct {
	Scope
	Commit string `json:"commit"`
	Tree   string `json:"tree,omitempty"`
	// Paths are those that the change touches.
	Paths []string `json:"paths"`
}

// ReviewReply is what the runs say. Unrun is for a Client.
type ReviewReply struct {
	review.Tests
	Unrun []Unrun `json:"unrun,omitempty" schema:"-"`
}

// ForReview returns the failures at a change's head against its base, and the flaky tests in the changed paths.
// It returns nil where no run of that code is recorded.
func (s *Service) ForReview(ctx context.Context, request ReviewRequest) (*ReviewReply, error) {
	return read(ctx, s, request.Scope, func(b *book) (*ReviewReply, error) {
		head, tests, changed := &Header{Commit: request.Commit, Tree: request.Tree}, &ReviewReply{}, newPathIndex(request.Paths)
		quarantine, _ := b.quarantine()
		for _, cycle := range lists.GroupBy(b.all.withCode(head.code()).preferringCI(), cycleOf) {
			states := cycle.ownOrTrusted(b.checkout.Branch).byEnvironment()
			t := trial{book: b, states: states, isGate: true}
			tests.Unrun = append(tests.Unrun, t.unrun()...)
			tests.Runs = append(tests.Runs, lists.Map(states, func(state *run) review.TestRun { return t.reviewRun(state, quarantine) })...)
			tests.Results = append(tests.Results, b.reviewResults(states, quarantine, changed)...)
		}
		if len(tests.Runs) == 0 {
			return nil, nil
		}
		slices.SortStableFunc(tests.Runs, worstFirst)
		tests.Runs = lists.First(tests.Runs, maxReviewRuns)
		slices.SortStableFunc(tests.Results, func(a, b review.TestResult) int { return resultRank(a) - resultRank(b) })
		tests.Results, tests.Omitted = lists.First(tests.Results, maxReviewResults), max(0, len(tests.Results)-maxReviewResults)
		return tests, nil
	})
}

// reviewRun gives a state the verdict that `tests failing` would in CI.
func (t trial) reviewRun(state *run, quarantine quarantine) review.TestRun {
	summary, gate := t.gate(state, t.baselineOf(state), state.findings(nil, quarantine))
	run := review.TestRun{ID: state.ID, Cycle: state.Cycle, Environment: state.Environment, Outcome: string(summary.Outcome), Tests: summary.Tests, Failed: summary.Failed}
	run.PassedOnRetry = len(state.passedOnRetry())
	if gate != summary.Outcome {
		run.Gate = string(gate)
	}
	if len(summary.Problems) > 0 {
		run.Problem = secret.MaskProse(summary.Problems[0])
	}
	return run
}

func (r *run) passedOnRetry() (tests []int) {
	marks := r.marks()
	for test := range marks {
		if marks.stumbled(test) && marks.passed(test) {
			tests = append(tests, test)
		}
	}
	return tests
}

func worstFirst(a, b review.TestRun) int {
	order := func(a, b string) int { return Outcome(b).severity() - Outcome(a).severity() }
	return cmp.Or(order(cmp.Or(a.Gate, a.Outcome), cmp.Or(b.Gate, b.Outcome)), order(a.Outcome, b.Outcome), falseFirst(a.Problem == "", b.Problem == ""))
}

func resultRank(result review.TestResult) int {
	return slices.Index([]string{"new_failure", "flaky", "failure", "quarantined_failure"}, result.Kind)
}

// reviewResults lists each test of one cycle once: as a failure of a reviewed state, else as flaky in a changed file or in one of those states.
func (b *book) reviewResults(states runs, quarantine quarantine, changed pathIndex) (results []review.TestResult) {
	cycle := states[0].Cycle
	ids, places := b.tests(cycle), map[int]int{}
	add := func(test int, kind string, f failure, isFailing bool) {
		result := review.TestResult{
			ID: shortDigest(cycle, string(ids[test]))[:idLength], Name: ids[test].shown().FullName,
			Kind: kind, Failing: isFailing, Message: f.Message, File: cut(f.File), Line: f.Line,
		}
		if place, listed := places[test]; !listed {
			places[test], results = len(results), append(results, result)
		} else if isFailing && resultRank(result) < resultRank(results[place]) {
			results[place] = result
		}
	}
	w := b.windowWith(states)
	for _, state := range states {
		findings, lane := state.findings(b.statesBefore(state, b.checkout.Commit, state.BaseBranch).preferring(state.Environment), quarantine), b.laneUpTo(state)
		sortFindings(findings)
		for _, f := range findings {
			switch {
			case f.Inherited: // Its subtests are listed.
			case f.quarantined != "":
				add(f.test, "quarantined_failure", f.failure, true)
			case f.isFlaky(w, streak(lane, f.test, brokenAfter)):
				add(f.test, "flaky", f.failure, true)
			case f.isKnownNew():
				add(f.test, "new_failure", f.failure, true)
			default:
				add(f.test, "failure", f.failure, true)
			}
		}
	}
	flaky, _ := b.unreliable(w)
	for _, u := range flaky {
		f := w.lastFailure(u.test)
		if file := changed.holding(ids[u.test].group(), f.File); file != "" {
			if !strings.HasSuffix(file, f.File) {
				f.Line = 0
			}
			f.File = file
			add(u.test, "flaky", f, false)
		}
	}
	for _, state := range states {
		for _, test := range state.passedOnRetry() {
			add(test, "flaky", w.lastFailure(test), false)
		}
	}
	return results
}
