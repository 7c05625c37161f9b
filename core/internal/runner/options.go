package runner

import (
	"bytes"
	"cmp"
	_ "embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

//go:embed unhandled.mjs
var unhandledReporter []byte

// ask adds the options that make the runner write its report.
func (c Command) ask(folder string) (i Invocation, err error) {
	i.Report = filepath.Join(folder, "report")
	var options []string
	switch c.Runner {
	case testreport.GoTest:
		if i.Report = ""; c.has("-json") {
			i.goOutput = testreport.GoJSON
		} else if c.has("-v") {
			i.goOutput = testreport.GoVerbose
		}
		options = []string{"-json"}
	case testreport.Pytest:
		i.Report = cmp.Or(c.value("--junitxml"), c.value("--junit-xml"), i.Report)
		options = []string{"--junitxml=" + i.Report}
	case testreport.Jest:
		i.Report = cmp.Or(c.value("--outputFile"), i.Report)
		c.Args, options = c.without("--outputFile= --json"), []string{"--json", "--outputFile=" + i.Report}
	case testreport.Vitest:
		reporter := filepath.Join(folder, "unhandled.mjs")
		i.Report, i.unhandled = cmp.Or(c.value("--outputFile.json"), i.Report), filepath.Join(folder, "unhandled")
		options = append(c.vitestReporters(), "--reporter=json", "--outputFile.json="+i.Report, "--reporter="+reporter, "--run")
		c.Args, err = c.without("--outputFile= --outputFile.json= --reporter= --run"), os.WriteFile(reporter, unhandledReporter, 0o600)
	default:
		i.Env = []string{"PLAYWRIGHT_JSON_OUTPUT_FILE=" + i.Report, "PLAYWRIGHT_JSON_OUTPUT_NAME=" + i.Report}
		options = []string{"--reporter=" + cmp.Or(c.value("--reporter"), "list") + ",json"}
		c.Args = c.without("--reporter=")
	}
	c.Args = c.with(options...)
	i.Line = c.ToTheEnd()
	return i, err
}

// ToTheEnd is the command line, told to run on after a failure: a retry that passes cannot vouch for tests that never ran.
func (c Command) ToTheEnd() []string {
	var options []string
	switch c.Runner {
	case testreport.GoTest: // The test binary takes it after -args too.
		c.Args = slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return c.name(arg) == "-failfast" })
		options = []string{"-failfast=false"}
	case testreport.Pytest:
		c.Args, options = c.without("--sw --stepwise --sw-skip --stepwise-skip --sw-reset --stepwise-reset"), []string{"--maxfail=0"}
	case testreport.Jest:
		c.Args, options = c.without("--bail= -b="), []string{"--bail=0"}
	case testreport.Vitest: // Otherwise one failure ends it before its coverage thresholds.
		c.Args, options = c.without("--bail= --coverage.reportOnFailure"), []string{"--bail=0", "--coverage.reportOnFailure"}
	default:
		c.Args, options = c.without("--max-failures= -x"), []string{"--max-failures=0"}
	}
	return slices.Concat(c.Program, c.with(options...))
}

// Afresh is the command, told to forget earlier runs: Go would leave out what passed, and others may start with what failed.
func (c Command) Afresh(folder string) Command {
	switch {
	case c.Runner == testreport.GoTest && !c.has("-count"):
		c.Args = c.with("-count=1")
	case c.Runner == testreport.Pytest:
		c.Args = c.with("--override-ini=cache_dir=" + filepath.Join(folder, "cache"))
	case (c.Runner == testreport.Jest || c.Runner == testreport.Vitest) && !c.has("--no-cache"):
		c.Args = c.with("--no-cache")
	}
	return c
}

// GoesOnAfterTests says whether the command has benchmarks or fuzzing, which Go leaves out once a test has failed.
func (c Command) GoesOnAfterTests() bool {
	return c.Runner == testreport.GoTest && (c.has("-bench") || c.has("-fuzz"))
}

