package realhosts

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/install"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestClaudeCodeOutsideTheRepositoryGivesItsRoots(t *testing.T) {
	model := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		if len(request.ToolResults) > 0 {
			return modeltest.Reply{Text: request.ToolResults[0]}
		}
		return modeltest.Reply{Tool: &modeltest.ToolCall{Server: "qa-orch", Name: "start_qa_orchestration", Arguments: `{"change":{"commit":"HEAD"}}`}}
	})
	client := realclient.Claude(t, model)
	installIn(t, client, install.Add)
	repo := testkit.NewRepo(t, testkit.Files{"a.txt": "1\n"}, testkit.Files{"a.txt": "2\n"})
	got := output(t, client.Command("--add-dir", repo.Dir, "--allowedTools", "mcp__qa-orch", "-p", "/mcp__qa-orch__review"))
	if !strings.Contains(string(got), repo.Git("rev-parse", "HEAD")) || !strings.Contains(model.Requests()[0].Prompt, "Review a git change") {
		t.Errorf("the tool said %s", got)
	}
}
