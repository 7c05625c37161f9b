package sarif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// These types are the parts of SARIF 2.1.0 that a signal is made from.

type run struct {
	Tool struct {
		Driver     component   `json:"driver"`
		Extensions []component `json:"extensions"`
	} `json:"tool"`
	Invocations []struct {
		Successful    *bool            `json:"executionSuccessful"`
		Folder        artifactLocation `json:"workingDirectory"`
		Execution     []notification   `json:"toolExecutionNotifications"`
		Configuration []notification   `json:"toolConfigurationNotifications"`
	} `json:"invocations"`
	Bases     map[string]artifactLocation `json:"originalUriBaseIds"`
	Artifacts []struct {
		Location artifactLocation `json:"location"`
	} `json:"artifacts"`
	Results []result `json:"results"`
}

type component struct {
	Name     string             `json:"name"`
	Rules    []rule             `json:"rules"`
	Messages map[string]message `json:"globalMessageStrings"`
}

type rule struct {
	ID       string             `json:"id"`
	Summary  message            `json:"shortDescription"`
	Messages map[string]message `json:"messageStrings"`
	Default  struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`

	owner *component
}

type result struct {
	RuleID    string `json:"ruleId"`
	RuleIndex *int   `json:"ruleIndex"`
	Rule      struct {
		ID string `json:"id"`
	} `json:"rule"`
	Kind          string        `json:"kind"`
	Level         string        `json:"level"`
	Message       message       `json:"message"`
	BaselineState string        `json:"baselineState"`
	Suppressions  []suppression `json:"suppressions"`
	Locations     []location    `json:"locations"`
}

type location struct {
	Physical struct {
		Artifact artifactLocation `json:"artifactLocation"`
		Region   region           `json:"region"`
	} `json:"physicalLocation"`
}

type notification struct {
	Level     string     `json:"level"`
	Locations []location `json:"locations"`
}

type suppression struct {
	Status string `json:"status"`
}

type message struct {
	Text      string   `json:"text"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type artifactLocation struct {
	URI    string `json:"uri"`
	BaseID string `json:"uriBaseId"`
	Index  *int   `json:"index"`
}

type region struct {
	StartLine int `json:"startLine"`
	EndLine   int `json:"endLine"`
	EndColumn int `json:"endColumn"`
}

func parse(data []byte) ([]run, error) {
	var log struct {
		Version string `json:"version"`
		Runs    []run  `json:"runs"`
	}
	switch err := json.Unmarshal(data, &log, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); {
	case log.Version != "" && !strings.HasPrefix(log.Version, "2.1"):
		return nil, fmt.Errorf("its version is %.20q", log.Version)
	case err != nil:
		return nil, err
	case log.Runs == nil:
		return nil, errors.New(`it has no "runs"`)
	}
	return log.Runs, nil
}

// failed says whether the tool gave up. Absent results, unlike an empty list, mean that it did.
func (r run) failed() bool {
	for _, invocation := range r.Invocations {
		if invocation.Successful != nil && !*invocation.Successful {
			return true
		}
	}
	return r.Results == nil
}

// stumbles are the tool's own errors, such as a file that it could not parse.
func (r run) stumbles() (all []notification) {
	for _, invocation := range r.Invocations {
		all = slices.Concat(all, invocation.Execution, invocation.Configuration)
	}
	return slices.DeleteFunc(all, func(n notification) bool { return n.Level != "error" })
}

// address is where a linter says that a file is.
type address struct {
	uri string
	// based is set where the run has said which folder a relative URI starts from.
	based bool
}

// address joins a location's URI to the bases that the run defines, or else to the folder where it ran.
func (r run) address(location artifactLocation) address {
	if i := location.Index; location.URI == "" && i != nil && *i >= 0 && *i < len(r.Artifacts) {
		location = r.Artifacts[*i].Location
	}
	a := address{uri: location.URI}
	base := r.Bases[location.BaseID]
	if base.URI == "" && len(r.Invocations) > 0 {
		base = r.Invocations[0].Folder
	}
	for range 8 { // Bases may form a loop.
		if base.URI == "" || isAbsolute(a.uri) {
			break
		}
		a, base = address{strings.TrimSuffix(base.URI, "/") + "/" + a.uri, true}, r.Bases[base.BaseID]
	}
	return a
}

// ruleFinder returns a function that finds a result's rule, by id or else by index.
func (r run) ruleFinder() func(result) rule {
	byID := map[string]rule{}
	for _, owner := range append(r.Tool.Extensions, r.Tool.Driver) {
		for _, known := range owner.Rules {
			known.owner = &owner
			byID[known.ID] = known
		}
	}
	return func(result result) rule {
		id, rules := cmp.Or(result.RuleID, result.Rule.ID), r.Tool.Driver.Rules
		if known, found := byID[id]; found {
			return known
		}
		if i := result.RuleIndex; i != nil && *i >= 0 && *i < len(rules) {
			return byID[rules[*i].ID]
		}
		return rule{owner: &r.Tool.Driver}
	}
}

// stands is false for a result that is a pass, has been fixed, or is suppressed.
func (r result) stands() bool {
	disputed := slices.ContainsFunc(r.Suppressions, func(s suppression) bool { return s.Status != "" && s.Status != "accepted" })
	return r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent" && (len(r.Suppressions) == 0 || disputed)
}

func (r result) signal(rule rule, tool string) report.Signal {
	level := cmp.Or(r.Level, rule.Default.Level)
	if r.Level == "" && r.Kind != "" && r.Kind != "fail" {
		level = "none"
	}
	id := cmp.Or(r.RuleID, r.Rule.ID, rule.ID, tool, "linter")
	text := cmp.Or(r.Message.Text, rule.Messages[r.Message.ID].Text, rule.owner.Messages[r.Message.ID].Text, rule.Summary.Text, id)
	return report.Signal{RuleID: fmt.Sprintf("%.200s", secret.MaskTokens(id)), Level: levelOf(level), Message: fill(text, r.Message.Arguments)}
}

func levelOf(level string) report.Level {
	switch level {
	case "error":
		return report.Error
	case "note", "none":
		return report.Notice
	default:
		return report.Warning
	}
}

// fill puts arguments in the places {0}, {1} and so on of a message, and keeps it short.
func fill(text string, arguments []string) string {
	shorten := func(text string) string { return fmt.Sprintf("%.1000s", secret.MaskLog(text)) }
	if len(arguments) > 0 {
		pairs := []string{"{{", "{", "}}", "}"}
		for i, argument := range arguments {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", shorten(argument))
		}
		text = strings.NewReplacer(pairs...).Replace(shorten(text))
	}
	return shorten(strings.TrimSpace(text))
}

// lastLine is the last line that the region holds any of. Its end column is exclusive.
func (r region) lastLine() int {
	if r.EndColumn == 1 {
		r.EndLine--
	}
	return max(r.StartLine, r.EndLine)
}
