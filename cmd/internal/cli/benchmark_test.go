package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/qa-orch/qa-orch/core/benchmark"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// guide follows docs/reference/benchmarking.md, with its own commands and files.
type guide struct {
	*testing.T
	text, dir string
	env       []string
}

func (g guide) find(pattern string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(g.text)
	if match == nil {
		g.Fatalf("the guide has nothing like %s", pattern)
	}
	return match[1]
}

func (g guide) file(name string) string { return g.find("(?s)```json " + name + "\n(.*?)```") }

// run runs the guide's first use of a command, with more flags, and checks its exit code and output.
func (g guide) run(command string, code int, want string, more ...string) {
	g.Helper()
	line := g.find(`(?m)^qa-orch (benchmark ` + command + ` (?:.*\\\n)*.*)`)
	args, _ := shlex.Split(strings.ReplaceAll(line, "\\\n", ""))
	cmd := exec.Command(testkit.Binary(g), append(args, more...)...)
	cmd.Dir, cmd.Env = g.dir, g.env
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !regexp.MustCompile(want).Match(output) {
		g.Fatalf("%s: want exit %d and %s, got %v:\n%s", command, code, want, cmd.ProcessState, output)
	}
}

func (g guide) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

// tenPullRequests makes the guide's dataset ten cases long, each with a planted defect.
func (g guide) tenPullRequests() *benchmark.Dataset {
	path := filepath.Join(g.dir, "dataset.json")
	testkit.WriteFile(g, path, g.file("dataset.json"))
	dataset, err := benchmark.LoadDataset(path)
	g.check(err)
	repo, example := testkit.NewRepo(g, testkit.Files{"README": "A shop."}), dataset.Cases[0]
	dataset.Cases = nil
	for i := range 10 {
		example.ID, example.BaseSHA = fmt.Sprint("shop#", i), repo.Git("rev-parse", "HEAD")
		example.HeadSHA = repo.Commit(testkit.Files{fmt.Sprint("retry", i, ".py"): "LIMIT = 4  # " + modeltest.Marker + "\n"})
		dataset.Cases = append(dataset.Cases, example)
	}
	repo.Git("clone", "-q", ".", filepath.Join(g.dir, "clones", "shop"))
	g.check(benchmark.Save(path, benchmark.Encode(dataset)))
	dataset, err = benchmark.LoadDataset(path)
	g.check(err)
	return dataset
}

func TestTheBenchmarkingGuideLeadsToAGate(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "reference", "benchmarking.md"))
	g := guide{t, string(text), t.TempDir(), append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, testkit.Env(t)...)}
	g.check(err)
	dataset := g.tenPullRequests()
	// The small model overlooks the defects of half the cases.
	model := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		if request.Model == "haiku" && regexp.MustCompile(`diff:retry[0-4]`).MatchString(request.Prompt) {
			request.Prompt = strings.ReplaceAll(request.Prompt, modeltest.Marker, "")
		}
		return modeltest.Reviewer(request)
	})
	scripted := []string{"--executor", "openai", "--base-url", model.URL + "/v1", "--profile", "code_reviewer"}

	g.run("run", 2, `configuration "odd": .*code_reviewer`, append(scripted, "--configuration", "odd=--model m --profile code_reviwer")...)
	g.run("run", 3, "no clone of", append(scripted, "--repositories", t.TempDir(), "--repetitions", "1")...)
	g.run("run", 0, "20 completed, 0 already done", append(scripted, "--repetitions", "1")...)
	g.run("run", 0, `(?s)\[60/60\].*40 completed, 20 already done.*45 unverified candidates`, scripted...)
	g.run("run", 2, "other settings", append(scripted, "--reasoning", "low")...)
	// Every review asks the model, and one with a candidate asks again: no answer came from a checkpoint.
	if calls := len(model.Requests()); calls != 60+45 {
		t.Errorf("the model was called %d times", calls)
	}
	testkit.WriteFile(t, filepath.Join(g.dir, "policy.json"), strings.Replace(g.file("policy.json"), "DIGEST", dataset.SHA256, 1))
	g.run("gate", 3, "small: no verdict on 15 of 15")

	path := filepath.Join(g.dir, "results.json")
	results, err := os.ReadFile(path)
	verdicts := strings.NewReplacer(`"unverified"`, `"matched"`, `"gold_ids": []`, `"gold_ids": ["G1"]`)
	g.check(cmp.Or(err, benchmark.Save(path, []byte(verdicts.Replace(string(results))))))
	g.run("score", 0, `small +30 +15 +100.0% +50.0%`)
	g.run("reliability", 0, `small +10 +10 +5 +5 +15 +100.0%`)
	g.run("compare", 0, `(?s)on 30 pairs.*Recall +-50.0 points.*Tokens saved +25.0% of input.*Order +interleaved`)
	g.run("gate", 1, "missed: small: recall is 0.5")
	g.text = strings.ReplaceAll(g.text, "policy.json --configuration small", "policy.json --configuration large")
	g.run("gate", 0, "passed")
}
