package testreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type playwrightReport struct {
	Config *struct {
		Shard *struct {
			Current int `json:"current"`
			Total   int `json:"total"`
		} `json:"shard"`
	} `json:"config"`
	Suites []playwrightSuite `json:"suites"`
	Errors []playwrightError `json:"errors"`
}

type playwrightSuite struct {
	Title  string            `json:"title"`
	File   string            `json:"file"`
	Suites []playwrightSuite `json:"suites"`
	Specs  []struct {
		Title string           `json:"title"`
		Line  int              `json:"line"`
		Tests []playwrightTest `json:"tests"`
	} `json:"specs"`
}

type playwrightTest struct {
	Project  string `json:"projectName"`
	Status   string `json:"status"`
	Expected string `json:"expectedStatus"`
	Results  []struct {
		Status string          `json:"status"`
		Millis float64         `json:"duration"`
		Error  playwrightError `json:"error"`
	} `json:"results"`
}

type playwrightError struct {
	Message string `json:"message"`
	Stack   string `json:"stack"`
}

func (p *parser) addPlaywright(report *playwrightReport) {
	p.report.Format = "playwright-json"
	if shard := report.Config.Shard; shard != nil {
		p.shards[fmt.Sprintf("%d/%d", shard.Current, shard.Total)] = true
	}
	for _, problem := range report.Errors {
		line, _ := firstLine(shorten(problem.Message))
		p.alarm("Playwright failed outside any test: %s", line)
	}
	unrun := 0
	for _, file := range report.Suites {
		unrun += p.addPlaywrightSuite(&file, file.File, nil)
	}
	if unrun > 0 {
		p.alarm("Playwright did not run %d of its tests", unrun)
	}
}

// addPlaywrightSuite names tests as Playwright's JUnit does. It counts those that were meant to run, and did not.
func (p *parser) addPlaywrightSuite(suite *playwrightSuite, file string, titles []string) (unrun int) {
	for _, spec := range suite.Specs {
		for _, test := range spec.Tests {
			c := p.playwrightCase(p.group(Group{File: plain(file), Browser: plain(test.Project), Runner: Playwright}), &test)
			if c.Name = plain(strings.Join(append(slices.Clip(titles), spec.Title), " › ")); c.Failure != nil {
				c.Failure.Line = cmp.Or(c.Failure.Line, spec.Line)
			}
			if p.add(c); c.Status == Skipped && test.Expected != "skipped" {
				unrun++
			}
		}
	}
	for _, inner := range suite.Suites {
		unrun += p.addPlaywrightSuite(&inner, file, append(slices.Clip(titles), inner.Title))
	}
	return unrun
}

func (p *parser) playwrightCase(group *Group, test *playwrightTest) Case {
	c := Case{Group: group, Flaky: test.Status == "flaky"}
	c.Status = cmp.Or(map[string]Status{"expected": Passed, "flaky": Passed, "skipped": Skipped}[test.Status], Failed)
	for _, result := range test.Results {
		c.Duration += seconds(result.Millis / 1000)
		if c.Failure == nil && result.Status != test.Expected && (c.Flaky || c.Status.Failing()) {
			c.Failure = p.failure(group, cmp.Or(result.Error.Message, "it "+result.Status+", and was expected to have "+test.Expected), result.Error.Stack)
		}
	}
	return c
}
