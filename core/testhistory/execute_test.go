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

func (f *fixture) execute(line string) (*Failures, string) {
	var output bytes.Buffer
	request := ExecuteRequest{Line: strings.Fields(line), Retries: 2, Stdout: &output, Stderr: &output}
	request.Scope = f.scope()
	return must(f.Execute(f.t.Context(), request)), output.String()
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

func TestARetryHidesNoErrorThatVitestCaught(t *testing.T) {
	f := newFixture(t)
	installRunner(t, f.repo.Dir, "vitest")
	f.repo.Write(testkit.Files{"a.test.js": `import fs from "fs"; import { test } from "vitest";
		test("shaky", () => { if (!fs.existsSync("mark")) { fs.writeFileSync("mark", ""); throw new Error("once"); } });
		test("leaks", () => { setTimeout(() => { throw new Error("late"); }); return new Promise((done) => setTimeout(done, 20)); });`})
	block, _ := f.execute("vitest")
	equal(t, fmt.Sprint(block.Gate, block.Run.Problems), "failed[Vitest caught an error outside any test]")
}
