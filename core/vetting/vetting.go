// Package vetting holds what reviewers hand in against the evidence of a review.
package vetting

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/workflow"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Vetting holds what hosts hand in against the evidence, and gathers all that it finds.
// Each method takes the JSON pointer of what it is given.
type Vetting struct {
	// Faults refuse what was handed in. Warnings do not.
	Faults, Warnings fault.List
	// Err is a failure of git or of a module, for which no report is to blame.
	Err error
	// Records are those of all that has been cited.
	Records []evidence.Record
	// Paths, if not nil, are the only changed files that a validator is told of, as for a report on one slice.
	Paths []string
	// IsStored is set for text that was masked when it was taken, perhaps otherwise than now, and is only checked again.
	IsStored bool

	material *material.Material
	change   *evidence.Change
	cites    *material.Citations
	// cited holds the secrets of each unchanged file that was cited.
	cited map[string][]string
}

// New starts a vetting. A repository that is gone is one failure, not a fault of each citation.
func New(m *material.Material) *Vetting { return &Vetting{material: m, cited: map[string][]string{}} }

func (v *Vetting) hasEvidence(ctx context.Context) bool {
	if v.Err == nil {
		v.cites, v.Err = v.material.Citations(ctx)
	}
	if v.Err == nil && v.material.Handle != nil {
		v.change, v.Err = v.material.Change(ctx)
	}
	return v.Err == nil
}

// note files an error as the host's fault or as a failure, and says whether there was none.
func (v *Vetting) note(at string, err error) bool {
	if errors.Is(err, fault.ErrBad) {
		v.Faults.Add(at, "%v", err)
	} else if v.Err == nil {
		v.Err = err
	}
	return err == nil
}

// Report checks a report's quotes and citations, and returns it with its locations
// anchored, its derived fields filled in and its secrets masked.
func (v *Vetting) Report(ctx context.Context, at string, r report.Report) report.Report {
	m := v.material
	rules := ""
	if len(m.Context.Rules) > 0 {
		rules = digest.JSON(m.Context.Rules)
	}
	if r.RulesSHA256 != "" && r.RulesSHA256 != rules {
		v.Faults.Add(at+"/review_rules_sha256", "is not the digest of this review's rules; leave it out, and the server fills it in")
	}
	r.RulesSHA256 = rules
	unchanged := lists.Set(r.ReviewedPaths)
	for _, path := range m.Context.ChangedFiles {
		delete(unchanged, path)
	}
	for i, path := range r.ReviewedPaths {
		if unchanged[path] {
			v.Faults.Add(fault.Pointer(at, "reviewed_changed_paths", i), "%.200q is not a changed path; leave it out", path)
		}
	}
	r.Candidates = slices.Clone(r.Candidates)
	for i := range r.Candidates {
		v.candidate(ctx, fault.Pointer(at, "finding_candidates", i), &r.Candidates[i])
	}
	for i, entry := range r.EvidenceMap {
		v.cite(ctx, fault.Pointer(at, "evidence_map", i, "evidence_ref"), entry.EvidenceRef)
	}
	v.notes(ctx, at+"/coverage_gaps", r.CoverageGaps)
	v.notes(ctx, at+"/unverified", r.Unverified)
	return masked(ctx, v, r)
}

// Validate has the profile's own validator judge a report that Report returned.
func (v *Vetting) Validate(ctx context.Context, at string, r report.Report, previous []report.Report) {
	if r.Profile == workflow.Host || v.Err != nil {
		return
	}
	set, err := v.material.Profiles()
	if err != nil {
		v.Err = err
		return
	}
	if slices.Contains(v.material.Terms.Observers, r.Profile) {
		r.Candidates = nil // The workflow refuses them.
	}
	diagnostics, err := set.Validate(ctx, r.Profile, r, v.files(), previous)
	v.note(at, err)
	for _, d := range diagnostics {
		if d.Level == report.Error {
			v.Faults.Add(at+d.Pointer, "%s", d.Message)
		} else {
			v.Warnings.Add(at+d.Pointer, "%s", d.Message)
		}
	}
}

func (v *Vetting) files() []report.File {
	files, wanted := []report.File{}, lists.Set(v.Paths)
	for _, file := range v.material.Files {
		if v.Paths == nil || wanted[file.Path] {
			files = append(files, report.File{Path: file.Path, Status: file.Status})
		}
	}
	return files
}

