package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"qa-orch": Main})
}

// TestScripts runs the terminal transcripts in testdata/script.
func TestScripts(t *testing.T) { runScripts(t, "script") }

func runScripts(t *testing.T, folder string, variables ...string) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", folder),
		UpdateScripts: *testkit.Update,
		Setup: func(env *testscript.Env) error {
			env.Vars = slices.Concat(env.Vars, testkit.GitEnv, variables)
			env.Setenv("QA_ORCHESTRATOR_DATA_DIR", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("QA_ORCHESTRATOR_CACHE_DIR", testkit.CacheDir())
			env.Setenv("CHECKOUT", testkit.Root())
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"commit":  commit,
			"capture": capture,
			"replace": replace,
		},
	})
}

// exits CODE PROGRAM ARGS... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// commit [FOLDER] copies FOLDER over the current one and commits all, making the repository if need be.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	for _, folder := range args {
		from := ts.MkAbs(folder)
		ts.Check(filepath.WalkDir(from, func(path string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			to := ts.MkAbs("." + strings.TrimPrefix(path, from))
			ts.Check(os.MkdirAll(filepath.Dir(to), 0o755))
			return os.WriteFile(to, []byte(ts.ReadFile(path)), 0o644)
		}))
	}
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "change"))
}

// capture NAME PATTERN sets the variable NAME to the pattern's last group in the latest stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s in stdout", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}

// replace FILE OLD NEW replaces every OLD in a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("no %s in %s", args[1], args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o644))
}
