package testhistory

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/evidence"
)

// How much of the history a review is shown.
const (
	maxReviewRuns    = 10
	maxReviewResults = 30
)

// ForReview returns what the runs of a change's head say: their failures against the base, and the flaky
// tests in the changed paths. It returns nil where no run of that code is recorded.
func (s *Service) ForReview(ctx context.Context, repository string, change *evidence.Change) (*review.Tests, error) {
	if found, err := s.hasHistory(ctx); !found || err != nil {
		return nil, err
	}
	books, err := s.booksOf(ctx, repository)
	if err != nil || len(books) == 0 {
		return nil, err
	}
	work, err := change.Work(ctx)
	if err != nil {
		return nil, err
	}
	code := &run{Commit: work.Commit, Tree: books[0].treeDigest(work)}
	for _, b := range books {
		if ofCode := b.all.where(code.hasCodeOf); len(ofCode) > 0 {
			return s.reviewTests(ctx, b, ofCode, change)
		}
	}
	return nil, nil
}

// booksOf returns the repository's own project and those that its imports have named, if they have runs.
func (s *Service) booksOf(ctx context.Context, repository string) (books []*book, err error) {
	p, err := openProject(ctx, Scope{Repository: repository})
	if err != nil {
		return nil, err
	}
	names := []string{p.name}
	if err := s.view(ctx, p, func(db *records) error {
		names = append(names, db.aliases()...)
		return nil
	}); err != nil {
		return nil, err
	}
	for _, name := range names {
		named := *p
		named.name = name
		if b, err := s.bookOf(ctx, &named); err != nil {
			return nil, err
		} else if len(b.all) > 0 {
			books = append(books, b)
		}
	}
	return books, nil
}

func (s *Service) reviewTests(ctx context.Context, b *book, ofCode runs, change *evidence.Change) (*review.Tests, error) {
	type job struct{ cycle, environment string }
	reviewed := latestOfEach(ofCode, func(r *run) job { return job{r.Cycle, r.Environment} })
	slices.SortStableFunc(reviewed, func(a, b *run) int { return falseFirst(a.outcome() == Passed, b.outcome() == Passed) })
	reviewed = reviewed[:min(len(reviewed), maxReviewRuns)]
	tests, baselines := &review.Tests{}, map[*run]*run{}
	for _, r := range reviewed {
		candidates := b.all.inCycle(r.Cycle).where(func(other *run) bool { return other != r && other.Tree == "" && other.Counts.Total > 0 })
		baselines[r], _ = b.nearest(ctx, candidates, change.BaseSHA, r.Environment)
		tests.Runs = append(tests.Runs, review.TestRun{
			ID: r.ID, Cycle: r.Cycle, Environment: r.Environment, Outcome: string(r.outcome()), Tests: r.Counts.Total, Failed: r.failing(),
		})
	}
	err := s.view(ctx, b.project, func(db *records) error {
		changed := newPathIndex(change.Files)
		for _, name := range reviewed.names(cycleOf) {
			tests.Results = append(tests.Results, db.reviewResults(b.all.inCycle(name), reviewed.inCycle(name), baselines, changed)...)
		}
		return nil
	})
	kinds := []string{"new_failure", "flaky", "failure"}
	slices.SortStableFunc(tests.Results, func(a, b review.TestResult) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	tests.Omitted = max(0, len(tests.Results)-maxReviewResults)
	tests.Results = tests.Results[:len(tests.Results)-tests.Omitted]
	return tests, err
}

// hasHistory says whether any project has a run, without asking git anything.
func (s *Service) hasHistory(ctx context.Context) (found bool, err error) {
	err = s.store.View(ctx, func(tx *store.Tx) error {
		for project := range store.Projects(tx) {
			if _, found = tx.First(store.Range{Prefix: project.Key(keyPrefix)}); found {
				break
			}
		}
		return nil
	})
	return found, err
}

// reviewResults lists each test of one cycle once: as a failure of a reviewed run, else as flaky in a changed file.
func (db *records) reviewResults(cycle, reviewed runs, baselines map[*run]*run, changed pathIndex) (results []review.TestResult) {
	ids, places := db.tests(cycle[0].Cycle), map[int]int{}
	add := func(test int, kind string, f failure) {
		result := review.TestResult{
			ID: shortDigest(cycle[0].Cycle, string(ids[test]))[:12], Name: ids[test].shown().FullName,
			Kind: kind, Message: f.Message, File: cut(f.File), Line: f.Line,
		}
		if place, listed := places[test]; !listed {
			places[test], results = len(results), append(results, result)
		} else if results[place].Kind == "failure" && kind != "failure" {
			results[place] = result
		}
	}
	for _, r := range reviewed {
		for _, f := range db.findings(r, baselines[r], ids, nil) {
			switch {
			case f.Inherited: // Its subtests are listed.
			case f.isNew:
				add(f.test, "new_failure", f.failure)
			default:
				add(f.test, "failure", f.failure)
			}
		}
	}
	w := db.window(cycle.last(DefaultWindow))
	flaky, _ := db.unreliable(cycle, w)
	failures := db.lastFailures(w)
	for _, u := range flaky {
		f := failures(u.test)
		if file := changed.holding(ids[u.test], f.File); file != "" {
			if !strings.HasSuffix(file, f.File) {
				f.Line = 0
			}
			f.File = file
			add(u.test, "flaky", f)
		}
	}
	return results
}

// pathIndex holds paths by their name without its extension.
type pathIndex map[string][]string

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func newPathIndex(files []evidence.File) pathIndex {
	index := pathIndex{}
	for _, file := range files {
		stem := path.Base(withoutExtension(file.Path))
		index[stem] = append(index[stem], file.Path)
	}
	return index
}

// holding returns the path that holds a test, going by its file, its class or where it failed, or "".
func (index pathIndex) holding(id identity, failedIn string) string {
	group := id.group()
	class, _, _ := strings.Cut(dotted(group.Class), "$")
	class = strings.ReplaceAll(class, ".", "/")
	for _, guess := range []string{withoutExtension(group.File), class, path.Dir(class), withoutExtension(failedIn)} {
		for _, file := range index[path.Base(guess)] {
			if stem := "/" + withoutExtension(file); strings.HasSuffix(stem, "/"+guess) || strings.HasSuffix("/"+guess, stem) {
				return file
			}
		}
	}
	return ""
}
