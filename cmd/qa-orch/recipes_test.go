//go:build linux

package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestActionlintPassesTheWorkflows(t *testing.T) {
	cmd := exec.Command(testkit.Tool(t, "actionlint"), "-shellcheck", testkit.Tool(t, "shellcheck"),
		".github/workflows/ci.yml", ".github/workflows/release.yml", "docs/ci/github.yml", "docs/ci/github-forks.yml")
	cmd.Dir = testkit.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheGitHubRecipe(t *testing.T) {
	r := newRunner(t)
	r.push(r.base)
	r.githubJob("github.yml", "test", 0, "Run the tests")
	r.shell(0, `mv reports "$RUNNER_TEMP"`)
	r.githubJob("github.yml", "review", 0, "Install qa-orch", "Record the test run")
	r.shell(0, `rm -r ~/.qa-orchestrator "$RUNNER_TEMP/reports"`)

	r.push(r.head)
	r.githubJob("github.yml", "test", 1, "Run the tests")
	r.shell(0, `mv reports "$RUNNER_TEMP"`)
	r.expressions["needs.test.outputs.exit-code"] = "1"
	r.githubJob("github.yml", "review", 1, "Record the test run", "Review the change")
	r.expect(`cat "$GITHUB_STEP_SUMMARY"`, "No model read this change", "**new failure** `shop::TestTotal`", "leftover-debugger")

	for _, comments := range []string{"1", "0"} {
		r.githubJob("github.yml", "review", 0, "Post the review")
		r.expect(`jq -r '"\(.commit_id) \(.comments | length)"' ~/posted.json`, r.head+" "+comments)
	}
}

func TestTheForkRecipeNeverChecksTheForkOut(t *testing.T) {
	r := newRunner(t)
	model := modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: 401, Text: "no such key"}))
	r.env = append(r.env, "OPENAI_BASE_URL="+model.URL+"/v1")
	r.expressions["secrets.OPENAI_API_KEY"] = "made-up"
	r.shell(0, `git clone --quiet --no-local --single-branch --branch main . ~/base`)
	r.dir = filepath.Join(r.home, "base")

	r.githubJob("github-forks.yml", "review", 3, "Install qa-orch", "Review the commit")
	r.expect(`jq -r '.commit_id, .body, .comments[].path' ~/posted.json`, r.head, "The review is incomplete", "shop.py")
	r.shell(1, `grep breakpoint shop.py`)
	if requests := model.Requests(); len(requests) == 0 || !strings.Contains(requests[0].Prompt, "breakpoint()") {
		t.Error("the model was not shown the fork's change")
	}
}

