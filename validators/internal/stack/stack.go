// Package stack holds the validator that the language and framework profiles share.
package stack

import (
	"path"
	"slices"

	"github.com/qa-orch/qa-orch/sdk"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Validator warns of each candidate that has no location in the stack's own or related files,
// which are given as globs of file names. It only warns, since the defect may still be real.
func Validator(name string, own, related []string) func(sdk.Submission) []sdk.Diagnostic {
	globs := slices.Concat(own, related)
	inStack := func(location report.Location) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			matched, err := path.Match(glob, path.Base(location.Path))
			return matched && err == nil
		})
	}
	return func(submission sdk.Submission) []sdk.Diagnostic {
		var diagnostics []sdk.Diagnostic
		for i, candidate := range submission.Report.Candidates {
			if !slices.ContainsFunc(candidate.Locations, inStack) {
				diagnostics = append(diagnostics, sdk.Warningf(sdk.CandidatePointer(i, "source_locations"),
					"no location is in a %s file; add the one that is affected, or leave the defect to code_reviewer", name))
			}
		}
		return diagnostics
	}
}
