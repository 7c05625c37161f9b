package session

import (
	"cmp"
	"context"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Named returns the stored review that a run id, or its start, names.
func (s *Store) Named(ctx context.Context, name string) (*review.Review, error) {
	runID, err := s.Find(ctx, name, "")
	if err != nil {
		return nil, err
	}
	return s.Review(ctx, runID)
}

// Last returns the baseline of a line of work's latest review with verdicts, or failing that of its latest finished one, or nil.
// A look at a part of the work, which went on from no review, does not hide the findings of the last review of all of it.
func (s *Store) Last(ctx context.Context, repository string, continues func(evidence.Lineage) bool) (*review.Baseline, error) {
	var finished, decided, whole string
	err := s.eachListing(ctx, "", func(l listing) bool {
		if l.Evidence == review.GitVerified && l.Repository == repository && l.CurrentStep == workflow.Finished && continues(l.Lineage) {
			if finished = cmp.Or(finished, l.RunID); l.Decided {
				decided = cmp.Or(decided, l.RunID)
			}
			if l.Decided && !l.Lineage.Part {
				whole = l.RunID
			}
		}
		return whole == ""
	})
	if err != nil || finished == "" {
		return nil, err
	}
	last, err := s.Review(ctx, cmp.Or(decided, finished))
	if err != nil {
		return nil, err
	}
	if whole == "" || whole == decided || last.Since != "" {
		return last.Baseline(), nil
	}
	before, err := s.Review(ctx, whole)
	if err != nil {
		return nil, err
	}
	return last.Baseline().With(before.Baseline().Findings), nil
}

// latest finds the newest session of the repository that holds dir, and of its branch. Failing that,
// one that is bound to no repository will do. Outside a repository it is the newest of all.
func (s *Store) latest(ctx context.Context, dir string) (string, error) {
	repository, branch, outside := evidence.Checkout(ctx, dir)
	var own, unbound string
	err := s.eachListing(ctx, "", func(l listing) bool {
		onBranch := l.Lineage.Commit == "" || l.Lineage.Checkout == branch || l.Lineage.Branch == branch && branch != ""
		if outside != nil || l.Repository == repository && onBranch {
			own = l.RunID
		} else if l.Evidence != review.GitVerified {
			unbound = cmp.Or(unbound, l.RunID)
		}
		return own == ""
	})
	if err == nil && own == "" && unbound == "" {
		err = fault.Errorf("no stored review is of this repository and branch; 'qa-orch reviews list' shows those that exist")
	}
	return cmp.Or(own, unbound), err
}
