package review

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Unrepeated returns the earlier findings that need a verdict: those that are not dismissed, and that no candidate repeats.
func Unrepeated(earlier []Finding, ledger []Entry) []Finding {
	_, unrepeated := match(earlier, ledger, repeats)
	return slices.DeleteFunc(unrepeated, func(f Finding) bool { return f.DismissedReason != "" })
}

// Repeated gives the earlier finding for which a candidate stands.
func Repeated(earlier []Finding, ledger []Entry) map[Source]Finding {
	matched, _ := match(earlier, ledger, repeats)
	return matched
}

// KeptVerdicts decides the candidates that stand for a finding which was confirmed on this very code, against this very base.
func (c *Change) KeptVerdicts(repeated map[Source]Finding, ledger []Entry) map[Source]Decision {
	kept, sources := map[Source]Decision{}, map[string]Source{}
	for _, entry := range ledger {
		if f, found := repeated[entry.Source]; found && !f.Doubted && f.Severity != "" && slices.Contains(f.JudgedOn, c.name(f)) {
			sources[f.ShortID], kept[entry.Source] = entry.Source, Decision{
				Source: entry.Source, Verdict: Confirmed, Severity: f.Severity, NextStep: f.NextStep, Impact: f.Impact, AffectedArea: f.AffectedArea,
				Rationale: "An earlier review confirmed it, and no code has changed since.", EvidenceRefs: entry.EvidenceRefs,
			}
		}
	}
	for source, d := range kept {
		if original, found := sources[repeated[source].DuplicateOf]; found && repeated[original].DuplicateOf == "" {
			d.Verdict, d.DuplicateOf = Duplicate, &original
			kept[source] = d
		}
	}
	return kept
}

// match pairs each earlier finding with the first candidate that repeats it. One candidate stands for one finding.
func match(earlier []Finding, ledger []Entry, repeats func(a, b report.Candidate) bool) (matched map[Source]Finding, unrepeated []Finding) {
	matched = map[Source]Finding{}
	free := map[string][]Entry{}
	for _, entry := range ledger {
		if len(earlier) > 0 && len(entry.Locations) > 0 {
			free[entry.Locations[0].Path] = append(free[entry.Locations[0].Path], entry)
		}
	}
	for _, finding := range earlier {
		path := finding.Locations[0].Path
		if i := slices.IndexFunc(free[path], func(entry Entry) bool { return repeats(finding.Candidate, entry.Candidate) }); i >= 0 {
			matched[free[path][i].Source] = finding
			free[path] = slices.Delete(free[path], i, i+1)
		} else {
			unrepeated = append(unrepeated, finding)
		}
	}
	return matched, unrepeated
}

// repeats wants the same title too: the verdict on another suspicion about a line says nothing of this one.
func repeats(a, b report.Candidate) bool {
	return shareALine(a.Locations[0], b.Locations[0]) && strings.EqualFold(a.Title, b.Title)
}

func (f Finding) isAt(place report.Location) bool { return shareALine(f.Locations[0], place) }

// shareALine compares the quoted lines, and not the stated range around them.
func shareALine(a, b report.Location) bool {
	end := func(l report.Location) int { return l.QuoteStart() + strings.Count(l.Quote, "\n") }
	return a.Path == b.Path && (a.Side == report.Base) == (b.Side == report.Base) && a.QuoteStart() <= end(b) && b.QuoteStart() <= end(a)
}
