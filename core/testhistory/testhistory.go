package testhistory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// TestRequest asks for one test's history.
type TestRequest struct {
	CycleScope
	Test   string `json:"test" doc:"A full_name, a name or a part of one."`
	Branch string `json:"branch,omitempty"`
	Paging
}

// TestHistory is one test's results, or the candidates where the name fits several tests.
type TestHistory struct {
	Test *TestName `json:"test,omitempty"`
	// Points are its latest results, oldest first. The cursor leads to earlier ones.
	Points []Point `json:"points,omitempty"`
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
}

// Break is where a test's latest series of failures began.
type Break struct {
	// LastPass is nil where it is not known to have passed before.
	LastPass     *Point `json:"last_pass"`
	FirstFailure Point  `json:"first_failure"`
	// Commits came between the two, newest first. It is nil where git cannot tell.
	Commits     []Commit `json:"commits"`
	MoreCommits bool     `json:"more_commits,omitempty"`
}

// Commit is a commit's id and subject.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// TestHistory returns a test's results, and the commits that may have broken it.
func (s *Service) TestHistory(ctx context.Context, request TestRequest) (result TestHistory, err error) {
	b, cycle, err := s.openCycle(ctx, request.CycleScope)
	if err != nil {
		return result, err
	}
	chosen, err := cycle.having("branch", request.Branch, branchOf)
	if err != nil {
		return result, err
	}
	var id identity
	var lastPass, firstFailure *run
	err = s.view(ctx, b.project, func(db *records) error {
		ids := db.tests(cycle[0].Cycle)
		matches, err := findTests(ids, request.Test)
		if result.Ambiguous = len(matches) > 1; result.Ambiguous {
			result.Candidates, result.Listing, err = paginate(request.Paging, matches, maxItems, page.ItemBytes,
				func(test int) string { return ids[test].shown().FullName })
		} else if err == nil {
			id = ids[matches[0]]
			lastPass, firstFailure = db.latestBreak(chosen, matches[0])
		}
		return err
	})
	if err != nil || result.Ambiguous {
		return result, err
	}
	if firstFailure != nil && lastPass == nil {
		lastPass = b.baseline(ctx, cycle, firstFailure) // It may have passed before the branch began.
	}
	err = s.view(ctx, b.project, func(db *records) error {
		return result.fill(db, request.Paging, chosen, id, lastPass, firstFailure)
	})
	if err == nil && result.Break != nil && result.LastPass != nil {
		result.Commits, result.MoreCommits = b.between(ctx, lastPass.Commit, firstFailure.Commit)
	}
	return result, err
}

func (h *TestHistory) fill(db *records, paging Paging, rs runs, id identity, lastPass, firstFailure *run) (err error) {
	const breakBytes = 4000
	test := slices.Index(db.tests(rs[0].Cycle), id)
	if test < 0 {
		return fault.Errorf("the test was pruned while it was being read")
	}
	h.Test = new(id.shown())
	ran := rs.where(func(r *run) bool { return db.marks(r).status(test) != testreport.Absent })
	h.Points, h.Listing, err = paginate(paging, ran.newestFirst(), maxItems, page.ItemBytes-breakBytes, func(r *run) Point { return db.point(r, test) })
	slices.Reverse(h.Points)
	if firstFailure != nil {
		h.Break = &Break{FirstFailure: db.point(firstFailure, test)}
		if lastPass != nil && db.marks(lastPass).status(test) == testreport.Passed {
			h.LastPass = new(db.point(lastPass, test))
		}
	}
	return err
}

func (db *records) point(r *run, test int) Point {
	marks := db.marks(r)
	point := Point{
		RunID: r.ID, Status: marks.status(test).String(), Retried: marks.at(test)&retried != 0, Branch: r.Branch, Commit: r.Commit,
		Uncommitted: r.Tree != "", Environment: r.Environment, CreatedAt: r.CreatedAt.Truncate(time.Second),
	}
	if millis := db.millis(r); test < len(millis) {
		point.Duration = seconds(millis[test])
	}
	if marks.stumbled(test) {
		point.Message = db.failures(r)[test].Message
	}
	return point
}

// latestBreak goes back from the test's latest failure, in that run's lane, to its last pass.
func (db *records) latestBreak(rs runs, test int) (lastPass, firstFailure *run) {
	for _, r := range slices.Backward(rs) {
		if firstFailure != nil && r.lane() != firstFailure.lane() {
			continue
		}
		if status := db.marks(r).status(test); status.Failing() {
			firstFailure = r
		} else if status == testreport.Passed && firstFailure != nil {
			return r, firstFailure
		}
	}
	return nil, firstFailure
}

func (p *project) between(ctx context.Context, from, to string) (commits []Commit, more bool) {
	const most, budget = 20, 2200
	if p.repo == nil || !git.IsID(from) || !git.IsID(to) {
		return nil, false
	}
	found, err := p.repo.Between(ctx, from, to, most+1)
	if err != nil {
		return nil, false // This clone lacks one of them.
	}
	commits = []Commit{}
	for _, commit := range found[:min(len(found), most)] {
		commits = append(commits, Commit{commit.ID, cut(secret.Mask(commit.Subject))})
	}
	commits = page.First(commits, budget)
	return commits, len(commits) < len(found)
}

// findTests returns the tests that fit a name best: by full name, by name, by the end of the full name
// in any runner's spelling, or by a part of it.
func findTests(ids []identity, name string) ([]int, error) {
	if len(ids) == 0 || strings.TrimSpace(name) == "" {
		return nil, fault.Errorf("unknown test %q; give the name of a test that has run", name)
	}
	var exact []int
	for test, id := range ids {
		if strings.Contains(name, strings.TrimSpace(id.name())) && id.fullName() == name {
			exact = append(exact, test)
		}
	}
	if exact != nil { // As for an agent, which passes on a name that it was given.
		return exact, nil
	}
	var ranks [3][]int
	fullNames := make([]string, len(ids))
	end, part := "."+dotted(name), strings.ToLower(strings.TrimSuffix(name, "…"))
	for test, id := range ids {
		fullNames[test] = id.fullName()
		switch full := fullNames[test]; {
		case strings.TrimSpace(id.name()) == name:
			ranks[0] = append(ranks[0], test)
		case strings.HasSuffix("."+dotted(full), end):
			ranks[1] = append(ranks[1], test)
		case strings.Contains(strings.ToLower(full), part):
			ranks[2] = append(ranks[2], test)
		}
	}
	for _, tests := range ranks {
		if len(tests) > 0 {
			return tests, nil
		}
	}
	const mostCompared = 50_000
	if !strings.Contains(name, "::") {
		for test, id := range ids {
			fullNames[test] = id.name()
		}
	}
	return nil, unknown("test", name, union(nil, fullNames[max(0, len(ids)-mostCompared):]))
}
