package mcp_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// workspace is a host's open folders.
type workspace struct{ atomic.Value }

func (w *workspace) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	result := &mcp.ListRootsResult{}
	for _, uri := range w.Load().([]string) {
		result.Roots = append(result.Roots, mcp.Root{URI: uri})
	}
	return result, nil
}

func TestAServerStartedElsewhereTakesTheHostsRoot(t *testing.T) {
	repo := testkit.NewRepo(t, testkit.Files{"a b/x.txt": "1\n"}, testkit.Files{"a b/x.txt": "2\n"})
	other := testkit.NewRepo(t, nil, testkit.Files{"y.txt": "1\n"})
	uri := func(path ...string) string {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(path...)), "/")}).String()
	}
	for _, protocol := range []string{"2025-06-18", mcp.LATEST_PROTOCOL_VERSION} {
		var open workspace
		host := client.NewClient(transport.NewStdioWithOptions(testkit.Binary(t), nil, nil,
			transport.WithCommandFunc(func(ctx context.Context, program string, _, _ []string) (*exec.Cmd, error) {
				cmd := exec.CommandContext(ctx, program, "mcp")
				cmd.Dir, cmd.Env = t.TempDir(), slices.Concat(os.Environ(), testkit.GitEnv, testkit.Env(t))
				return cmd, nil
			})), client.WithRootsHandler(&open))
		if err := host.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		hello, err := host.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: protocol}})
		if err != nil || hello.ProtocolVersion != protocol {
			t.Fatalf("got %+v, %v", hello, err)
		}
		for want, roots := range map[string][]string{
			repo.Git("rev-parse", "HEAD"):  {"https://example.com/", uri(t.TempDir()), uri(repo.Dir, "a b"), uri(repo.Dir, "a b")},
			other.Git("rev-parse", "HEAD"): {other.Dir},
			"several repositories":         {uri(repo.Dir), uri(other.Dir)},
			"not in a git repository":      {},
		} {
			open.Store(roots)
			result, err := host.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{
				Name: "start_qa_orchestration", Arguments: map[string]any{"change": map[string]any{"commit": "HEAD"}},
			}})
			if err != nil || !strings.Contains(mcp.GetTextFromContent(result.Content[0]), want) {
				t.Errorf("%s with %v: got %+v, %v", protocol, roots, result, err)
			}
		}
		_ = host.Close()
	}
}

func TestTheRedBuildPromptComesWithTheHistoryTools(t *testing.T) {
	server := testkit.Serve(t, "test", testkit.Env(t), "--toolsets", "history")
	list, got := server.Request("prompts/list", "{}"), server.Request("prompts/get", `{"name": "red_build", "arguments": {"run": "out/junit.xml"}}`)
	if strings.Contains(string(list), `"review"`) || !strings.Contains(string(got), "failing_tests") || !strings.Contains(string(got), "out/junit.xml") {
		t.Errorf("got %s and %s", list, got)
	}
}
