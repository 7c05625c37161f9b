package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Findings derives the findings from the decisions, the most severe first.
func Findings(reports []report.Report, decisions []Decision) []Finding {
	candidates := candidatesBySource(reports)
	duplicates := map[Source][]Source{}
	for _, d := range decisions {
		if d.Verdict == Duplicate && d.DuplicateOf != nil {
			duplicates[*d.DuplicateOf] = append(duplicates[*d.DuplicateOf], d.Source)
		}
	}
	findings := []Finding{}
	for _, d := range decisions {
		if candidate := candidates[d.Source]; d.Verdict == Confirmed && len(candidate.Locations) > 0 {
			candidate.Impact = cmp.Or(d.Impact, candidate.Impact)
			candidate.AffectedArea = cmp.Or(d.AffectedArea, candidate.AffectedArea)
			findings = append(findings, Finding{
				Candidate: candidate, Severity: d.Severity, NextStep: d.NextStep,
				Sources: append([]Source{d.Source}, duplicates[d.Source]...),
			})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		first, second := a.Locations[0], b.Locations[0]
		return cmp.Or(cmp.Compare(first.Path, second.Path), cmp.Compare(first.StartLine, second.StartLine))
	})
	seen := Occurrences{}
	for i, finding := range findings {
		findings[i].Fingerprint = seen.Distinguish(Fingerprint(finding.Candidate))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return findings
}

// Fingerprint identifies a candidate by the file and the code of its first location.
// Where a host declared the evidence and quoted nothing, the lines stand in for the code.
func Fingerprint(c report.Candidate) string {
	if len(c.Locations) == 0 {
		return ""
	}
	at := c.Locations[0]
	return CodeFingerprint("finding", at.Path, cmp.Or(at.Quote, fmt.Sprint(at.StartLine, at.LastLine())))
}

// Unrepeated returns the findings on whose code the ledger has no entry. One entry answers for one finding.
func Unrepeated(findings []Finding, ledger []Entry) []Finding {
	repeats := map[string]int{}
	for _, entry := range ledger {
		repeats[Fingerprint(entry.Candidate)]++
	}
	return slices.DeleteFunc(slices.Clone(findings), func(finding Finding) bool {
		fingerprint := Fingerprint(finding.Candidate)
		repeats[fingerprint]--
		return repeats[fingerprint] >= 0
	})
}

// CodeFingerprint digests a kind of remark on some code in a file, whatever the code's line or layout.
func CodeFingerprint(kind, path, code string) string {
	return digest.Bytes(kind + "\x00" + path + "\x00" + strings.Join(strings.Fields(code), " "))
}

// Occurrences keeps equal fingerprints apart, so that dismissing one remark never hides another.
type Occurrences map[string]int

// Distinguish returns the fingerprint itself the first time, and a new one for each repeat.
func (o Occurrences) Distinguish(fingerprint string) string {
	if o[fingerprint]++; o[fingerprint] == 1 {
		return fingerprint
	}
	return digest.Bytes(fmt.Sprint(fingerprint, o[fingerprint]))
}
