package proof_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func TestARunReachesNothingOfTheUsers(t *testing.T) {
	const planted = "planted-words"
	p, home, data := projects["pytest"], t.TempDir(), t.TempDir()
	repo := p.repo(t, "a + b")
	repo.Commit(testkit.Files{"py/.env": planted})
	for _, folder := range []string{home, data, repo.Dir} {
		testkit.WriteFile(t, filepath.Join(folder, "notes"), planted)
	}
	t.Setenv("HOME", home)
	t.Setenv("SOME_SETTING", planted)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a run connected out") }))
	defer server.Close()
	lab := newLab(t, repo, proof.Limits{}, func(s *config.Settings) { *s = config.Defaults(data) })

	for body, failure := range map[string]string{
		fmt.Sprintf("print(open('%s/notes').read())", home):                            "FileNotFoundError",
		fmt.Sprintf("print(open('%s/notes').read())", data):                            "FileNotFoundError",
		fmt.Sprintf("print(open('%s/notes').read())", repo.Dir):                        "FileNotFoundError",
		"print(open('.env').read())":                                                   "FileNotFoundError",
		"print(os.environ, open('/proc/1/environ').read()); 1/0":                       "ZeroDivisionError",
		"open(os.__file__ + '.new', 'w')":                                              "Read-only",
		fmt.Sprintf("import urllib.request; urllib.request.urlopen('%s')", server.URL): "Connection refused",
		// The copy is the run's own, and the next run finds it as it was.
		fmt.Sprintf("assert not os.path.exists('new'); open('new', 'w'); open('%s/%s', 'w'); os.chmod('src', 0); 1/0", repo.Dir, p.sourcePath): "ZeroDivisionError",
	} {
		got := must(lab.Prove(t.Context(), p.proof(body), nil))
		if len(got.Runs) < 2 || !strings.Contains(got.Runs[1].Output, failure) || strings.Contains(fmt.Sprint(got), planted) {
			t.Errorf("%s gave %+v", body, got)
		}
	}
	if status := repo.Git("status", "--porcelain"); status != "?? notes" {
		t.Errorf("the work tree has changed: %s", status)
	}
}

func TestAReportThatIsALinkIsNotFollowed(t *testing.T) {
	p, outside := projects["pytest"], filepath.Join(t.TempDir(), "junit.xml")
	testkit.WriteFile(t, outside, `<testsuite><testcase name="test_New"/></testsuite>`)
	body := fmt.Sprintf("import sys; os.symlink(%q, [a for a in sys.argv if 'junitxml' in a][0].split('=')[1]); os._exit(0)", outside)
	if got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), p.proof(body), nil)); brief(got) != "inconclusive false head:error" {
		t.Errorf("got %+v", got)
	}
}

func TestARunIsStoppedAtItsLimits(t *testing.T) {
	p := projects["pytest"]
	lab := newLab(t, p.repo(t, "a + b"), proof.Limits{Time: time.Minute, MemoryMiB: 300, Processes: 40})
	const child = "86397.5"
	for body, reason := range map[string]string{
		"import subprocess\n    while True: subprocess.Popen(['sleep', '" + child + "'], start_new_session=True)": "more than 40 processes",
		"import time\n    held = [b'x' * (1 << 20) for _ in range(900)]; time.sleep(50)":                          "more than 300 MiB",
		"import atexit\n    atexit.register(lambda: [os.write(1, b'x' * 100000) for _ in range(900)])":            "printed more than",
	} {
		if got := must(lab.Prove(t.Context(), p.proof(body), nil)); brief(got) != "inconclusive false head:stopped" || !strings.Contains(got.Reason, reason) {
			t.Errorf("%s gave %s: %s", body, brief(got), got.Reason)
		}
	}
	for _, name := range must(filepath.Glob("/proc/*/cmdline")) {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), "sleep\x00"+child) {
			t.Fatalf("%s is still running", name)
		}
	}
}

func TestOutputAndTestAreMasked(t *testing.T) {
	p, tail := projects["pytest"], "Zx81Kq0Lm4Np7Rs2Tu5Vw9Yb3Cd6Ef1Gh4Jk"
	body := fmt.Sprintf("known = 'ghp_%s'; raise Exception('ghp_' + %q[::-1])", tail, "kJ4hG1fE6dC3bY9wV5uT2sR7pN4mL0qK18xZ")
	if got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), p.proof(body), nil)); len(got.Runs) != 3 || strings.Contains(fmt.Sprint(got), tail) {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutASandboxNothingRuns(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for command, advice := range map[string]string{"": "QA_ORCHESTRATOR_SANDBOX_COMMAND", "env": "{mounts}", "absent run {mounts} image": "install it"} {
		_, err := proof.NewSite(t.Context(), config.Settings{SandboxCommand: command}, ".", proof.Limits{})
		if !errors.Is(err, fault.ErrBad) || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q gave %v", command, err)
		}
	}
}

// engine takes Docker's options, and has the host's /usr for an image.
const engine = `#!/bin/bash
options=(--unshare-all --clearenv --setenv PATH /usr/bin:/bin --ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --dev /dev)
while [[ $1 != image ]]; do
  IFS=: read -r host inside mode <<<"$2"
  case $1 in
    --workdir) options+=(--chdir "$2") ;;
    --env) options+=(--setenv "${2%%=*}" "${2#*=}") ;;
    --volume) options+=("--${mode:+ro-}bind" "$host" "$inside") ;;
  esac
  shift 2
done
exec bwrap "${options[@]}" "${@:2}"
`

func TestAContainerCommandTakesBubblewrapsPlace(t *testing.T) {
	program := filepath.Join(t.TempDir(), "engine")
	if err := os.WriteFile(program, []byte(engine), 0o700); err != nil {
		t.Fatal(err)
	}
	repo := testkit.NewRepo(t,
		testkit.Files{".qa-orch.yaml": "proof:\n  runners:\n    - {paths: ['*.t'], command: 'sh {path}', report: out/*.tap}\n", "n": "1"}, testkit.Files{"n": "2"})
	lab := newLab(t, repo, proof.Limits{}, func(s *config.Settings) { s.SandboxCommand = program + " {mounts} image" })
	test := review.ProofTest{Path: "n.t", Test: "one", Content: `mkdir out; { echo 1..1; [ "$(cat n)" = 1 ] || printf 'not '; echo ok 1 - one; } > out/a.tap`}
	if got := must(lab.Prove(t.Context(), test, nil)); got.Status != review.Reproduced {
		t.Errorf("got %+v", got)
	}
}
