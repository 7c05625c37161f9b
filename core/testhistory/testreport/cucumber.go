package testreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// cucumberFeature is an item of the JSON that Cucumber writes in every language.
type cucumberFeature struct {
	URI      string `json:"uri"`
	Name     string `json:"name"`
	Keyword  string `json:"keyword"`
	Elements []struct {
		Name   string         `json:"name"`
		Type   string         `json:"type"`
		Line   int            `json:"line"`
		Before []cucumberStep `json:"before"`
		Steps  []cucumberStep `json:"steps"`
		After  []cucumberStep `json:"after"`
	} `json:"elements"`
}

type cucumberStep struct {
	Name   string `json:"name"`
	Result struct {
		Status string  `json:"status"`
		Nanos  float64 `json:"duration"`
		Error  string  `json:"error_message"`
	} `json:"result"`
}

func (p *parser) readCucumber() error {
	foreign := false
	err := p.decode(&each[cucumberFeature]{func() {}, func(feature *cucumberFeature) {
		if foreign = foreign || feature.Keyword == ""; !foreign {
			p.report.Format = "cucumber-json"
			p.addFeature(feature)
		}
	}})
	if err == nil && (foreign || p.report.Format == "") {
		return errUnknown
	}
	return err
}

// addFeature numbers the scenarios that share a name, as an outline's examples do. A line would change with every edit.
func (p *parser) addFeature(feature *cucumberFeature) {
	group := p.group(Group{File: plain(strings.TrimPrefix(strings.TrimPrefix(feature.URI, "classpath:"), "file:")), Class: plain(feature.Name)})
	var background []cucumberStep
	lines := map[string][]int{}
	for _, scenario := range feature.Elements {
		steps := slices.Concat(scenario.Before, background, scenario.Steps, scenario.After)
		if background = nil; scenario.Type == "background" {
			background = steps
			continue
		}
		c := p.scenario(group, steps)
		if c.Name, c.Retry = plain(scenario.Name), slices.Contains(lines[scenario.Name], scenario.Line); !c.Retry {
			lines[scenario.Name] = append(lines[scenario.Name], scenario.Line)
		}
		if number := slices.Index(lines[scenario.Name], scenario.Line) + 1; number > 1 {
			c.Name += fmt.Sprint(" #", number)
		}
		if c.Failure != nil {
			c.Failure.Line = scenario.Line
		}
		p.add(c)
	}
}

// scenario ends as its first step that did not pass, unless a later hook fails.
func (p *parser) scenario(group *Group, steps []cucumberStep) Case {
	c := Case{Group: group, Status: Passed}
	for _, step := range steps {
		c.Duration += seconds(step.Result.Nanos / 1e9)
		switch status := strings.ToLower(step.Result.Status); {
		case status == "passed" || c.Status.Failing():
		case status == "skipped":
			c.Status = Skipped
		default:
			c.Status = cmp.Or(map[string]Status{"failed": Failed}[status], Errored)
			c.Failure = p.failure(group, cmp.Or(step.Result.Error, fmt.Sprintf("the step %q is %s", step.Name, cmp.Or(status, "without a result"))), "")
		}
	}
	return c
}
