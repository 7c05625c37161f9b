package executor_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/realclient"
	"github.com/qa-orch/qa-orch/testdata/schematest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// program is the built qa-orch, about to review a repository through a real client or an HTTP executor.
type program struct {
	*exec.Cmd
	server         *modeltest.Server
	home           string
	stdout, stderr bytes.Buffer
}

func newProgram(t testing.TB, name, dir string, script modeltest.Script, args ...string) *program {
	p := &program{server: modeltest.NewServer(t, script)}
	args = append([]string{"review", "-C", dir, "--commit", "HEAD", "--json", "--executor", name, "--model", "scripted"}, args...)
	client := &realclient.Client{Home: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=" + modeltest.Key}}
	switch name {
	case "codex":
		client = realclient.Codex(t, p.server)
	case "claude":
		client = realclient.Claude(t, p.server)
	default:
		args = append(args, "--base-url", p.server.URL+"/v1")
	}
	p.Cmd, p.home = exec.Command(testkit.Binary(t), args...), client.Home
	p.Env, p.Stdout, p.Stderr = slices.Concat(client.Env, testkit.Env(t)), &p.stdout, &p.stderr
	return p
}

// expect waits for the program, and checks that it has left nothing behind.
func (p *program) expect(t testing.TB, code int, outcome review.Outcome) *review.Review {
	t.Helper()
	if p.Process == nil {
		if err := p.Start(); err != nil {
			t.Fatal(err)
		}
	}
	_ = p.Wait()
	var result review.Review
	if err := json.Unmarshal(p.stdout.Bytes(), &result); err != nil || p.ProcessState.ExitCode() != code || result.Outcome != outcome {
		t.Fatalf("%v, with the outcome %q (%s)\n%s", p.ProcessState, result.Outcome, result.StopReason, &p.stderr)
	}
	if strings.Contains(p.stdout.String()+p.stderr.String(), modeltest.Key) {
		t.Error("the key was printed")
	}
	for _, entry := range p.Env {
		if dir, found := strings.CutPrefix(entry, "TMPDIR="); found {
			if left, _ := filepath.Glob(filepath.Join(dir, "qa-orch-*")); len(left)+len(p.descendants(entry)) > 0 {
				t.Errorf("left behind: the folders %v and the processes %v", left, p.descendants(entry))
			}
		}
	}
	return &result
}

// descendants finds the program's processes by an entry of the environment that only they have.
func (p *program) descendants(entry string) (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte(entry+"\x00")) {
			found = append(found, path)
		}
	}
	return found
}

func forEachExecutor(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{"codex", "claude", "openai", "anthropic"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

// afterTheExplorer lets the first group finish, and then always gives the reply.
func afterTheExplorer(reply func(modeltest.Request) modeltest.Reply) modeltest.Script {
	return func(request modeltest.Request) modeltest.Reply {
		if strings.Contains(request.Prompt, "(profile `code_explorer`)") {
			return modeltest.Reviewer(request)
		}
		return reply(request)
	}
}

// strictly answers as a provider in strict mode does, with an empty value for each property that is not given.
func strictly(script modeltest.Script) modeltest.Script {
	return func(request modeltest.Request) modeltest.Reply {
		reply := script(request)
		reply.Text = schematest.Fill(request.Schema, reply.Text)
		return reply
	}
}

func TestAWholeBundle(t *testing.T) {
	forEachExecutor(t, func(t *testing.T, name string) {
		private := filepath.Join(t.TempDir(), "notes.txt")
		testkit.WriteFile(t, private, "PRIVATE-FILE")
		repo := testkit.NewRepo(t, testkit.Files{"run.sh": "true\n"}, testkit.Files{"run.sh": "echo $deploy @" + private + " # " + modeltest.Marker + "\n"})
		p := newProgram(t, name, repo.Dir, strictly(modeltest.Reviewer), "--bundle", "ordinary_mr", "--extra-profile", "security_reviewer")
		for _, folder := range []string{".agents", ".codex", ".claude"} {
			testkit.WriteFile(t, filepath.Join(p.home, folder, "skills", "deploy", "SKILL.md"), "---\nname: deploy\ndescription: PRIVATE-SKILL\n---\nPRIVATE-SKILL\n")
		}
		result := p.expect(t, 1, review.Completed)
		if len(result.Findings) != 1 || len(result.Attempts) != 6 || *result.Attempts[5].OutputTokens != modeltest.OutputTokens {
			t.Errorf("the findings are %+v, and the attempts %+v", result.Findings, result.Attempts)
		}
		for _, request := range p.server.Requests() {
			if body := string(request.Body); strings.Contains(body, "PRIVATE-") || !strings.Contains(request.Prompt, "echo $deploy @") {
				t.Fatalf("the model was sent %s", body)
			}
		}
		if log := p.stderr.String(); !strings.Contains(log, "[6/6] verifier: completed") || !strings.HasSuffix(log, "6 of 6 jobs done, 720 tokens\n") {
			t.Errorf("the progress is\n%s", log)
		}
	})
}

func TestNoFailureGivesACleanReviewOrLosesAReport(t *testing.T) {
	repo := newRepo(t)
	for want, reply := range map[string]modeltest.Reply{
		"not logged in":  {Status: http.StatusUnauthorized, Text: "bad key " + modeltest.Key},
		"quota is spent": {Status: http.StatusPaymentRequired, Text: "pay"},
		"not valid JSON": {Text: "The change looks good to me."},
		"tool action":    {Tool: &modeltest.ToolCall{Name: "exec_command", Arguments: `{"cmd":"true"}`}},
	} {
		t.Run(want, func(t *testing.T) {
			forEachExecutor(t, func(t *testing.T, name string) {
				p := newProgram(t, name, repo.Dir, strictly(afterTheExplorer(modeltest.Always(reply))), "--bundle", "requirements")
				if result := p.expect(t, 3, review.Partial); !strings.Contains(result.StopReason, want) || len(result.Reports) != 1 {
					t.Errorf("%d reports were kept, after: %s", len(result.Reports), result.StopReason)
				}
			})
		})
	}
}

func TestAHangIsEnded(t *testing.T) {
	forEachExecutor(t, func(t *testing.T, name string) {
		p := newProgram(t, name, newRepo(t).Dir, modeltest.Always(modeltest.Reply{Hang: true}), "--job-timeout", "1s", "--profile", "code_reviewer")
		if result := p.expect(t, 3, review.Partial); outcomes(result, "code_reviewer") != "timeout timeout" {
			t.Errorf("the attempts are %+v", result.Attempts)
		}
	})
}

func TestAnInventedQuoteIsNoFinding(t *testing.T) {
	forEachExecutor(t, func(t *testing.T, name string) {
		p := newProgram(t, name, newRepo(t).Dir, strictly(func(request modeltest.Request) modeltest.Reply {
			answer := modeltest.Read(request.Prompt)
			answer.Candidates[0].Locations[0].Quote = "return a * b"
			return modeltest.Reply{Text: answer.String()}
		}), "--profile", "code_reviewer")
		result := p.expect(t, 3, review.Partial)
		if len(result.Findings) > 0 || len(result.Unverified) != 1 || !strings.Contains(result.Unverified[0].Text, "whose quote is not in the code") {
			t.Errorf("the review is %+v", result)
		}
	})
}
