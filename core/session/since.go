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

// Last returns the latest review with verdicts of a line of work, or failing that its latest finished one, or nil.
func (s *Store) Last(ctx context.Context, repository string, continues func(evidence.Lineage) bool) (*review.Review, error) {
	var decided, finished string
	err := s.eachListing(ctx, "", func(l listing) bool {
		if l.Evidence == review.GitVerified && l.Repository == repository && l.CurrentStep == workflow.Finished && continues(l.Lineage) {
			if finished = cmp.Or(finished, l.RunID); l.Decided {
				decided = l.RunID
			}
		}
		return decided == ""
	})
	if err != nil || finished == "" {
		return nil, err
	}
	return s.Review(ctx, cmp.Or(decided, finished))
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