// Skipping is a Go command for the packages of some tests, without those tests. Go leaves out benchmarks and fuzzing
// once a test has failed, and so do the checks of a TestMain, such as goleak's.
func (c Command) Skipping(tests []Test) Command {
	args, operands := c.withoutSelection()
	var packages []string
	skipped := lists.Where([]string{c.value("-skip")}, func(pattern string) bool { return pattern != "" })
	for _, test := range topLevel(tests) {
		packages, skipped = append(packages, cmp.Or(test.Class, test.Suite)), append(skipped, "^"+regexp.QuoteMeta(test.Name)+"$")
	}
	if slices.Sort(packages); slices.Contains(packages, "command-line-arguments") { // The command names files.
		packages = operands
	}
	rest := Command{c.Runner, c.Program, args}
	for _, name := range slices.Compact(packages) {
		rest.Args = rest.with(name)
	}
	rest.Args = rest.with("-run="+c.value("-run"), "-bench="+c.value("-bench"), "-fuzz="+c.value("-fuzz"), "-skip="+strings.Join(skipped, "|"))
	return rest
}

// Shard is the part of the tests that a JavaScript runner is told to run, such as 2/4, or "".
func (c Command) Shard() string {
	if shard := c.value("--shard"); strings.Contains(c.grammar().selecting, "--shard=") {
		return shard
	}
	return ""
}

// vitestReporters keeps the user's reporters. Vitest takes one output file for all of them, or one for each.
func (c Command) vitestReporters() (options []string) {
	for _, reporter := range c.values("--reporter") {
		if reporter != "json" {
			options = append(options, "--reporter="+reporter)
		}
		if file := c.value("--outputFile"); file != "" && reporter != "json" {
			options = append(options, "--outputFile."+reporter+"="+file)
		}
	}
	if len(options) == 0 {
		return []string{"--reporter=default"}
	}
	return options
}

// forSome are the options that a run of some tests needs, so that it leaves alone what the whole run wrote.
func (c Command) forSome(dir fs.FS, folder string) []string {
	switch c.Runner {
	case testreport.GoTest:
		return []string{"-count=" + cmp.Or(c.value("-count"), "1")}
	case testreport.Jest:
		return []string{"--coverage=false"}
	case testreport.Vitest:
		return []string{"--coverage.enabled=false"}
	case testreport.Playwright:
		return []string{"--output=" + filepath.Join(folder, "output")}
	}
	hasCoverage := c.has("--cov") || slices.ContainsFunc([]string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"}, func(file string) bool {
		text, _ := fs.ReadFile(dir, file) // A file that is not there sets no option.
		return slices.ContainsFunc(bytes.Split(text, []byte("addopts"))[1:], func(rest []byte) bool {
			options, _, _ := bytes.Cut(rest, []byte("\n\n"))
			return bytes.Contains(options, []byte("--cov"))
		})
	})
	if hasCoverage {
		return []string{"--no-cov"}
	}
	return nil
}

// topLevel replaces Go's subtests by their tests, whose own checks and later subtests may depend on them.
func topLevel(tests []Test) []Test {
	tests = slices.Clone(tests)
	for i := range tests {
		tests[i].Name, _, _ = strings.Cut(tests[i].Name, "/")
	}
	return tests
}

// belowRoot puts before each class the way to pytest's root, where that lies below the folder that it runs in.
func belowRoot(dir fs.FS, operands []string, tests []Test) []Test {
	tests = slices.Clone(tests)
	for i, test := range tests {
		first, _, _ := strings.Cut(test.Class, ".")
		holdsIt := func(folder string) bool {
			_, asFolder := fs.Stat(dir, path.Join(folder, first))
			_, asModule := fs.Stat(dir, path.Join(folder, first+".py"))
			return asFolder == nil || asModule == nil
		}
		for _, operand := range operands {
			operand, _, _ = strings.Cut(filepath.ToSlash(operand), "::")
			for folder := path.Clean(operand); fs.ValidPath(folder) && folder != "."; folder = path.Dir(folder) {
				if holdsIt(folder) && !holdsIt(".") {
					tests[i].Class = strings.ReplaceAll(folder, "/", ".") + "." + test.Class
				}
			}
		}
	}
	return tests
}
