package server_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const shop = "example.com/acme/shop"

// machine runs the built program with a data folder of its own.
type machine struct {
	t   testing.TB
	dir string
	env []string
}

func newMachine(t testing.TB, dir string, env ...string) machine {
	return machine{t, dir, slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, testkit.GitEnv, testkit.Env(t), env)}
}

func (m machine) with(env ...string) machine { m.env = slices.Concat(m.env, env); return m }

func (m machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Binary(m.t), args...)
	cmd.Dir, cmd.Env = m.dir, m.env
	return cmd
}

type output struct{ stdout, stderr string }

func (m machine) pipe(code int, stdin string, args ...string) output {
	m.t.Helper()
	var stdout, stderr strings.Builder
	cmd := m.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("qa-orch %q: %v, want exit %d\n%.2000s%s", args, err, code, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}

func (m machine) run(code int, args ...string) output { m.t.Helper(); return m.pipe(code, "", args...) }

// send imports a report in which the named tests fail.
func (m machine) send(code int, failing string, flags ...string) output {
	m.t.Helper()
	var report strings.Builder
	for i, name := range []string{"test_total", "test_refund", "test_tax"} {
		fmt.Fprintf(&report, `<testcase classname="tests.test_cart" file="tests/test_cart.py" name=%q time="0.%d">`, name, i+1)
		if strings.Contains(failing, name) {
			report.WriteString(`<failure message="got 41 &lt;b&gt;">Traceback: cart.py line 7</failure>`)
		}
		report.WriteString("</testcase>")
	}
	return m.pipe(code, `<testsuite name="unit">`+report.String()+"</testsuite>", append([]string{"tests", "import", "-"}, flags...)...)
}

// site is a running server, and the machine that it runs on.
type site struct {
	machine
	url     string
	flags   []string
	process *exec.Cmd
	log     bytes.Buffer
}

func serve(t testing.TB, env ...string) *site { return serveAt(t, testkit.FreeAddress(t), nil, env...) }

func serveAt(t testing.TB, address string, flags []string, env ...string) *site {
	s := &site{machine: newMachine(t, t.TempDir(), env...), url: "http://" + address, flags: append([]string{"serve", "--listen", address}, flags...)}
	s.start()
	t.Cleanup(s.kill)
	return s
}

func (s *site) start() {
	s.process = s.command(s.flags...)
	s.process.Stderr = &s.log
	stdout := must(s.process.StdoutPipe())
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	if _, err := stdout.Read(make([]byte, 1)); err != nil { // It prints once it listens.
		s.kill()
		s.t.Fatalf("the server did not start: %v\n%s", err, &s.log)
	}
}

func (s *site) kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

func (s *site) token(role string, flags ...string) string {
	s.t.Helper()
	return strings.TrimSuffix(s.run(0, append([]string{"token", "create", "--role", role}, flags...)...).stdout, "\n")
}

func (s *site) client(repo *testkit.Repo, token string) machine {
	return newMachine(s.t, repo.Dir, "QA_ORCHESTRATOR_SERVER="+s.url, "QA_ORCHESTRATOR_TOKEN="+token)
}

type answer struct {
	status int
	header http.Header
	body   string
}

// try makes a call such as "GET /". The headers are names and values in turn.
func (s *site) try(token, call, body string, headers ...string) (answer, error) {
	method, path, _ := strings.Cut(call, " ")
	request := must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	client := http.Client{Timeout: 3 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}, errors.Join(err, response.Body.Close())
}

func (s *site) expect(status int, token, call, body string, headers ...string) answer {
	s.t.Helper()
	got, err := s.try(token, call, body, headers...)
	if err != nil || got.status != status {
		_, shown, _ := strings.Cut(got.body, "<main>")
		s.t.Fatalf("%s: %d, %v; want %d\n%.500s", call, got.status, err, status, cmp.Or(shown, got.body))
	}
	return got
}

func newShop(t testing.TB) *testkit.Repo {
	repo := testkit.NewRepo(t, testkit.Files{"cart.py": "total = 1\n", "tests/test_cart.py": "\n", "CODEOWNERS": "tests/ @acme/cart\n"})
	repo.Git("remote", "add", "origin", "https://"+shop+".git")
	return repo
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text string) T {
	var value T
	return *must(&value, json.Unmarshal([]byte(text), &value))
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, isAbsent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == isAbsent {
			t.Errorf("absent should be %v of %q in:\n%s", isAbsent, part, text[max(0, len(text)-3000):])
		}
	}
}
