package forges_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestEachStatusLinksToItsPageOnTheTeamServer(t *testing.T) {
	r, address := newRequest(t, startGitHub(t)), testkit.FreeAddress(t)
	command := func(dir string, env []string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), testkit.Binary(t), args...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	home, env := t.TempDir(), r.env()
	made, err := command(home, env, "token", "create", "--role", "writer").Output()
	token, server := strings.TrimSpace(string(made)), command(home, env, "serve", "--listen", address)
	listening, _ := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("no server: ", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	_, _ = listening.Read(make([]byte, 1))

	links := map[string]string{}
	r.setGate(func(_ http.ResponseWriter, call *http.Request) bool {
		if call.Method == http.MethodPost && strings.Contains(call.URL.Path, "/statuses/") {
			body, _ := io.ReadAll(call.Body)
			var status map[string]string
			_ = json.Unmarshal(body, &status)
			links[status["context"]], call.Body = status["target_url"], io.NopCloser(bytes.NewReader(body))
		}
		return false
	})
	j := r.job("--post")
	j.Env = append(j.Env, "QA_ORCHESTRATOR_SERVER=http://"+address, "QA_ORCHESTRATOR_TOKEN="+token)
	record := command(j.Dir, j.Env, "tests", "import", "-", "--commit", r.head, "--branch", "feature")
	record.Stdin = strings.NewReader(`<testsuite><testcase name="test_tax"><failure/></testcase></testsuite>`)
	if out, err := record.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r.finish(j, 0)
	for name, want := range map[string]string{"qa-orch": "1 failed test run", "qa-orch/tests": "test_tax"} {
		call, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, links[name], nil)
		call.Header.Set("Authorization", "Bearer "+token)
		page, err := http.DefaultClient.Do(call)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		text, _ := io.ReadAll(page.Body)
		_ = page.Body.Close()
		holds(t, string(text), want)
	}
}
