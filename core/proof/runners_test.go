package proof_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/proof"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

// project has a function add, whose body is line 2 of source, in a monorepo's subfolder.
type project struct {
	files testkit.Files
	// source and test are formats, for the body of add and for that of a test.
	sourcePath, source, oldTestPath, testPath, test, name string
	// equal is the format of an assertion. once fails only the first time that it runs.
	equal, crash, hang, once string
}

const (
	jsEqual = "expect(%s).toBe(%d)"
	jsOnce  = `const fs = require("fs"), seen = fs.existsSync("/cache/once"); fs.writeFileSync("/cache/once", ""); expect(seen).toBe(true)`
)

var projects = map[string]project{
	"go": {
		testkit.Files{"svc/go.mod": "module svc\n\ngo 1.21\n"},
		"svc/calc/calc.go", "package calc; func add(a, b int) int {\nreturn %s\n}\n", "svc/calc/calc_test.go", "svc/calc/proof_test.go",
		"package calc\nimport (\"os\"; \"testing\")\nvar _ = os.Args\nfunc Test%s(t *testing.T) { %s }\n", "TestNew",
		"if %s != %d { t.Fatal(\"wrong sum\") }", "_ = make([]int, add(1, 2))", "for {}",
		`_, err := os.Stat("/cache/once"); os.WriteFile("/cache/once", nil, 0o600); if err != nil { t.Fail() }`,
	},
	"pytest": {
		testkit.Files{"py/pyproject.toml": "[project]\nname = 'calc'\n"},
		"py/src/calc/__init__.py", "def add(a, b):\n    return %s\n", "py/tests/test_calc.py", "py/tests/test_proof.py",
		"import os\nfrom calc import add\n\ndef test_%s():\n    %s\n", "test_New",
		"assert %s == %d", "bytes(add(1, 2))", "while True: pass",
		"seen = os.path.exists('/cache/once'); open('/cache/once', 'w').close(); assert seen",
	},
	"vitest": {
		testkit.Files{"web/package.json": `{"type": "module", "devDependencies": {"vitest": "3"}}`, "web/vitest.config.js": "export default {}\n"},
		"web/src/calc.ts", "export function add(a: number, b: number) {\nreturn %s\n}\n", "web/src/calc.test.ts", "web/src/proof.test.ts",
		"import { expect, describe, it } from 'vitest'\nimport { add } from './calc'\ndescribe('add', () => it('%s', () => { %s }))\n", "add > New",
		jsEqual, "new Array(add(1, 2))", "for (;;) {}", jsOnce,
	},
	"jest": {
		testkit.Files{"web/package.json": `{"scripts": {"test": "jest"}}`},
		"web/src/calc.js", "exports.add = (a, b) => {\nreturn %s\n}\n", "web/src/calc.test.js", "web/src/proof.test.js",
		"const { add } = require('./calc')\ndescribe('add', () => { test('%s', () => { %s }) })\n", "New",
		jsEqual, "new Array(add(1, 2))", "for (;;) {}", jsOnce,
	},
}

// repo changes add from the body base, if any, to a - b. Its old test wants add(5, 0) to be 5.
func (p project) repo(t *testing.T, base string) *testkit.Repo {
	first := maps.Clone(p.files)
	if base != "" {
		first[p.sourcePath] = fmt.Sprintf(p.source, base)
	}
	repo := testkit.NewRepo(t, first, testkit.Files{
		p.sourcePath: fmt.Sprintf(p.source, "a - b"), p.oldTestPath: fmt.Sprintf(p.test, "Old", fmt.Sprintf(p.equal, "add(5, 0)", 5)),
	})
	if strings.HasPrefix(p.testPath, "web/") {
		installNodeModules(t, repo, "web")
	}
	return repo
}

func (p project) proof(body string) review.ProofTest {
	return review.ProofTest{Path: p.testPath, Content: fmt.Sprintf(p.test, "New", body), Test: p.name}
}

func (p project) fix(body string) []report.Edit {
	line := strings.Split(fmt.Sprintf(p.source, body), "\n")[1]
	return []report.Edit{{Path: p.sourcePath, StartLine: 2, Text: line}}
}

