package modeltest_test

import (
	"net"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
)

func TestMain(m *testing.M) { realclient.Main(m) }

func TestClientsRunAToolAndThenAnswer(t *testing.T) {
	for name, test := range map[string]struct {
		client func(testing.TB, *modeltest.Server) *realclient.Client
		args   []string
		tool   modeltest.ToolCall
	}{
		"codex":  {realclient.Codex, []string{"exec", "--skip-git-repo-check", "-m", "gpt-5.5"}, modeltest.ToolCall{Name: "absent", Arguments: "{}"}},
		"claude": {realclient.Claude, []string{"-p"}, modeltest.ToolCall{Name: "absent", Arguments: "{}"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
				if len(request.ToolResults) == 0 {
					return modeltest.Reply{Tool: &test.tool}
				}
				return modeltest.Reply{Text: "the tool said: " + request.ToolResults[0]}
			})
			output, err := test.client(t, server).Command(append(test.args, "a question")...).Output()
			if err != nil || !strings.Contains(string(output), "the tool said: ") || !strings.Contains(string(output), "absent") {
				t.Fatalf("got %s, %v", output, err)
			}
			if prompt := server.Requests()[0].Prompt; !strings.Contains(prompt, "a question") {
				t.Errorf("the prompt is %q", prompt)
			}
		})
	}
}

func TestClientsHaveOnlyLoopback(t *testing.T) {
	realclient.Codex(t, modeltest.NewServer(t, nil))
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range addresses {
		if !address.(*net.IPNet).IP.IsLoopback() {
			t.Errorf("the tests have the address %v", address)
		}
	}
}
