package testhistory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// WindowScope picks a cycle's latest runs.
type WindowScope struct {
	CycleScope
	Window int `json:"window,omitempty" doc:"How many of the latest runs. Default 20, plus the default branch's."`
}

func readWindow[Reply any](ctx context.Context, s *Service, scope WindowScope, answer func(*book, runs) (Reply, error)) (reply Reply, err error) {
	if scope.Window < 0 || scope.Window > maxWindow {
		return reply, fault.Errorf("window is %d; give a number from 1 to %d", scope.Window, maxWindow)
	}
	return readCycle(ctx, s, scope.CycleScope, answer)
}

// FlakyRequest asks for a cycle's unreliable tests.
type FlakyRequest struct {
	WindowScope
	Paging
	// Suggest adds advice on the quarantine, and Grid the runs that the histories are of.
	Suggest bool `json:"suggest,omitempty" schema:"-"`
	Grid    bool `json:"grid,omitempty" schema:"-"`
	// BaseBranch is for the Client, which reads the quarantine there.
	BaseBranch string `json:"-"`
}

// Flaky lists the flaky tests, those that flip most first, and the broken ones. Pages hold some of both.
type Flaky struct {
	Offline
	Cycle string `json:"cycle"`
	// Window is how many runs were looked at.
	Window      int               `json:"window"`
	Flaky       []FlakyTest       `json:"flaky"`
	Broken      []FlakyTest       `json:"broken"`
	FlakyTotal  int               `json:"flaky_total"`
	BrokenTotal int               `json:"broken_total"`
	NextCursor  string            `json:"next_cursor,omitempty"`
	Columns     []Column          `json:"columns,omitempty"`
	Advice      *QuarantineAdvice `json:"quarantine,omitempty"`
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
	Ownership
}

// Why gives the reasons in words, with the lane that a broken test fails in.
func (t FlakyTest) Why() string {
	return plaintext.JoinGiven(", ", inWords(t.Reasons), t.Branch, t.Environment)
}

func inWords(reasons []string) string {
	return strings.ReplaceAll(strings.Join(reasons, ", "), "_", " ")
}

// unreliable is a flaky or a broken test.
type unreliable struct {
	track
	test     int
	brokenIn *run
}

func (u unreliable) flipRate() float64 { return share(float64(u.flips), float64(u.steps)) }

// unreliable finds the window's flaky and broken tests, the worst first.
func (b *book) unreliable(w *window) (flaky, broken []unreliable) {
	brokenIn := b.brokenIn(w)
	for _, test := range w.tests(marks.stumbled) {
		if u := (unreliable{w.track(test), test, brokenIn(test)}); u.brokenIn != nil {
			u.reasons = []string{failedThrice}
			broken = append(broken, u)
		} else if len(u.reasons) > 0 {
			flaky = append(flaky, u)
		}
	}
	slices.SortStableFunc(flaky, func(a, b unreliable) int { return cmp.Or(cmp.Compare(b.flipRate(), a.flipRate()), b.failed-a.failed) })
	slices.SortStableFunc(broken, func(a, b unreliable) int { return b.failed - a.failed })
	return flaky, broken
}

const failedThrice = "failed_last_three_runs"

// Flaky finds the flaky and the broken tests.
func (s *Service) Flaky(ctx context.Context, request FlakyRequest) (Flaky, error) {
	return readWindow(ctx, s, request.WindowScope, func(b *book, all runs) (Flaky, error) {
		w, cycle := all.window(request.Window), all[0].Cycle
		flaky, broken := b.unreliable(w)
		quarantine, _ := b.quarantine()
		shown, listing, err := paginate(request.Paging, interleave(flaky, broken), maxItems, request.room(0), func(u unreliable) FlakyTest {
			return u.describe(w, b.tests(cycle)[u.test], quarantine, request.Grid)
		})
		result := Flaky{
			Cycle: cycle, Window: len(w.runs), Flaky: []FlakyTest{}, Broken: []FlakyTest{},
			FlakyTotal: len(flaky), BrokenTotal: len(broken), NextCursor: listing.NextCursor,
		}
		for _, test := range shown {
			if test.Reasons[0] == failedThrice {
				result.Broken = append(result.Broken, test)
			} else {
				result.Flaky = append(result.Flaky, test)
			}
		}
		if request.Grid {
			result.Columns = w.columns()
		}
		if request.Suggest {
			result.Advice = b.advise(w, request.Window, flaky)
		}
		return result, err
	})
}

func (u unreliable) describe(w *window, id identity, quarantine quarantine, forGrid bool) FlakyTest {
	failure := w.lastFailure(u.test)
	test := FlakyTest{
		TestName: id.shown(), Runs: u.runs, Failed: u.failed, FlipRate: u.flipRate(), History: w.row(u.test, forGrid), Reasons: u.reasons,
		Quarantined: quarantine.reason(id, failure.File) != "", Ownership: Ownership{Selector: selectorOf(id, failure)},
	}
	if u.brokenIn != nil {
		test.Branch, test.Environment = u.brokenIn.Branch, u.brokenIn.Environment
	}
	return test
}

// Trouble names the tests that cost a cycle most.
type Trouble struct {
	// The histories of Flakiest and Broken are of the runs in Columns.
	Flakiest []FlakyTest `json:"flakiest"`
	Broken   []FlakyTest `json:"broken"`
	Unlisted int         `json:"unlisted"`
	Columns  []Column    `json:"columns"`
	Slowest  []SlowTest  `json:"slowest"`
}

// SlowTest is a test's median time in the branch's latest runs.
type SlowTest struct {
	TestName
	Duration float64  `json:"duration_s"`
	Owners   []string `json:"owners,omitempty"`
}

// Trouble finds the flakiest and the slowest tests.
func (s *Service) Trouble(ctx context.Context, request BranchRequest) (Trouble, error) {
	const most = 10
	return readCycle(ctx, s, request.CycleScope, func(b *book, cycle runs) (result Trouble, _ error) {
		w, ids, owners := cycle.window(0), b.tests(cycle[0].Cycle), b.owners(cycle[0].Cycle)
		flaky, broken := b.unreliable(w)
		holding, _ := b.quarantine()
		result.Columns = w.columns()
		describe := func(u unreliable) FlakyTest {
			test := u.describe(w, ids[u.test], holding, true)
			test.Ownership = Ownership{Owners: owners[ids[u.test].prefix()]}
			return test
		}
		result.Flakiest, result.Broken = lists.Map(lists.First(flaky, most), describe), lists.Map(lists.First(broken, most/2), describe)
		result.Unlisted = len(flaky) + len(broken) - len(result.Flakiest) - len(result.Broken)
		medians := cycle.onBranch(request.Branch).last(5).medianMillis(len(ids))
		for range most {
			if longest := slices.Max(medians); longest > 0 {
				test := slices.Index(medians, longest)
				result.Slowest, medians[test] = append(result.Slowest, SlowTest{ids[test].shown(), seconds(longest), owners[ids[test].prefix()]}), 0
			}
		}
		return result, nil
	})
}

// medianMillis is never empty, and leaves out the runs in which a test took no time.
func (rs runs) medianMillis(tests int) []uint32 {
	all := lists.Map(rs, (*run).millis)
	medians, times := make([]uint32, max(1, tests)), make([]uint32, 0, len(rs))
	for test := range medians {
		times = times[:0]
		for _, millis := range all {
			if test < len(millis) && millis[test] > 0 {
				times = append(times, millis[test])
			}
		}
		if slices.Sort(times); len(times) > 0 {
			medians[test] = times[len(times)/2]
		}
	}
	return medians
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
