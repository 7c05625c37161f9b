package mcp_test

import (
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
