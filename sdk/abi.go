package sdk

import (
	"encoding/json"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// ABI is the latest version of the protocol between the host and a module. The host speaks the earlier ones too.
const ABI = 2

// Credential is the Language of a credential file, such as .env. A module is told its path, and never its text.
// Check is told of one that the change adds, and CheckChange of each.
const Credential = "credential"

// Excluded is the Language of any other file whose text is not served, such as a lockfile. Only CheckChange is told of one.
const Excluded = "excluded"

// Op names what the host asks of a module.
type Op string

// The operations of a module.
const (
	OpDescribe Op = "describe"
	OpValidate Op = "validate"
	OpCheck    Op = "check"
)

// Request is what a module reads from stdin.
type Request struct {
	ABI int `json:"abi"`
	Op  Op  `json:"op"`

	// For OpValidate.
	Profile         string          `json:"profile,omitempty"`
	Report          *report.Report  `json:"report,omitempty"`
	PreviousReports []report.Report `json:"previous_reports,omitzero"`

	// For OpCheck. The host has matched the globs: each of these applies to each of the files.
	Profiles []string      `json:"profiles,omitempty"`
	Rules    []report.Rule `json:"rules,omitzero"`

	// Settings are the repository's, by profile id. They fit each profile's SettingsSchema.
	Settings map[string]json.RawMessage `json:"settings,omitempty"`
	// Lookups answer all that the module has asked for these files.
	Lookups []Answer `json:"lookups,omitempty"`

	// Files holds only paths and statuses for OpValidate.
	Files []report.File `json:"files,omitzero"`

	// Sizes are those of the texts that follow the JSON as they are. Encode and ReadRequest take care of them.
	Sizes []int `json:"sizes,omitempty"`
}

// Answer is the host's reply to one ref.
type Answer struct {
	Ref string `json:"ref"`
	// Text is the file for head:, base: and their trees, the code for parse:, and otherwise what a reviewer would be shown.
	Text string `json:"text"`
	// Tree is for package tree to read.
	Tree string `json:"tree"`
	// Places are the first 500 results of def:, uses:, outline: and files:, and the first 100 of search:.
	Places []Place `json:"places,omitempty"`
	// Total counts the places that exist, which can be more than those that are listed.
	Total int `json:"total,omitempty"`
	// Error says why there is no answer. A search that finds nothing is no error.
	Error string `json:"error,omitempty"`
}

// Place is a file, or lines of it, at the head.
type Place struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
	// Name is the declaration that is, or holds, the place.
	Name string `json:"name,omitempty"`
	// Kind is a definition's, such as "function", or a use's: "write", "call", "read" or "import".
	Kind string `json:"kind,omitempty"`
}

// Description is what a module says about one of its profiles.
type Description struct {
	ID          string `json:"id"`
	Version     string `json:"version"`
	DisplayName string `json:"display_name"`
	Focus       string `json:"focus"`
	Checklist   string `json:"checklist"`
	// Paths are the .gitignore-style globs of the files that the profile checks. None means all.
	Paths []string `json:"paths,omitempty"`
	// MayReportFindings is true when absent.
	MayReportFindings *bool `json:"may_report_findings,omitempty"`
	// DetailsSchema is a JSON Schema for the details of the profile's candidates.
	DetailsSchema json.RawMessage `json:"details_schema,omitempty"`
	// WantsSource asks for each changed file's whole text beside its hunks.
	WantsSource bool `json:"wants_source,omitempty"`
	// WantsChange asks for all matching files in one request. A Profile with CheckChange has it.
	WantsChange bool `json:"wants_change,omitempty"`
	// SettingsSchema is a JSON Schema for the profile's settings in .qa-orch.yaml. Without one, it takes none.
	SettingsSchema json.RawMessage `json:"settings_schema,omitempty"`
}

// ReportsFindings says whether the profile's reports may hold candidates.
func (d Description) ReportsFindings() bool {
	return d.MayReportFindings == nil || *d.MayReportFindings
}

// Diagnostic is a validator's remark on a report. An error refuses the report.
type Diagnostic struct {
	Level report.Level `json:"level,omitempty" enum:"error,warning"`
	// Pointer is a JSON pointer into the report, such as /finding_candidates/0/details.
	Pointer string `json:"pointer,omitempty"`
	Message string `json:"message"`
}

// DescribeReply answers OpDescribe.
type DescribeReply struct {
	ABI      int           `json:"abi"`
	Profiles []Description `json:"profiles"`
}

// ValidateReply answers OpValidate.
type ValidateReply struct {
	Diagnostics []Diagnostic `json:"diagnostics" schema:"optional"`
}

// CheckReply answers OpCheck.
type CheckReply struct {
	Signals []report.Signal `json:"signals" schema:"optional"`
	// Lookups are the refs that the module needs. The host calls again with their answers.
	Lookups []string `json:"lookups,omitempty"`
	// Again are the paths of the files that this further call is for. None means all.
	Again []string `json:"again,omitempty"`
	// Error says what could not be checked. The signals still count, and the review is partial.
	Error string `json:"error,omitempty"`
}
