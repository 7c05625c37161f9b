package testhistory

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func (f *fixture) execute(line string, reports ...string) (*Failures, string) {
	var stdout, stderr bytes.Buffer
	request := ExecuteRequest{Line: strings.Fields(line), Retries: 2, Stdout: &stdout, Stderr: &stderr}
	request.Scope, request.Paths = f.scope(), reports
	block := must(f.Execute(f.t.Context(), request))
	return block, stdout.String() + stderr.String()
}

// TestExecuteWithRealRunners has in each sample a test that fails only the first time, and after it one that counts its runs.
func TestExecuteWithRealRunners(t *testing.T) {
	const script = `test("shaky (1)", () => { if (!fs.existsSync("mark")) { fs.writeFileSync("mark", ""); throw new Error("once"); } });
		test("steady", () => { fs.appendFileSync("count", "x"); });`
	for line, files := range map[string]testkit.Files{
		"pytest -x api/tests": {"api/pytest.ini": "[pytest]\n", "api/tests/test_a.py": `import os
def test_shaky():
    if not os.path.exists("mark"):
        open("mark", "w")
        assert False
def test_steady():
    open("count", "a").write("x")
`},
		"jest --bail":         {"a.test.js": `const fs = require("fs");` + script},
		"vitest run --bail 1": {"a.test.js": `import fs from "fs"; import { test } from "vitest";` + script},
		"playwright test -x":  {"a.spec.js": `const fs = require("fs"), { test } = require("@playwright/test");` + script},
	} {
		t.Run(line, func(t *testing.T) {
			f := newFixture(t)
			installRunner(t, f.repo.Dir, strings.Fields(line)[0])
			files["package.json"] = "{}"
			f.repo.Write(files)
			for _, want := range []string{"passed 2 2 1", "passed 2 4 1"} { // A first stumble is doubted, and so is a second in a row.
				_ = os.Remove(filepath.Join(f.repo.Dir, "mark"))
				block, output := f.execute(line)
				count := must(os.ReadFile(filepath.Join(f.repo.Dir, "count")))
				if got := fmt.Sprint(block.Gate, " ", block.Run.Passed, len(count), strings.Count(f.unreliable(), PassedOnRetry)); got != want {
					t.Errorf("got %s after\n%s", got, output)
				}
			}
		})
	}
}

func TestOnlyAnUnsurprisingFailureRunsAlone(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{"go.mod": "module m\n", "a_test.go": `package m; import ("os"; "testing")
		func TestA(t *testing.T) { t.Run("sub", func(t *testing.T) { if text, err := os.ReadFile("fail"); err == nil { os.Remove("fail"); t.Fatal(string(text)) } }) }
		func TestB(t *testing.T) { text, _ := os.ReadFile("count"); os.WriteFile("count", append(text, 'x'), 0o600) }`})
	for i, c := range []struct {
		failure   string
		wholeRuns int
	}{{"slow", 2}, {"", 1}, {"slow", 1}, {"slow", 2}, {"", 1}, {"dirty", 2}} {
		if f.repo.Write(testkit.Files{"count": ""}); c.failure != "" {
			f.repo.Write(testkit.Files{"fail": c.failure})
		}
		block, output := f.execute("go test -count=1 .")
		if count := must(os.ReadFile(filepath.Join(f.repo.Dir, "count"))); block.Gate != Passed || len(count) != c.wholeRuns {
			t.Errorf("run %d %s in %d whole runs after\n%s", i, block.Gate, len(count), output)
		}
	}
}

// TestAPollutedTestIsNoFlake has in each sample a test that fails after another, and passes alone.
func TestAPollutedTestIsNoFlake(t *testing.T) {
	const script = `let dirty; test("first", () => { dirty = true; }); test("victim", () => { if (dirty) throw new Error("dirty"); });`
	for _, c := range []struct{ line, alone, file, text string }{
		{"pytest --ff", "-k victim", "test_a.py", "seen = []\ndef test_first(): seen.append(1)\ndef test_victim(): assert not seen\n"},
		{"jest", "-t victim", "a.test.js", script},
		{"vitest run --globals", "-t victim", "a.test.js", script},
		{"go test ./...", "-run Victim", "a_test.go", `package m; import "testing"; var dirty bool
			func TestFirst(t *testing.T) { dirty = true }; func TestVictim(t *testing.T) { if dirty { t.Error("dirty") } }`},
	} {
		t.Run(c.line, func(t *testing.T) {
			f := newFixture(t)
			if program := strings.Fields(c.line)[0]; program != "go" {
				installRunner(t, f.repo.Dir, program)
			}
			f.repo.Commit(testkit.Files{c.file: c.text, "package.json": "{}", "go.mod": "module m\n", ".gitignore": "node_modules\n__pycache__\n"})
			for range 2 {
				block, output := f.execute(c.line)
				if block.Gate != Failed || len(block.Tests) != 1 || !block.Tests[0].OrderDependent || block.Tests[0].Flaky {
					t.Fatalf("got %+v after\n%s", block, output)
				}
				alone, _ := f.execute(c.line + " " + c.alone)
				equal(t, fmt.Sprint(alone.Gate, " ", f.failing().Gate, " ", f.unreliable()), "passed failed ")
			}
		})
	}
}

