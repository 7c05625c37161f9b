package mcp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/history"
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
	var green, red history.RunSummary
	if json.Unmarshal(cli("import", "green.xml"), &green) != nil || json.Unmarshal(cli("import", "red.xml"), &red) != nil {
		t.Fatal("an import gave no summary")
	}

	server := testkit.Serve(t, "test", env, "-C", repo.Dir, "--allow-writes")
	if marked := testkit.Expect[history.Marked](server, "mark_failure_cause", `{"message": "jammed after 9 turns", "cause": "flaky"}`); marked.Matches != 1 {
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
	if block := testkit.Expect[history.Failures](server, "failing_tests", `{"paths": ["g*.xml"]}`); block.Run.Outcome != history.Passed {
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
