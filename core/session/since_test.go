package session

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAReviewWithNoLineageBelongsToItsHeadsHistory(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"a": "a\n"})
	repo.Git("switch", "-qc", "other")
	other := repo.Commit(testkit.Files{"b": "b\n"})
	repo.Git("switch", "-qc", "topic", "main")
	own := repo.Commit(testkit.Files{"c": "c\n"})
	continues := evidence.Lineage{Branch: "topic", Commit: repo.Commit(testkit.Files{"d": "d\n"})}.Continues(t.Context(), repo.Dir)
	for head, want := range map[string]bool{own: true, other: false} {
		old := Earlier{Load: func() (*review.Review, error) {
			return &review.Review{Change: &review.Change{Pin: evidence.Pin{HeadSHA: head}}}, nil
		}}
		if continues(old.knownLineage()) != want {
			t.Errorf("the review of %s continues: want %v", head, want)
		}
	}
}
