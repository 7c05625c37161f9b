package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestTheLastReplyTellsOfAllThatIsOpen(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": "breakpoint()\n"})
	a.start()
	a.call("read_qa_evidence", "", false, "breakpoint")
	a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": [0]`, false, "1 error signal")
}

func TestASignalInAnExcludedFileIsNotPassedOver(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"go.sum": "a\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"go.sum": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"})
	if next := a.start(); !strings.Contains(next, "the checks gave signals") {
		t.Error(next)
	}
}

func TestADuplicateInAnotherFileIsShownAndOutlivesItsOriginal(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"a.py": "share = 1 / a\n", "b.py": "share = 1 / b\n"})
	const (
		candidate = `{"candidate_id": "F-0%d", "title": "Divides by %[2]s", "description": "d", "failure_condition": "f", "flip_condition": "f",
			"source_locations": [{"path": "%[2]s.py", "start_line": 1, "quote": "share = 1 / %[2]s"}]}`
		first = `{"profile": "code_reviewer", "candidate_id": "F-01"}`
	)
	a.start()
	a.call("read_qa_evidence", "", false, "share")
	a.call("advance_qa_orchestration", `, "completed_step": "triage", "selected_profile": "code_reviewer"`, false, "primary_review")
	a.call("advance_qa_orchestration", `, "completed_step": "primary_review", "risk_signals": {}, "profile_reports": [{"profile": "code_reviewer", "scope": "All.",
		"reviewed_diff_hunk_indexes": ["0-1"], "finding_candidates": [`+fmt.Sprintf(candidate, 1, "a")+","+fmt.Sprintf(candidate, 2, "b")+`]}]`, false, "F-02")
	a.call("advance_qa_orchestration", `, "completed_step": "synthesis"`, false, "finish_qa_orchestration")
	a.call("finish_qa_orchestration", `, "outcome": "completed", "final_review_report": {"summary": "s", "candidate_decisions": [
		{"source": `+first+`, "verdict": "confirmed", "severity": "high", "rationale": "r", "evidence_refs": ["diff:a.py"]},
		{"source": {"profile": "code_reviewer", "candidate_id": "F-02"}, "verdict": "duplicate", "duplicate_of": `+first+`, "rationale": "r", "evidence_refs": ["diff:b.py"]}]}`,
		false, "1 high finding", `"also_at":["b.py:1"]`)
	a.repo.Commit(testkit.Files{"a.py": "# Gone.\n"})
	if a.start(); len(a.Earlier) != 1 || a.Earlier[0].Title != "Divides by b" || a.Earlier[0].Severity != "high" {
		t.Errorf("the earlier findings are %+v", a.Earlier)
	}
}
