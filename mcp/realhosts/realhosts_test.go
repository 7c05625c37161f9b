// Package realhosts tests the server inside the real Codex and Claude Code programs, each driven by a scripted model.
// It is a package of its own because its tests run with no network but loopback.
package realhosts

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/install"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestMain(m *testing.M) { realclient.Main(m) }

// calls is a whole review. RUN stands for the id that the first call returns.
var calls = []struct{ tool, arguments, reply string }{
	{"start_qa_orchestration", `{"change": {"commit": "HEAD"}}`, "git_verified"},
	{"advance_qa_orchestration", `{"run_id": "RUN", "completed_step": "triage", "selected_profile": "python_reviewer"}`, "checklist"},
	{"read_qa_evidence", `{"run_id": "RUN"}`, "return attempts <= LIMIT"},
	{"advance_qa_orchestration", `{"run_id": "RUN", "completed_step": "primary_review", "risk_signals": {}, "profile_reports": [{
		"profile": "python_reviewer", "scope": "The retry limit.", "reviewed_diff_hunk_indexes": [0], "finding_candidates": [{
			"candidate_id": "F-01", "title": "One retry too many", "description": "The limit is now inclusive.", "confidence": "high",
			"source_locations": [{"path": "retry.py", "start_line": 4, "quote": "return attempts <= LIMIT"}],
			"failure_condition": "attempts is 3", "flip_condition": "attempts counts from 1",
			"expected_behavior": "No retry.", "actual_behavior": "A retry."}]}]}`, "synthesis"},
	{"advance_qa_orchestration", `{"run_id": "RUN", "completed_step": "synthesis"}`, "awaiting_host_outcome"},
	{"finish_qa_orchestration", `{"run_id": "RUN", "outcome": "completed", "final_review_report": {
		"summary": "One defect.", "candidate_decisions": [{
			"source": {"profile": "python_reviewer", "candidate_id": "F-01"}, "verdict": "confirmed", "severity": "medium",
			"impact": "A failing service gets extra load.", "affected_area": "Retries", "rationale": "The base stopped at the limit.",
			"evidence_refs": ["base:retry.py:1-4"], "refutation": {"status": "not_refuted"}}]}}`, "One retry too many"},
}

// reviewer is a model that makes the calls in turn, and ends by saying the run's id.
func reviewer(t *testing.T, wrap func(modeltest.ToolCall) modeltest.ToolCall) func(modeltest.Request) modeltest.Reply {
	return func(request modeltest.Request) modeltest.Reply {
		step := len(request.ToolResults)
		if step > 0 && !strings.Contains(request.ToolResults[step-1], calls[step-1].reply) {
			t.Errorf("the model wants %q from %s, and got %s", calls[step-1].reply, calls[step-1].tool, request.ToolResults[step-1])
			return modeltest.Reply{Text: "stuck"}
		}
		runID := regexp.MustCompile(`qar-[0-9a-f]{32}`).FindString(strings.Join(request.ToolResults, ""))
		if step == len(calls) {
			return modeltest.Reply{Text: runID}
		}
		arguments := strings.ReplaceAll(calls[step].arguments, "RUN", runID)
		return modeltest.Reply{Tool: new(wrap(modeltest.ToolCall{Server: "qa-orch", Name: calls[step].tool, Arguments: arguments}))}
	}
}

func directly(call modeltest.ToolCall) modeltest.ToolCall { return call }

// fromJavaScript is how most of Codex's own models call a tool.
func fromJavaScript(call modeltest.ToolCall) modeltest.ToolCall {
	return modeltest.ToolCall{Name: "exec", Arguments: fmt.Sprintf("text(await tools.mcp__qa_orch__%s(%s))", call.Name, call.Arguments)}
}

// qaOrch prepares the built program with the client's environment, so that it finds that client and no other.
func qaOrch(t *testing.T, client *realclient.Client, args ...string) *exec.Cmd {
	cmd := client.Command(args...)
	cmd.Path, cmd.Env = testkit.Binary(t), append([]string{"QA_ORCHESTRATOR_CACHE_DIR=" + testkit.CacheDir()}, client.Env...)
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s\n%s", cmd.Args, err, stdout, &stderr)
	}
	return stdout
}

