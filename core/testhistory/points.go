package testhistory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/qa-orch/qa-orch/evidence/secret"
)

// TestRequest asks for one test's history.
type TestRequest struct {
	CycleScope
	Test   string `json:"test" doc:"A full_name, a name or a part of one."`
	Branch string `json:"branch,omitempty"`
	Paging
	// ByRuns makes a page, and the total, count runs instead of results, so that older runs need not be read.
	// The break is then that of a failure on the page.
	ByRuns bool `json:"by_runs,omitempty" schema:"-"`
	// Standing keeps only the runs that say how the branch stands.
	Standing bool `json:"standing,omitempty" schema:"-"`
}

// TestHistory is one test's results, or the candidates where the name fits several tests.
type TestHistory struct {
	Offline
	Test *TestName `json:"test,omitempty"`
	// Points are its latest results, oldest first. The cursor leads to earlier ones.
	Points []Point `json:"points,omitempty"`
	// Flaky is judged by the cycle's latest runs. Commits seldom explain a flaky test's failure.
	Flaky   bool     `json:"flaky"`
	Reasons []string `json:"flaky_reasons,omitempty"`
	*Break

	Ambiguous  bool     `json:"ambiguous,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	Listing
}

// Point is a test's result in one run.
type Point struct {
	RunID       string    `json:"run_id"`
	Status      string    `json:"status"`
	Retried     bool      `json:"retried,omitempty"`
	Branch      string    `json:"branch,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Uncommitted bool      `json:"uncommitted,omitempty"`
	Environment string    `json:"environment,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	Duration    float64   `json:"duration_s"`
	Message     string    `json:"message,omitempty"`
	// Trace is set, on a page by runs, in the latest pass on a retry.
	Trace string `json:"trace,omitempty"`
}

// Break is where a test's latest series of failures began.
type Break struct {
	// LastPass is nil where it is not known to have passed before.
	LastPass     *Point `json:"last_pass"`
	FirstFailure Point  `json:"first_failure"`
	// Commits came between the two, newest first. A Client fills it in, where git can tell.
	Commits     []Commit `json:"commits"`
	MoreCommits bool     `json:"more_commits,omitempty"`
}

// Commit is a commit's id and subject.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// TestHistory returns a test's results, and where its latest failures began.
func (s *Service) TestHistory(ctx context.Context, request TestRequest) (TestHistory, error) {
	return readCycle(ctx, s, request.CycleScope, func(b *book, cycle runs) (result TestHistory, err error) {
		chosen, err := cycle.ofBranch(request.Branch)
		if err != nil {
			return result, err
		}
		if request.Standing {
			chosen = chosen.onBranch(request.Branch)
		}
		ids := b.tests(cycle[0].Cycle)
		matches, err := findTests(ids, request.Test)
		if result.Ambiguous = len(matches) > 1; result.Ambiguous {
			result.Candidates, result.Listing, err = paginate(request.Paging, matches, maxItems, request.room(0),
				func(test int) string { return ids[test].shown().FullName })
		}
		if err != nil || result.Ambiguous {
			return result, err
		}
		test, w := matches[0], cycle.window(0)
		if result.Test = new(ids[test].shown()); b.brokenIn(w)(test) == nil {
			result.Reasons = w.track(test).reasons
			result.Flaky = len(result.Reasons) > 0
		}
		if request.ByRuns {
			err = b.addPageOfRuns(&result, chosen, test, request.Paging)
			return result, err
		}
		const breakBytes = 4000
		result.Break = b.latestBreak(chosen.preferringFailure(b.checkout.Branch, test), test)
		result.Points, result.Listing, err = paginate(request.Paging, chosen.where(func(r *run) bool { return r.marks().has(test) }).newestFirst(), maxItems, request.room(breakBytes),
			func(r *run) Point { return r.point(test) })
		slices.Reverse(result.Points)
		return result, err
	})
}

func (b *book) addPageOfRuns(result *TestHistory, rs runs, test int, paging Paging) error {
	hasRun := func(r *run) bool { return r.marks().has(test) }
	total := len(rs)
	from, _, err := paging.span(total, maxItems)
	if err != nil {
		return err
	}
	for rs = rs[:total-from]; len(rs) > 0 && !hasRun(rs.latest()); {
		rs = rs[:len(rs)-1]
	}
	ran := rs.last(maxItems).where(hasRun)
	retried := ran.where(func(r *run) bool { return r.marks().stumbled(test) && !r.marks().fails(test) }).latest()
	for _, r := range ran {
		point := r.point(test)
		if r == retried && r.failures()[test].from != nil {
			point.Trace = secret.MaskLog(b.traces(r.failures()[test].from)[test])
		}
		if result.Points = append(result.Points, point); result.Break == nil && r.marks().fails(test) {
			result.Break = b.latestBreak(rs, test)
		}
	}
	result.Listing = Listing{total, nextCursor(min(total, total-len(rs)+maxItems), total)}
	return nil
}

func (r *run) point(test int) Point {
	marks := r.marks()
	point := Point{
		RunID: r.ID, Status: marks.status(test).String(), Retried: marks.at(test)&retried != 0, Branch: r.Branch, Commit: r.Commit,
		Uncommitted: r.Tree != "", Environment: r.Environment, CreatedAt: r.CreatedAt.Truncate(time.Second), Duration: seconds(r.millis()[test]),
	}
	if marks.stumbled(test) {
		point.Message = r.failures()[test].Message
	}
	return point
}

// preferringFailure keeps the runs of a branch while the test fails there, as another's later failure would hide that break.
func (rs runs) preferringFailure(branch string, test int) runs {
	own := rs.inBranch(branch)
	latest := latestOfEach(own.where(func(r *run) bool { return r.marks().ran(test) }), environmentOf)
	if slices.ContainsFunc(latest, func(r *run) bool { return r.fails(test) }) {
		return own
	}
	return rs
}

// latestBreak goes back from the test's latest failure, in that run's lane and then in its baseline, to its last pass.
func (b *book) latestBreak(rs runs, test int) *Break {
	passes := func(r *run) bool { return r.marks().passed(test) }
	var lastPass, firstFailure *run
	for _, r := range slices.Backward(rs) {
		if firstFailure != nil && r.lane() != firstFailure.lane() {
			continue
		}
		if r.fails(test) {
			firstFailure = r
		} else if firstFailure != nil && passes(r) {
			lastPass = r
			break
		}
	}
	if firstFailure == nil {
		return nil
	}
	found := &Break{FirstFailure: firstFailure.point(test)}
	if lastPass == nil {
		lastPass = b.baselineOf(firstFailure).lastKnown(test)
	}
	if lastPass != nil && passes(lastPass) { // A state's latest run may lack the test.
		found.LastPass = new(cmp.Or(lastPass.members.where(passes).latest(), lastPass).point(test))
	}
	return found
}
