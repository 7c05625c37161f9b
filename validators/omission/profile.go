// Package omission is the omission_auditor profile, which looks for what earlier reports missed.
package omission

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
)

//go:embed checklist.md
var checklist string

// Profile returns the Omission Auditor.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:          "omission_auditor",
			Version:     "1.0.0",
			DisplayName: "Omission Auditor",
			Focus:       "What the earlier reports missed",
			Checklist:   checklist,
		},
		Validate: refuseRepeats,
	}
}
