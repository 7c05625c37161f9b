package codex_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/executor/codex"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestMain(m *testing.M) { realclient.Main(m) }

var job = executor.Job{
	Prompt:       "Review this: echo $deploy $skill-creator",
	OutputSchema: []byte(`{"type":"object","properties":{},"required":[],"additionalProperties":false}`),
	Model:        executor.Model{Name: "gpt-5.5", Reasoning: "high"},
}

func newExecutor(t *testing.T, client *realclient.Client) *codex.Executor {
	t.Helper()
	e, err := codex.New(codex.Options{Program: client.Path, Env: client.Env})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func write(t *testing.T, client *realclient.Client, path, text string) {
	testkit.WriteFile(t, filepath.Join(client.Home, path), text)
}

func TestNothingOfTheUsersReachesTheModel(t *testing.T) {
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	client := realclient.Codex(t, server)
	write(t, client, ".codex/AGENTS.md", "PRIVATE-INSTRUCTIONS")
	write(t, client, ".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\nPRIVATE-SKILL\n")

	// Run plainly, Codex does send them: the test would notice a leak.
	if output, err := client.Command("exec", "--skip-git-repo-check", "-m", job.Name, job.Prompt).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if _, err := newExecutor(t, client).Execute(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	plain, isolated := server.Requests()[0], server.Requests()[1]
	for _, private := range []string{"PRIVATE-INSTRUCTIONS", "PRIVATE-SKILL", "<name>skill-creator"} {
		if !strings.Contains(plain.Prompt, private) || strings.Contains(string(isolated.Body), private) {
			t.Errorf("%s should be in the plain run's request only", private)
		}
	}
	if isolated.Prompt != job.Prompt || !strings.Contains(string(isolated.Body), `"effort":"high"`) {
		t.Errorf("the model was sent %s", isolated.Body)
	}
}

func TestAProvidersCredentialsAreSentAndNotWritten(t *testing.T) {
	server := modeltest.NewServer(t, func(modeltest.Request) modeltest.Reply {
		homes, _ := filepath.Glob(filepath.Join(os.TempDir(), "qa-orch-codex-*", "config.toml"))
		if len(homes) != 1 {
			t.Errorf("the private homes are %v", homes)
		} else if text, _ := os.ReadFile(homes[0]); strings.Contains(string(text), "made-up") {
			t.Errorf("a credential was written:\n%s", text)
		}
		return modeltest.Reply{Text: "{}"}
	})
	client := realclient.Codex(t, server)
	t.Setenv("TMPDIR", t.TempDir())
	write(t, client, ".codex/config.toml", fmt.Sprintf(`model_provider = "gateway"
model_providers.other = { name = "other", experimental_bearer_token = "made-up-other" }
model_providers.gateway = { name = "gateway", base_url = "%s/v1", experimental_bearer_token = "made-up-token", http_headers.X-Team = "made-up-team" }
`, server.URL))
	if _, err := newExecutor(t, client).Execute(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	if header := server.Requests()[0].Header; header.Get("Authorization") != "Bearer made-up-token" || header.Get("X-Team") != "made-up-team" {
		t.Errorf("the headers are %v", header)
	}
}

func token(expires time.Time) string {
	claims := fmt.Sprintf(`{"exp":%d,"https://api.openai.com/auth":{"chatgpt_plan_type":"pro","chatgpt_account_id":"a"}}`, expires.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

func TestASubscriptionLoginIsRenewedOnceAndKept(t *testing.T) {
	expired, renewed := token(time.Now().Add(-time.Hour)), token(time.Now().Add(240*time.Hour))
	server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
	var renewals atomic.Int32
	server.Mux.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
		renewals.Add(1)
		time.Sleep(300 * time.Millisecond) // Time for other jobs to spend the same refresh token.
		_, _ = io.WriteString(w, `{"access_token":"`+renewed+`","refresh_token":"second"}`)
	})
	client := realclient.Codex(t, server)
	client.Env = append(client.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+server.URL+"/token")
	write(t, client, ".codex/config.toml", fmt.Sprintf(`model_provider = "chatgpt"
chatgpt_base_url = "%[1]s"
model_providers.chatgpt = { name = "chatgpt", base_url = "%[1]s/v1", requires_openai_auth = true }
`, server.URL))
	write(t, client, ".codex/auth.json", fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":"2020-01-01T00:00:00Z",
		"tokens":{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"first","account_id":"a"}}`, expired))

	e := newExecutor(t, client)
	var jobs sync.WaitGroup
	for range 3 {
		jobs.Go(func() {
			if _, err := e.Execute(t.Context(), job); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	login, _ := os.ReadFile(filepath.Join(client.Home, ".codex", "auth.json"))
	if renewals.Load() != 1 || !strings.Contains(string(login), `"second"`) {
		t.Errorf("after %d renewals the user's login is %s", renewals.Load(), login)
	}
	for _, request := range server.Requests() {
		if request.Header.Get("Authorization") != "Bearer "+renewed {
			t.Errorf("a job used %s", request.Header.Get("Authorization"))
		}
	}
}

func TestAKeyringLoginIsExplained(t *testing.T) {
	client := realclient.Codex(t, modeltest.NewServer(t, nil))
	write(t, client, ".codex/config.toml", `cli_auth_credentials_store = "keyring"`)
	_, err := newExecutor(t, client).Execute(t.Context(), job)
	if failure, ok := errors.AsType[*executor.Error](err); !ok || failure.Kind != executor.Unavailable || !strings.Contains(err.Error(), "keyring") {
		t.Errorf("got %v", err)
	}
}

func TestToolActionsThatLeaveNoEventAreDetected(t *testing.T) {
	for _, tool := range []modeltest.ToolCall{
		{Name: "apply_patch", Arguments: "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"},
		{Name: "exec", Arguments: "text(1 + 1)"},
	} {
		server := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
			if len(request.ToolResults) == 0 {
				return modeltest.Reply{Tool: &tool}
			}
			return modeltest.Reply{Text: "{}"}
		})
		codeMode := job
		codeMode.Name = "gpt-5.6-sol"
		_, err := newExecutor(t, realclient.Codex(t, server)).Execute(t.Context(), codeMode)
		if err == nil || !strings.Contains(err.Error(), "tool action ("+tool.Name+")") {
			t.Errorf("%s: got %v", tool.Name, err)
		}
	}
}

func TestOpenAIsOwnProviderAtAnotherAddress(t *testing.T) {
	server := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		if request.Header.Get("Authorization") != "Bearer "+modeltest.Key {
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "no key"}
		}
		return modeltest.Reply{Text: "{}"}
	})
	server.Mux.HandleFunc("GET /v1/responses", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // No WebSocket here.
	})
	client := realclient.Codex(t, server)
	for key, want := range map[string]string{"CODEX_API_KEY=" + modeltest.Key: "<nil>", "NO_KEY=1": "run 'codex login'"} {
		e, err := codex.New(codex.Options{Program: client.Path, Env: append(client.Env, key), BaseURL: server.URL + "/v1"})
		if err != nil {
			t.Fatal(err)
		}
		if _, err = e.Execute(t.Context(), job); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %s: got %v", key, err)
		}
	}
}

func TestABedrockLoginIsUsed(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"Credential=MADEUPID/": {".aws/credentials": "[default]\naws_access_key_id = MADEUPID\naws_secret_access_key = made-up\n"},
		"Bearer made-up-token": {".codex/.env": "AWS_BEARER_TOKEN_BEDROCK=made-up-token\n"},
	} {
		server := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Text: "{}"}))
		client := realclient.Codex(t, server)
		client.Env = append(client.Env, "AWS_EC2_METADATA_DISABLED=true")
		write(t, client, ".codex/config.toml", fmt.Sprintf(`model_provider = "amazon-bedrock"
model_providers.amazon-bedrock = { base_url = "%s/v1", http_headers = { X-Team = "qa" }, aws.region = "us-east-1" }`, server.URL))
		for path, text := range files {
			write(t, client, path, text)
		}
		if _, err := newExecutor(t, client).Execute(t.Context(), job); err != nil {
			t.Fatal(err)
		}
		if got := server.Requests()[0].Header; !strings.Contains(got.Get("Authorization"), want) || got.Get("X-Team") != "qa" {
			t.Errorf("the headers are %v", got)
		}
		for path := range files {
			if _, err := os.Stat(filepath.Join(client.Home, path)); err != nil {
				t.Errorf("the job's home took the user's file with it: %v", err)
			}
		}
	}
}
