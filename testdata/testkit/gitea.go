package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// GiteaAdmin is the account that a new Gitea has, and GiteaPassword is that of every account.
const (
	GiteaAdmin    = "keeper"
	GiteaPassword = "made-up-password"
)

// Gitea is a real server on a loopback port. It is also an OCI registry and an OpenID provider.
type Gitea struct{ URL string }

const giteaSettings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`

// StartGitea starts one that ends with the test. The settings are further sections of its app.ini.
func StartGitea(t testing.TB, settings ...string) *Gitea {
	t.Helper()
	program, dir := Tool(t, "gitea"), t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	WriteFile(t, filepath.Join(dir, "app.ini"), fmt.Sprintf(giteaSettings, dir, port)+strings.Join(settings, "\n"))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	for _, args := range [][]string{{"migrate"}, {
		"admin", "user", "create", "--admin", "--username", GiteaAdmin, "--password", GiteaPassword, "--email", "keeper@example.com", "--must-change-password=false",
	}} {
		if out, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %v: %v\n%s", args, err, out)
		}
	}
	server := command("web")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	g := &Gitea{URL: fmt.Sprint("http://127.0.0.1:", port)}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(g.URL + "/api/healthz"); err == nil {
			response.Body.Close()
			return g
		} else if time.Now().After(deadline) {
			t.Fatalf("Gitea did not start: %v", err)
		}
	}
}

// AddUser makes an account that is no admin, and returns a token of it with every scope.
func (g *Gitea) AddUser(t testing.TB, name string) string {
	t.Helper()
	g.Call(t, GiteaAdmin, "POST /admin/users", fmt.Sprintf(`{"username": %q, "email": "%[1]s@example.com", "password": %q, "must_change_password": false}`, name, GiteaPassword), nil)
	var token struct{ SHA1 string }
	g.Call(t, name, "POST /users/"+name+"/tokens", `{"name": "test", "scopes": ["all"]}`, &token)
	return token.SHA1
}

// Call makes a call such as "GET /user" to the API as a user, and decodes the answer into reply unless that is nil.
func (g *Gitea) Call(t testing.TB, user, call, body string, reply any) {
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, g.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.SetBasicAuth(user, GiteaPassword)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && reply != nil && response.StatusCode < http.StatusMultipleChoices {
		err = json.Unmarshal(answer, reply)
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s: %s %s %v", call, response.Status, bytes.TrimSpace(answer), err)
	}
}
