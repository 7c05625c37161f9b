package executor_test

import (
	"bytes"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/schematest"
)

func TestEverySchemaIsStrict(t *testing.T) {
	r := newRig(t, newRepo(t).Dir)
	profiles, err := r.Service.Catalog.Current()
	if err != nil {
		t.Fatal(err)
	}
	for _, profile := range profiles.Profiles() {
		r.request.Route.Extra = append(r.request.Route.Extra, profile.ID)
	}
	r.on("code_explorer", func(_ executor.Job, answer *modeltest.Answer) error {
		answer.Risk.CrossSystemScope, answer.Risk.HighBlastRadius = true, true
		answer.Risk.Rationale, answer.Risk.EvidenceRefs = "Everything calls it.", []string{"diff:sum.go"}
		return nil
	})
	if r.expect(review.Completed); len(r.model.jobs) != len(profiles.Profiles())+2 {
		t.Errorf("there were %d jobs", len(r.model.jobs))
	}
	for _, job := range r.model.jobs {
		schematest.Check(t, job.OutputSchema)
	}
	if schema := r.model.calls("security_reviewer")[0].OutputSchema; !bytes.Contains(schema, []byte(`"entry_point"`)) {
		t.Errorf("the details are missing from %s", schema)
	}
}