// FinalReport checks a final report's citations, and returns it with its secrets masked.
// FinalReport.Check holds it against the ledger.
func (v *Vetting) FinalReport(ctx context.Context, at string, f review.FinalReport) review.FinalReport {
	for i, d := range f.Decisions {
		v.Refs(ctx, fault.Pointer(at, "candidate_decisions", i, "evidence_refs"), d.EvidenceRefs)
		v.Refs(ctx, fault.Pointer(at, "candidate_decisions", i, "refutation", "evidence_refs"), d.Refutation.EvidenceRefs)
	}
	f.Criteria = slices.Clone(f.Criteria)
	for i, row := range f.Criteria {
		if ref := "req:" + row.Ref; slices.Contains(v.material.Terms.Requirements, ref) {
			f.Criteria[i].Ref = ref
		}
		v.Refs(ctx, fault.Pointer(at, "criterion_coverage", i, "evidence_refs"), row.EvidenceRefs)
	}
	v.notes(ctx, at+"/coverage_gaps", f.CoverageGaps)
	v.notes(ctx, at+"/unverified", f.Unverified)
	return masked(ctx, v, f)
}

// Refs checks a list of citations, and says whether one of them is the diff.
func (v *Vetting) Refs(ctx context.Context, at string, refs []string) (citesDiff bool) {
	for i, ref := range refs {
		citesDiff = v.cite(ctx, fault.Pointer(at, i), ref).Kind == evidence.DiffRecord || citesDiff
	}
	return citesDiff
}

func (v *Vetting) notes(ctx context.Context, at string, notes []report.Note) {
	for i, note := range notes {
		v.Refs(ctx, fault.Pointer(at, i, "evidence_refs"), note.EvidenceRefs)
	}
}

func (v *Vetting) cite(ctx context.Context, at, ref string) evidence.Record {
	if !v.hasEvidence(ctx) {
		return evidence.Record{}
	}
	if v.material.Handle != nil && !v.IsStored && slices.Contains([]string{"search", "def", "uses", "files"}, strings.Split(ref, ":")[0]) {
		if strings.HasPrefix(ref, searchRef) {
			ref = v.Echoes(ctx).Mask(ref)
		}
		ref = secret.Mask(ref) // The registry must hold it as the masked report does.
	}
	record, _, err := v.cites.Resolve(ctx, ref)
	if name, isDef := strings.CutPrefix(ref, "def:"); isDef && err == nil && v.material.Handle != nil && !v.IsStored {
		err = v.requireFound(ctx, name)
	}
	if v.note(at, err) && v.material.Handle != nil {
		v.Records = append(v.Records, record)
	}
	return record
}

// requireFound refuses a def: that shows nothing, which would pass for the citation of a definition.
func (v *Vetting) requireFound(ctx context.Context, name string) error {
	reader, err := v.material.Lookups(ctx)
	if err != nil {
		return err
	}
	answer, err := reader.Read(ctx, lookup.Request{Ref: "def:" + name, Bytes: lookup.MinBytes})
	if err == nil && !answer.Holds("def:"+name) {
		return fault.Errorf("%.200q is neither defined nor used at the head; mend the name, or cite search:%.200[1]s to show that it is absent", name)
	}
	return err
}

// Advance returns the call with its reports anchored.
func (v *Vetting) Advance(ctx context.Context, call workflow.Advance, state workflow.State) workflow.Advance {
	call.Reports, call.StopReason = slices.Clone(call.Reports), masked(ctx, v, call.StopReason)
	for i, r := range call.Reports {
		if !state.Expects(r.Profile) || workflow.Size(r) > workflow.MaxReportBytes {
			continue // The workflow refuses it.
		}
		at := fault.Pointer("/profile_reports", i)
		call.Reports[i] = v.Report(ctx, at, r)
		v.Validate(ctx, at, call.Reports[i], state.EarlierReports())
	}
	if call.Risk != nil && state.Bound() {
		v.Refs(ctx, "/risk_signals/evidence_refs", call.Risk.EvidenceRefs)
		call.Risk = masked(ctx, v, call.Risk)
	}
	return call
}
