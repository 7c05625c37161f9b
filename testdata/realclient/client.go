// Package realclient runs the pinned Codex and Claude Code programs where they can reach nothing but a scripted server.
package realclient

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// offlineVariable marks a test process that has no network but loopback.
const offlineVariable = "QA_ORCH_TEST_OFFLINE"

// Main is the TestMain of a package that runs real clients. Where they are installed,
// it runs the tests in a network namespace that holds nothing but loopback.
func Main(m *testing.M) {
	if os.Getenv("QA_ORCH_TOOLS") != "" {
		if err := goOffline(); err != nil {
			fmt.Fprintln(os.Stderr, "cannot leave the network:", err)
			os.Exit(1)
		}
	}
	os.Exit(m.Run())
}

// Client is a real client program, set up as a new user's would be but pointed at a Server.
type Client struct {
	Path string
	// Home is a temporary folder that holds nothing but the client's settings.
	Home string
	// Env is the client's whole environment. Its PATH holds only the client and git.
	Env []string

	t testing.TB
}

// Codex returns the pinned Codex. Its provider is in Home/.codex/config.toml, after which tables may be added.
func Codex(t testing.TB, server *modeltest.Server) *Client {
	t.Helper()
	client := newClient(t, "codex", "MOCK_KEY="+modeltest.Key)
	testkit.WriteFile(t, filepath.Join(client.Home, ".codex", "config.toml"), fmt.Sprintf(`model_provider = "mock"
analytics.enabled = false
features = { apps = false, plugins = false, unbounded_connection_retries = false }

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`, server.URL))
	return client
}

// Claude returns the pinned Claude Code.
func Claude(t testing.TB, server *modeltest.Server) *Client {
	t.Helper()
	return newClient(t, "claude", "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+modeltest.Key,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1")
}

func newClient(t testing.TB, name string, env ...string) *Client {
	t.Helper()
	program := testkit.Tool(t, name)
	if !canGoOffline {
		t.Skip("real clients run only where a test can leave the network, which is on Linux")
	}
	if os.Getenv(offlineVariable) == "" {
		t.Fatal("the package's TestMain has to call realclient.Main")
	}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin, home := t.TempDir(), t.TempDir()
	for link, target := range map[string]string{name: program, "git": git} {
		if err := os.Symlink(target, filepath.Join(bin, link)); err != nil {
			t.Fatal(err)
		}
	}
	env = append(env, "HOME="+home, "PATH="+bin, "TMPDIR="+t.TempDir())
	return &Client{Path: filepath.Join(bin, name), Home: home, Env: env, t: t}
}

// Command prepares a run of the client in its home folder. The run ends with the test.
func (c *Client) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), c.Path, args...)
	cmd.Dir, cmd.Env = c.Home, c.Env
	return cmd
}
