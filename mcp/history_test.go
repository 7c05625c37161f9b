package mcp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestHistoryToolsAnswerAsTheCLIDoes(t *testing.T) {
	const report = `<testsuite name="pytest"><testcase classname="test_mill" name="test_turn">%s</testcase></testsuite>`
	repo := testkit.NewRepo(t, testkit.Files{
		"green.xml": fmt.Sprintf(report, ""),
		"red.xml":   fmt.Sprintf(report, `<failure message="jammed after 3 turns">a private trace</failure>`),
	})
	env := append(testkit.Env(t), "GITHUB_ACTIONS=", "GITLAB_CI=")
	cli := func(args ...string) []byte {
		cmd := exec.Command(testkit.Binary(t), append([]string{"tests", "--json"}, args...)...)
		cmd.Dir, cmd.Env = repo.Dir, slices.Concat(os.Environ(), testkit.GitEnv, env)
		output, _ := cmd.Output() // A red run is an exit code, and an error leaves nothing to decode.
		var compact bytes.Buffer
		if err := json.Compact(&compact, output); err != nil {
			t.Fatalf("%v: %v", args, err)
		}
		return compact.Bytes()
	}
	var green, red testhistory.RunSummary
	if json.Unmarshal(cli("import", "green.xml"), &green) != nil || json.Unmarshal(cli("import", "red.xml"), &red) != nil {
		t.Fatal("an import gave no summary")
	}

	server := testkit.Serve(t, "test", env, "-C", repo.Dir, "--allow-writes")
	if marked := testkit.Expect[testhistory.Marked](server, "mark_failure_cause", `{"message": "jammed after 9 turns", "cause": "flaky"}`); marked.Matches != 1 {
		t.Errorf("got %+v", marked)
	}
	for _, c := range []struct{ tool, arguments, command, holds string }{
		{"list_cycles", `{}`, "cycles", `"runs":2`},
		{"list_runs", `{"limit": 1}`, "runs --limit 1", `"next_cursor":"1"`},
		{"get_run", fmt.Sprintf(`{"run_id": %q}`, red.ID), "show " + red.ID, `"cause":"flaky"`},
		{"failing_tests", `{}`, "failing", `"rerun_commands":["pytest test_mill.py::test_turn"]`},
		{"flaky_tests", `{}`, "flaky", `"history":"PF"`},
		{"test_history", `{"test": "test_turn"}`, "history test_turn", `"commits":[]`},
		{"compare_runs", fmt.Sprintf(`{"baseline_id": %q, "current_id": %q}`, green.ID, red.ID), "compare " + green.ID + " " + red.ID, `"kind":"regression"`},
		{"project_health", `{}`, "health", `"pass_rate":0.5`},
	} {
		got, want := server.Call(c.tool, c.arguments).Text(), string(cli(strings.Fields(c.command)...))
		if got != want || !strings.Contains(got, c.holds) || strings.Contains(got, "private") {
			t.Errorf("%s gave\n%s\nand the CLI\n%s", c.tool, got, want)
		}
	}
	if block := testkit.Expect[testhistory.Failures](server, "failing_tests", `{"paths": ["g*.xml"]}`); block.Run.Outcome != testhistory.Passed {
		t.Errorf("a report in the repository gave %+v", block)
	}
	for arguments, want := range map[string]string{`{"cycle": "defualt"}`: `"default"`, `{"paths": ["-"]}`: "no test report", `{"Traces": true}`: "Traces"} {
		if result := server.Call("failing_tests", arguments); !result.IsError || !strings.Contains(result.Text(), want) {
			t.Errorf("%s gave %s", arguments, result.Text())
		}
	}
}

func TestHistoryToolsAreSmallAndReadOnlyByDefault(t *testing.T) {
	list := func(args ...string) (names []string, size int) {
		var listed struct {
			Tools []struct {
				Name, Description string
				InputSchema       json.RawMessage
			}
		}
		server := testkit.Serve(t, "test", testkit.Env(t), append(args, "--toolsets", "history")...)
		if err := json.Unmarshal(server.Request("tools/list", `{}`), &listed); err != nil {
			t.Fatal(err)
		}
		for _, tool := range listed.Tools {
			names, size = append(names, tool.Name), size+len(tool.Name)+len(tool.Description)+len(tool.InputSchema)
		}
		return names, size
	}
	if names, size := list("--allow-writes"); len(names) != 9 || size >= 6500 {
		t.Errorf("%v take %d bytes", names, size)
	}
	if names, _ := list(); len(names) != 8 || slices.Contains(names, "mark_failure_cause") {
		t.Errorf("without --allow-writes there are %v", names)
	}
}

func TestARecordedRunIsEvidenceInAReview(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"mill.py": "turns = 1\n"}, testkit.Files{"mill.py": "turns = 2\n"})
	env := append(testkit.Env(t), "GITHUB_ACTIONS=", "GITLAB_CI=")
	server := testkit.Serve(t, "test", env, "-C", repo.Dir)
	packet := func() (runID, text string) {
		runID = testkit.Expect[mcp.View](server, "start_qa_orchestration", `{"change": {"commit": "HEAD"}}`).RunID
		server.Call("advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "triage", "selected_profile": "code_reviewer"}`, runID))
		return runID, server.Call("read_qa_evidence", fmt.Sprintf(`{"run_id": %q}`, runID)).Text()
	}
	if _, text := packet(); strings.Contains(text, "test:") {
		t.Errorf("with no run recorded, the packet is\n%s", text)
	}
	for _, run := range [][2]string{{"HEAD~", ""}, {"HEAD", `<failure message="turned twice"/>`}} {
		cmd := exec.Command(testkit.Binary(t), "-C", repo.Dir, "tests", "import", "-", "--commit", run[0])
		cmd.Env = slices.Concat(os.Environ(), testkit.GitEnv, env)
		cmd.Stdin = strings.NewReader(`<testsuite><testcase name="test_turn">` + run[1] + `</testcase></testsuite>`)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	runID, text := packet()
	refs := regexp.MustCompile(`test:[0-9a-f]{12}`).FindAllString(text, -1)
	if len(refs) < 2 || !strings.Contains(text, "new_failure of test_turn: turned twice") {
		t.Fatalf("the packet is\n%s", text)
	}
	cite := func(ref string) testkit.Result {
		return server.Call("advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, "completed_step": "primary_review", "risk_signals": {},
			"profile_reports": [{"profile": "code_reviewer", "scope": "all", "reviewed_diff_hunk_indexes": [0],
			"unverified": [{"text": "The change may be why the test fails.", "evidence_refs": [%q]}]}]}`, runID, ref))
	}
	if !cite("test:000000000000").IsError {
		t.Error("a made-up result could be cited")
	}
	if result := cite(refs[len(refs)-1]); result.IsError {
		t.Error(result.Text())
	}
}
