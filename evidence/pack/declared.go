package pack

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Declaration is what a host knows of a change that the server cannot see.
type Declaration struct {
	Repository string `json:"repository"`
	BaseSHA    string `json:"base_sha"`
	HeadSHA    string `json:"head_sha"`
	// Diff is a unified diff. It gives the three fields after it, which a host without one states itself.
	Diff         string              `json:"diff,omitempty"`
	DiffSHA256   string              `json:"diff_sha256,omitempty"`
	ChangedFiles []string            `json:"changed_files,omitempty"`
	Hunks        []evidence.DiffHunk `json:"diff_hunks,omitempty"`
	Records      []DeclaredRecord    `json:"records,omitempty"`
	Rules        []report.Rule       `json:"review_rules,omitempty"`
}

// DeclaredRecord is a piece of the host's evidence, given by its text or by its digest.
type DeclaredRecord struct {
	Ref    string              `json:"evidence_ref"`
	Kind   evidence.RecordKind `json:"kind" enum:"source,diff,requirement,claim,runtime,other"`
	Text   *string             `json:"text,omitempty"`
	SHA256 string              `json:"sha256,omitempty"`
	// Revision defaults to the head for source.
	Revision  string `json:"revision,omitempty"`
	Path      string `json:"path,omitempty"`
	StartLine int    `json:"start_line,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	Locator   string `json:"locator,omitempty"`
}

// Context computes every digest and checks the result. It keeps none of the text.
func (d Declaration) Context() (evidence.Context, error) {
	var faults fault.List
	c := evidence.Context{
		Repository: git.WithoutCredentials(d.Repository), BaseSHA: d.BaseSHA, HeadSHA: d.HeadSHA, DiffSHA256: d.DiffSHA256,
		ChangedFiles: d.ChangedFiles, EvidenceRefs: []string{}, Hunks: d.Hunks, Rules: d.Rules,
	}
	for i, declared := range d.Records {
		c.Registry = append(c.Registry, declared.record(d.HeadSHA, fmt.Sprint("/records/", i), &faults))
	}
	switch {
	case d.Diff != "" && (d.DiffSHA256 != "" || d.ChangedFiles != nil || d.Hunks != nil):
		faults.Add("/diff", "gives diff_sha256, changed_files and diff_hunks; remove those, or remove it")
	case d.Diff != "":
		readDiff(d.Diff, &c, &faults)
	case d.DiffSHA256 == "" || d.ChangedFiles == nil:
		faults.Add("/diff", "is missing; give the unified diff, or else diff_sha256 and changed_files")
	}
	var mandatory []evidence.Record
	listed := map[string]bool{}
	for _, record := range c.Registry {
		if !listed[record.Ref] { // Validate reports a repeat, at its record.
			listed[record.Ref] = true
			c.EvidenceRefs = append(c.EvidenceRefs, record.Ref)
		}
		if record.Kind == evidence.DiffRecord || record.Kind == evidence.RequirementRecord {
			mandatory = append(mandatory, record)
		}
	}
	c.PacketSHA256 = evidence.PacketDigest(mandatory)
	if len(faults) == 0 {
		faults = c.Validate("")
		for i := range faults {
			faults[i].Pointer = strings.Replace(faults[i].Pointer, "/evidence_registry/", "/records/", 1)
		}
	}
	return c, faults.Err()
}

func (d DeclaredRecord) record(head, pointer string, faults *fault.List) evidence.Record {
	record := evidence.Record{
		Ref: d.Ref, Kind: d.Kind, SHA256: d.SHA256, Revision: d.Revision,
		Path: d.Path, StartLine: d.StartLine, EndLine: d.EndLine, Locator: d.Locator,
	}
	if d.Kind == evidence.SourceRecord {
		record.Revision, record.TextAvailable = cmp.Or(d.Revision, head), d.Text != nil && !strings.Contains(*d.Text, "\x00")
	}
	if d.Text == nil {
		if d.SHA256 == "" {
			faults.Add(pointer+"/text", "is missing; give the record's text, or its sha256")
		}
		return record
	}
	if record.SHA256 = digest.Bytes(*d.Text); d.SHA256 != "" && d.SHA256 != record.SHA256 {
		faults.Add(pointer+"/sha256", "is not the digest of the text; remove it, and it is computed")
	}
	if d.Kind == evidence.SourceRecord && d.StartLine > 0 {
		last := d.StartLine + syntax.NewLines(*d.Text).Count() - 1
		if record.EndLine = cmp.Or(d.EndLine, last); record.EndLine != last {
			faults.Add(pointer+"/end_line", "is %d, but the text ends at line %d; give exactly the lines of the range", d.EndLine, last)
		}
	}
	return record
}

// readDiff fills in what a diff says, and registers each file's diff as diff:PATH unless the host has.
func readDiff(text string, c *evidence.Context, faults *fault.List) {
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil || len(files) == 0 {
		faults.Add("/diff", "is not a unified diff (%v); give the output of git diff", cmp.Or(err, errors.New("it names no file")))
		return
	}
	c.DiffSHA256, c.Hunks = digest.Bytes(text), []evidence.DiffHunk{}
	taken := map[string]bool{}
	for _, record := range c.Registry {
		taken[record.Ref] = true
	}
	for _, file := range files {
		path := cmp.Or(file.NewName, file.OldName)
		if len(c.ChangedFiles) == 0 || c.ChangedFiles[len(c.ChangedFiles)-1] != path { // A change of type comes as two files.
			c.ChangedFiles = append(c.ChangedFiles, path)
		}
		if ref := "diff:" + path; !taken[ref] {
			taken[ref] = true
			c.Registry = append(c.Registry, evidence.Record{Ref: ref, Kind: evidence.DiffRecord, SHA256: digest.Bytes(file.String()), Path: path})
		}
		for _, fragment := range file.TextFragments {
			_, body, _ := strings.Cut(fragment.String(), "\n")
			c.Hunks = append(c.Hunks, evidence.DiffHunk{
				Index: len(c.Hunks), Path: path, SHA256: digest.Bytes(body),
				OldStart: int(fragment.OldPosition), OldCount: int(fragment.OldLines),
				NewStart: int(fragment.NewPosition), NewCount: int(fragment.NewLines),
			})
		}
	}
}
