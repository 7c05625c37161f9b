package catalog

import (
	"cmp"
	"context"
	"fmt"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Validate judges a report as the profile's. The report is refused if a diagnostic has level report.Error.
// An error is a *ModuleError, ctx's, or that the set has no such profile.
func (s *Set) Validate(ctx context.Context, id string, r report.Report, files []report.File, previous []report.Report) ([]sdk.Diagnostic, error) {
	profile, err := s.Lookup(id)
	if err != nil {
		return nil, err
	}
	diagnostics, err := profile.validate(ctx, r, files, previous)
	if err != nil {
		return nil, profile.module.blame(ctx, sdk.OpValidate, err)
	}
	return diagnostics, nil
}

func (p Profile) validate(ctx context.Context, r report.Report, files []report.File, previous []report.Report) ([]sdk.Diagnostic, error) {
	diagnostics, err := p.checkCandidates(r.Candidates)
	if err != nil || p.IsRuleset() {
		return nil, err
	}
	request := sdk.Request{Op: sdk.OpValidate, Profile: p.ID, Report: &r, PreviousReports: listed(previous), Files: []report.File{}}
	for _, file := range files {
		request.Files = append(request.Files, report.File{Path: file.Path, Status: file.Status})
	}
	reply, err := p.module.call(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Error != "" {
		return nil, said(reply.Error)
	}
	for _, d := range reply.Diagnostics {
		if d.Pointer != "" && d.Pointer[0] != '/' {
			return nil, fmt.Errorf("gave the pointer %q, which does not start with a slash", d.Pointer)
		}
		diagnostics = append(diagnostics, sdk.Diagnostic{Level: cmp.Or(d.Level, report.Warning), Pointer: shorten(d.Pointer), Message: shorten(d.Message)})
	}
	return diagnostics, nil
}

// checkCandidates enforces what the profile's description promises, so that no validator has to.
func (p Profile) checkCandidates(candidates []report.Candidate) ([]sdk.Diagnostic, error) {
	switch {
	case len(candidates) == 0:
		return nil, nil
	case !p.ReportsFindings():
		return []sdk.Diagnostic{sdk.Errorf("/finding_candidates", "%s reports no findings; move these to unverified or coverage_gaps", p.ID)}, nil
	case len(p.DetailsSchema) == 0:
		return nil, nil
	}
	details, err := compileSchema(p.DetailsSchema)
	if err != nil {
		return nil, fmt.Errorf("has a bad details_schema: %w", err)
	}
	var diagnostics []sdk.Diagnostic
	for i, candidate := range candidates {
		found, err := details.check(sdk.CandidatePointer(i, "details"), candidate.Details, "follow the profile's schema for details")
		if err != nil {
			return nil, err
		}
		diagnostics = append(diagnostics, found...)
	}
	return diagnostics, nil
}