func decode[T any](t *testing.T, cmd *exec.Cmd) (value T) {
	t.Helper()
	if err := json.Unmarshal(output(t, cmd), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func installIn(t *testing.T, client *realclient.Client, want install.Action, args ...string) install.Installation {
	t.Helper()
	done := decode[install.Installation](t, qaOrch(t, client, append([]string{"mcp", "install", "--json", filepath.Base(client.Path)}, args...)...))
	if done.Action != want {
		t.Fatalf("got %+v, want %s", done, want)
	}
	return done
}

func TestAHostFinishesAPinnedReview(t *testing.T) {
	codex := func(model string) []string {
		// Codex does not otherwise wait for a server, and a busy machine may start ours late.
		return []string{"exec", "-c", "mcp_servers.qa-orch.required=true", "-m", model}
	}
	for name, test := range map[string]struct {
		client func(testing.TB, *modeltest.Server) *realclient.Client
		args   []string
		wrap   func(modeltest.ToolCall) modeltest.ToolCall
		// offered is how a tool's name appears in the host's first request.
		offered string
	}{
		"claude":          {realclient.Claude, []string{"--allowedTools", "mcp__qa-orch", "-p"}, directly, "mcp__qa-orch__%s"},
		"codex":           {realclient.Codex, codex("scripted"), directly, `"name":"%s"`},
		"codex code mode": {realclient.Codex, append(codex("scripted"), "--enable", "code_mode"), fromJavaScript, "mcp__qa_orch__%s"},
	} {
		t.Run(name, func(t *testing.T) {
			model := modeltest.NewServer(t, reviewer(t, test.wrap))
			client := test.client(t, model)
			installIn(t, client, install.Add)
			installIn(t, client, install.Unchanged)

			const source = "LIMIT = 3\n\ndef may_retry(attempts):\n    return attempts %s LIMIT\n"
			repo := testkit.NewRepo(t, testkit.Files{"retry.py": fmt.Sprintf(source, "<")}, testkit.Files{"retry.py": fmt.Sprintf(source, "<=")})
			session := client.Command(append(test.args, "Review the last commit with qa-orch.")...)
			session.Dir = repo.Dir
			runID := strings.TrimSpace(string(output(t, session)))

			done := decode[review.Review](t, qaOrch(t, client, "reviews", "show", runID, "--json"))
			if done.Outcome != review.Completed || done.Evidence != review.GitVerified || done.Change.HeadSHA != repo.Git("rev-parse", "HEAD") ||
				len(done.Findings) != 1 || done.Findings[0].Severity != review.Medium {
				t.Errorf("the stored review is %+v", done)
			}
			var served struct{ Tools []struct{ Name string } }
			if err := json.Unmarshal(testkit.Serve(t, "test", testkit.Env(t)).Request("tools/list", "{}"), &served); err != nil || len(served.Tools) == 0 {
				t.Fatalf("the server lists %v, %v", served, err)
			}
			for _, tool := range served.Tools {
				if !strings.Contains(string(model.Requests()[0].Body), fmt.Sprintf(test.offered, tool.Name)) {
					t.Errorf("the model was not offered %s", tool.Name)
				}
			}
		})
	}
}

func TestCodexSettingsKeepTheirComments(t *testing.T) {
	client := realclient.Codex(t, modeltest.NewServer(t, nil))
	path := filepath.Join(client.Home, ".codex", "config.toml")
	read := func() string { text, _ := os.ReadFile(path); return string(text) }
	before := read() + "\n# Ours.\n[mcp_servers.docs]\ncommand = \"docs\" # Read-only.\n"
	testkit.WriteFile(t, path, before)

	installIn(t, client, install.Add, "--dry-run")
	installIn(t, client, install.Add)
	installIn(t, client, install.Update, "--", "--allow-writes")
	if after := read(); !strings.HasPrefix(after, before) || !strings.Contains(after, "--allow-writes") {
		t.Errorf("the settings became:\n%s", after)
	}

	// Codex rewrites the whole entry, and would drop this comment.
	annotated := strings.Replace(read(), "args =", "# For triage.\nargs =", 1)
	testkit.WriteFile(t, path, annotated)
	message, err := qaOrch(t, client, "mcp", "install", "codex", "--", "--toolsets", "review").CombinedOutput()
	if err == nil || !strings.Contains(string(message), "would drop the comments") || read() != annotated {
		t.Errorf("got %s, and the settings became:\n%s", message, read())
	}
}

func TestClaudeCodeTakesAnUpdatedAndAProjectEntry(t *testing.T) {
	client := realclient.Claude(t, modeltest.NewServer(t, nil))
	installIn(t, client, install.Add)
	installIn(t, client, install.Update, "--", "--allow-writes")
	if entry := string(output(t, client.Command("mcp", "get", "qa-orch"))); !strings.Contains(entry, "mcp --allow-writes") || !strings.Contains(entry, "Connected") {
		t.Errorf("Claude Code has:\n%s", entry)
	}
	project := t.TempDir()
	installIn(t, client, install.Add, "--scope", "project", "-C", project)
	installIn(t, client, install.Unchanged, "--scope", "project", "-C", project)
	if diagnosis := string(output(t, qaOrch(t, client, "doctor"))); !strings.Contains(diagnosis, "registered with claude") {
		t.Errorf("doctor says:\n%s", diagnosis)
	}
}
