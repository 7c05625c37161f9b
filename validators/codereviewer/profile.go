// Package codereviewer is the code_reviewer profile, which looks for wrong logic in any language.
package codereviewer

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/checks"
)

//go:embed checklist.md
var checklist string

// Profile returns the Code Reviewer.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "code_reviewer",
			Version:     "1.0.0",
			DisplayName: "Code Reviewer",
			Focus:       "Logic errors and broken contracts",
			Checklist:   checklist,
		},
		// This profile sees every file, so one pass here serves the checks of all.
		Check: checks.File,
	}
}
