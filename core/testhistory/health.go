package testhistory

import (
	"context"
	"math"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Health sums a cycle's latest runs up.
type Health struct {
	Offline
	Cycle string `json:"cycle"`
	Runs  int    `json:"runs"`
	// Score is from 0 to 100: the sum of each weight times its part, which is from 0 to 1.
	Score   int           `json:"score"`
	Weights Measures[int] `json:"weights"`
	// Parts are the measures below, turned so that 1 is best.
	Parts Measures[float64] `json:"parts"`
	Measures[float64]
	// Outcomes and Durations are of the latest runs, oldest first.
	Outcomes  []Outcome `json:"outcomes"`
	Durations []float64 `json:"durations_s"`
}

const mostTrend = 200

// Measures holds one number for each measure of health.
type Measures[Number int | float64] struct {
	// PassRate is the share of passes among the results that are not skips.
	PassRate   Number `json:"pass_rate"`
	GreenShare Number `json:"green_run_share"`
	// FlakyShare is of the tests that ran.
	FlakyShare Number `json:"flaky_share"`
	// DurationTrend is how much longer the later half of the runs took: 0.25 is a quarter longer.
	DurationTrend Number `json:"duration_trend"`
	SkippedShare  Number `json:"skipped_share"`
}

// Health measures a cycle. A crash counts against it, but a run that was meant to hold only some tests tells only what is flaky.
func (s *Service) Health(ctx context.Context, scope WindowScope) (Health, error) {
	return readWindow(ctx, s, scope, func(b *book, cycle runs) (Health, error) {
		whole := cycle.where(func(r *run) bool { return !r.isRerun() && missingShards(r.imports, r.imports) == nil })
		if len(whole) == 0 {
			return Health{}, fault.Errorf("every run of the cycle %q is partial or lacks a shard; import a whole one", cycle[0].Cycle)
		}
		return b.health(whole.window(scope.Window).runs, cycle.window(scope.Window)), nil
	})
}

func (b *book) health(whole runs, w *window) Health {
	h := Health{Cycle: whole[0].Cycle, Runs: len(whole)}
	var total, passed, skipped float64
	for _, r := range whole {
		counts := r.counts()
		total, passed, skipped = total+float64(counts.Total), passed+float64(counts.Passed), skipped+float64(counts.Skipped)
	}
	green := float64(lists.Count(whole, func(r *run) bool { return r.outcome() == Passed }))
	for _, r := range whole.last(mostTrend) {
		h.Outcomes, h.Durations = append(h.Outcomes, r.outcome()), append(h.Durations, seconds(r.totalMillis()))
	}
	h.PassRate, h.GreenShare, h.SkippedShare = share(passed, total-skipped), share(green, float64(len(whole))), share(skipped, total)
	h.DurationTrend = durationTrend(whole.where(func(r *run) bool { return !r.isPartial() }))
	flaky, _ := b.unreliable(w)
	ran := w.tests(marks.ran)
	h.FlakyShare = share(float64(len(flaky)), float64(len(ran)))
	h.Weights = Measures[int]{PassRate: 30, GreenShare: 30, FlakyShare: 25, DurationTrend: 10, SkippedShare: 5}
	if total > 0 { // Where nothing ran, nothing is known to be healthy.
		h.score()
	}
	return h
}

func (h *Health) score() {
	const hopelessFlakyShare = 0.1
	worsened := func(by float64) float64 { return share(1-min(max(by, 0), 1), 1) }
	h.Parts = Measures[float64]{h.PassRate, h.GreenShare, worsened(h.FlakyShare / hopelessFlakyShare), worsened(h.DurationTrend), worsened(h.SkippedShare)}
	var score float64
	for i, weight := range h.Weights.List() {
		score += float64(weight) * h.Parts.List()[i]
	}
	h.Score = int(math.Round(score))
}

// List returns the numbers in the order of the fields.
func (m Measures[Number]) List() []Number {
	return []Number{m.PassRate, m.GreenShare, m.FlakyShare, m.DurationTrend, m.SkippedShare}
}

// durationTrend compares the median durations of the two halves of the runs.
func durationTrend(rs runs) float64 {
	median := func(half runs) float64 {
		millis := lists.Map(half, (*run).totalMillis)
		slices.Sort(millis)
		return float64(millis[len(half)/2]+millis[(len(half)-1)/2]) / 2
	}
	if len(rs) < 2 {
		return 0
	}
	earlier := median(rs[:len(rs)/2])
	return share(median(rs.last(len(rs)/2))-earlier, earlier)
}
