package export

import (
	"io"
	"net/url"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// sarifFingerprint names our fingerprint among those that an uploader adds.
	sarifFingerprint = "qaOrch/v1"
)

// The part of SARIF 2.1.0 that a review needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  struct {
			RunID   string         `json:"run_id"`
			Outcome review.Outcome `json:"outcome"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID    string       `json:"id"`
		Short sarifMessage `json:"shortDescription"`
		Full  sarifMessage `json:"fullDescription"`
		Help  sarifMessage `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   report.Level `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		Level        report.Level      `json:"level"`
		Message      sarifMessage      `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifMessage struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
				EndLine   int `json:"endLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// writeSARIF leaves dismissed items out: GitHub ignores suppressions, and would raise them again.
func writeSARIF(w io.Writer, d *document) error {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{d.sarifInvocation()}}
	run.Properties.RunID, run.Properties.Outcome = d.RunID, d.Outcome
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = toolName, []sarifRule{}
	items := d.diagnostics()
	if d.askedModel() {
		items = append(d.notice(), items...)
	}
	for _, rule := range groupBy(items, func(i item) string { return ruleID(i.Rule) }) {
		driver.Rules = append(driver.Rules, newSARIFRule(rule.name, rule.members[0].IsSignal))
	}
	for _, i := range items {
		result := sarifResult{
			RuleID: ruleID(i.Rule), Level: i.Level,
			Message:      sarifMessage{sarifText(i.plain()), i.comment()},
			Locations:    []sarifLocation{d.sarifLocation(0, i.At())},
			Fingerprints: map[string]string{sarifFingerprint: i.Fingerprint},
		}
		for n := 1; n < len(i.Locations); n++ {
			result.Related = append(result.Related, d.sarifLocation(n, i.Locations[n]))
		}
		run.Results = append(run.Results, result)
	}
	return WriteJSON(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

// sarifInvocation is successful even for a partial review, as code scanning drops every result of one that is not.
// That the review is partial is a result of its own.
func (d *document) sarifInvocation() sarifInvocation {
	invocation, level := sarifInvocation{Successful: true}, report.Notice
	if d.Incomplete() && d.askedModel() {
		level = report.Error
	}
	if caveat := d.Caveat(); caveat != "" {
		text := sarifText(safeLine(d.Status() + ". " + caveat))
		invocation.Notifications = []sarifNotification{{level, sarifMessage{Text: text}}}
	}
	return invocation
}

func newSARIFRule(id string, isSignal bool) sarifRule {
	short, full := "Finding by "+id, "A defect that the profile "+id+" reported and a verdict confirmed, unless its message starts with Unverified. It is predicted from the source, not observed."
	if isSignal {
		short, full = "Signal from "+id, "A lead from the rule "+id+". No reviewer has confirmed it as a defect."
	}
	help := "Fix the code, or list the result's fingerprint under dismissed in .qa-orch.yaml."
	if id == requirementRule {
		short, full = "Contradicted requirement", "A verdict says that the change goes against what its task asks for."
		help = "Change the code, or the requirement."
	} else if strings.HasPrefix(id, toolName+"/") {
		short, full = "Incomplete review", "Not all of the change was looked at, so the absence of a result proves nothing."
		help = "Remove the cause that the message names, and review again."
	}
	return sarifRule{id, sarifMessage{Text: short}, sarifMessage{Text: full}, sarifMessage{Text: help}}
}

func (d *document) sarifLocation(id int, at report.Location) sarifLocation {
	at = d.onHead(at)
	location := sarifLocation{ID: id}
	// A colon in a relative path would read as the end of a scheme.
	location.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: at.Path}).EscapedPath(), ":", "%3A")
	location.Physical.Region.StartLine, location.Physical.Region.EndLine = at.StartLine, at.EndLine
	return location
}

// sarifText keeps plain text from holding what SARIF reads as a link.
func sarifText(text string) string { return strings.ReplaceAll(text, "](", "] (") }
