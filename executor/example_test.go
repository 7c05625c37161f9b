package executor_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/qa-orch/qa-orch/core"
	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/executor"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// canned stands where a host would send job.Prompt and job.OutputSchema to its own model.
type canned struct{}

func (canned) Identify(context.Context) (executor.Identity, error) {
	return executor.Identity{Name: "canned", Version: "1"}, nil
}

func (canned) Execute(_ context.Context, job executor.Job) (executor.Result, error) {
	if job.Stage == executor.Synthesis {
		return executor.Result{Answer: []byte(`{"candidate_decisions": [{
			"source": {"profile": "code_reviewer", "candidate_id": "F-01"},
			"verdict": "confirmed", "severity": "high", "rationale": "Nothing restores the sign.",
			"evidence_refs": ["diff:sum.py"]}]}`)}, nil
	}
	return executor.Result{Answer: []byte(`{
		"summary": "Adds a sum.", "reviewed_diff_hunk_indexes": [0],
		"finding_candidates": [{
			"title": "add subtracts", "description": "The operator is wrong.", "confidence": "high",
			"source_locations": [{"path": "sum.py", "start_line": 2, "quote": "return a - b"}],
			"failure_condition": "b is not 0.", "flip_condition": "Callers negate b."}]}`)}, nil
}

func ExampleSupervisor() {
	dir := exampleRepository()
	defer os.RemoveAll(dir)

	settings := config.Defaults(filepath.Join(dir, ".git", "qa-orch")) // Or config.FromEnv().
	settings.CacheDir = testkit.CacheDir()
	service := core.Open(settings)
	defer service.Close()

	supervisor := executor.Supervisor{Service: service, Executor: canned{}}
	result, err := supervisor.Review(context.Background(), executor.Request{
		Change: core.ChangeRequest{Selection: evidence.Selection{Repository: dir, Commit: "HEAD"}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Outcome)
	for _, finding := range result.Findings {
		at := finding.Locations[0]
		fmt.Printf("%s:%d %s: %s\n", at.Path, at.StartLine, finding.Severity, finding.Title)
	}
	// Output:
	// completed
	// sum.py:2 high: add subtracts
}

func exampleRepository() string {
	dir, err := os.MkdirTemp("", "example-")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "sum.py"), []byte("def add(a, b):\n    return a - b\n"), 0o600)
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Add a sum"}} {
		if err == nil {
			git := exec.Command("git", args...)
			git.Dir, git.Env = dir, append(os.Environ(), testkit.GitEnv...)
			err = git.Run()
		}
	}
	if err != nil {
		log.Panic(err)
	}
	return dir
}
