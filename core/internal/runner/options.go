package runner

import (
	"bytes"
	"cmp"
	_ "embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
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
		options = []string{"--maxfail=0"}
	case testreport.Jest:
		c.Args, options = c.without("--bail= -b="), []string{"--bail=0"}
	case testreport.Vitest: // Otherwise one failure ends it before its coverage thresholds.
		c.Args, options = c.without("--bail= --coverage.reportOnFailure"), []string{"--bail=0", "--coverage.reportOnFailure"}
	default:
		c.Args, options = c.without("--max-failures= -x"), []string{"--max-failures=0"}
	}
	return slices.Concat(c.Program, c.with(options...))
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

// grammar is what must be known of a runner's options. In a list, one that takes a value ends in "=".
type grammar struct {
	// selecting choose tests, or name what only the whole run may write.
	selecting string
	// switches take no value. The word after any other option is taken for its value, and kept.
	switches string
}

func (c Command) grammar() grammar {
	return map[testreport.Runner]grammar{
		testreport.GoTest: {
			"-run= -bench= -fuzz= -coverprofile= -cpuprofile= -memprofile= -trace=",
			"-a -n -v -x -race -msan -asan -cover -short -json -failfast -fullpath -benchmem -trimpath -work -modcacherw -buildvcs -artifacts",
		},
		testreport.Pytest: {
			"-k= --junitxml= --junit-xml= --splits= --group= --shard-id= --num-shards= --html= --lf --last-failed --sw --stepwise --pyargs",
			"-q -qq -v -vv -vvv -x -s -l -ra -rA -sv -vs -xvs -svv --quiet --verbose --exitfirst --showlocals --strict-markers --strict-config " +
				"--disable-warnings --no-header --doctest-modules --cov-branch --cov-append --no-cov --ff --cache-clear",
		},
		testreport.Jest: {
			"-t= --testNamePattern= --testPathPattern= --testPathPatterns= --shard= --changedSince= --outputFile= --coverage --collectCoverage " +
				"-o --onlyChanged -f --onlyFailures --lastCommit --findRelatedTests --runTestsByPath",
			"-i --runInBand --ci --verbose --silent --json --forceExit --detectOpenHandles --passWithNoTests --no-cache --colors",
		},
		testreport.Vitest: {
			"-t= --testNamePattern= --shard= --changed= --reporter= --outputFile= --outputFile.json= --outputFile.junit= --coverage --coverage.enabled",
			"--run --globals --silent --passWithNoTests --no-color --no-isolate --no-file-parallelism",
		},
		testreport.Playwright: {
			"-g= --grep= --project= --shard= --only-changed= --output= --reporter= --test-list= --last-failed",
			"-x --headed --quiet --fully-parallel --forbid-only --no-deps --pass-with-no-tests",
		},
	}[c.Runner]
}

// split divides the arguments where the runner's own end.
func (c Command) split() (own, passedOn []string) {
	end := slices.IndexFunc(c.Args, func(arg string) bool { return c.Runner == testreport.GoTest && c.name(arg) == "-args" || arg == "--" })
	if end < 0 {
		end = len(c.Args)
	}
	return c.Args[:end:end], c.Args[end:]
}

// with adds arguments of the runner's own. Go takes no package after an option that it does not know.
func (c Command) with(more ...string) []string {
	own, passedOn := c.split()
	if c.Runner == testreport.GoTest && !strings.HasPrefix(more[0], "-") {
		folder := 0
		if len(own) > 0 && c.name(own[0]) == "-C" { // It must come first.
			folder = min(len(own), 2-strings.Count(own[0], "="))
		}
		return slices.Concat(own[:folder], more[:1], own[folder:], more[1:], passedOn)
	}
	return slices.Concat(own, more, passedOn)
}

// name is an option without its value, in the one spelling of the several that Go takes.
func (c Command) name(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	if c.Runner == testreport.GoTest && strings.HasPrefix(name, "-") {
		return "-" + strings.TrimPrefix(strings.TrimLeft(name, "-"), "test.")
	}
	return name
}

func (c Command) has(option string) bool {
	own, _ := c.split()
	return slices.ContainsFunc(own, func(arg string) bool { return c.name(arg) == option && !strings.HasSuffix(arg, "=false") })
}

func (c Command) values(option string) (values []string) {
	own, _ := c.split()
	for i, arg := range own {
		if _, value, isJoined := strings.Cut(arg, "="); c.name(arg) == option && isJoined {
			values = append(values, value)
		} else if c.name(arg) == option && i+1 < len(own) {
			values = append(values, own[i+1])
		}
	}
	return values
}

// value is the option's last, or "".
func (c Command) value(option string) string {
	values := append([]string{""}, c.values(option)...)
	return values[len(values)-1]
}

// without returns the arguments less the listed options.
func (c Command) without(list string) (kept []string) {
	own, passedOn := c.split()
	options := strings.Fields(list)
	for i := 0; i < len(own); i++ {
		switch name := c.name(own[i]); {
		case slices.Contains(options, name):
		case !slices.Contains(options, name+"="):
			kept = append(kept, own[i])
		case !strings.Contains(own[i], "=") && i+1 < len(own) && !strings.HasPrefix(own[i+1], "-"):
			i++
		}
	}
	return append(kept, passedOn...)
}

// withoutSelection returns the arguments that choose no tests, and apart from them the packages, files and patterns.
func (c Command) withoutSelection() (kept, operands []string) {
	grammar := c.grammar()
	own, passedOn := c.split()
	switches := strings.Fields(grammar.switches + " " + grammar.selecting)
	for i, arg := range own {
		isValue := i > 0 && strings.HasPrefix(own[i-1], "-") && !strings.Contains(own[i-1], "=") && !slices.Contains(switches, c.name(own[i-1]))
		if isValue || strings.HasPrefix(arg, "-") {
			kept = append(kept, arg)
		} else {
			operands = append(operands, arg)
		}
	}
	if c.Args = kept; c.Runner != testreport.GoTest {
		return c.without(grammar.selecting), append(operands, passedOn...)
	}
	return append(c.without(grammar.selecting), passedOn...), operands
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
