// Package benchmark measures reviews against gold findings.
//
// It counts adjudications that someone else made: it starts no model and decides no match.
// A figure that cannot be known is nil, never zero. See docs/reference/benchmarking.md.
package benchmark

import (
	"encoding/json"
	"fmt"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Dataset is a set of changes, each with the findings that a good review would make.
type Dataset struct {
	SchemaVersion int    `json:"schema_version"`
	Kind          string `json:"kind" enum:"synthetic,reference,curated"`
	Source        string `json:"source,omitempty"`
	LabelledBy    string `json:"labelled_by,omitempty"`
	Cases         []Case `json:"cases"`

	// SHA256 is the digest of the file's canonical JSON, so that layout and encoding do not change it.
	SHA256 string `json:"-"`
	// textSHA256 is the digest of the file's text, as sha256sum gives it.
	textSHA256 string
}

// Case is one change.
type Case struct {
	ID         string `json:"case_id"`
	Repository string `json:"repository,omitempty"`
	// BaseSHA may be the target branch's tip: the change runs from its merge base with HeadSHA.
	BaseSHA string `json:"base_sha,omitempty"`
	HeadSHA string `json:"head_sha,omitempty"`
	// GoldComplete says that Gold lists everything that a review is expected to find.
	GoldComplete bool   `json:"gold_complete" schema:"optional"`
	Gold         []Gold `json:"gold"`
	// FalseAlarms are comments that the labellers rejected. They guide an adjudicator and enter no figure.
	FalseAlarms []Remark `json:"false_alarms,omitempty"`
}

// Gold is a finding that a review is expected to make.
type Gold struct {
	ID string `json:"gold_id"`
	Remark
}

// Remark is what someone said about a change, and where.
type Remark struct {
	Description string          `json:"description,omitempty"`
	Severity    review.Severity `json:"severity,omitempty" enum:"blocker,high,medium,low"`
	Category    string          `json:"category,omitempty"`
	Path        string          `json:"path,omitempty"`
	Side        report.Side     `json:"side,omitempty" enum:"head,base"`
	StartLine   int             `json:"start_line,omitempty"`
	EndLine     int             `json:"end_line,omitempty"`
}

// LoadDataset reads and checks a dataset file.
func LoadDataset(path string) (*Dataset, error) {
	var d Dataset
	data, err := load(path, &d, d.Check)
	if err != nil {
		return nil, err
	}
	d.SHA256, d.textSHA256 = digest.JSON(json.RawMessage(data)), digest.Bytes(data)
	return &d, nil
}

// hasDigest says whether a digest that pins a dataset is either of this one's.
func (d *Dataset) hasDigest(pinned string) bool {
	return pinned != "" && (pinned == d.SHA256 || pinned == d.textSHA256)
}

// Check finds the mistakes that a schema cannot.
func (d *Dataset) Check() (faults fault.List) {
	checkVersion(&faults, d.SchemaVersion)
	if len(d.Cases) == 0 {
		faults.Add("/cases", "is empty; add a case")
	}
	cases := idSet{}
	for i, c := range d.Cases {
		cases.add(&faults, fmt.Sprintf("/cases/%d/case_id", i), c.ID)
		gold := idSet{}
		for j, g := range c.Gold {
			at := fmt.Sprintf("/cases/%d/gold/%d", i, j)
			gold.add(&faults, at+"/gold_id", g.ID)
			if g.StartLine < 0 || g.EndLine != 0 && g.EndLine < g.StartLine {
				faults.Add(at+"/start_line", "lines %d to %d are no range; count from 1, first line first", g.StartLine, g.EndLine)
			}
		}
	}
	return faults
}

// GoldCount is the number of gold findings in all cases.
func (d *Dataset) GoldCount() (count int) {
	for _, c := range d.Cases {
		count += len(c.Gold)
	}
	return count
}
