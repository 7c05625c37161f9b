package proof

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/qa-orch/qa-orch/core/config"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/runner"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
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

func (l *Lab) goTest(test review.ProofTest) (*testRunner, error) {
	function, _, _ := strings.Cut(test.Test, "/")
	if !regexp.MustCompile(`\bfunc\s+` + regexp.QuoteMeta(function) + `\s*\(`).MatchString(test.Content) {
		return nil, fault.List{{Pointer: "/test", Message: fmt.Sprintf("%s has no function %.100s", test.Path, function)}}
	}
	module, _ := l.nearest(path.Dir(test.Path), "go.mod")
	packages := func(files []string) (folders []string) {
		for _, file := range files {
			folders = append(folders, path.Dir(file))
		}
		return below(module, slices.Compact(slices.Sorted(slices.Values(folders)))...)
	}
	return &testRunner{
		Runner: testreport.GoTest, lab: l, dir: module, equip: l.goToolchain, suite: packages,
		one: append(packages([]string{test.Path}), "-run=^"+regexp.QuoteMeta(function)+"$"),
		takes: func(file string) bool { return strings.HasSuffix(file, "_test.go") },
	}, nil
}

func (l *Lab) pytest(test review.ProofTest) *testRunner {
	dir, _ := l.nearest(path.Dir(test.Path), "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "requirements*.txt")
	return &testRunner{
		Runner: testreport.Pytest, lab: l, dir: dir, one: below(dir, test.Path),
		suite: func(files []string) []string { return below(dir, files...) },
		takes: func(file string) bool {
			return path.Ext(file) == ".py" && (strings.HasPrefix(path.Base(file), "test") || strings.HasSuffix(file, "_test.py"))
		},
		equip: func(context.Context) (toolchain, error) { return l.pythonToolchain(dir) },
	}
}

// nodeTest takes the runner that the test imports, or else the one that the nearest project names, and runs it in that project.
func (l *Lab) nodeTest(test review.ProofTest) *testRunner {
	choices := []testreport.Runner{testreport.Vitest, testreport.Jest}
	if regexp.MustCompile(`["']vitest["']`).MatchString(test.Content) {
		choices = choices[:1]
	} else if strings.Contains(test.Content, "@jest/globals") {
		choices = choices[1:]
	}
	r := &testRunner{Runner: choices[len(choices)-1], lab: l}
	r.dir, _ = l.nearest(path.Dir(test.Path), "package.json")
	for _, folder := range upwards(path.Dir(test.Path)) {
		if i := slices.IndexFunc(choices, func(name testreport.Runner) bool {
			configured, found := l.nearest(folder, string(name)+".config.*")
			return (found && configured == folder) || regexp.MustCompile(`["\s]`+string(name)+`["\s]`).MatchString(l.read(path.Join(folder, "package.json")))
		}); i >= 0 {
			r.Runner, r.dir = choices[i], folder
			break
		}
	}
	verb := map[testreport.Runner]string{testreport.Vitest: "run", testreport.Jest: "--runTestsByPath"}[r.Runner]
	r.suite = func(files []string) []string {
		if files = below(r.dir, files...); files == nil {
			return nil
		}
		return append([]string{verb}, files...)
	}
	r.one = r.suite([]string{test.Path})
	r.takes = func(file string) bool {
		isScript := slices.Contains([]string{"javascript", "typescript"}, language.Of(file))
		return isScript && (strings.Contains(file, ".test.") || strings.Contains(file, ".spec.") || path.Base(path.Dir(file)) == "__tests__")
	}
	r.equip = func(context.Context) (toolchain, error) { return l.nodeToolchain(r.dir, string(r.Runner)) }
	return r
}

func (l *Lab) described(settings config.ProofRunner, test review.ProofTest) *testRunner {
	dir := path.Clean(settings.Dir)
	written := filepath.Join(l.own("reports"), "report")
	file, _ := filepath.Rel(dir, test.Path)
	fill := func(command string) []string {
		words, _ := shlex.Split(command) // The settings were checked when they were read.
		for i, word := range words {
			words[i] = strings.NewReplacer("{path}", file, "{test}", test.Test, "{report}", written,
				"{name}", strings.TrimSuffix(path.Base(file), path.Ext(file))).Replace(word)
		}
		return words
	}
	r := &testRunner{lab: l, dir: dir, one: fill(settings.Command), report: written, takes: func(string) bool { return false }}
	r.suite = func([]string) []string {
		if settings.Suite == "" {
			return r.one
		}
		return fill(settings.Suite)
	}
	if settings.Report != "" {
		r.report = filepath.Join(l.own("copy"), dir, settings.Report)
	}
	r.equip = func(context.Context) (toolchain, error) { return l.describedToolchain(dir, r.one[0]) }
	return r
}

// invoke adds the options that make the runner write its report.
func (r *testRunner) invoke(tools toolchain, args []string) (runner.Invocation, error) {
	if r.Runner == "" {
		return runner.Invocation{Line: args, Report: r.report}, nil
	}
	return runner.Command{Runner: r.Runner, Program: tools.program, Args: args}.All(r.lab.own("reports"))
}

// display is the command as a person would type it.
func (r *testRunner) display() string {
	usual, _ := runner.Usual(r.Runner)
	words := usual.Program
	for _, arg := range r.one {
		if arg = strings.ReplaceAll(arg, r.lab.own("reports")+"/", ""); strings.ContainsAny(arg, " \"'`$^&|;<>()[]{}*?!#~\\") {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(slices.Compact(words), " ")
}
