package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestAnAgentProvesAFindingOnlyWhereThatIsAllowed(t *testing.T) {
	if tools := fmt.Sprint(listTools(t, testkit.Serve(t, "test", testkit.Env(t)))); strings.Contains(tools, "prove_qa_finding") {
		t.Error("the tool is offered unasked")
	}
	testkit.OnPath(t, "bwrap", "pytest")
	repo := testkit.NewRepo(t, testkit.Files{"calc.py": "def add(a, b):\n    return a + b\n"}, testkit.Files{"calc.py": "def add(a, b):\n    return a - b\n"})
	server := testkit.Serve(t, "test", testkit.Env(t), "--allow-run", "-C", repo.Dir)
	id := testkit.Expect[mcp.View](server, "start_qa_orchestration", `{"change": {"commit": "HEAD"}}`).RunID
	testkit.Expect[mcp.View](server, "advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "triage", "selected_profile": "code_reviewer"}`, id))
	server.Call("read_qa_evidence", fmt.Sprintf(`{"run_id": %q}`, id))
	testkit.Expect[mcp.View](server, "advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "primary_review", "risk_signals": {},
		"profile_reports": [{"profile": "code_reviewer", "scope": "s", "reviewed_diff_hunk_indexes": [0], "finding_candidates": [{"candidate_id": "F-01",
		"title": "t", "description": "d", "failure_condition": "f", "flip_condition": "f",
		"source_locations": [{"path": "calc.py", "start_line": 2, "quote": "return a - b"}]}]}]}`, id))

	call := `{"run_id": %q, "finding": %q, "path": "test_add.py", "test": "test_add", "content": "import calc\ndef test_add():\n    assert calc.add(1, 2) == 3\n"}`
	if refusal := server.Call("prove_qa_finding", fmt.Sprintf(call, id, "F-02")).Text(); !strings.Contains(refusal, "their ids are") {
		t.Errorf("an unknown finding gave %s", refusal)
	}
	if got := testkit.Expect[review.Proof](server, "prove_qa_finding", fmt.Sprintf(call, id, "code_reviewer/F-01")); got.Status != review.Reproduced {
		t.Errorf("got %+v", got)
	}

	a := &agent{T: t, server: server, View: mcp.View{RunID: id}}
	a.call("advance_qa_orchestration", `, "completed_step": "synthesis"`, false, "finish_qa_orchestration")
	a.call("finish_qa_orchestration", `, "outcome": "completed", "final_review_report": {"summary": "s", "candidate_decisions": [{"verdict": "confirmed",
		"source": {"profile": "code_reviewer", "candidate_id": "F-01"}, "severity": "high", "rationale": "r", "evidence_refs": ["diff:calc.py"]}]}`, false, "1 high finding")
	var finding string
	for range 2 { // No second thought outweighs the test.
		a.View = testkit.Expect[mcp.View](server, "start_qa_orchestration", fmt.Sprintf(`{"change": {"commit": "HEAD", "since": %q}}`, a.RunID))
		if len(a.Earlier) != 1 || a.Earlier[0].ReproducedBy != "test_add" {
			t.Fatalf("the earlier findings are %+v", a.Earlier)
		}
		finding = a.Earlier[0].ID
		a.call("submit_qa_review", fmt.Sprintf(`, "summary": "s", "earlier_findings": [{"id": %q, "verdict": "rejected", "rationale": "r", "evidence_refs": ["diff:calc.py"]}]`,
			a.Earlier[0].ID), false, "1 high finding", `"reproduced_by":"test_add"`)
	}

	for _, push := range []struct{ code, headline string }{{"a * b", "1 high finding"}, {"b + a", "no findings"}} {
		repo.Commit(testkit.Files{"calc.py": "def add(a, b):\n    return " + push.code + "\n"})
		a.View = testkit.Expect[mcp.View](server, "start_qa_orchestration", fmt.Sprintf(`{"change": {"commit": "HEAD", "since": %q}}`, a.RunID))
		verdicts := ""
		for _, earlier := range a.Earlier {
			verdicts = fmt.Sprintf(`{"id": %q, "verdict": "fixed", "rationale": "r", "evidence_refs": ["diff:calc.py"]}`, earlier.ID)
		}
		server.Call("read_qa_evidence", fmt.Sprintf(`{"run_id": %q}`, a.RunID))
		weak := strings.Replace(fmt.Sprintf(call, a.RunID, finding), "add(1, 2) == 3", "add(2, 2) == 4", 1)
		if got := testkit.Expect[review.Proof](server, "prove_qa_finding", weak); got.Status != review.NotReproduced {
			t.Errorf("the weak test gave %+v", got)
		}
		if push.code == "b + a" {
			testkit.Expect[review.Proof](server, "prove_qa_finding", fmt.Sprintf(`{"run_id": %q, "finding": %q}`, a.RunID, finding))
		}
		a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": [0], "earlier_findings": [`+verdicts+`]`, false, push.headline)
	}
}
