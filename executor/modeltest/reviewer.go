package modeltest

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Marker is the text that makes an added line a defect to [Read].
const Marker = "PLANTED"

// marked tells the candidates that Marker raised. The rest of the line follows it.
const marked = "It is marked."

// Answer is the union of a review's answer and the verifier's.
type Answer struct {
	*report.Report
	Summary   string                `json:"summary,omitempty"`
	Lookups   []string              `json:"lookups,omitempty"`
	Risk      *workflow.RiskSignals `json:"risk_signals,omitempty"`
	Decisions []review.Decision     `json:"candidate_decisions,omitempty"`
	Criteria  []review.Criterion    `json:"criterion_coverage,omitempty"`
}

func (a Answer) String() string {
	text, _ := json.Marshal(a) // Every field has a JSON form.
	return string(text)
}

// Reviewer is a script that answers every prompt with Read.
func Reviewer(request Request) Reply { return Reply{Text: Read(request.Prompt).String()} }

var (
	profileLine = lazy.Regexp("(?m)^You are the .* \\(profile `(\\w+)`\\)")
	packetLine  = lazy.Regexp(`^(?:== diff:(.+?) \((.*)\)|@@ hunk (\d+).*| *(\d+)\+\|(.*` + Marker + `.*))\n`)
)

// Read plays a reviewer who knows only the prompt. It attests the hunks that it finds there, as
// code_reviewer reports each added line that holds Marker, and as the verifier confirms everything but those that have lost it.
func Read(prompt string) Answer {
	match := profileLine().FindStringSubmatch(prompt)
	if match == nil {
		return decide(prompt)
	}
	r := &report.Report{Profile: match[1], Scope: "The whole packet."}
	var path string
	for line := range strings.Lines(prompt) {
		switch m := packetLine().FindStringSubmatch(line); {
		case m == nil:
		case m[1] != "":
			if path = m[1]; strings.Contains(m[2], "no hunks") {
				r.ReviewedPaths = append(r.ReviewedPaths, path)
			}
		case m[3] != "":
			hunk, _ := strconv.Atoi(m[3])
			r.ReviewedHunks = append(r.ReviewedHunks, report.HunkRange{First: hunk, Last: hunk})
		case r.Profile == "code_reviewer":
			number, _ := strconv.Atoi(m[4])
			planted := Candidate(path, number, m[5])
			planted.ActualBehavior = marked + m[5][strings.Index(m[5], Marker)+len(Marker):]
			r.Candidates = append(r.Candidates, planted)
		}
	}
	r.EvidenceMap = []report.EvidenceEntry{{EvidenceRef: "diff:" + path, Description: "The last changed file."}}
	return Answer{Report: r, Summary: "It changes " + path + ".", Risk: &workflow.RiskSignals{}}
}

// Candidate is a well-formed candidate on one line.
func Candidate(path string, line int, quote string) report.Candidate {
	return report.Candidate{
		ID: "F-01", Title: "Defect in " + path, Description: "A planted defect.", Confidence: "high",
		Locations:        []report.Location{{Path: path, StartLine: line, Quote: quote}},
		FailureCondition: "Any call.", FlipCondition: "The line is never run.", ExpectedBehavior: "It works.", ActualBehavior: "It fails.",
		Impact: "Wrong results.", AffectedArea: path,
	}
}

func decide(prompt string) (a Answer) {
	for _, entry := range fenced[review.Entry](prompt, "candidates") {
		d := review.Decision{
			Source: entry.Source, Verdict: review.Confirmed, Severity: review.High, Rationale: "Nothing guards it.",
			EvidenceRefs: entry.EvidenceRefs, Refutation: review.Refutation{Status: "not_refuted"},
		}
		rest, isPlanted := strings.CutPrefix(entry.ActualBehavior, marked)
		if entry.Source.Profile == workflow.Earlier && isPlanted && !strings.Contains(entry.Locations[0].Quote, Marker+rest) {
			d.Verdict, d.Rationale, d.Refutation = review.Fixed, "The mark is gone.", review.Refutation{}
		}
		a.Decisions = append(a.Decisions, d)
	}
	for _, ref := range fenced[string](prompt, "requirements to assess") {
		a.Criteria = append(a.Criteria, review.Criterion{Ref: ref, Outcome: "confirmed", Rationale: "It is met."})
	}
	return a
}

// fenced decodes the JSON values in the prompt's fence of this name.
func fenced[T any](prompt, name string) (values []T) {
	_, text, _ := strings.Cut(prompt, "\n<<<BEGIN "+name+" ")
	_, text, _ = strings.Cut(text, "\n")
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var value T
		if decoder.Decode(&value) != nil {
			return values
		}
		values = append(values, value)
	}
}
