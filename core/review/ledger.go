package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Entry is a candidate in the ledger.
type Entry struct {
	Source Source `json:"source"`
	report.Candidate
}

// Undecided is the note that stands for the entry in a review with no verdicts.
func (e Entry) Undecided() report.Note {
	at := e.Locations[0]
	return report.Note{Text: fmt.Sprintf("%s has no verdict: %s (%s:%d)", e.Source, e.Title, at.Path, at.StartLine), EvidenceRefs: e.EvidenceRefs}
}

// Ledger lists the candidates of all reports, in order.
func Ledger(reports []report.Report) (entries []Entry) {
	for _, r := range reports {
		for _, candidate := range r.Candidates {
			entries = append(entries, Entry{Source{r.Profile, candidate.ID}, candidate})
		}
	}
	return entries
}

// Candidates lists the candidates of all reports.
func Candidates(reports []report.Report) []report.Candidate {
	return lists.Map(Ledger(reports), func(e Entry) report.Candidate { return e.Candidate })
}

func candidatesBySource(reports []report.Report) map[Source]report.Candidate {
	candidates := map[Source]report.Candidate{}
	for _, entry := range Ledger(reports) {
		candidates[entry.Source] = entry.Candidate
	}
	return candidates
}

// Check holds the final report against the reports' candidates and the refs of the requirements.
// Pointers start at the final report.
func (f FinalReport) Check(reports []report.Report, requirements []string) (faults fault.List) {
	candidates := candidatesBySource(reports)
	verdicts := map[Source]Verdict{}
	for i, d := range f.Decisions {
		at := fault.Pointer("/candidate_decisions", i)
		candidate, known := candidates[d.Source]
		switch {
		case !known:
			faults.Add(at+"/source", "%.100s is not a candidate of this review; decide only those that were reported", d.Source)
		case verdicts[d.Source] != "":
			faults.Add(at+"/source", "%s is decided twice; keep one decision", d.Source)
		default:
			verdicts[d.Source] = d.Verdict
			d.check(candidate, at, &faults)
		}
	}
	for i, d := range f.Decisions {
		if d.Verdict == Duplicate && (d.DuplicateOf == nil || verdicts[*d.DuplicateOf] != Confirmed) {
			faults.Add(fault.Pointer("/candidate_decisions", i, "duplicate_of"), "must name a confirmed candidate by profile and candidate_id")
		}
	}
	for _, entry := range Ledger(reports) {
		if verdicts[entry.Source] == "" {
			faults.Add("/candidate_decisions", "%s (%.80s) has no decision; add one, with verdict unverified if it cannot be settled",
				entry.Source, entry.Title)
		}
	}
	checkCriteria(f.Criteria, requirements, &faults)
	return faults
}

func (d Decision) check(candidate report.Candidate, at string, faults *fault.List) {
	if status := d.Verdict.RefutationStatus(); d.Refutation.Status != "" && d.Refutation.Status != status {
		faults.Add(at+"/refutation/status", "is %s, but the verdict %s needs %s; change one of them", d.Refutation.Status, d.Verdict, status)
	}
	if len(d.EvidenceRefs) == 0 && d.Verdict != Unverified {
		faults.Add(at+"/evidence_refs", "has no ref to evidence that was shown; cite what the verdict rests on")
	}
	if sent := d.Refutation.CandidateSHA256; sent != "" && sent != digest.JSON(candidate) {
		faults.Add(at+"/refutation/candidate_sha256", "is not the candidate's digest; leave it out, and the server fills it in")
	}
	if d.DuplicateOf != nil && d.Verdict != Duplicate {
		faults.Add(at+"/duplicate_of", "is taken only with the verdict duplicate; leave it out")
	}
	if d.Verdict == Fixed && d.Source.Profile != EarlierProfile {
		faults.Add(at+"/verdict", "fixed is only for a candidate of %s; use rejected", EarlierProfile)
	}
	if d.Verdict == Confirmed && d.Severity == "" {
		faults.Add(at+"/severity", "is missing; a confirmed finding is blocker, high, medium or low")
	}
}

func checkCriteria(rows []Criterion, requirements []string, faults *fault.List) {
	seen := map[string]bool{}
	for i, row := range rows {
		at := fault.Pointer("/criterion_coverage", i)
		switch {
		case len(requirements) == 0:
			faults.Add(at+"/criterion_ref", "the review has no requirements; leave criterion_coverage out")
		case !slices.Contains(requirements, row.Ref):
			faults.Add(at+"/criterion_ref", "%.80q is not a requirement; the nearest is %q", row.Ref, fault.Nearest(row.Ref, requirements, 1)[0])
		case seen[row.Ref]:
			faults.Add(at+"/criterion_ref", "%s is assessed twice; keep one row", row.Ref)
		}
		seen[row.Ref] = true
	}
}

// Sealed fills in what each refutation derives: its defaults, and the digests of what it was about.
func (f FinalReport) Sealed(reports []report.Report, contextSHA256 string) FinalReport {
	candidates := candidatesBySource(reports)
	f.Decisions = slices.Clone(f.Decisions)
	for i, d := range f.Decisions {
		r := &f.Decisions[i].Refutation
		r.Status, r.Rationale = cmp.Or(r.Status, d.Verdict.RefutationStatus()), cmp.Or(r.Rationale, d.Rationale)
		if len(r.EvidenceRefs) == 0 {
			r.EvidenceRefs = d.EvidenceRefs
		}
		r.ContextSHA256, r.CandidateSHA256 = contextSHA256, digest.JSON(candidates[d.Source])
	}
	return f
}
