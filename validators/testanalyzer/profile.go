// Package testanalyzer is the pr_test_analyzer profile, which finds what the tests would miss.
package testanalyzer

import (
	_ "embed" // for the checklist
	"fmt"

	"github.com/qa-orch/qa-orch/sdk"
)

//go:embed checklist.md
var checklist string

// Profile returns the Test Analyzer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:                "pr_test_analyzer",
			Version:           "1.0.0",
			DisplayName:       "Test Analyzer",
			Focus:             "Missing tests and weak assertions",
			Checklist:         checklist,
			MayReportFindings: new(false),
		},
		Validate: requireEvidenceForGaps,
	}
}

func requireEvidenceForGaps(submission sdk.Submission) []sdk.Diagnostic {
	var diagnostics []sdk.Diagnostic
	for i, gap := range submission.Report.CoverageGaps {
		if len(gap.EvidenceRefs) == 0 {
			diagnostics = append(diagnostics, sdk.Errorf(fmt.Sprintf("/coverage_gaps/%d/evidence_refs", i),
				"a test gap needs evidence; cite the untested code or the weak test, or move the note to unverified"))
		}
	}
	return diagnostics
}
