package export

import (
	"cmp"
	"io"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// codeQualityIssue is one entry of a GitLab Code Quality report.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

func writeGitLab(w io.Writer, d *document) error {
	severities := map[string]string{
		"blocker": "blocker", "high": "critical", "medium": "major", "low": "minor",
		"error": "critical", "warning": "minor",
	}
	issues := []codeQualityIssue{}
	for _, i := range append(d.notice(), d.diagnostics()...) {
		issue := codeQualityIssue{
			Description: plaintext.Join(". ", append([]string{i.summary()}, i.seeAlso()...), safeLine), CheckName: terminal.Line(i.Rule),
			Fingerprint: i.Fingerprint, Severity: cmp.Or(severities[i.Grade], "info"),
		}
		at := d.onHead(i.At())
		issue.Location.Path, issue.Location.Lines.Begin, issue.Location.Lines.End = at.Path, at.StartLine, at.EndLine
		issues = append(issues, issue)
	}
	return WriteJSON(w, issues)
}
