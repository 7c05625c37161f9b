// Package guides follows each guide of the manual, command by command, with the real program and a scripted model.
package guides

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

const (
	billing = "def discount(total):\n    if total %s 5000:\n        return 500\n    return 0\n"
	faulty  = "    if total > 5000:"
	// flaky fails on every second run.
	flaky = "import os, pathlib\n\ndef test_payment_stub():\n    runs = pathlib.Path(os.environ['RUNS'])\n" +
		"    runs.write_text(runs.read_text() + '.')\n    assert len(runs.read_text()) % 2 == 0\n"
)

func model(request modeltest.Request) modeltest.Reply {
	const mended = "    if 5000 <= total:"
	if strings.Contains(request.Prompt, "Write one small test") {
		return modeltest.Reply{Text: `{"path": "test_threshold.py", "test": "test_threshold",
			"content": "from billing import discount\n\ndef test_threshold():\n    assert discount(5000) == 500\n"}`}
	}
	answer := modeltest.Read(request.Prompt)
	if answer.Report != nil && strings.Contains(request.Prompt, "+|"+faulty) {
		candidate := modeltest.Candidate("billing.py", 2, faulty)
		candidate.Title = "An order of exactly 5000 gets no discount"
		candidate.Fix = []report.Edit{{Path: "billing.py", StartLine: 2, Text: mended}}
		answer.Candidates = append(answer.Candidates, candidate)
	}
	for i, d := range answer.Decisions {
		if d.Source.Profile == workflow.Earlier && strings.Contains(request.Prompt, "+|"+mended) {
			answer.Decisions[i] = review.Decision{Source: d.Source, Verdict: review.Fixed, Rationale: "5000 counts.", EvidenceRefs: []string{"diff:billing.py"}}
		}
	}
	return modeltest.Reply{Text: answer.String()}
}

// reader is someone on a branch that breaks a discount.
type reader struct {
	*testkit.Repo
	t   *testing.T
	env []string
	// standIns are the guide's words for what the test has to replace, each with its replacement.
	standIns []string
}

func newReader(t *testing.T) *reader {
	repo := testkit.NewRepo(t, testkit.Files{
		"billing.py": fmt.Sprintf(billing, ">="), "test_payment.py": flaky, ".gitignore": "__pycache__\n",
		"orders.py": "def find(db, name):\n    return db.execute('select * from orders where name = ' + name)\n",
	})
	repo.Git("switch", "-q", "-c", "tidy")
	repo.Commit(testkit.Files{"billing.py": fmt.Sprintf(billing, ">")})
	runs := filepath.Join(t.TempDir(), "runs")
	testkit.WriteFile(t, runs, "")
	path := filepath.Dir(testkit.Binary(t)) + string(filepath.ListSeparator) + os.Getenv("PATH")
	return &reader{
		repo, t, slices.Concat(testkit.GitEnv, testkit.Env(t), []string{"PATH=" + path, "HOME=" + t.TempDir(), "RUNS=" + runs}),
		[]string{"--executor claude", "--executor openai --model scripted --base-url " + modeltest.NewServer(t, model).URL + "/v1"},
	}
}

// block is a session at the terminal, or a file that the sentence before it names.
var block = regexp.MustCompile("(?s)```console\n(.*?)```|`([^`\n]+)`:\n\n```yaml\n(.*?)```")

// follow runs each command of a guide. What the guide shows of its output must be there, in order; … stands for any text.
func (r *reader) follow(guide string) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "guides", guide))
	if err != nil || !block.Match(page) {
		r.t.Fatalf("%s has no commands: %v", guide, err)
	}
	for _, match := range block.FindAllStringSubmatch(string(page), -1) {
		if match[2] != "" {
			r.Write(testkit.Files{match[2]: match[3]})
		}
		for _, step := range strings.Split("\n"+match[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			cmd := exec.Command("sh", "-c", strings.NewReplacer(r.standIns...).Replace(command))
			cmd.Dir, cmd.Env = r.Dir, r.env
			output, err := cmd.CombinedOutput()
			pattern := strings.NewReplacer("…", ".*", "\n", ".*", " ", `\s*`).Replace(regexp.QuoteMeta(shown))
			if cmd.ProcessState.ExitCode() > 1 || (shown == "" && err != nil) || !regexp.MustCompile("(?s)"+pattern).Match(output) {
				r.t.Fatalf("$ %s\ngave %v, and printed\n%s", step, err, output)
			}
		}
	}
}

func needsShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || filepath.Separator != '/' {
		t.Skip("the guides' commands are for a POSIX shell")
	}
}

func TestOneGuideLeadsToTheNext(t *testing.T) {
	testkit.OnPath(t, "bwrap", "pytest")
	r := newReader(t)
	for _, guide := range []string{"review.md", "flaky-tests.md", "house-rule.md"} {
		r.follow(guide)
	}
}

func TestWriteAHouseRule(t *testing.T) {
	needsShell(t)
	newReader(t).follow("house-rule.md")
}

func TestSetUpATeamsPullRequests(t *testing.T) {
	testkit.OnPath(t, "bwrap", "pytest")
	gitea, r := testkit.StartGitea(t), newReader(t)
	token := gitea.AddUser(t, "team")
	gitea.Call(t, "team", "POST /user/repos", `{"name": "shop"}`, nil)
	r.Git("remote", "add", "origin", strings.Replace(gitea.URL, "//", "//team:"+testkit.GiteaPassword+"@", 1)+"/team/shop.git")
	r.Git("push", "-q", "-u", "origin", "main", "tidy")
	// Gitea takes a push in after it has answered it.
	for repo := (struct{ Empty bool }{true}); repo.Empty; time.Sleep(200 * time.Millisecond) {
		gitea.Call(t, "team", "GET /repos/team/shop", "", &repo)
	}
	const pushAndWait = "git push -q && until git ls-remote origin refs/pull/1/head | grep -q $(git rev-parse HEAD); do sleep 0.2; done"
	gitea.Call(t, "team", "POST /repos/team/shop/pulls", `{"base": "main", "head": "tidy", "title": "Tidy the discount"}`, nil)
	r.env, r.standIns = append(r.env, "GITEA_TOKEN="+token), append(r.standIns, "git push -q", pushAndWait)
	r.follow("pull-requests.md")

	var comments []struct{ Body string }
	if gitea.Call(t, "team", "GET /repos/team/shop/issues/1/comments", "", &comments); len(comments) != 1 || !strings.Contains(strings.ToLower(comments[0].Body), "fixed") {
		t.Errorf("the comments are %+v", comments)
	}
}
