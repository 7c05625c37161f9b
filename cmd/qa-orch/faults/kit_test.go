//go:build unix

// Package faults_test holds the built program to its promises when things go wrong around it:
// nothing acknowledged is lost, nothing hangs, and each message names its cause.
package faults_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/reportgen"
	"github.com/qa-orch/qa-orch/testdata/testkit"
	"github.com/qa-orch/qa-orch/wasm/testdata/guests"
)

// hangLimit is far above what any command needs, also on a busy machine.
const hangLimit = 3 * time.Minute

func isThorough() bool { return os.Getenv("QA_ORCH_TOOLS") != "" }

func skipUnlessThorough(t *testing.T) {
	if !isThorough() {
		t.Skip("is slow, so only .ci/run includes it")
	}
}

// user has a repository with a defect in its last commit, and folders for data and cache.
type user struct {
	*testkit.Repo
	t           *testing.T
	data, cache string
}

func newUser(t *testing.T) *user {
	repo := testkit.NewRepo(t, testkit.Files{"cart.py": "total = 1\n"}, testkit.Files{"cart.py": "total = 2  # " + modeltest.Marker + "\n"})
	return &user{repo, t, t.TempDir(), testkit.CacheDir()}
}

func (u *user) env() []string {
	return []string{"QA_ORCHESTRATOR_DATA_DIR=" + u.data, "QA_ORCHESTRATOR_CACHE_DIR=" + u.cache}
}

func (u *user) serve() *testkit.Server { return testkit.Serve(u.t, "test", u.env(), "-C", u.Dir) }

// command is one run of the program, in a process group of its own.
type command struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (u *user) start(args ...string) *command {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), hangLimit)
	u.t.Cleanup(cancel)
	c := &command{Cmd: exec.CommandContext(ctx, testkit.Binary(u.t), args...), t: u.t}
	c.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=" + modeltest.Key}, testkit.GitEnv, u.env())
	c.Dir, c.Stdout, c.Stderr, c.SysProcAttr = u.Dir, &c.stdout, &c.stderr, &syscall.SysProcAttr{Setpgid: true}
	must(u.t, c.Start())
	return c
}

// expect waits for the command, and checks its exit code and that its output holds each of the texts.
func (c *command) expect(code int, texts ...string) *command {
	c.t.Helper()
	if c.ProcessState == nil {
		_ = c.Wait() // The state is checked below.
	}
	output := c.stderr.String() + c.stdout.String()
	if c.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
		c.t.Fatalf("%q: %v, want exit code %d and %q in:\n%.2000s", c.Args[1:], c.ProcessState, code, texts, output)
	}
	return c
}

func (u *user) run(args ...string) *command {
	u.t.Helper()
	return u.start(args...).expect(0)
}

func decode[T any](c *command) (value T) {
	c.t.Helper()
	must(c.t, json.Unmarshal(c.stdout.Bytes(), &value))
	return value
}

type listing struct {
	RunID string `json:"run_id"`
	Step  string `json:"current_step"`
}

func (u *user) listings() []listing {
	return decode[struct{ Sessions []listing }](u.run("reviews", "list", "--limit", "0", "--json")).Sessions
}

// storedReviews reads every finished review that is listed.
func (u *user) storedReviews() (reviews []review.Review) {
	for _, l := range u.listings() {
		if l.Step == "finished" {
			reviews = append(reviews, decode[review.Review](u.run("reviews", "show", l.RunID, "--json")))
		}
	}
	return reviews
}

// modelReview is the arguments of a review by a scripted model, which finds the planted defects.
func modelReview(server *modeltest.Server, selection ...string) []string {
	return append([]string{
		"review", "--json", "--fail-on", "never", "--profile", "code_reviewer",
		"--executor", "openai", "--model", "scripted", "--base-url", server.URL + "/v1",
	}, selection...)
}

// file writes text outside the repository, and returns its path.
func (u *user) file(name, text string) string {
	path := filepath.Join(u.t.TempDir(), name)
	testkit.WriteFile(u.t, path, text)
	return path
}

// module writes a profile of this version, which finds nothing.
func (u *user) module(version int) string {
	return u.file("mine.wasm", string(guests.Printer(fmt.Sprintf(`{"abi": 1, "signals": [], "profiles": [
		{"id": "mine", "version": "v%d", "display_name": "Mine", "focus": "all", "checklist": "Look."}]}`, version))))
}

func (u *user) testReport(run reportgen.Run) string {
	var text strings.Builder
	must(u.t, run.JUnit(&text))
	return u.file("report.xml", text.String())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
