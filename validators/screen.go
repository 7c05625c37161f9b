package validators

import (
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators/internal/checks"
)

// Screen runs the checks for secrets and conflict markers on a file of which only those markers are left.
// It runs outside the sandbox, so that no module learns anything of an excluded file.
func Screen(file report.File) []report.Signal { return checks.Screen(file) }