func TestEveryStatusInEveryRunner(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			repo := p.repo(t, "a + b")
			cache := t.TempDir()
			warm := func(s *config.Settings) { s.CacheDir = cache }
			lab, sum := newLab(t, repo, proof.Limits{}, warm), p.proof(fmt.Sprintf(p.equal, "add(1, 2)", 3))
			const twice = " head:failed head:failed"
			for _, test := range []struct {
				test         review.ProofTest
				fix          []report.Edit
				want, reason string
			}{
				{sum, p.fix("a + b"), "reproduced true" + twice + " base:passed fix:passed suite:passed", ""},
				{sum, p.fix("3"), "reproduced false" + twice + " base:passed fix:passed suite:failed", "Old"},
				{p.proof(p.crash), nil, "reproduced false" + twice + " base:passed", ""},
				{p.proof(fmt.Sprintf(p.equal, "add(1, 0)", 1)), nil, "not_reproduced false head:passed", ""},
				{p.proof(fmt.Sprintf(p.equal, "add(1, 2)", 99)), p.fix("a + b"), "inconclusive false" + twice + " base:failed fix:failed", "fails too"},
				{p.proof("((("), nil, "inconclusive false head:error", "did not build or load"},
				{p.proof(p.once), nil, "inconclusive false head:failed head:passed", "unsteady"},
			} {
				if got := must(lab.Prove(t.Context(), test.test, test.fix)); brief(got) != test.want || !strings.Contains(got.Reason, test.reason) {
					t.Errorf("%s\ngot %s, want %s: %+v", test.test.Content, brief(got), test.want, got)
				}
			}
			if got := must(newLab(t, repo, proof.Limits{Time: 4 * time.Second}, warm).Prove(t.Context(), p.proof(p.hang), nil)); !strings.Contains(got.Reason, "timed out") {
				t.Errorf("a test that hangs gave %+v", got)
			}
			if status := repo.Git("status", "--porcelain", "--ignored"); strings.TrimSuffix(status, "?? web/node_modules") != "" {
				t.Errorf("the work tree has changed: %s", status)
			}
		})
	}
}

func TestNewCodeIsProvedByItsFix(t *testing.T) {
	p := projects["pytest"]
	p.files = testkit.Files{"py/setup.py": "", "unfetched.bin": "large"}
	repo := p.repo(t, "")
	blob := repo.Git("rev-parse", "HEAD:unfetched.bin")
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	lab, sum := newLab(t, repo, proof.Limits{}), p.proof("assert add(1, 2) == 3")
	if got := must(lab.Prove(t.Context(), sum, nil)); brief(got) != "inconclusive false head:failed head:failed base:error" {
		t.Errorf("without a fix: %+v", got)
	}
	if got := must(lab.Prove(t.Context(), sum, p.fix("a + b"))); got.Status != review.Reproduced || !got.FixVerified || got.Command != "pytest ./tests/test_proof.py" || got.Dir != "py" {
		t.Errorf("with a fix: %+v", got)
	}
}

func TestAGoModuleThatIsNotDownloadedIsNamed(t *testing.T) {
	const sum = " h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n"
	p := projects["go"]
	p.files = testkit.Files{
		"svc/go.mod":      "module svc\n\ngo 1.21\n\nrequire example.com/absent v1.0.0\n",
		"svc/go.sum":      "example.com/absent v1.0.0" + sum + "example.com/absent v1.0.0/go.mod" + sum,
		"svc/calc/use.go": "package calc\nimport _ \"example.com/absent\"\n",
	}
	got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), p.proof("t.Fail()"), nil))
	if got.Status != review.Inconclusive || !strings.Contains(got.Reason, "`go mod download`") {
		t.Errorf("got %+v", got)
	}
}

