//go:build unix

package faults_test

import (
	"fmt"

	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// startReview takes a session on the last commit as far as its report.
func startReview(server *testkit.Server) (id string) {
	id = testkit.Expect[mcp.View](server, "start_qa_orchestration", `{"change": {"commit": "HEAD"}}`).RunID
	testkit.Expect[mcp.View](server, "advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "triage", "selected_profile": "code_reviewer"}`, id))
	server.Call("read_qa_evidence", fmt.Sprintf(`{"run_id": %q}`, id))
	return id
}

func reportFinding(id string) string {
	return fmt.Sprintf(`{"run_id": %q, "completed_step": "primary_review", "risk_signals": {}, "profile_reports": [{
		"profile": "code_reviewer", "scope": "All.", "reviewed_diff_hunk_indexes": [0], "finding_candidates": [{
			"candidate_id": "F-01", "title": "The total is doubled", "description": "It was 1.", "confidence": "high",
			"source_locations": [{"path": "cart.py", "start_line": 1, "quote": "total = 2  # PLANTED"}],
			"failure_condition": "Any cart.", "flip_condition": "Prices doubled.", "expected_behavior": "1", "actual_behavior": "2",
			"impact": "Customers overpay.", "affected_area": "Carts"}]}]}`, id)
}

func confirmFinding(server *testkit.Server, id string) {
	testkit.Expect[mcp.View](server, "advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "synthesis"}`, id))
	testkit.Expect[mcp.View](server, "finish_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "outcome": "completed", "final_review_report": {
		"summary": "One defect.", "candidate_decisions": [{"source": {"profile": "code_reviewer", "candidate_id": "F-01"},
			"verdict": "confirmed", "severity": "medium", "rationale": "Nothing halves it.", "evidence_refs": ["diff:cart.py"],
			"refutation": {"status": "not_refuted"}}]}}`, id))
}