// The polluted test has flaked in the same way before, so nothing stops its first pass alone. Then that flake is forgotten.
func TestAPassAloneExcusesNoLaterFailure(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{"go.mod": "module m\n", "b_test.go": `package m; import ("os"; "testing"); var dirty bool
		func TestVictim(t *testing.T) { if os.Mkdir("mark", 0o700) == nil || dirty { t.Error("dirty") } }`})
	f.repo.Git("switch", "-qc", "topic")
	f.execute("go test -count=1 .")
	f.execute("go test -count=1 .")
	f.repo.Commit(testkit.Files{"a_test.go": `package m; import "testing"; func TestFirst(t *testing.T) { dirty = true }`})
	for _, line := range []string{"go test .", "go test . -run Victim"} {
		if block, output := f.execute(line); block.Gate != Passed {
			t.Fatalf("got %+v after\n%s", block, output)
		}
	}
	equal(t, must(f.Prune(t.Context(), PruneRequest{CycleScope: f.cycle(), Keep: new(2)})).Removed, 2)
	for _, branch := range []string{"main", "other"} {
		f.repo.Git("switch", "-qC", branch)
		f.repo.Commit(nil)
		if block, output := f.execute("go test ."); block.Gate != Failed || !block.Tests[0].OrderDependent {
			t.Errorf("got %+v after\n%s", block, output)
		}
	}
}

func TestACachedPassOverturnsNoFailure(t *testing.T) {
	f, down := newFixture(t), filepath.Join(t.TempDir(), "down")
	f.repo.Commit(testkit.Files{"go.mod": "module m\n", "a_test.go": fmt.Sprintf(`package m; import ("os"; "testing")
		func TestService(t *testing.T) { if _, err := os.Stat(%q); err == nil { t.Error("down") } }`, down)})
	f.execute("go test .")
	if _, output := f.execute("go test ."); !strings.Contains(output, "(cached)") || strings.Contains(output, "again") {
		t.Fatal(output)
	}
	testkit.WriteFile(t, down, "")
	for _, line := range []string{"go test -count=1 .", "go test ."} {
		if block, output := f.execute(line); block.Gate != Failed {
			t.Errorf("%s: got %+v after\n%s", line, block, output)
		}
	}
}

func TestAKnownFlakeThatIsThenPollutedFails(t *testing.T) {
	f := newFixture(t)
	const victim = `package m; import ("os"; "testing"); var dirty bool
		func TestVictim(t *testing.T) { if os.Mkdir("mark", 0o700) == nil { t.Fatal("slow") }; if dirty { t.Fatal("slow") } }`
	f.repo.Commit(testkit.Files{"go.mod": "module m\n", "b_test.go": victim, "c_test.go": `package m; import "testing"; func TestOther(t *testing.T) {}`})
	block, _ := f.execute("go test .")
	equal(t, block.Gate, Passed)
	f.repo.Commit(testkit.Files{"a_test.go": `package m; import "testing"; func TestFirst(t *testing.T) { dirty = true }`})
	block, _ = f.execute("go test .")
	equal(t, block.Gate, Failed)
}

// outOfReach answers as a server's client does in an outage.
type outOfReach struct{ Backend }

func (o outOfReach) Failing(ctx context.Context, request FailingRequest) (*Failures, error) {
	block, err := o.Backend.Failing(ctx, request)
	block.Disclose("the server is down")
	return block, err
}

func TestWithTheHistoryOutOfReachTheWholeCommandDecides(t *testing.T) {
	f := newFixture(t)
	f.Backend = outOfReach{f.Backend}
	f.repo.Commit(testkit.Files{"go.mod": "module m\n", "a_test.go": `package m; import "testing"; var dirty bool
		func TestFirst(t *testing.T) { dirty = true }; func TestVictim(t *testing.T) { if dirty { t.Error("dirty") } }`})
	if block, output := f.execute("go test ."); block.Gate != Failed || !block.Tests[0].OrderDependent {
		t.Errorf("got %+v after\n%s", block, output)
	}
}

