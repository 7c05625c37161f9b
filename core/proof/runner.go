package proof

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/internal/rerun"
	"github.com/qa-orch/qa-orch/core/internal/runner"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// testRunner says how one test is run. Nothing in it comes from the test's author but the path and the name.
type testRunner struct {
	// Runner is empty for one that the repository's settings describe.
	testreport.Runner
	lab *Lab
	// dir is the folder of the repository in which it runs.
	dir string
	// one are the arguments that run the test, and suite those that run some files, or nil for none.
	one   []string
	suite func(files []string) []string
	// takes says whether a test file is one of this runner's, in this project.
	takes func(file string) bool
	equip func(context.Context) (toolchain, error)
	// report is where a described runner leaves its report.
	report string
}

func (l *Lab) runnerFor(test review.ProofTest) (*testRunner, error) {
	for _, described := range l.settings.Runners {
		if globs, _ := glob.Compile(described.Paths); globs.Match(test.Path) { // The settings were checked when they were read.
			return l.described(described, test), nil
		}
	}
	switch lang := language.Of(test.Path); {
	case strings.HasSuffix(test.Path, "_test.go"):
		return l.goTest(test)
	case lang == "python" && path.Base(test.Path) != "conftest.py":
		return l.pytest(test), nil
	case lang == "javascript" || lang == "typescript":
		return l.nodeTest(test), nil
	}
	return nil, fault.List{{Pointer: "/path", Message: fmt.Sprintf("no runner takes %s; there are %s, and %s at the base can describe more",
		test.Path, strings.Join(l.Runners(), ", "), config.RepositoryFile)}}
}

// below gives files of the repository as paths from dir. Those outside it are left out.
func below(dir string, files ...string) (relative []string) {
	for _, file := range files {
		if name, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(name) {
			relative = append(relative, "./"+filepath.ToSlash(name))
		}
	}
	return relative
}

// invoke adds the options that make the runner write its report.
func (r *testRunner) invoke(tools toolchain, args []string) (runner.Invocation, error) {
	if r.Runner == "" {
		return runner.Invocation{Line: args, Report: r.report}, nil
	}
	// A few tests never reach a project's threshold of coverage, and a file that does not load must not keep the others from running.
	args = slices.Concat(args, map[testreport.Runner][]string{
		testreport.Jest: {"--coverage=false"}, testreport.Vitest: {"--coverage.enabled=false"}, testreport.Pytest: {"--continue-on-collection-errors"},
	}[r.Runner])
	return runner.Command{Runner: r.Runner, Program: tools.program, Args: args}.All(r.lab.own("reports"))
}

// display is the command as a person would type it.
func (r *testRunner) display() string {
	usual, _ := runner.Usual(r.Runner)
	args := lists.Map(r.one, func(arg string) string { return strings.ReplaceAll(arg, r.lab.own("reports")+"/", "") })
	if r.Runner == testreport.Vitest {
		args = args[1:] // Its usual command ends in "run" already.
	}
	return plaintext.Join(" ", slices.Concat(usual.Program, args), rerun.Quote)
}
