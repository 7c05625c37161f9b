package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/core/routing"
	"github.com/qa-orch/qa-orch/mcp"
	"github.com/qa-orch/qa-orch/mcp/internal/paging"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

type listedTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Annotations json.RawMessage `json:"annotations"`
}

func listTools(t testing.TB, server *testkit.Server) []listedTool {
	var list struct{ Tools []listedTool }
	if err := json.Unmarshal(server.Request("tools/list", "{}"), &list); err != nil {
		t.Fatal(err)
	}
	return list.Tools
}

func TestSnapshots(t *testing.T) {
	tools, total := listTools(t, testkit.Serve(t, "test", testkit.Env(t), "--allow-writes", "--allow-run")), 0
	for _, tool := range tools {
		text, _ := json.MarshalIndent(tool, "", "  ")
		testkit.Golden(t, filepath.Join("testdata", "tools", tool.Name+".json"), string(text)+"\n")
		total += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
		if len(tool.InputSchema) > 5000 {
			t.Errorf("the schema of %s has %d bytes; Codex drops parts of one over 5,000", tool.Name, len(tool.InputSchema))
		}
	}
	if snapshots, _ := os.ReadDir("testdata/tools"); len(snapshots) != len(tools) || total > 22_000 {
		t.Errorf("%d tools of %d bytes, with %d snapshots", len(tools), total, len(snapshots))
	}
	t.Logf("%d tools, %d bytes", len(tools), total)
}

func TestThePromptNamesTheChange(t *testing.T) {
	got := testkit.Serve(t, "test", testkit.Env(t)).Request("prompts/get", `{"name": "review", "arguments": {"change": "the staged files"}}`)
	if !strings.Contains(string(got), "start_qa_orchestration") || !strings.Contains(string(got), "the staged files") {
		t.Errorf("the prompt is %s", got)
	}
}

func TestBadLinesLeaveTheServerRunning(t *testing.T) {
	server := testkit.Serve(t, "test", testkit.Env(t))
	if reply := server.Send(`{"jsonrpc": "2.0", "id": 1,`); reply.Error == nil || reply.Error.Code != -32700 {
		t.Errorf("malformed JSON gives %+v", reply)
	}
	params := `"params": {"id": 1, "text": "` + strings.Repeat("x", 17<<20) + `"}`
	for _, line := range []string{`{"jsonrpc": "2.0", "id": 7, ` + params + `}`, `{"method": "ping", ` + params + `, "id": 7}`} {
		if reply := server.Send(line); reply.Error == nil || !strings.Contains(reply.Error.Message, "16 MiB") || string(reply.ID) != "7" {
			t.Errorf("an oversized line gives id %s and %+v", reply.ID, reply.Error)
		}
	}
	if len(listTools(t, server)) == 0 {
		t.Error("no tools")
	}
}

func TestCallsAreAnsweredAfterTheInputEnds(t *testing.T) {
	cmd := exec.Command(testkit.Binary(t), "-C", testkit.NewRepo(t, testkit.Files{"a.py": "x = 1\n"}).Dir)
	cmd.Env = append(os.Environ(), testkit.Env(t)...)
	cmd.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", ` +
		`"params": {"name": "start_qa_orchestration", "arguments": {"change": {"commit": "HEAD"}}}}`)
	if output, err := cmd.Output(); err != nil || !strings.Contains(string(output), `"evidence":"git_verified"`) {
		t.Errorf("%v: %s", err, output)
	}
}

func largeChange(t *testing.T) string {
	files := testkit.Files{"long.txt": strings.Repeat("é", 40_000) + "\n"}
	for i := range 300 {
		files[fmt.Sprintf("pkg%d/module_with_a_long_name_%d.py", i%7, i)] = strings.Repeat(fmt.Sprintf("value = compute(%d)\n", i), 40)
	}
	return fmt.Sprintf(`{"change": {"repository": %q, "commit": "HEAD"}}`, testkit.NewRepo(t, nil, files).Dir)
}

func TestALargeChangeIsReadInPagesAcrossServers(t *testing.T) {
	env := testkit.Env(t)
	first, codex := testkit.Serve(t, "test", env), testkit.Serve(t, "codex-mcp-client", env)
	session := testkit.Expect[mcp.View](first, "start_qa_orchestration", largeChange(t))
	id := fmt.Sprintf(`"run_id": %q`, session.RunID)
	first.Call("advance_qa_orchestration", `{`+id+`, "completed_step": "triage", "selected_profile": "code_reviewer"}`)
	first.Close()

	attest := `{` + id + `, "completed_step": "primary_review", "risk_signals": {},
		"profile_reports": [{"profile": "code_reviewer", "scope": "all", "reviewed_diff_hunk_indexes": ["0-300"]}]}`
	for slice := range session.Change.Slices {
		for cursor, more := "", true; more; {
			if cursor == "" && !codex.Call("advance_qa_orchestration", attest).IsError {
				t.Fatalf("hunks were attested before slice %d was read", slice)
			}
			result := codex.Call("read_qa_evidence", fmt.Sprintf(`{%s, "slice": %d, "cursor": %q}`, id, slice, cursor))
			if result.IsError || result.StructuredContent != nil || len(result.Text()) > page.MaxBytes {
				t.Fatalf("a page of %d bytes: %.200s", len(result.Text()), result.Text())
			}
			_, cursor, more = strings.Cut(result.Text(), "\nnext_cursor: ")
		}
	}
	if got := testkit.Expect[mcp.View](codex, "advance_qa_orchestration", attest).Coverage; got.AttestedHunks != 301 || session.Change.Slices < 2 {
		t.Errorf("coverage is %+v over %d slices", got, session.Change.Slices)
	}
	files := 0
	for p := (paging.Page{}); files == 0 || p.NextCursor != ""; files += len(p.Items) {
		p = testkit.Expect[paging.Page](codex, "get_qa_orchestration", fmt.Sprintf(`{%s, "part": "files", "cursor": %q}`, id, p.NextCursor))
	}
	if files != 301 {
		t.Errorf("%d files are listed", files)
	}
}

func TestEveryBundlesChecklistsFitOneReply(t *testing.T) {
	server, change := testkit.Serve(t, "test", testkit.Env(t)), largeChange(t)
	for _, bundle := range routing.Bundles() {
		for _, start := range []string{"{}", change} {
			s := testkit.Expect[mcp.View](server, "start_qa_orchestration", start)
			step := fmt.Sprintf(`"completed_step": "triage", "selected_bundle": %q`, bundle.Name)
			for len(s.CompletedProfiles) == 0 && (start == "{}" || s.Revision == 0) {
				s = testkit.Expect[mcp.View](server, "advance_qa_orchestration", fmt.Sprintf(`{"run_id": %q, %s}`, s.RunID, step))
				for i, profile := range s.CurrentGroup {
					if checklist := s.Routes[i].Checklist; !strings.Contains(checklist, "## Do not") || strings.Contains(checklist, "more bytes]") {
						t.Errorf("%s: the checklist of %s is %q", bundle.Name, profile, checklist)
					}
				}
				step = `"completed_step": "primary_review", "completed_profiles": ` + string(page.Marshal(s.CurrentGroup))
			}
		}
	}
}

func BenchmarkSpawnToToolsList(b *testing.B) {
	testkit.Binary(b)
	env := testkit.Env(b)
	for b.Loop() {
		server := testkit.Serve(b, "test", env)
		listTools(b, server)
		server.Close()
	}
}
