package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	shop    = "def split(total, count):\n    return total / count\n\ndef buy(cart):\n    return split(cart.total, cart.count)\n\ndef name():\n    return 'shop'\n"
	finding = `{"title": "Divides by zero", "description": "d", "failure_condition": "count is 0", "flip_condition": "buy guards it", "rationale": "r",
		"verdict": "confirmed", %s "source_locations": [{"path": "shop.py", "start_line": 2, "quote": %q}]}`
)

// agent is a host with one session at a time.
type agent struct {
	*testing.T
	server *testkit.Server
	repo   *testkit.Repo
	mcp.View
}

func (a *agent) start() string {
	a.View = testkit.Expect[mcp.View](a.server, "start_qa_orchestration", fmt.Sprintf(`{"change": {"repository": %q, "base": "main", "since": "last"}}`, a.repo.Dir))
	return a.NextAction
}

func (a *agent) call(tool, arguments string, refused bool, wants ...string) string {
	a.Helper()
	result := a.server.Call(tool, fmt.Sprintf(`{"run_id": %q%s}`, a.RunID, arguments))
	for _, want := range wants {
		if result.IsError != refused || !strings.Contains(result.Text(), want) {
			a.Fatalf("%s gives no %q:\n%s", tool, want, result.Text())
		}
	}
	return result.Text()
}

func TestTheShortWayAndItsReReview(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": shop, "tax.py": "RATE = 19\n"})
	if next := a.start(); !strings.Contains(next, "submit_qa_review") || !strings.Contains(a.Checklist, "python_reviewer") {
		t.Fatalf("the start is %+v", a.View)
	}
	all := `, "summary": "Adds a shop.", "reviewed_diff_hunk_indexes": ["0-1"]`
	a.call("submit_qa_review", all, true, "/reviewed_diff_hunk_indexes: hunk 0-1 has not been served")
	a.call("read_qa_evidence", "", false, "total / count", "RATE")
	a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": [0]`, true, "attested hunk 1")
	a.call("submit_qa_review", all+`, "findings": [`+fmt.Sprintf(finding, "", "invented()")+`]`, true, "/findings/0/source_locations/0: the quote is not")
	a.call("submit_qa_review", all+`, "findings": [`+fmt.Sprintf(finding, `"severity": "high",`, "invented()")+`]`, true, "changed. /findings/0/source_locations/0") // Its only fault.
	a.call("submit_qa_review", all+`, "findings": [`+fmt.Sprintf(finding, "", "total / count")+`]`, true, "/findings/0/severity")
	a.call("submit_qa_review", all+`, "findings": [`+fmt.Sprintf(finding, `"severity": "high", "evidence_refs": ["def:split", "def:noSuchThing"],`, "total / count")+`]`, true,
		"changed. /findings/0/evidence_refs/1", "search:noSuchThing")
	for range 2 {
		a.call("submit_qa_review", all+`, "findings": [`+fmt.Sprintf(finding, `"severity": "high",`, "total / count")+`]`, false, `"status":"completed"`, "Divides by zero")
	}

	// With nothing new, the finding is all there is to decide, on the full workflow too.
	a.start()
	a.call("advance_qa_orchestration", `, "completed_step": "triage", "selected_profile": "code_reviewer"`, false, "no new code")
	a.call("advance_qa_orchestration", `, "completed_step": "primary_review", "risk_signals": {}`, false, "earlier_review/F-01")

	// A specialist that has not read the code gets all of it.
	a.repo.Commit(testkit.Files{"shop.py": strings.Replace(shop, "cart.count)", "max(cart.count, 1))", 1)})
	a.start()
	a.call("read_qa_evidence", "", false, "max(cart.count, 1)")
	if next := a.call("advance_qa_orchestration", `, "completed_step": "triage", "selected_profile": "python_reviewer"`, false); strings.Contains(next, "skip_synthesis") {
		t.Errorf("skipping is advised beside an earlier finding: %s", next)
	}
	a.call("advance_qa_orchestration", `, "completed_step": "primary_review", "more": true,
		"profile_reports": [{"profile": "python_reviewer", "scope": "All.", "reviewed_diff_hunk_indexes": [0]}]`, true, "hunk 0 has not been served")
	a.call("read_qa_evidence", "", false, "RATE", "'shop'")

	a.start()
	if packet := a.call("read_qa_evidence", "", false, "max(cart.count, 1)"); strings.Contains(packet, "RATE") || strings.Contains(packet, "'shop'") {
		t.Errorf("what has not changed is read again:\n%s", packet)
	}
	if len(a.Earlier) != 1 || a.Coverage.CarriedHunks != 1 {
		t.Fatalf("the start is %+v", a.View)
	}
	fresh := `, "summary": "Guards it.", "reviewed_diff_hunk_indexes": [0]`
	a.call("submit_qa_review", fresh, true, a.Earlier[0].ID+" (Divides by zero) has no verdict")
	a.call("submit_qa_review", fresh+fmt.Sprintf(`, "earlier_findings": [{"id": %q, "verdict": "fixed", "rationale": "buy guards it.", "evidence_refs": ["diff:shop.py"]}]`, a.Earlier[0].ID),
		false, `"status":"completed"`, `"findings":[]`)
	a.call("get_qa_orchestration", `, "part": "findings"`, false, `"fixed_because":"buy guards it."`)

	a.repo.Commit(testkit.Files{"shop.py": shop})
	if a.start(); len(a.Earlier) != 1 || a.Earlier[0].OnceCleared != "buy guards it." {
		t.Errorf("the finding must return when its guard goes: %+v", a.Earlier)
	}
}

