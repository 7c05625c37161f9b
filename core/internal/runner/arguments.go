package runner

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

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