func TestAFailureInTheRepeatedCommandCounts(t *testing.T) {
	for failsIf, want := range map[string]string{"dirty": "failed 1 1", `dirty && os.Mkdir("once", 0o700) == nil`: "passed 0 2"} {
		f := newFixture(t)
		f.repo.Commit(testkit.Files{"go.mod": "module m\n", "a_test.go": `package m; import ("os"; "testing"); var dirty bool
			func TestA(t *testing.T) { if os.Mkdir("mark", 0o700) == nil { t.Fatal("slow") }; dirty = true }
			func TestB(t *testing.T) { if ` + failsIf + ` { t.Error("dirty") } }`})
		f.record("earlier:P", Origin{})
		block, _ := f.execute("go test -count=1 .")
		equal(t, fmt.Sprint(block.Gate, " ", block.Failing, strings.Count(f.unreliable(), PassedOnRetry)), want)
		again, _ := f.execute("go test -count=1 .")
		equal(t, again.Gate, block.Gate)
	}
}

func TestTheLastWholeRunDecides(t *testing.T) {
	const prelude = `package m; import ("os"; "testing"); var dirty bool
		func nth(name string) int { text, _ := os.ReadFile(name); os.WriteFile(name, append(text, 'x'), 0o600); return len(text) + 1 };`
	for name, c := range map[string]struct{ tests, want string }{
		"a flake that needs an earlier test": {`func TestA(t *testing.T) { dirty = true }
			func TestB(t *testing.T) { if !dirty { t.Fatal("no setup") }; if nth("b") == 1 { t.Fatal("slow") } }`, "passed []"},
		"two tests that never pass together": {`func TestA(t *testing.T) { n := nth("a"); if dirty = n%2 == 1 && n > 1 || n == 2; !dirty { t.Fatal("slow") } }
			func TestB(t *testing.T) { if dirty { t.Fatal("dirty") } }`, "failed [m::TestB]"},
		"a test that rewrites what it expects": {`func TestA(t *testing.T) {
			if text, _ := os.ReadFile("testdata/golden"); string(text) != "new" { os.WriteFile("testdata/golden", []byte("new"), 0o600); t.Fatal("stale") } }`, "failed [m::TestA]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.repo.Commit(testkit.Files{"go.mod": "module m\n", "a_test.go": prelude + c.tests, "testdata/golden": "old"})
			f.record("earlier:P", Origin{})
			if block, output := f.execute("go test ."); fmt.Sprint(block.Gate, " ", fullNames(block)) != c.want {
				t.Errorf("got %+v after\n%s", block, output)
			}
		})
	}
}

func TestABranchDoesNotExcuseItselfWhereNoBaseIsKnown(t *testing.T) {
	f := newFixture(t)
	f.repo.Commit(testkit.Files{".qa-orch.yaml": "quarantine: [{tests: '*', reason: Slow.}]\n"})
	f.repo.Git("branch", "-m", "trunk")
	f.record("a:F", Origin{})
	equal(t, f.failing().Gate, Passed)
	f.repo.Git("switch", "-qc", "topic")
	equal(t, f.failing().Gate, Failed)
}