func TestAReReviewNamesHunksThatLieApart(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"a.py": "A = 1\n", "b.py": "B = 1\n", "c.py": "C = 1\n"})
	a.start()
	a.call("read_qa_evidence", "", false, "B = 1")
	a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": ["0-2"]`, false, `"status":"completed"`)
	a.repo.Commit(testkit.Files{"a.py": "A = 2\n", "c.py": "C = 2\n"})
	if next := a.start(); !strings.Contains(next, "(all: 0, 2)") {
		t.Errorf("got %s", next)
	}
}

func TestTheHeadlineNamesAGapBesideAnAttestedHunk(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": shop})
	const gap = `, "summary": "s", "reviewed_diff_hunk_indexes": [0], "coverage_gaps": [{"text": "I could not read it."%s}]`
	for _, c := range [][2]string{{"could_not_review", "could not review: I could not read it."}, {"outside_change", `"headline":"Review completed: 1 coverage gap"`}} {
		kind, want := c[0], c[1]
		a.start()
		a.call("read_qa_evidence", "", false, "total / count")
		a.call("submit_qa_review", fmt.Sprintf(gap, ""), true, "/coverage_gaps/0/kind")
		a.call("submit_qa_review", fmt.Sprintf(gap, `, "kind": "`+kind+`"`), false, want)
	}
}

func TestAReReviewSaysWhyItIsFirstOrPartial(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": shop})
	a.View = testkit.Expect[mcp.View](a.server, "start_qa_orchestration",
		fmt.Sprintf(`{"change": {"repository": %q, "since": "last", "requirements": [{"locator": "T", "text": "Round up."}]}}`, a.repo.Dir))
	if !strings.Contains(fmt.Sprint(a.Warnings), "no earlier review") {
		t.Errorf("the warnings are %v", a.Warnings)
	}
	const all = `, "summary": "s", "reviewed_diff_hunk_indexes": [0]`
	a.call("read_qa_evidence", "", false, "total / count")
	a.call("submit_qa_review", all+`, "criterion_coverage": [{"criterion_ref": "req:T", "outcome": "contradicted", "rationale": "It does not.", "evidence_refs": ["diff:shop.py"]}]`,
		false, "1 contradicted requirement")
	a.start()
	a.call("read_qa_evidence", "", false, "total / count")
	a.call("submit_qa_review", all, false, "Partial review", "give that requirement again")
}

func TestAFindingOnAFileWithNoHunks(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": ""})
	a.start()
	a.call("read_qa_evidence", "", false, "with no quote")
	a.call("submit_qa_review", `, "summary": "s", "reviewed_changed_paths": ["shop.py"], "findings": [`+fmt.Sprintf(finding, `"severity": "high", "change_origin": "introduced",`, "")+`]`,
		false, `"status":"completed"`, "Divides by zero")
	if a.start(); len(a.Earlier) != 1 {
		t.Errorf("the finding must stay open: %+v", a.View)
	}
	a.repo.Commit(testkit.Files{"shop.py": shop})
	if a.start(); len(a.Earlier) != 0 {
		t.Errorf("the finding must go with the file's emptiness: %+v", a.View)
	}
}

func TestOnlyABroadReviewSparesTheDefaultOneItsReading(t *testing.T) {
	for profile, carried := range map[string]int{"python_reviewer": 1, "security_reviewer": 0} {
		a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
		a.repo.Git("switch", "-qc", "topic")
		a.repo.Commit(testkit.Files{"shop.py": shop})
		a.start()
		a.call("read_qa_evidence", "", false, "total / count")
		a.call("advance_qa_orchestration", fmt.Sprintf(`, "completed_step": "triage", "selected_profile": %q`, profile), false, "primary_review")
		a.call("advance_qa_orchestration", fmt.Sprintf(`, "completed_step": "primary_review", "risk_signals": {}, "skip_synthesis": true,
			"profile_reports": [{"profile": %q, "scope": "All.", "reviewed_diff_hunk_indexes": [0]}]`, profile), false, "finish_qa_orchestration")
		a.call("finish_qa_orchestration", `, "outcome": "completed", "final_review_report": {"summary": "s"}`, false, "no findings")
		if next := a.start(); a.Coverage.CarriedHunks != carried || strings.Contains(next, "no new code") != (carried > 0) {
			t.Errorf("after %s, the start is %+v", profile, a.View)
		}
		if carried == 0 {
			a.call("submit_qa_review", `, "summary": "s"`, true, "attested hunk 0")
			a.call("read_qa_evidence", "", false, "total / count")
			a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": [0]`, false, `"status":"completed"`)
		}
	}
}

func TestARequirementThatIsPassedOverEndsAReviewPartial(t *testing.T) {
	a := &agent{T: t, server: testkit.Serve(t, "test", testkit.Env(t)), repo: testkit.NewRepo(t, testkit.Files{"README.md": "A shop.\n"})}
	a.repo.Git("switch", "-qc", "topic")
	a.repo.Commit(testkit.Files{"shop.py": shop})
	const passedOver = "no row for req:T"
	for _, c := range [][2]string{{"", passedOver}, {"", passedOver}, {`{"criterion_ref": "req:T", "outcome": "unverified", "rationale": "Unclear."}`, `"completed"`}} {
		a.View = testkit.Expect[mcp.View](a.server, "start_qa_orchestration",
			fmt.Sprintf(`{"change": {"repository": %q, "since": "last", "requirements": [{"locator": "T", "text": "Round up."}]}}`, a.repo.Dir))
		a.call("read_qa_evidence", "", false)
		a.call("submit_qa_review", `, "summary": "s", "reviewed_diff_hunk_indexes": [0], "criterion_coverage": [`+c[0]+`]`, false, c[1])
	}
}