func TestTheGitLabRecipe(t *testing.T) {
	jobs := readRecipe[map[string]struct{ Script []string }](t, "gitlab.yml")
	r := newRunner(t)
	pipeline := func(commit string, want int) {
		r.push(commit)
		r.shell(want, strings.Join(jobs["test"].Script, "\n"))
		r.shell(want, strings.Join(jobs["qa-orch"].Script, "\n"), "CI_COMMIT_SHA="+commit,
			"QA_ORCHESTRATOR_DATA_DIR="+t.TempDir(), "TMPDIR="+t.TempDir(),
			"QA_ORCH_ARCHIVE_URL="+r.expressions["vars.QA_ORCH_ARCHIVE_URL"], "QA_ORCH_ARCHIVE_SHA256="+r.expressions["vars.QA_ORCH_ARCHIVE_SHA256"])
	}
	pipeline(r.base, 0)
	r.env = append(r.env, "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+r.base)
	pipeline(r.head, 1)
	r.expect(`jq -r '.[].check_name' code-quality.json`, "qa-orch/checks_only", "leftover-debugger")
	r.expect(`cat review.html`, "new failure")
}

// standIns replace the test command, which fails once there is a breakpoint, and gh, which keeps what is posted.
var standIns = testkit.Files{
	"go": `if grep -q breakpoint shop.py; then action=fail; else action=pass; fi
printf '{"Action":"%s","Package":"shop","Test":"TestTotal"}\n' run "$action"
printf '{"Action":"%s","Package":"shop"}\n' "$action"
[ "$action" = pass ]`,
	"gh": `if [ "$3" = --input ]; then cp "$4" ~/posted.json; elif [ -f ~/posted.json ]; then jq -r '.comments[].body' ~/posted.json; fi`,
}

// runner plays a CI machine with a pull request that adds a breakpoint.
type runner struct {
	t           *testing.T
	dir, home   string
	base, head  string
	env         []string
	expressions map[string]string
}

func newRunner(t *testing.T) *runner {
	jq := testkit.Tool(t, "jq")
	repo := testkit.NewRepo(t, testkit.Files{"shop.py": "def total(prices):\n    return sum(prices)\n"})
	r := &runner{t: t, dir: repo.Dir, home: t.TempDir(), base: repo.Git("rev-parse", "HEAD")}
	repo.Git("switch", "-qc", "feature")
	r.head = repo.Commit(testkit.Files{"shop.py": "def total(prices):\n    breakpoint()\n    return sum(prices)\n"})
	temp := t.TempDir()
	r.env = append([]string{
		"HOME=" + r.home, "RUNNER_TEMP=" + temp, "QA_ORCHESTRATOR_CACHE_DIR=" + testkit.CacheDir(),
		"PATH=" + strings.Join([]string{r.home, temp + "/bin", os.Getenv("PATH"), filepath.Dir(jq)}, ":"),
	}, testkit.GitEnv...)
	for _, file := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"} {
		r.env = append(r.env, file+"="+filepath.Join(temp, file))
	}
	for name, script := range standIns {
		r.shell(0, `printf '#!/bin/sh\n%s\n' "$SCRIPT" >~/"$NAME" && chmod +x ~/"$NAME"`, "NAME="+name, "SCRIPT="+script)
	}
	archive := r.shell(0, `tar -cf - -C "$FOLDER" qa-orch | gzip -1 | tee ~/release.tar.gz`, "FOLDER="+filepath.Dir(testkit.Binary(t)))
	r.expressions = map[string]string{
		"vars.QA_ORCH_ARCHIVE_URL": "file://" + r.home + "/release.tar.gz", "vars.QA_ORCH_ARCHIVE_SHA256": digest.Bytes(archive),
		"github.event.pull_request.base.sha": r.base, "github.event.pull_request.head.sha": r.head,
		"needs.test.outputs.exit-code": "0", "vars.QA_ORCH_MODEL": "scripted",
	}
	return r
}

func (r *runner) push(commit string) {
	r.env = append(r.env, "HEAD_SHA="+commit)
	r.shell(0, `git checkout --quiet "$(git branch --format '%(refname:short)' --points-at "$HEAD_SHA")"`)
}

func (r *runner) shell(wantCode int, script string, env ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("bash", "-e", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, slices.Concat(env, r.env), &stderr
	out, _ := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		r.t.Fatalf("exit code %d, want %d, from\n%s\n%s%s", code, wantCode, script, out, &stderr)
	}
	return string(out)
}

func (r *runner) expect(script string, texts ...string) {
	r.t.Helper()
	out := r.shell(0, script)
	for _, text := range texts {
		if !strings.Contains(out, text) {
			r.t.Errorf("%s lacks %q:\n%.3000s", script, text, out)
		}
	}
}

// githubJob runs the steps whose names start with the given ones, and holds the last to an exit code.
func (r *runner) githubJob(recipe, job string, wantCode int, names ...string) {
	r.t.Helper()
	type step struct {
		Name, Run string
		Env       map[string]string
	}
	for _, s := range readRecipe[struct {
		Jobs map[string]struct{ Steps []step }
	}](r.t, recipe).Jobs[job].Steps {
		if !strings.HasPrefix(s.Name, names[0]) {
			continue
		}
		var env []string
		for name, value := range s.Env {
			env = append(env, name+"="+r.expressions[strings.Trim(value, "${ }")])
		}
		if names = names[1:]; len(names) == 0 {
			r.shell(wantCode, s.Run, env...)
			return
		}
		r.shell(0, s.Run, env...)
	}
	r.t.Fatalf("%s has no step %q", recipe, names[0])
}

func readRecipe[T any](t *testing.T, name string) (recipe T) {
	data, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "ci", name))
	if err == nil {
		err = yaml.Unmarshal(data, &recipe)
	}
	if err != nil {
		t.Fatal(err)
	}
	return recipe
}
