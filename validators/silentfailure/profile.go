// Package silentfailure is the silent_failure_hunter profile, which follows errors until someone sees them.
package silentfailure

import (
	_ "embed" // for the checklist

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/validators/internal/details"
)

//go:embed checklist.md
var checklist string

// Profile returns the Silent Failure Hunter.
func Profile() sdk.Profile {
	return sdk.Profile{
		Description: sdk.Description{
			ID:            "silent_failure_hunter",
			Version:       "1.0.0",
			DisplayName:   "Silent Failure Hunter",
			Focus:         "Swallowed errors and misleading fallbacks",
			Checklist:     checklist,
			DetailsSchema: fields.Schema(),
		},
		Validate: fields.Validate,
	}
}

var fields = details.Fields{
	{Name: "hidden_failure", Holds: "the failure that nobody gets to see"},
}
