// Package codeexplorer is the code_explorer profile, which maps a change for the reviewers who follow.
package codeexplorer

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
)

//go:embed checklist.md
var checklist string

// Profile returns the Evidence Investigator.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:                "code_explorer",
			Version:           "1.0.0",
			DisplayName:       "Evidence Investigator",
			Focus:             "Call paths and dependencies of the changed code",
			Checklist:         checklist,
			MayReportFindings: new(false),
		},
		Validate: requireEvidenceMap,
	}
}

func requireEvidenceMap(submission sdk.Submission) []sdk.Diagnostic {
	if len(submission.Report.EvidenceMap) > 0 {
		return nil
	}
	return []sdk.Diagnostic{sdk.Errorf("/evidence_map",
		"code_explorer must map its evidence; add at least one {evidence_ref, description}, such as the changed code or a caller of it")}
}
