//go:build linux

package forges_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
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

type step struct {
	Name  string            `yaml:"name"`
	ID    string            `yaml:"id,omitempty"`
	If    string            `yaml:"if,omitempty"`
	Shell string            `yaml:"shell,omitempty"`
	Run   string            `yaml:"run,omitempty"`
	Uses  string            `yaml:"uses,omitempty"`
	Env   map[string]string `yaml:"env,omitempty"`
	With  object            `yaml:"with,omitempty"`
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

func readYAML[T any](t *testing.T, name string) (document T) {
	data, err := os.ReadFile(filepath.Join(testkit.Root(), name))
	if err == nil {
		err = yaml.Unmarshal(data, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestActionlintPassesTheWorkflowsAndTheAction(t *testing.T) {
	// actionlint reads no action, so its steps are given as a workflow.
	a, inputs, wrapped := readYAML[action](t, "action.yml"), object{}, filepath.Join(t.TempDir(), "action.yml")
	for name := range a.Inputs {
		inputs[name] = object{"type": "string"}
	}
	text, _ := yaml.Marshal(object{
		"on": object{"workflow_call": object{"inputs": inputs}}, "jobs": object{"action": object{"runs-on": "ubuntu-latest", "steps": a.Runs.Steps}},
	})
	testkit.WriteFile(t, wrapped, string(text))
	cmd := exec.Command(testkit.Tool(t, "actionlint"), "-shellcheck", testkit.Tool(t, "shellcheck"),
		".github/workflows/ci.yml", ".github/workflows/release.yml", "docs/ci/github.yml", wrapped)
	cmd.Dir = testkit.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	for name := range readYAML[struct {
		Jobs map[string]struct{ Steps []step }
	}](t, "docs/ci/github.yml").Jobs["review"].Steps[1].With {
		if inputs[name] == nil {
			t.Errorf("the action has no input %s", name)
		}
	}
}

// standIn plays go test. It fails once there is a defect, and tells of any secret that it can see.
const standIn = `#!/bin/sh
env | grep made-up >>"$HOME/seen"
if grep -qs PLANTED rates.py; then action=fail; else action=pass; fi
printf '{"Action":"%s","Package":"shop","Test":"TestTotal"}\n' run "$action"
printf '{"Action":"%s","Package":"shop"}\n' "$action"
[ "$action" = pass ]
`

// pipeline plays a CI service, for a repository whose main branch requires a profile and has moved on since the request began.
type pipeline struct {
	*request
	home, archive, archiveSum string
	// history is the service's cache.
	history []byte
	// dir is the latest job's checkout, and commit what it has.
	dir, commit string
}

func newPipeline(t *testing.T, s server) *pipeline {
	p := &pipeline{request: newRequest(t, s), home: t.TempDir()}
	p.push(testkit.Files{"rates.py": planted("alpha")})
	p.author.Git("switch", "-q", "main")
	p.dir = p.author.Dir
	asc := testkit.Tool(t, "asc")
	module := filepath.Join(p.dir, "team.wasm")
	p.mustRun(`cd "$EXAMPLE" && "$ASC" profile.ts --optimize --runtime stub --use abort= --outFile "$MODULE"`,
		"EXAMPLE="+filepath.Join(testkit.Root(), "sdk", "examples", "migration_reviewer"), "ASC="+asc, "MODULE="+module)
	code, _ := os.ReadFile(module)
	p.author.Commit(testkit.Files{"other.py": "breakpoint()\n", ".qa-orch.yaml": "profiles: [{source: team.wasm, sha256: \"" + digest.Bytes(string(code)) + "\"}]\n"})
	p.author.Git("push", "-q", "origin", "main")
	testkit.WriteFile(t, filepath.Join(p.home, "go"), standIn)
	p.archiveSum = digest.Bytes(p.mustRun(`chmod +x ~/go && tar -cf - -C "$FOLDER" qa-orch | gzip -1 | tee ~/release.tar.gz`, "FOLDER="+filepath.Dir(testkit.Binary(t))))
	p.archive = "file://" + p.home + "/release.tar.gz"
	t.Cleanup(func() {
		if seen, _ := os.ReadFile(filepath.Join(p.home, "seen")); len(seen) > 0 {
			t.Errorf("the tests saw %s", seen)
		}
	})
	return p
}

// checkout has main, or else the merge of the request into it.
func (p *pipeline) checkout(merged bool) {
	_, _, remote, _ := p.about()
	p.dir = p.t.TempDir()
	p.author.Git("clone", "-q", "--branch", "main", remote, p.dir)
	if p.author.Git("-C", p.dir, "switch", "-q", "--detach"); merged {
		p.author.Git("-C", p.dir, "merge", "-q", "--no-edit", "origin/feature")
	}
	p.commit = p.author.Git("-C", p.dir, "rev-parse", "HEAD")
}

func (p *pipeline) run(script string, env ...string) (output string, code int) {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = p.dir, slices.Concat(testkit.GitEnv, []string{
		"HOME=" + p.home, "PATH=" + p.home + ":" + os.Getenv("PATH"), "TMPDIR=" + p.t.TempDir(), "QA_ORCHESTRATOR_CACHE_DIR=" + testkit.CacheDir(),
	}, env)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func (p *pipeline) mustRun(script string, env ...string) string {
	p.t.Helper()
	out, code := p.run(script, env...)
	if code != 0 {
		p.t.Fatalf("exit code %d from %s:\n%s", code, script, out)
	}
	return out
}

func lookUp(event object, path string) (value any) {
	value = event
	for key := range strings.SplitSeq(path, ".") {
		holder, _ := value.(object)
		value = holder[key]
	}
	return value
}

// action runs the steps as a runner would, and returns the log and whether one failed.
func (p *pipeline) action(eventName string, event, with object) (log string, failed bool) {
	a, temp := readYAML[action](p.t, "action.yml"), p.t.TempDir()
	inputs, steps := object{}, object{}
	for name, input := range a.Inputs {
		inputs[name] = input.Default
	}
	maps.Copy(inputs, object{"token": mockToken, "archive-url": p.archive, "archive-sha256": p.archiveSum, "tests": "go test ./...", "executor": "openai", "model": "scripted", "api-key": "made-up"})
	maps.Copy(inputs, with)
	value := func(expression string) string {
		if found := lookUp(object{"inputs": inputs, "steps": steps, "github": object{"event": event}}, strings.Trim(expression, "${ }")); found != nil {
			return fmt.Sprint(found)
		}
		return ""
	}
	payload, _ := yaml.MarshalWithOptions(event, yaml.JSON())
	testkit.WriteFile(p.t, temp+"/event.json", string(payload))
	env := []string{
		"GITHUB_ACTIONS=true", "GITHUB_SERVER_URL=" + p.url, "GITHUB_REPOSITORY=acme/shop", "GITHUB_EVENT_NAME=" + eventName, "GITHUB_EVENT_PATH=" + temp + "/event.json",
		"GITHUB_SHA=" + p.commit, "GITHUB_REF_NAME=main", "GITHUB_RUN_ID=" + fmt.Sprint(len(temp), digest.Bytes(temp)[:6]), "RUNNER_TEMP=" + temp,
		"GITHUB_OUTPUT=" + temp + "/output", "GITHUB_PATH=" + temp + "/path", "GITHUB_STEP_SUMMARY=" + temp + "/summary",
		"QA_ORCHESTRATOR_DATA_DIR=" + temp + "/data", "OPENAI_BASE_URL=" + p.model.URL + "/v1",
	}
	for _, s := range a.Runs.Steps {
		_, condition, always := strings.Cut(s.If, "!cancelled() && ")
		if !always {
			condition = s.If
		}
		switch history := temp + "/qa-orch/history"; {
		case failed && !always || condition != "" && value(condition) == "":
		case strings.Contains(s.Uses, "cache/restore") && p.history != nil:
			testkit.WriteFile(p.t, history, string(p.history))
		case strings.Contains(s.Uses, "cache/save"):
			p.history, _ = os.ReadFile(history)
		case s.Run != "":
			own := slices.Clone(env)
			for name, expression := range s.Env {
				own = append(own, name+"="+value(expression))
			}
			out, code := p.run(`: >"$GITHUB_OUTPUT"; if [ -f "$GITHUB_PATH" ]; then PATH=$(cat "$GITHUB_PATH"):$PATH; fi`+"\n"+s.Run, own...)
			log, failed = log+"== "+s.Name+"\n"+out, failed || code != 0
			written, _ := os.ReadFile(temp + "/output")
			outputs := object{}
			for line := range strings.Lines(string(written)) {
				name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
				outputs[name] = text
			}
			steps[s.ID] = object{"outputs": outputs}
		}
	}
	return log, failed
}

func TestTheAction(t *testing.T) {
	p := newPipeline(t, startGitHub(t))
	run := func(wantFailed bool, eventName string, event, with object, texts ...string) {
		t.Helper()
		p.checkout(strings.HasPrefix(eventName, "pull_request"))
		log, failed := p.action(eventName, event, with)
		if holds(t, log, texts...); failed != wantFailed {
			t.Fatalf("on %s, the job failed: %v\n%s", eventName, failed, log)
		}
	}
	request := func(from string) object {
		return object{"pull_request": object{
			"number": 1, "head": object{"sha": p.head, "ref": "feature", "repo": object{"full_name": from, "fork": true}},
			"base": object{"sha": p.author.Git("rev-parse", "main"), "ref": "main", "repo": object{"full_name": "acme/shop"}},
		}}
	}
	comment := func(association string) object {
		return object{"issue": object{"number": 1, "pull_request": object{"url": "any"}}, "comment": object{"body": "/qa-orch review", "author_association": association}}
	}
	run(false, "push", object{}, nil, "== Run the tests", "!== Review")

	t.Log("A fork gets the checks, and a stranger's comment starts nothing.")
	run(true, "pull_request", request("stranger/shop"), object{"api-key": ""}, "Checks only", "/qa-orch review")
	run(false, "issue_comment", comment("CONTRIBUTOR"), nil, "!== Install")
	if len(p.comments())+len(p.model.Requests()) > 0 {
		t.Fatal("something was posted, or a model asked")
	}

	t.Log("A branch of a repository that is itself a fork is reviewed, without what main has added.")
	run(true, "pull_request", request("acme/shop"), nil, "Defect alpha")
	p.expect("failure", 1, "**new failure** `shop::TestTotal`", "!other.py")

	t.Log("A maintainer's comment runs none of the request's code, and keeps the test results.")
	p.say(writer, p.thread("alpha"), "/qa-orch dismiss Agreed.")
	run(false, "issue_comment", comment("MEMBER"), nil, "!== Run the tests")
	p.expect("success", 1, "Dismissed by wanda", "**new failure** `shop::TestTotal`")
	holds(t, p.status(p.head, "qa-orch/tests"), "failure")
}

func TestTheGitLabTemplate(t *testing.T) {
	p := newPipeline(t, startGitLab(t))
	job := readYAML[map[string]struct {
		Script    []string
		Variables map[string]string
		Rules     []struct{ Variables map[string]string }
		Cache     []struct {
			Paths     []string
			Policy    string
			Unprotect bool
		}
	}](t, "docs/ci/gitlab.yml")["qa-orch-review"]
	for _, cache := range job.Cache {
		if policy := job.Variables[strings.TrimPrefix(cache.Policy, "$")]; cache.Unprotect && policy != "push" {
			t.Errorf("the default branch has the policy %q for a cache that any pipeline can write", policy)
		}
	}
	script, shared := strings.Join(job.Script, "\n"), job.Cache[1].Paths[0]
	var jobs int
	run := func(wantCode int, env ...string) string {
		t.Helper()
		if p.checkout(len(env) > 0); p.history != nil {
			testkit.WriteFile(t, filepath.Join(p.dir, shared), string(p.history))
		}
		jobs++
		out, code := p.run(script, append([]string{
			"GITLAB_CI=true", "CI_SERVER_URL=" + p.url, "CI_PROJECT_PATH=acme/web/shop", "CI_PROJECT_ID=5", "CI_COMMIT_SHA=" + p.commit, "CI_COMMIT_BRANCH=main",
			"CI_DEFAULT_BRANCH=main", "CI_JOB_NAME=qa-orch-review", fmt.Sprint("CI_JOB_ID=", jobs), fmt.Sprint("CI_PIPELINE_ID=", min(jobs, 2)),
			"QA_ORCH_ARCHIVE_URL=" + p.archive, "QA_ORCH_ARCHIVE_SHA256=" + p.archiveSum, "QA_ORCH_TESTS=go test ./...", "QA_ORCH_EXECUTOR=openai",
			"QA_ORCH_HISTORY=" + job.Variables["QA_ORCH_HISTORY"], "AZURE_OPENAI_API_KEY=made-up", "ANTHROPIC_AUTH_TOKEN=made-up", "CLAUDE_CODE_OAUTH_TOKEN=made-up",
			"QA_ORCH_MODEL=scripted", "GITLAB_TOKEN=" + mockToken, "OPENAI_API_KEY=made-up", "OPENAI_BASE_URL=" + p.model.URL + "/v1",
		}, env...)...)
		if code != wantCode {
			t.Fatalf("exit code %d, want %d:\n%s", code, wantCode, out)
		}
		return out
	}
	run(0)
	p.history = []byte(p.mustRun("cat " + shared))
	holds(t, p.mustRun("cat code-quality.json"), "[]")

	request := []string{
		"QA_ORCH_HISTORY=" + job.Rules[0].Variables["QA_ORCH_HISTORY"],
		"CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=acme/web/shop", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"CI_MERGE_REQUEST_IID=1", "CI_MERGE_REQUEST_PROJECT_ID=5", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=" + p.head, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=feature",
		"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=" + p.commit, "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.author.Git("rev-parse", "main~"),
	}
	run(1, request...)
	p.expect("failure", 1, "**new failure** `shop::TestTotal`", "!other.py")
	holds(t, p.mustRun("cat code-quality.json review.html"), `"description": "High: Defect alpha`, "new failure")

	t.Log("A retried job keeps nothing of the failed one.")
	p.say(writer, p.thread("alpha"), "/qa-orch dismiss Agreed.")
	testkit.WriteFile(t, filepath.Join(p.home, "go"), strings.Replace(standIn, "action=fail", "action=pass", 1))
	run(0, request...)
	p.expect("success", 1, "!new failure")
	holds(t, p.status(p.head, "qa-orch/tests"), "success")

	t.Log("A protected key is not given to a request's pipeline.")
	p.model = modeltest.NewServer(t, modeltest.Always(modeltest.Reply{Status: http.StatusUnauthorized, Text: "no key"}))
	p.author.Git("switch", "-q", "feature")
	p.push(testkit.Files{"README.md": "Unread.\n"})
	request = append(request, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="+p.head)
	holds(t, run(3, append(request, "OPENAI_API_KEY=")...), "OPENAI_API_KEY")
	p.expect("error", 1)
	holds(t, run(0, append(request, "CI_PROJECT_ID=6", "GITLAB_TOKEN=")...), "Checks only", "!other.py")

	t.Log("A team server's history is not pruned or copied, and its outage fails no job.")
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer down.Close()
	run(0, "QA_ORCHESTRATOR_SERVER="+down.URL, "QA_ORCHESTRATOR_TOKEN=qao_writer_"+strings.Repeat("A", 26))
	p.mustRun("test ! -e .qa-orch-history")
}