func TestARunnerThatRefusesToStartSaysWhy(t *testing.T) {
	p := projects["pytest"]
	p.files = maps.Clone(p.files)
	p.files["pytest.ini"] = "[pytest]\naddopts = --of-a-missing-plugin\n"
	test := review.ProofTest{Path: p.testPath, Content: "def test_New(): pass\n", Test: p.name}
	if got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), test, nil)); !strings.Contains(got.Reason, "--of-a-missing-plugin") {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheNamedTestsVerdictCounts(t *testing.T) {
	p := projects["pytest"]
	lab := newLab(t, p.repo(t, "a + b"), proof.Limits{})
	for content, want := range map[string]string{
		"from calc import add\ndef test_other():\n    assert add(1, 2) == 3\n":                                                        "no test of that name",
		"import os\nfrom calc import add\ndef test_New():\n    os._exit(add(1, 2) - 3)\n":                                             "no test's result",
		"import pytest\ndef test_New():\n    pytest.skip()\n":                                                                         "skipped",
		"import pytest\nfrom calc import add\n@pytest.fixture\ndef f():\n    assert add(1, 2) == 3\ndef test_New(f):\n    pass\n":     "did not load",
		"import pytest\nfrom calc import add\n@pytest.mark.parametrize('b', [0, 2.5])\ndef test_New(b):\n    assert add(0, b) == b\n": "At the base, it passes",
	} {
		if got := must(lab.Prove(t.Context(), review.ProofTest{Path: p.testPath, Content: content, Test: p.name}, nil)); !strings.Contains(got.Reason, want) {
			t.Errorf("%s\ngave %+v", content, got)
		}
	}
}

func TestCasesCrashesAndNames(t *testing.T) {
	const (
		py     = "import ctypes, pytest\nfrom calc import add\n"
		golang = "package calc\nimport \"testing\"\n"
		vitest = "import { expect, test } from 'vitest'\nimport { add } from './calc'\n"
		jest   = "const { add } = require('./calc')\n"
		table  = "test.each([[1, 0], [1, 2]])('adds %i and %i', (a, b) => { expect(add(a, b)).toBe(a + b) })"
		alike  = "test('adds', () => {}); test('also adds', () => { expect(add(1, 2)).toBe(3) })"
		slow   = "test('adds', () => add(1, 2) == 3 ? undefined : new Promise(() => {}), 200)"
	)
	type row struct{ content, name, want string }
	for name, rows := range map[string][]row{
		"pytest": {
			{py + "@pytest.mark.parametrize('b', [0, 2])\ndef test_x(b):\n    if b and add(1, 2) == 3: pytest.skip()\n    assert b == 0\n", "test_x", "At the base, it was skipped"},
			{py + "class TestA:\n    def test_x(self): pass\nclass TestB:\n    def test_x(self): assert add(1, 2) == 3\n", "py/tests/test_proof.py::TestA::test_x", "passes at the head"},
			{py + "def test_x():\n    if add(1, 2) != 3: ctypes.string_at(0)\n", "test_x", "At the base, it passes"},
			{py + "if add(1, 2) != 3: ctypes.string_at(0)\ndef test_x(): pass\n", "test_x", "no test's result"},
		},
		"go": {
			{golang + `func TestX(t *testing.T) { t.Run("a", func(t *testing.T) { if add(1, 2) == 3 { t.Skip() }; t.Fail() }) }`, "TestX", "At the base, it was skipped"},
			{"//go:build slow && !fast\n\n" + golang + `func TestX(t *testing.T) { t.Run("a (b)", func(t *testing.T) { if add(1, 2) != 3 { t.Fail() } }) }`, "TestX/a (b)", "At the base, it passes"},
		},
		"vitest": {
			{vitest + slow, "adds", "timed out"},
			{vitest + "test('adds', async () => { if (add(1, 2) != 3) Promise.reject(new Error('x')); await new Promise(r => setTimeout(r, 50)) })", "adds", "At the base, it passes"},
		},
		"jest": {{jest + table, "adds %i and %i", "At the base, it passes"}, {jest + alike, "adds", "passes at the head"}, {jest + slow, "adds", "timed out"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := projects[name]
			if name == "jest" {
				p.files = testkit.Files{"web/package.json": `{"jest": {"collectCoverage": true, "coverageThreshold": {"./src/other.js": {"lines": 90}}}}`}
			}
			lab := newLab(t, p.repo(t, "a + b"), proof.Limits{})
			for _, test := range rows {
				if got := must(lab.Prove(t.Context(), review.ProofTest{Path: p.testPath, Content: test.content, Test: test.name}, nil)); !strings.Contains(got.Reason, test.want) {
					t.Errorf("%s\ngave %+v", test.content, got)
				}
			}
		})
	}
}

func TestACommittedProofRunsAndABrokenNeighborHidesNothing(t *testing.T) {
	p := projects["pytest"]
	sum := p.proof("assert add(1, 2) == 3")
	p.files = testkit.Files{"py/setup.py": "", "py/tests/test_optional.py": "import not_installed\n", sum.Path: sum.Content + "\n"}
	got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), sum, p.fix("3")))
	if got.Status != review.Reproduced || got.FixVerified || !strings.Contains(got.Reason, "test_Old") {
		t.Errorf("got %+v", got)
	}
}

func TestAFixIsVerifiedOnlyByNeighborsThatRan(t *testing.T) {
	const unloadable, sound = "import not_installed\n", "def test_sound(): pass\n"
	for _, test := range []struct {
		old, other string
		verified   bool
		want       string
	}{
		{unloadable, "", false, "could not be run: it did not build or load"},
		{"def test_red(): assert 0\n", "import pytest\ndef test_off(): pytest.skip()\n", false, "each is skipped, or fails"},
		{sound, sound, true, "the fix passes 2 tests beside it"},
		{unloadable, sound, true, "the fix passes 1 test beside it; 1 more"},
	} {
		p := projects["pytest"]
		repo := p.repo(t, "a + b")
		repo.Commit(testkit.Files{p.oldTestPath: test.old, "py/tests/test_other.py": test.other})
		got := must(newLab(t, repo, proof.Limits{}).Prove(t.Context(), p.proof("assert add(1, 2) == 3"), p.fix("a + b")))
		if got.Status != review.Reproduced || got.FixVerified != test.verified || !strings.Contains(got.Reason+got.Beside(), test.want) {
			t.Errorf("want %q, got %+v", test.want, got)
		}
	}
}

