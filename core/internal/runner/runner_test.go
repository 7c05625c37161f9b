package runner

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestOnlyKeepsTheOptionsAndReplacesTheSelection(t *testing.T) {
	dir := fstest.MapFS{"api/tests/test_a.py": {}}
	for line, want := range map[string]string{
		"go test -race -tags e2e -run X ./... -coverprofile c.out -args -v": "go test tests.test_a -race -tags e2e -run ^test_x$ -count=1 -json -failfast=false -args -v",
		"go test -C api -count 3 ./a ./b":                                   "go test -C api tests.test_a -count 3 -run ^test_x$ -count=3 -json -failfast=false",
		"uv run pytest -x --sw api/tests --cov src -k a --junitxml my.xml":  "uv run pytest -x --cov src api/tests/test_a.py::test_x --no-cov --junitxml=REPORT --maxfail=0",
		"pnpm exec playwright test e2e --shard 1/2 -c p.js":                 "pnpm exec playwright test -c p.js -g  test_x( @\\S+)*$ --output=FOLDER/output --reporter=list,json --max-failures=0",
	} {
		command, _ := Recognise(strings.Fields(line), "")
		invocations, err := command.Only(dir, []Test{{Group: testreport.Group{Class: "tests.test_a"}, Name: "test_x"}}, t.TempDir())
		if err != nil || len(invocations) != 1 {
			t.Fatalf("%s gave %v, %v", line, invocations, err)
		}
		got := strings.Join(invocations[0].Line, " ")
		if report := invocations[0].Report; report != "" {
			got = filepath.ToSlash(strings.NewReplacer(report, "REPORT", filepath.Dir(report), "FOLDER").Replace(got))
		}
		if got != filepath.ToSlash(want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWatchFindsAMissedThreshold(t *testing.T) {
	for _, line := range []string{
		`Jest: "global" coverage threshold for lines (90%) not met: 50%`,
		"ERROR: Coverage for lines (50%) does not meet global threshold (90%)",
		"FAIL Required test coverage of 90% not reached. Total coverage: 50.00%",
	} {
		var out bytes.Buffer
		w, text := &Watcher{out: &out}, "Required test coverage of 9% reached.\n  "+line+" (quoted)\n\x1b[31m\x1b[1m"+line+"\x1b[0m\r\n"
		for part := range slices.Chunk([]byte(text), 7) {
			_, _ = w.Write(part)
		}
		if w.Complaint != line || out.String() != text {
			t.Errorf("found %q in %q", w.Complaint, &out)
		}
	}
}

func TestRecognise(t *testing.T) {
	for line, want := range map[string]string{
		"python -m pytest -q": "pytest [-q]", "node_modules/.bin/vitest run a": "vitest [a]", "npx jest@30": "jest []",
		"go vet ./...": " []", "make pytest": " []", "uv run --with pytest pytest": "pytest []", "env A=1 go test .": "go [.]",
	} {
		if command, _ := Recognise(strings.Fields(line), ""); fmt.Sprint(command.Runner, " ", command.Args) != want {
			t.Errorf("%s gave %+v", line, command)
		}
	}
}

// TestRealRunners asks for all tests, with the option to stop at the first failure, and then for those that failed.
func TestRealRunners(t *testing.T) {
	for line, failures := range map[string]int{
		"go test -failfast ./...": 9, "pytest -x tests": 6, "jest --bail": 7, "vitest --bail 1": 7, "playwright test -x": 8,
	} {
		command, _ := Recognise(strings.Fields(line), "")
		t.Run(string(command.Runner), func(t *testing.T) {
			dir := t.TempDir()
			sample, err := txtar.ParseFile("../../testhistory/testdata/runners/" + string(command.Runner) + ".txtar")
			if err == nil {
				err = txtar.Write(sample, dir)
			}
			if err == nil && command.Runner != testreport.GoTest {
				command.Program[0] = testkit.Tool(t, command.Program[0])
				err = os.Symlink(filepath.Join(command.Program[0], "../../js-runners/node_modules"), filepath.Join(dir, "node_modules"))
			}
			if err != nil {
				t.Fatal(err)
			}
			all, err := command.All(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			failed, _ := run(t, dir, all)
			some, err := command.Only(os.DirFS(dir), failed, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			again, passed := run(t, dir, some...)
			siblings := map[testreport.Runner]int{testreport.GoTest: 2}[command.Runner] // A subtest is run with its whole test.
			if diff := cmp.Diff(failed, again); len(failed) != failures || passed != siblings || diff != "" {
				t.Errorf("%d failed; then %d passed, and the failures differ by:\n%s", len(failed), passed, diff)
			}
		})
	}
}

func run(t *testing.T, dir string, invocations ...Invocation) (failed []Test, passed int) {
	for _, invocation := range invocations {
		var stdout, stderr bytes.Buffer
		process := exec.Command(invocation.Line[0], invocation.Line[1:]...)
		process.Dir, process.Env, process.Stdout, process.Stderr = dir, append(os.Environ(), invocation.Env...), &stdout, &stderr
		_ = process.Run() // Tests fail.
		batch, err := invocation.Read(t.Context(), dir, &stdout)
		if err != nil || len(batch.Reports) != 1 || len(batch.Reports[0].Alarms) > 0 {
			t.Fatalf("%q gave %+v, %v\n%s%s", invocation.Line, batch, err, &stdout, &stderr)
		}
		passed += testreport.Count(batch.Reports...).Passed
		for _, c := range batch.Reports[0].Cases {
			if c.Status.Failing() {
				failed = append(failed, TestOf(&c))
			}
		}
	}
	slices.SortFunc(failed, func(a, b Test) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return failed, passed
}