// TestWhatAFailureKeptFromRunningCounts has a fault that shows only once TestA, a known flake or quarantined, does not fail.
func TestWhatAFailureKeptFromRunningCounts(t *testing.T) {
	const leak = `var leaked bool; func TestB(t *testing.T) { _, err := os.Stat("jam"); leaked = err == nil }
		func TestMain(m *testing.M) { if m.Run() != 0 || leaked { os.Exit(1) } }`
	const bench = `func BenchmarkB(b *testing.B) { jam(b) }`
	for _, c := range []struct{ line, quarantined, other, want string }{
		{"go test .", "", `func TestB(t *testing.T) { if !ready { t.Skip() }; jam(t) }`, "[m::TestB]"},
		{"go test .", "", `func TestB(t *testing.T) { if ready { jam(t) } }`, "[m::TestB]"},
		{"go test -bench=. -benchtime=1x .", "", bench, "[m::BenchmarkB]"},
		{"go test ./...", "", leak, "[m::[package]]"},
		{"go test -bench=. -benchtime=1x .", "TestA", bench, "[m::BenchmarkB m::TestA]"},
		{"go test ./... -skip TestC", "TestA", leak + `; func TestC(t *testing.T) { panic(1) }`, "[m::TestA m::[package]]"},
		{"go test a_test.go -run A|B", "TestA", leak + `; func TestC(t *testing.T) { panic(1) }`, "[command-line-arguments::TestA command-line-arguments::[package]]"},
	} {
		t.Run(c.line, func(t *testing.T) {
			f := newFixture(t)
			f.repo.Commit(testkit.Files{"go.mod": "module m\n", ".qa-orch.yaml": "quarantine: [{tests: '" + cmp.Or(c.quarantined, "none") + "', reason: Slow.}]\n",
				"a_test.go": `package m; import ("os"; "testing"); var ready bool
				func TestA(t *testing.T) { if os.Mkdir("mark", 0o700) == nil { t.Fatal("slow") }; ready = true }
				func jam(t testing.TB) { if _, err := os.Stat("jam"); err == nil { t.Fatal("jam") } };` + c.other})
			block, _ := f.execute(c.line)
			equal(t, block.Gate, Passed)
			_ = os.Remove(filepath.Join(f.repo.Dir, "mark"))
			f.repo.Commit(testkit.Files{"jam": ""})
			if block, output := f.execute(c.line); block.Gate != Failed || fmt.Sprint(fullNames(block)) != c.want {
				t.Errorf("got %s with %s after\n%s", block.Gate, fullNames(block), output)
			}
		})
	}
}

// TestARetryHidesNothingElse has in each sample a test that fails only the first time, beside a fault that stays.
func TestARetryHidesNothingElse(t *testing.T) {
	const (
		script = `const fs = require("fs");
			test("shaky", () => { if (!fs.existsSync("mark")) { fs.writeFileSync("mark", ""); throw new Error("once"); } });`
		leak   = `test("leaks", () => { setTimeout(() => { throw new Error("late"); }); return new Promise((done) => setTimeout(done, 20)); });`
		python = "import os, pytest\ndef test_shaky():\n    if not os.path.exists('mark'):\n        open('mark', 'w')\n        assert False\n"
		golang = `package m; import ("os"; "testing")
			func shaky(t *testing.T) { if os.Mkdir("mark", 0o700) == nil { t.Fail() } }
			func jam(t *testing.T) { t.Error("jam") };`
	)
	for _, c := range []struct{ line, report, file, text, want string }{
		{"vitest --globals", "", "a.test.js", script + leak, "Vitest caught an error outside any test"},
		{"vitest run --globals --reporter=default --reporter=junit --outputFile=r.xml", "r.xml", "a.test.js", script + leak, "unhandled error"},
		{"vitest --globals", "", "a.test.js", script + `describe("d", () => { beforeAll(() => { throw 1; }); test("b", () => {}); });`, "outside any test"},
		{`jest --coverage --coverageThreshold={"global":{"functions":100}}`, "", "a.test.js", script + `require("./mill");`, "threshold"},
		{"pytest --junitxml=r.xml -o addopts=-x", "r.xml", "test_a.py", python + "def test_jam(): assert False\n", "test_jam"},
		{"pytest", "", "test_a.py", python + "@pytest.fixture(scope='session')\ndef db():\n    yield\n    assert False\ndef test_a(db): pass\ndef test_last(): pass\n", "test_last"},
		{"go test .", "", "a_test.go", golang + `func TestA(t *testing.T) { _ = t.Run("x", shaky) && t.Run("y", jam) }`, "TestA/y"},
		{"go test .", "", "a_test.go", golang + `func TestA(t *testing.T) { shaky(t) }; var leaked bool; func TestLeaks(t *testing.T) { leaked = true }
			func TestMain(m *testing.M) { if m.Run() != 0 || leaked { os.Exit(1) } }`, "[package]"},
		{"go test . -args -test.failfast", "", "a_test.go", golang + `func TestA(t *testing.T) { shaky(t) }; func TestB(t *testing.T) { jam(t) }`, "TestB"},
	} {
		t.Run(c.want, func(t *testing.T) {
			f := newFixture(t)
			if program := strings.Fields(c.line)[0]; program != "go" {
				installRunner(t, f.repo.Dir, program)
			}
			f.repo.Write(testkit.Files{c.file: c.text, "package.json": "{}", "go.mod": "module m\n", "mill.js": "exports.turn = () => 1;"})
			block, output := f.execute(c.line, strings.Fields(c.report)...)
			if got := fmt.Sprint(block.Run.Problems, fullNames(block)); block.Gate != Failed || !strings.Contains(got, c.want) {
				t.Errorf("%s with %s after\n%s", block.Gate, got, output)
			}
		})
	}
}