func TestAFixIsHeldAgainstALargeFolder(t *testing.T) {
	for _, old := range []string{"test_calc_sums.py", "test_unrelated.py"} {
		p := projects["pytest"]
		p.files, p.oldTestPath = testkit.Files{"py/setup.py": ""}, "py/tests/"+old
		for i := range 21 {
			p.files[fmt.Sprintf("py/tests/test_%d.py", i)] = ""
		}
		if got := must(newLab(t, p.repo(t, "a + b"), proof.Limits{}).Prove(t.Context(), p.proof("assert add(1, 2) == 3"), p.fix("3"))); !strings.Contains(got.Reason, "test_Old") {
			t.Errorf("%s gave %+v", old, got)
		}
	}
}

func TestATestIsOneNewFileOfTheRepository(t *testing.T) {
	p := projects["pytest"]
	repo := p.repo(t, "a + b")
	if err := os.Symlink(t.TempDir(), filepath.Join(repo.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	repo.Commit(nil)
	lab := newLab(t, repo, proof.Limits{})
	for _, path := range []string{p.oldTestPath, "../test_x.py", "/tmp/test_x.py", "link/test_x.py", "py/-x.py", "py/$(x).py", "py/conftest.py", ".git/test_x.py", "test_x.rb", ""} {
		if _, err := lab.Prove(t.Context(), review.ProofTest{Path: path, Content: "x", Test: "x"}, nil); !errors.Is(err, fault.ErrBad) {
			t.Errorf("%q gave %v", path, err)
		}
	}
}

func TestAnEditableInstallImportsTheCopy(t *testing.T) {
	p := projects["pytest"]
	p.sourcePath, p.files = "py/odd/place/calc.py", testkit.Files{"py/setup.py": "", "py/tests/__init__.py": ""}
	repo := p.repo(t, "a + b")
	installation := filepath.Dir(filepath.Dir(must(filepath.EvalSymlinks(testkit.Tool(t, "pytest")))))
	venv := filepath.Join(repo.Dir, "py", ".venv")
	must(exec.Command(filepath.Join(installation, "bin", "python3"), "-m", "venv", "--without-pip", "--system-site-packages", venv).Output())
	testkit.WriteFile(t, filepath.Join(must(filepath.Glob(venv + "/lib/*/site-packages"))[0], "calc.pth"), filepath.Join(repo.Dir, "py/odd/place")+"\n")
	repo.Write(testkit.Files{p.sourcePath: "raise Exception('the work tree was imported')\n", "py/tests/_version.py": "sum = 3\n"})
	if got := must(newLab(t, repo, proof.Limits{}).Prove(t.Context(), p.proof("from tests._version import sum; assert add(1, 2) == sum"), nil)); got.Status != review.Reproduced {
		t.Errorf("got %+v", got)
	}
}

func TestTheBasesSettingsDescribeAnotherRunner(t *testing.T) {
	const settings = "proof:\n  include: [t/generated]\n  runners:\n    - paths: ['*.t']\n      command: sh -c 'sh $0 > $1' {path} {report}\n"
	repo := testkit.NewRepo(t,
		testkit.Files{".qa-orch.yaml": settings, "add.sh": "echo $(($1 + $2))\n", "t/old": ""},
		testkit.Files{".qa-orch.yaml": strings.Replace(settings, "sh -c", "false", 1), "add.sh": "echo $(($1 - $2))\n"},
	)
	repo.Write(testkit.Files{"t/generated": "3"})
	test := review.ProofTest{Path: "t/add.t", Test: "adds", Content: `echo 1..1; [ "$(sh add.sh 1 2)" = "$(cat t/generated)" ] || printf 'not '; echo ok 1 - adds`}
	fix := []report.Edit{{Path: "add.sh", StartLine: 1, Text: "echo $(($2 + $1))"}}
	if got := must(newLab(t, repo, proof.Limits{}).Prove(t.Context(), test, fix)); got.Status != review.Reproduced || !got.FixVerified {
		t.Errorf("got %+v", got)
	}
}
