package testreport

import (
	"cmp"
	"slices"
	"strings"
)

// jestReport is the JSON of Jest, and of Vitest, which imitates it.
type jestReport struct {
	Files   []jestFile `json:"testResults"`
	Success *bool      `json:"success"`
	// Only Jest says whether it was interrupted.
	Interrupted *bool `json:"wasInterrupted"`
	Total       int   `json:"numTotalTestSuites"`
}

type jestFile struct {
	Name    string     `json:"name"`
	Status  string     `json:"status"`
	Message string     `json:"message"`
	Tests   []jestTest `json:"assertionResults"`
}

type jestTest struct {
	Ancestors   []string `json:"ancestorTitles"`
	Title       string   `json:"title"`
	Status      string   `json:"status"`
	Millis      float64  `json:"duration"`
	Failures    []string `json:"failureMessages"`
	Retried     []string `json:"retryReasons"`
	Invocations int      `json:"invocations"`
	Location    struct {
		Line int `json:"line"`
	} `json:"location"`
}

func (p *parser) addJest(report *jestReport) {
	runner, separator := Vitest, " > " // As in each one's JUnit.
	if report.Interrupted != nil {
		runner, separator = Jest, " "
	}
	p.report.Format = string(runner) + "-json"
	for _, file := range report.Files {
		group, first := p.group(Group{File: plain(file.Name), Runner: runner}), len(p.report.Cases)
		for _, test := range file.Tests {
			p.add(p.jestCase(group, &test, separator))
		}
		hasFailure := anyFailing(p.report.Cases[first:])
		_, loadError, didNotLoad := strings.Cut(plain(file.Message), "● Test suite failed to run")
		// Beside failed tests, Jest's message repeats theirs, and Vitest's is of the file alone.
		if file.Status == "failed" && (!hasFailure || didNotLoad || runner == Vitest && file.Message != "") {
			p.addSuiteFailure(group, cmp.Or(loadError, file.Message, "the file failed outside any test"), "")
		}
	}
	if runner == Jest && (*report.Interrupted || len(report.Files) < report.Total) {
		p.alarm("Jest was stopped after %d of %d files", len(report.Files), report.Total)
	}
	if !*report.Success && len(report.Files) > 0 && !anyFailing(p.report.Cases) {
		p.alarm("the report says that the run failed, and lists no failed test")
	}
}

func (p *parser) jestCase(group *Group, test *jestTest, separator string) Case {
	titles := slices.DeleteFunc(append(test.Ancestors, test.Title), func(title string) bool { return title == "" })
	c := Case{Group: group, Name: plain(strings.Join(titles, separator)), Duration: seconds(test.Millis / 1000), Status: Skipped}
	switch {
	case test.Status == "failed":
		c.Status = Failed
	case test.Status == "passed":
		c.Status, c.Flaky = Passed, test.Invocations > 1 || len(test.Failures) > 0
	case test.Status == "pending" && group.Runner == Vitest: // Jest says so of a skip.
		p.alarm("Vitest was stopped before %q had ended", c.Name)
	}
	if told := slices.Concat(test.Failures, test.Retried); len(told) > 0 && (c.Flaky || c.Status.Failing()) {
		c.Failure = p.failure(group, told[0], "")
		c.Failure.Line = cmp.Or(c.Failure.Line, test.Location.Line)
	}
	return c
}
