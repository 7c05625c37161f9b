package testhistory

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// WindowScope picks a cycle's latest runs.
type WindowScope struct {
	CycleScope
	Window int `json:"window,omitempty" doc:"How many of the latest runs. Default 20."`
}

func (s *Service) openWindow(ctx context.Context, scope WindowScope) (b *book, cycle, latest runs, err error) {
	if scope.Window < 0 || scope.Window > maxWindow {
		return nil, nil, nil, fault.Errorf("window is %d; give a number from 1 to %d", scope.Window, maxWindow)
	}
	b, cycle, err = s.openCycle(ctx, scope.CycleScope)
	return b, cycle, cycle.last(cmp.Or(scope.Window, DefaultWindow)), err
}

// FlakyRequest asks for a cycle's unreliable tests.
type FlakyRequest struct {
	WindowScope
	Paging
}

// Flaky lists the flaky tests, those that flip most first, and the broken ones. Pages hold some of both.
type Flaky struct {
	Cycle string `json:"cycle"`
	// Window is how many runs were looked at.
	Window      int         `json:"window"`
	Flaky       []FlakyTest `json:"flaky"`
	Broken      []FlakyTest `json:"broken"`
	FlakyTotal  int         `json:"flaky_total"`
	BrokenTotal int         `json:"broken_total"`
	NextCursor  string      `json:"next_cursor,omitempty"`
}

// FlakyTest is a flaky or broken test's record in the window.
type FlakyTest struct {
	TestName
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
	// FlipRate is the share of its results that differ from the one before in their lane.
	FlipRate float64 `json:"flip_rate"`
	// History has P, F or a dot for each run, oldest first.
	History     string   `json:"history"`
	Reasons     []string `json:"reasons"`
	Quarantined bool     `json:"quarantined"`
	// Branch and Environment are the lane that a broken test fails in.
	Branch      string `json:"branch,omitempty"`
	Environment string `json:"environment,omitempty"`

	isBroken bool
}

// unreliable is a flaky or a broken test.
type unreliable struct {
	track
	test     int
	brokenIn *run
}

func (u unreliable) flipRate() float64 { return share(float64(u.flips), float64(u.steps)) }

// unreliable finds the window's flaky and broken tests, the worst first.
func (db *records) unreliable(cycle runs, w *window) (flaky, broken []unreliable) {
	suspects := w.tests(marks.stumbled)
	brokenIn := db.broken(cycle, w, suspects)
	for _, test := range suspects {
		if u := (unreliable{w.track(test), test, brokenIn[test]}); u.brokenIn != nil {
			u.reasons = []string{"failed_last_three_runs"}
			broken = append(broken, u)
		} else if len(u.reasons) > 0 {
			flaky = append(flaky, u)
		}
	}
	slices.SortStableFunc(flaky, func(a, b unreliable) int { return cmp.Or(cmp.Compare(b.flipRate(), a.flipRate()), b.failed-a.failed) })
	slices.SortStableFunc(broken, func(a, b unreliable) int { return b.failed - a.failed })
	return flaky, broken
}

// Flaky finds the flaky and the broken tests.
func (s *Service) Flaky(ctx context.Context, request FlakyRequest) (result Flaky, err error) {
	b, cycle, latest, err := s.openWindow(ctx, request.WindowScope)
	if err != nil {
		return result, err
	}
	quarantine, err := b.quarantine()
	if err != nil {
		return result, err
	}
	err = s.view(ctx, b.project, func(db *records) error {
		w := db.window(latest)
		flaky, broken := db.unreliable(cycle, w)
		ids, failures := db.tests(cycle[0].Cycle), db.lastFailures(w)
		shown, listing, err := paginate(request.Paging, interleave(flaky, broken), maxItems, page.ItemBytes, func(u unreliable) FlakyTest {
			test := FlakyTest{
				TestName: ids[u.test].shown(), Runs: u.runs, Failed: u.failed, FlipRate: u.flipRate(), History: u.strip, Reasons: u.reasons,
				Quarantined: len(quarantine) > 0 && quarantine.reason(ids[u.test], failures(u.test).File) != "",
			}
			if u.brokenIn != nil {
				test.Branch, test.Environment, test.isBroken = u.brokenIn.Branch, u.brokenIn.Environment, true
			}
			return test
		})
		result = Flaky{cycle[0].Cycle, len(latest), []FlakyTest{}, []FlakyTest{}, len(flaky), len(broken), listing.NextCursor}
		for _, test := range shown {
			if test.isBroken {
				result.Broken = append(result.Broken, test)
			} else {
				result.Flaky = append(result.Flaky, test)
			}
		}
		return err
	})
	return result, err
}

// interleave takes from both lists in turn, so that a long one cannot push the other off the first page.
func interleave[T any](a, b []T) (both []T) {
	for i := range max(len(a), len(b)) {
		for _, list := range [][]T{a, b} {
			if i < len(list) {
				both = append(both, list[i])
			}
		}
	}
	return both
}

// lastFailures returns a look-up of a test's latest failure in the window. It reads each run once at most.
func (db *records) lastFailures(w *window) func(test int) failure {
	loaded := make([]map[int]failure, len(w.runs))
	return func(test int) failure {
		for i, r := range slices.Backward(w.runs) {
			if w.marks[i].stumbled(test) {
				if loaded[i] == nil {
					loaded[i] = db.failures(r)
				}
				return loaded[i][test]
			}
		}
		return failure{}
	}
}
