package testreport

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// interpret says what a runner means by the cases of one JUnit suite, which the format has no words for.
func (p *parser) interpret(runner Runner, cases []Case) {
	if runner == Pytest {
		p.findPytestReruns(cases)
	}
	var vitestSuites map[string]bool
	for i := range cases {
		c := &cases[i]
		switch {
		case !c.Status.Failing():
		case runner == Pytest:
			c.Whole = c.Whole || c.Class == "" && c.Status == Errored // A module that could not be collected.
		case runner == Vitest:
			if vitestSuites == nil {
				vitestSuites = suitesIn(cases)
			}
			c.Whole = c.Whole || c.Name == c.File || vitestSuites[c.Name]
		default:
			c.Whole = c.Whole || mochaHook().MatchString(c.Name) || c.Class == "Test suite failed to run" ||
				slices.Contains([]string{"initializationError", "classMethod", "executionError"}, c.Name) ||
				strings.HasPrefix(strings.TrimSpace(c.Name), "Test execution failure: could be caused by test hooks")
		}
	}
}

// findPytestReruns marks the failed attempts that pytest-rerunfailures writes as empty cases. pytest runs no test twice otherwise.
func (p *parser) findPytestReruns(cases []Case) {
	type test struct {
		group *Group
		name  string
	}
	latest := make(map[test]*Case, len(cases))
	for i := range cases {
		c := &cases[i]
		if c.Name == "" {
			p.alarm("pytest was interrupted, so some tests never ran")
			c.Superseded = true
		}
		if earlier := latest[test{c.Group, c.Name}]; earlier != nil && earlier.Status == Passed {
			earlier.Superseded, earlier.Flaky, c.Flaky = true, false, c.Status == Passed
		}
		latest[test{c.Group, c.Name}] = c
	}
}

// suitesIn lists the describe blocks of Vitest's cases. One whose hook fails is reported like a test.
func suitesIn(cases []Case) map[string]bool {
	suites := map[string]bool{}
	for i := range cases {
		for name := cases[i].Name; strings.Contains(name, " > "); {
			name = name[:strings.LastIndex(name, " > ")]
			suites[name] = true
		}
	}
	return suites
}

// mochaHook matches what Mocha calls a failed hook.
var mochaHook = lazy.Regexp(`"(?:before|after) (?:all|each)" hook`)
