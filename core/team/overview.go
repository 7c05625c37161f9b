package team

import (
	"cmp"
	"context"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// SummedReviews is how many of a project's latest reviews its figures are of.
const SummedReviews = 500

// Each write of a review stores the project's figures in its entry, and its worst open findings beside that.
const (
	findingsKey    = "team/open"
	storedFindings = 100
)

// Usage is what reviews have spent.
type Usage struct {
	InputTokens  int64 `json:"input_tokens,omitempty"`
	OutputTokens int64 `json:"output_tokens,omitempty"`
	// Uncounted is how many model calls told no count of tokens.
	Uncounted int `json:"uncounted_calls,omitempty"`
}

func (u *Usage) add(more Usage) {
	*u = Usage{u.InputTokens + more.InputTokens, u.OutputTokens + more.OutputTokens, u.Uncounted + more.Uncounted}
}

// Figures sum up reviews.
type Figures struct {
	Usage
	Reviews     int                     `json:"reviews"`
	HasVerdicts bool                    `json:"has_verdicts,omitempty"`
	Open        map[review.Severity]int `json:"open,omitempty"`
	// Dismissed counts distinct remarks, under "rule NAME" or "profile NAME".
	Dismissed map[string]int `json:"dismissed,omitempty"`
}

// Overview is the figures of one project or of all, and the worst open findings.
type Overview struct {
	Figures
	Worst []OpenFinding `json:"worst,omitempty"`
}

// OpenFinding is a finding where it was last seen.
type OpenFinding struct {
	Project string `json:"project"`
	Sighting
}

var knownWitnesses store.Memo[witness]

func restateReviews(tx *store.Tx, p *projectEntry) error {
	var witnesses []*witness
	figures := Figures{Open: map[review.Severity]int{}}
	for key := range tx.Scan(store.Range{Prefix: p.key(witnessPrefix), Reverse: true}) {
		w, err := knownWitnesses.Get(tx, key)
		if err != nil {
			return err
		}
		figures.add(w.Usage)
		figures.HasVerdicts = figures.HasVerdicts || w.Decided || len(w.Claims) > 0
		if witnesses = append(witnesses, w); len(witnesses) == SummedReviews {
			break
		}
	}
	open := openFindings(witnesses)
	for _, finding := range open {
		figures.Open[finding.Severity]++
	}
	figures.Reviews, figures.Dismissed = len(witnesses), countDismissed(witnesses)
	p.Figures = figures
	return store.PutJSON(tx, p.key(findingsKey), lists.First(open, storedFindings))
}

// countDismissed also counts what was dismissed after its last review, as merged code is seldom reviewed again.
func countDismissed(witnesses []*witness) map[string]int {
	raisedBy, dismissed := map[string]string{}, map[string]bool{}
	for _, w := range witnesses {
		for _, c := range w.Claims {
			raisedBy[c.id()] = "profile " + c.Profile
		}
		for id, rule := range w.Signals {
			raisedBy[id] = "rule " + rule
		}
		for id := range w.Dismissed {
			dismissed[id] = true
		}
		for source, fingerprints := range w.Waived {
			for _, id := range lists.Map(fingerprints, review.ShortID) {
				raisedBy[id], dismissed[id] = source, true
			}
		}
	}
	counts := map[string]int{}
	for id := range dismissed {
		if source, found := raisedBy[id]; found {
			counts[source]++
		}
	}
	return counts
}

// addWitnesses gives one to each review that was stored without.
func addWitnesses(tx *store.Tx, p Project) error {
	have := slices.Collect(tx.Scan(store.Range{Prefix: p.key(witnessPrefix)}))
	for key := range tx.Scan(store.Range{Prefix: p.key(summaryPrefix)}) {
		place := p.key(witnessPrefix) + key[len(p.key(summaryPrefix)):]
		if _, found := slices.BinarySearch(have, place); found {
			continue
		}
		summary, err := store.GetJSON[ReviewSummary](tx, key)
		stored, storedErr := store.GetJSON[SharedReview](tx, p.key(reviewPrefix+summary.RunID))
		record, parseErr := stored.Parse()
		if err = cmp.Or(err, storedErr, parseErr); err == nil {
			err = store.PutJSON(tx, place, witnessOf(record, summary, evidence.Footprint{}, nil))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gravest is the rank of the worst open finding, or -1.
func (f Figures) gravest() int {
	rank := -1
	for severity := range f.Open {
		rank = max(rank, severity.Rank())
	}
	return rank
}

func (r *records) overview(ctx context.Context, scope testhistory.Scope) (Overview, error) {
	listed := storedFindings
	if scope.Project == "" {
		listed = 10
	}
	return overProjects(ctx, r, Viewer, func(tx *store.Tx, projects []projectEntry) (Overview, error) {
		all := Overview{Figures: Figures{Open: map[review.Severity]int{}, Dismissed: map[string]int{}}}
		projects = slices.DeleteFunc(projects, func(p projectEntry) bool { return p.Figures.Reviews == 0 })
		for _, p := range projects {
			all.merge(p.Figures)
		}
		slices.SortStableFunc(projects, func(a, b projectEntry) int { return b.Figures.gravest() - a.Figures.gravest() })
		for _, p := range lists.First(projects, listed) { // No other project has a worse finding than these have.
			open, err := store.GetJSON[[]Sighting](tx, p.key(findingsKey))
			if err != nil {
				return all, err
			}
			all.Worst = append(all.Worst, lists.Map(open, func(s Sighting) OpenFinding { return OpenFinding{p.Name, s} })...)
		}
		slices.SortStableFunc(all.Worst, func(a, b OpenFinding) int { return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), b.At.Compare(a.At)) })
		all.Worst = lists.First(all.Worst, listed)
		return all, nil
	})
}

func (f *Figures) merge(more Figures) {
	f.add(more.Usage)
	f.Reviews, f.HasVerdicts = f.Reviews+more.Reviews, f.HasVerdicts || more.HasVerdicts
	for severity, count := range more.Open {
		f.Open[severity] += count
	}
	for source, count := range more.Dismissed {
		f.Dismissed[source] += count
	}
}
