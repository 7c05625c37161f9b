package evidence

import (
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Context binds a review to the evidence that it was given.
type Context struct {
	// Repository never holds credentials.
	Repository string `json:"repository"`
	BaseSHA    string `json:"base_sha"`
	HeadSHA    string `json:"head_sha"`
	DiffSHA256 string `json:"diff_sha256"`
	// SettingsSHA is the commit whose settings were obeyed, where that is not the base.
	SettingsSHA string `json:"settings_sha,omitempty" schema:"derived"`
	// PacketSHA256 covers what every reviewer must be shown: the hunks and the requirements.
	PacketSHA256 string   `json:"evidence_packet_sha256"`
	ChangedFiles []string `json:"changed_files"`
	EvidenceRefs []string `json:"evidence_refs"`
	Registry     []Record `json:"evidence_registry,omitempty"`
	// Hunks is nil where the host did not declare them. An empty list counts as declared.
	Hunks             []DiffHunk    `json:"diff_hunks,omitzero"`
	Rules             []report.Rule `json:"review_rules,omitempty"`
	NeighborSetSHA256 string        `json:"neighbor_set_sha256,omitempty"`
}

// RefsOf lists the records' refs.
func RefsOf(records []Record) []string {
	return lists.Map(records, func(r Record) string { return r.Ref })
}

// Record is one citable piece of evidence, known by its digest.
type Record struct {
	Ref    string     `json:"evidence_ref"`
	Kind   RecordKind `json:"kind" enum:"source,diff,requirement,claim,runtime,other"`
	SHA256 string     `json:"sha256"`
	// Revision is the commit that a source record was read from.
	Revision      string `json:"revision,omitempty"`
	Path          string `json:"path,omitempty"`
	StartLine     int    `json:"start_line,omitempty"`
	EndLine       int    `json:"end_line,omitempty"`
	Locator       string `json:"locator,omitempty"`
	TextAvailable bool   `json:"source_text_available,omitempty"`
}

// RecordKind says where a record's bytes come from. Git can vouch only for source and diff.
type RecordKind string

// The kinds of record.
const (
	SourceRecord      RecordKind = "source"
	DiffRecord        RecordKind = "diff"
	RequirementRecord RecordKind = "requirement"
	ClaimRecord       RecordKind = "claim"
	RuntimeRecord     RecordKind = "runtime"
	OtherRecord       RecordKind = "other"
)

// DiffHunk is a reviewable hunk. Indexes run from 0 in diff order.
type DiffHunk struct {
	Index    int    `json:"index"`
	Path     string `json:"path"`
	OldStart int    `json:"old_start"`
	OldCount int    `json:"old_count"`
	NewStart int    `json:"new_start"`
	NewCount int    `json:"new_count"`
	SHA256   string `json:"sha256"`
	// Text is the body with its "+", "-" and space prefixes and with secrets masked. It is never stored.
	// Each of its lines ends in a newline.
	Text string `json:"-"`
	// OldUnterminated and NewUnterminated say that the hunk ends a file that lacks a final newline.
	OldUnterminated bool `json:"-"`
	NewUnterminated bool `json:"-"`
	// CheckText is Text as rule checks get it: only what was masked reads as a marker.
	CheckText string `json:"-"`
	// ElidedBytes counts what Text leaves out of the added lines.
	ElidedBytes int `json:"-"`
	// CutsWords says that more than blobs and numbers are among them.
	CutsWords bool `json:"-"`
}

// Requirement is a task's own text. Git cannot vouch for it.
type Requirement struct {
	Locator string `json:"locator"`
	Text    string `json:"text"`
}

// Record is how the requirement is cited.
func (r Requirement) Record() Record {
	return Record{Ref: "req:" + r.Locator, Kind: RequirementRecord, SHA256: digest.Bytes(r.Text), Locator: r.Locator}
}

// Context registers what every reviewer is shown: each reviewable file's diff, and the requirements.
func (c *Change) Context(requirements []Requirement, rules []report.Rule) Context {
	context := Context{
		Repository: c.Repository, BaseSHA: c.BaseSHA, HeadSHA: c.HeadSHA, DiffSHA256: c.DiffSHA256,
		ChangedFiles: make([]string, len(c.Files)), EvidenceRefs: []string{}, Hunks: c.Hunks, Rules: rules,
	}
	for i, file := range c.Files {
		context.ChangedFiles[i] = file.Path
		if file.Reviewable() {
			context.Registry = append(context.Registry, c.diffRecord(i))
		}
	}
	for _, requirement := range requirements {
		context.Registry = append(context.Registry, requirement.Record())
	}
	context.EvidenceRefs = RefsOf(context.Registry)
	context.PacketSHA256 = PacketDigest(context.Registry)
	return context
}

// PacketDigest binds the mandatory evidence, given as its diff and requirement records in order.
func PacketDigest(mandatory []Record) string {
	pairs := lists.Map(mandatory, func(record Record) [2]string { return [2]string{record.Ref, record.SHA256} })
	return digest.JSON(pairs)
}
