package review

import (
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/sdk/report"
)

func candidateAt(id string, line int, quote string) report.Candidate {
	return report.Candidate{ID: id, Title: id, Impact: "i", AffectedArea: "a", Locations: []report.Location{{Path: "a.go", StartLine: line, Quote: quote}}}
}

var twoCandidates = []report.Report{{Profile: "p", Candidates: []report.Candidate{candidateAt("F-01", 9, "x"), candidateAt("F-02", 3, "x")}}}

func confirm(id string, severity Severity) Decision {
	return Decision{Source: Source{"p", id}, Verdict: Confirmed, Severity: severity, EvidenceRefs: []string{"e"}, Refutation: Refutation{Status: "not_refuted"}}
}

func TestTheLedgerRefusesUnsoundDecisions(t *testing.T) {
	for want, spoil := range map[string]func(*FinalReport){
		"":                            func(*FinalReport) {},
		"p/F-02 (F-02) has no":        func(f *FinalReport) { f.Decisions = f.Decisions[:1] },
		"decided twice":               func(f *FinalReport) { f.Decisions = append(f.Decisions, f.Decisions[0]) },
		"p/F-03 is not a candidate":   func(f *FinalReport) { f.Decisions = append(f.Decisions, confirm("F-03", Low)) },
		"rejected needs refuted":      func(f *FinalReport) { f.Decisions[0].Verdict = Rejected },
		"/0/severity":                 func(f *FinalReport) { f.Decisions[0].Severity = "" },
		"/0/evidence_refs":            func(f *FinalReport) { f.Decisions[0].EvidenceRefs = nil },
		"/candidate_sha256":           func(f *FinalReport) { f.Decisions[0].Refutation.CandidateSHA256 = "00" },
		`the nearest is "req:SHOP-1"`: func(f *FinalReport) { f.Criteria = []Criterion{{Ref: "SHOP-1"}} },
		"fixed is only for":           func(f *FinalReport) { f.Decisions[0].Verdict, f.Decisions[0].Refutation.Status = Fixed, "refuted" },
		"must name a confirmed": func(f *FinalReport) {
			f.Decisions[0].Verdict, f.Decisions[0].DuplicateOf = Duplicate, &f.Decisions[0].Source
		},
	} {
		final := FinalReport{Decisions: []Decision{confirm("F-01", Low), confirm("F-02", Low)}}.Sealed(twoCandidates, "c")
		spoil(&final)
		err := final.Check(twoCandidates, []string{"req:SHOP-1"}).Err()
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
