package testhistory

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// TestRerunWithRealRunners runs a failing sample, pastes our commands into a shell,
// and checks that they ran the failed tests and no others.
func TestRerunWithRealRunners(t *testing.T) {
	for _, runner := range []struct {
		name, first, toReport string
		failures              int
	}{
		{"go", "go test ./...", ` -json > "$REPORT"`, 9},
		{"pytest", "pytest", ` --junitxml="$REPORT"`, 6},
		{"jest", "npx jest", " --reporters=jest-junit", 7},
		{"vitest", "npx vitest run", ` --reporter=junit --outputFile="$REPORT"`, 7},
		{"playwright", "npx playwright test", " --reporter=junit", 8},
		{"mocha", "npx mocha", ` --reporter json --reporter-option output="$REPORT"`, 3},
		{"cucumber-js", "npx cucumber-js", ` --format "json:$REPORT"`, 2},
		{"ctest", "cmake -B out/debug && ctest --test-dir out/debug", ` --output-junit "$REPORT"`, 2},
	} {
		t.Run(runner.name, func(t *testing.T) {
			if _, err := exec.LookPath("sh"); err != nil {
				t.Skip("needs sh")
			}
			f := newFixture(t)
			installSample(t, f.repo.Dir, runner.name)
			run := func(command string) string {
				report := filepath.Join(t.TempDir(), "report")
				shell := exec.Command("sh", "-c", command+runner.toReport)
				shell.Dir = f.repo.Dir
				shell.Env = append(os.Environ(), "REPORT="+report, "JEST_JUNIT_OUTPUT_FILE="+report, "PLAYWRIGHT_JUNIT_OUTPUT_FILE="+report, "npm_config_offline=true")
				if output, err := shell.CombinedOutput(); err == nil {
					t.Fatalf("%s passed:\n%s", command, output)
				} else if _, err := os.Stat(report); err != nil {
					t.Fatalf("%s wrote no report:\n%s", command, output)
				}
				return report
			}
			f.mustImport(ImportRequest{Paths: []string{run(runner.first)}})
			first := f.failing()
			var reports []string
			for _, command := range first.Commands {
				t.Log(command)
				reports = append(reports, run(command))
			}
			rerun := f.mustImport(ImportRequest{Paths: reports, Origin: Origin{Partial: true}})
			if diff := cmp.Diff(fullNames(first), fullNames(f.failing())); diff != "" || rerun.Passed > 0 || first.Failing != runner.failures {
				t.Errorf("%d failed; the rerun passed %d, and its failures differ by:\n%s", first.Failing, rerun.Passed, diff)
			}
			if _, err := os.Stat(filepath.Join(f.repo.Dir, "pasted")); err == nil {
				t.Error("the shell ran a command in a test's name")
			}
		})
	}
}

func installSample(t *testing.T, dir, runner string) {
	if err := txtar.Write(must(txtar.ParseFile("testdata/runners/"+runner+".txtar")), dir); err != nil {
		t.Fatal(err)
	}
	if runner != string(testreport.GoTest) {
		installRunner(t, dir, runner)
	}
}

// installRunner puts the runner on the PATH, and the packages that it came with in the folder.
func installRunner(t *testing.T, dir, runner string) {
	program := testkit.Tool(t, runner)
	t.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := os.Symlink(filepath.Join(must(os.Readlink(program)), "../.."), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
}

func fullNames(block *Failures) (names []string) {
	for _, test := range block.Tests {
		names = append(names, test.FullName)
	}
	slices.Sort(names)
	return names
}
