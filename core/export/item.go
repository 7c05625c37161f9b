package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// item is a finding, a signal, a contradicted requirement or a rejected candidate, in the one shape that the formats print.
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
	// ShortID starts the fingerprint.
	ShortID string
	// Label compares a finding with an earlier review: new, open or resolved.
	Label string
	// Dismissal is the repository's reason for waiving the item.
	Dismissal string
	// Mended says what mended a resolved finding whose code still stands, and Retested what came of its test.
	Mended, Retested string
	// Fix is the suggested one.
	Fix []report.Edit
	// Proof is the status of a finding's proof, and Listings its suggested fix and its test.
	Proof    review.ProofStatus
	Listings []listing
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

// asides follow the title: how it compares with an earlier review, and how its proof ended.
func (i item) asides() (text string) {
	if i.Label != "" {
		text += " (" + i.Label + ")"
	}
	if i.Proof != "" {
		text += " (" + words(string(i.Proof)) + ")"
	}
	return text
}

// Open lists what needs attention: the findings, the doubts and then the signals, each the most serious first.
func (d *document) Open() []item { return append(d.findings(d.Review.Open()), d.signals(d.Signals)...) }

// dismissed lists what the repository waived.
func (d *document) dismissed() []item {
	return append(d.findings(d.DismissedFindings), d.signals(d.DismissedSignals)...)
}

func (d *document) findings(findings []review.Finding) []item {
	rank := func(f review.Finding) int {
		if f.Doubted {
			return 0
		}
		return f.Severity.Rank()
	}
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b review.Finding) int { return rank(b) - rank(a) })
	items := make([]item, len(findings))
	for i, f := range findings {
		items[i] = item{
			Grade: string(f.Severity), Level: levelOf(f.Severity), Rule: "finding",
			Title: f.Title, Description: f.Description, Locations: f.Locations, Facts: append(d.standing(f), findingFacts(f)...),
			Fingerprint: f.Fingerprint, ShortID: review.ShortID(f.Fingerprint), Label: f.Label, Dismissal: f.DismissedReason,
			Mended: f.FixedBecause, Retested: Retested(f),
		}
		items[i].addRemedies(f)
		if len(f.Sources) > 0 {
			items[i].Rule = f.Sources[0].Profile
		}
		if f.Doubted {
			items[i].Grade, items[i].Level = string(review.Unverified), report.Notice
		}
	}
	return items
}

// standing says what sets a finding apart from one that this review confirmed, and what else was taken for the same defect.
func (d *document) standing(f review.Finding) []fact {
	switch {
	case f.Doubted:
		reason := "It has no verdict."
		if len(f.Sources) > 0 && f.Label != "open" {
			reason = cmp.Or(d.decisions[f.Sources[0]].Rationale, reason)
		} else if f.Label == "open" {
			reason = "Neither this review nor the earlier one could settle it."
		}
		return known(fact{"Unverified", reason}, fact{"If real", string(f.Severity)})
	case f.Untested:
		return []fact{{"Still open", "It may be mended, but its test has given no result since. Review again with --prove, or dismiss it."}}
	case slices.ContainsFunc(d.Unsettled, func(other review.Finding) bool { return other.Fingerprint == f.Fingerprint }):
		return []fact{{"Still open", "The earlier review confirmed it, and this one has not settled it."}}
	}
	var others []fact
	wasShown := func(earlier review.Finding) bool { return earlier.ShortID == f.ShortID && earlier.WasReproduced() }
	if f.Label == "open" && f.Proof != nil && f.Proof.Status == review.NotReproduced && slices.ContainsFunc(d.Earlier, wasShown) {
		others = []fact{{"Still open", "The test that reproduced it now passes, but the verifier confirmed it on the new code. If it is mended, dismiss it."}}
	}
	for _, source := range f.Sources[min(1, len(f.Sources)):] {
		if title := d.titles[source]; title != f.Title && d.decisions[source].Verdict == review.Confirmed {
			others = append(others, fact{"Also", title})
		}
	}
	return others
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
	reported := plaintext.Join(", ", f.Sources, review.Source.String)
	if f.Confidence != "" {
		reported += ", with " + f.Confidence + " confidence"
	}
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
			text = plaintext.OneLine(string(fields[name]))
		}
		facts = append(facts, fact{capital(words(name)), text})
	}
	return facts
}

func (d *document) signals(signals []review.RecordedSignal) []item {
	items := make([]item, len(signals))
	for i, s := range signals {
		level := cmp.Or(s.Level, report.Warning)
		items[i] = item{
			Grade: string(level), Level: level, Rule: s.RuleID, IsSignal: true, Title: s.Message,
			Locations:   []report.Location{{Path: s.Path, StartLine: s.Line, EndLine: s.EndLine, Side: s.Side}},
			Fingerprint: s.Fingerprint, ShortID: review.ShortID(s.Fingerprint), Dismissal: s.DismissedReason, Fix: s.Fix,
		}
		items[i].listFix()
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.Level.Rank() - a.Level.Rank() })
	return items
}

// rejected lists the candidates that were refuted, each with the reason.
func (d *document) rejected() []item {
	var items []item
	for _, c := range review.Ledger(d.Reports) {
		decision := d.decisions[c.Source]
		if decision.Verdict != review.Rejected {
			continue
		}
		facts := []fact{{"Reason", decision.Rationale}}
		if decision.Refutation.Rationale != decision.Rationale {
			facts = append(facts, fact{"Refutation", decision.Refutation.Rationale})
		}
		items = append(items, item{
			Grade: string(decision.Verdict), Rule: c.Source.String(),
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

// fixAsDiff is each edit's place, with the lines that it removes and adds.
func fixAsDiff(fix []report.Edit) (lines []string) {
	for _, edit := range fix {
		lines = append(lines, "@@ "+place(report.Location{Path: edit.Path, StartLine: edit.StartLine, EndLine: edit.EndLine}))
		for _, line := range quotedLines(edit.Original) {
			lines = append(lines, "-"+line)
		}
		for _, line := range quotedLines(edit.Text) {
			lines = append(lines, "+"+line)
		}
	}
	return lines
}

func quotedLines(quote string) []string {
	var lines []string
	for line := range strings.Lines(quote) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func (i item) noun() string {
	if i.IsSignal {
		return "signal"
	}
	return "finding"
}
