package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// item is a finding, a signal or a rejected candidate, in the one shape that the formats print.
type item struct {
	// Grade is a finding's severity, a signal's level or a candidate's verdict.
	Grade string
	Level report.Level
	// Rule is a signal's rule, or the profile behind anything else.
	Rule        string
	IsSignal    bool
	Title       string
	Description string
	Locations   []report.Location
	Facts       []fact
	Fingerprint string
	// Label compares a finding with an earlier review: new, open or resolved.
	Label string
	// Dismissal is the repository's reason for waiving the item.
	Dismissal string
}

// fact is a labelled statement.
type fact struct{ Name, Text string }

// known drops the facts that have no text.
func known(facts ...fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" })
}

// At is the main location.
func (i item) At() report.Location {
	if len(i.Locations) == 0 {
		return report.Location{}
	}
	return i.Locations[0]
}

// Open lists what needs attention: the findings and then the signals, the most serious first.
func (d *document) Open() []item { return append(d.findings(d.Findings), d.signals(d.Signals)...) }

// Dismissed lists what the repository waived.
func (d *document) Dismissed() []item {
	return append(d.findings(d.DismissedFindings), d.signals(d.DismissedSignals)...)
}

func (d *document) findings(findings []review.Finding) []item {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b review.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	items := make([]item, len(findings))
	for i, f := range findings {
		items[i] = item{
			Grade: string(f.Severity), Level: levelOf(f.Severity), Rule: "finding",
			Title: f.Title, Description: f.Description, Locations: f.Locations, Facts: findingFacts(f),
			Fingerprint: f.Fingerprint, Label: f.Label, Dismissal: f.DismissedReason,
		}
		if len(f.Sources) > 0 {
			items[i].Rule = f.Sources[0].Profile
		}
	}
	return items
}

func levelOf(severity review.Severity) report.Level {
	switch severity {
	case review.Blocker, review.High:
		return report.Error
	case review.Medium:
		return report.Warning
	default:
		return report.Notice
	}
}

func findingFacts(f review.Finding) []fact {
	facts := []fact{
		{"Trigger", f.FailureCondition},
		{"Expected", f.ExpectedBehavior},
		{"Predicted", f.ActualBehavior},
		{"Impact", f.Impact},
		{"Area", f.AffectedArea},
	}
	facts = append(facts, detailFacts(f.Details)...)
	reported := join(", ", f.Sources, review.Source.String) + ", with " + f.Confidence + " confidence"
	if f.Origin == report.PreExisting {
		reported += "; older than this change"
	}
	return known(append(facts,
		fact{"Wrong if", f.FlipCondition},
		fact{"Not checked", f.VerificationGap},
		fact{"Next step", f.NextStep},
		fact{"Reported by", reported},
	)...)
}

// detailFacts lists a profile's own fields, such as a CWE.
func detailFacts(details json.RawMessage) []fact {
	var fields map[string]json.RawMessage
	if json.Unmarshal(details, &fields) != nil {
		return nil
	}
	var facts []fact
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if json.Unmarshal(fields[name], &text) != nil {
			text = oneLine(string(fields[name]))
		}
		facts = append(facts, fact{capital(words(name)), text})
	}
	return facts
}

func (d *document) signals(signals []review.Signal) []item {
	items := make([]item, len(signals))
	for i, s := range signals {
		level := cmp.Or(s.Level, report.Warning)
		items[i] = item{
			Grade: string(level), Level: level, Rule: s.RuleID, IsSignal: true, Title: s.Message,
			Locations:   []report.Location{{Path: s.Path, StartLine: s.Line, Side: s.Side}},
			Fingerprint: s.Fingerprint, Dismissal: s.DismissedReason,
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.Level.Rank() - a.Level.Rank() })
	return items
}

// Unconfirmed lists the candidates that became no finding, each with the reason.
func (d *document) Unconfirmed() []item {
	decisions := make(map[review.Source]review.Decision, len(d.Decisions))
	for _, decision := range d.Decisions {
		decisions[decision.Source] = decision
	}
	var items []item
	for _, c := range review.Ledger(d.Reports) {
		decision := decisions[c.Source]
		if decision.Verdict == review.Confirmed || decision.Verdict == review.Duplicate {
			continue
		}
		facts := []fact{{"Reason", decision.Rationale}}
		if decision.Refutation.Rationale != decision.Rationale {
			facts = append(facts, fact{"Refutation", decision.Refutation.Rationale})
		}
		items = append(items, item{
			Grade: cmp.Or(string(decision.Verdict), "undecided"), Rule: c.Source.String(),
			Title: c.Title, Description: c.Description, Locations: c.Locations, Facts: known(facts...),
		})
	}
	return items
}

// place writes a location as editors read it.
func place(at report.Location) string {
	text := at.Path
	if at.StartLine > 0 {
		text += fmt.Sprint(":", at.StartLine)
	}
	if at.LastLine() > at.StartLine {
		text += fmt.Sprint("-", at.LastLine())
	}
	if at.Side == report.Base {
		text += " (before the change)"
	}
	return text
}

func quotedLines(quote string) []string {
	var lines []string
	for line := range strings.Lines(quote) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}
