package testhistory

import (
	"bytes"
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
			block, output := f.execute(line)
			count := must(os.ReadFile(filepath.Join(f.repo.Dir, "count")))
			if got := fmt.Sprint(block.Gate, " ", block.Run.Passed, len(count), strings.Count(f.unreliable(), PassedOnRetry)); got != "passed 2 1 1" {
				t.Errorf("got %s after\n%s", got, output)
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
