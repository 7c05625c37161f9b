package sdk

import (
	"encoding/json"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// ABI is the version of the protocol between the host and a module.
const ABI = 1

// Credential is the Language of a credential file, such as .env. A module is told its path, and never its text.
const Credential = "credential"

// Op names what the host asks of a module.
type Op string

// The operations of a module.
const (
	OpDescribe Op = "describe"
	OpValidate Op = "validate"
	OpCheck    Op = "check"
)

// Request is the one JSON value that a module reads from stdin.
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

	// Files holds only paths and statuses for OpValidate.
	Files []report.File `json:"files,omitzero"`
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
}
