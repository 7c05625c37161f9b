package sdk

import (
	"fmt"
	"slices"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Profile is one specialist reviewer.
type Profile struct {
	Description
	// Validate, if set, judges a reviewer's report. The host has already checked the report's
	// shape, its quotes and the DetailsSchema.
	Validate func(Submission) []Diagnostic
	// CheckFile, if set, looks for leads in one changed file that matches Paths. A signal with no Path
	// is given the file's. An error makes the review partial.
	CheckFile func(*Call, report.File) ([]report.Signal, error)
	// CheckChange, if set, is given all those files together, and the Excluded ones after them. Its signals need a Path,
	// which SignalAt and the lines of Added and Removed give.
	CheckChange func(*Call, []report.File) ([]report.Signal, error)
	// Check is CheckFile for a check that needs only the file and the repository's rules for it.
	Check func(file report.File, rules []report.Rule) []report.Signal
}

// Submission is a report, with what its validator may compare it to.
type Submission struct {
	Report report.Report
	// Files are the changed files, with only their paths and statuses.
	Files []report.File
	// Previous are the reports of earlier groups.
	Previous []report.Report
}

// Errorf makes a diagnostic that refuses the report. The message should say how to fix it.
func Errorf(pointer, format string, args ...any) Diagnostic {
	return Diagnostic{report.Error, pointer, fmt.Sprintf(format, args...)}
}

// Warningf makes a diagnostic that lets the report pass.
func Warningf(pointer, format string, args ...any) Diagnostic {
	return Diagnostic{report.Warning, pointer, fmt.Sprintf(format, args...)}
}

// CandidatePointer is the JSON pointer of a field, such as "details/cwe", in a report's candidate.
// With no field it points at the whole candidate.
func CandidatePointer(index int, field string) string {
	if field != "" {
		field = "/" + field
	}
	return fmt.Sprintf("/finding_candidates/%d%s", index, field)
}

// Module is the profiles of one .wasm file. Its methods are the ABI's operations, run natively.
type Module []Profile

// Describe returns what the profiles say about themselves.
func (m Module) Describe() []Description {
	descriptions := make([]Description, len(m))
	for i, profile := range m {
		descriptions[i] = profile.Description
		descriptions[i].WantsChange = profile.CheckChange != nil
	}
	return descriptions
}

// Check runs every profile's checks, with no settings and no look-ups. Matching Paths is left to the host.
func (m Module) Check(files []report.File, rules []report.Rule) []report.Signal {
	return m.check(Request{Files: files, Rules: rules}).Signals
}

// Validate runs the validator of the profile that the report names.
func (m Module) Validate(submission Submission) []Diagnostic {
	diagnostics := []Diagnostic{}
	for _, profile := range m {
		if profile.ID == submission.Report.Profile && profile.Validate != nil {
			diagnostics = append(diagnostics, profile.Validate(submission)...)
		}
	}
	return diagnostics
}

func (m Module) only(ids ...string) (Module, error) {
	var chosen Module
	for _, id := range ids {
		i := slices.IndexFunc(m, func(p Profile) bool { return p.ID == id })
		if i < 0 {
			return nil, fmt.Errorf("this module has no profile %q", id)
		}
		chosen = append(chosen, m[i])
	}
	return chosen, nil
}
