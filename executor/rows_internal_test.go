package executor

import (
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
)

func TestARequirementAssessedTwiceKeepsItsGraverRow(t *testing.T) {
	task := verifyTask{requirements: []string{"req:a"}}
	kept := task.soundRows([]review.Criterion{{Ref: "req:a", Outcome: "confirmed"}, {Ref: "req:a", Outcome: "contradicted"}})
	if len(kept) != 1 || kept[0].Outcome != "contradicted" {
		t.Errorf("kept %+v", kept)
	}
}
