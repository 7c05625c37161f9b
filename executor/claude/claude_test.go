package claude_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/claude"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestMain(m *testing.M) { realclient.Main(m) }

func setUp(t *testing.T, unset ...string) (*modeltest.Server, *realclient.Client) {
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	client := realclient.Claude(t, server)
	client.Env = slices.DeleteFunc(client.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(unset, name)
	})
	return server, client
}

func execute(t *testing.T, client *realclient.Client, prompt string) error {
	t.Helper()
	e, err := claude.New(claude.Options{Program: client.Path, Env: client.Env})
	if err != nil {
		t.Fatal(err)
	}
	_, err = e.Execute(t.Context(), executor.Job{Prompt: prompt, OutputSchema: []byte(`{"type":"object"}`)})
	return err
}

func write(t *testing.T, client *realclient.Client, path, text string) string {
	path = filepath.Join(client.Home, path)
	testkit.WriteFile(t, path, text)
	return path
}

func TestNothingOfTheUsersReachesTheModel(t *testing.T) {
	server, client := setUp(t)
	write(t, client, ".claude/CLAUDE.md", "PRIVATE-INSTRUCTIONS")
	write(t, client, ".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: PRIVATE-SKILL\n---\nDeploy.\n")
	hookRan := filepath.Join(client.Home, "hook-ran")
	write(t, client, ".claude/settings.json", fmt.Sprintf(`{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":": > %s"}]}]}}`, hookRan))
	prompt := "Review this: @" + write(t, client, "notes.txt", "PRIVATE-FILE")

	if err := execute(t, client, prompt); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(hookRan); err == nil {
		t.Error("the user's hook ran")
	}
	// Run plainly, Claude Code does send them: the test would notice a leak.
	if output, err := client.Command("--print", prompt).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	isolated, plain := server.Requests()[0], server.Requests()[1]
	for _, private := range []string{"PRIVATE-INSTRUCTIONS", "PRIVATE-SKILL", "PRIVATE-FILE"} {
		if !strings.Contains(string(plain.Body), private) || strings.Contains(string(isolated.Body), private) {
			t.Errorf("%s should be in the plain run's request only", private)
		}
	}
}

func TestASubscriptionLoginIsUsed(t *testing.T) {
	server, client := setUp(t, "ANTHROPIC_API_KEY")
	write(t, client, ".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"made-up-token","refreshToken":"made-up",
		"expiresAt":9999999999999,"scopes":["user:inference"],"subscriptionType":"max"}}`)
	if err := execute(t, client, "Review this."); err != nil {
		t.Fatal(err)
	}
	if got := server.Requests()[0].Header.Get("Authorization"); got != "Bearer made-up-token" {
		t.Errorf("the request was authorised by %q", got)
	}
}

func TestAGatewayInTheSettingsIsUsed(t *testing.T) {
	server, client := setUp(t, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
	write(t, client, ".claude/settings.json", fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q},"apiKeyHelper":"echo made-up-helper-key"}`, server.URL))
	if err := execute(t, client, "Review this."); err != nil {
		t.Fatal(err)
	}
	if got := server.Requests()[0].Header.Get("X-Api-Key"); got != "made-up-helper-key" {
		t.Errorf("the request's key is %q", got)
	}
}

func TestAMissingLoginIsExplained(t *testing.T) {
	_, client := setUp(t, "ANTHROPIC_API_KEY")
	err := execute(t, client, "Review this.")
	if failure, ok := errors.AsType[*executor.Error](err); !ok || failure.Kind != executor.Unavailable || !strings.Contains(err.Error(), "claude auth login") {
		t.Errorf("got %v", err)
	}
}

func TestABedrockLoginInTheSettingsIsUsed(t *testing.T) {
	server, client := setUp(t, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
	var signature atomic.Value
	server.Mux.HandleFunc("POST /model/", func(w http.ResponseWriter, r *http.Request) {
		signature.Store(r.Header.Get("Authorization"))
		http.Error(w, `{"message":"Too many tokens, please wait before trying again."}`, http.StatusTooManyRequests)
	})
	export := `echo '{"Credentials":{"AccessKeyId":"MADEUPID","SecretAccessKey":"made-up","SessionToken":"made-up"}}'`
	write(t, client, ".claude/settings.json", fmt.Sprintf(`{"awsCredentialExport":%q,"env":{"CLAUDE_CODE_USE_BEDROCK":1,"AWS_REGION":"us-east-1",
		"AWS_EC2_METADATA_DISABLED":true,"AWS_ENDPOINT_URL":%[2]q,"ANTHROPIC_BEDROCK_BASE_URL":%[2]q}}`, export, server.URL))
	err := execute(t, client, "Review this.")
	if failure, ok := errors.AsType[*executor.Error](err); !ok || failure.Kind != executor.Busy || !strings.Contains(fmt.Sprint(signature.Load()), "MADEUPID") {
		t.Errorf("got %v, for a request signed %v", err, signature.Load())
	}
}

func TestAnAnswerMayLeaveFieldsOut(t *testing.T) {
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: `{"a":"x"}`}))
	client := realclient.Claude(t, server)
	e, err := claude.New(claude.Options{Program: client.Path, Env: client.Env})
	if err != nil {
		t.Fatal(err)
	}
	schema := []byte(`{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"}},"required":["a","b"],"additionalProperties":false}`)
	result, err := e.Execute(t.Context(), executor.Job{Prompt: "Review this.", OutputSchema: schema})
	if err != nil || string(result.Answer) != `{"a":"x"}` || len(server.Requests()) != 1 {
		t.Errorf("got %s, %v", result.Answer, err)
	}
}
