package pages

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/git"
)

func functions() template.FuncMap {
	tones := map[string]string{
		"passed": "good", "completed": "good", "failed": "error", "blocker": "error", "high": "error", "low": "note", "unverified": "note", "checks_only": "note", "nothing_to_review": "note",
	}
	results := map[rune]string{'P': "passed", 'R': "retried", 'F': "failed", '.': "absent"}
	return template.FuncMap{
		"count": terminal.Count, "ago": humanize.Time, "duration": duration, "lane": laneOf, "result": resultOf, "causes": th.Causes,
		"summed": func() int { return team.SummedReviews }, "commitRange": commitRange, "stateLink": stateLink,
		"group":  func(t th.TestName) string { return strings.Replace(t.FullName, "::"+t.Name, "", 1) },
		"tone":   func(state any) string { return cmp.Or(tones[fmt.Sprint(state)], "warning") },
		"words":  func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"short":  func(commit string) string { return fmt.Sprintf("%.8s", commit) },
		"number": func(n int) string { return humanize.Comma(int64(n)) },
		"tokens": humanize.Comma,
		"moment": func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
		"isTrue": func(known *bool) bool { return known != nil && *known },
		"severities": func() []review.Severity {
			return []review.Severity{"blocker", "high", "medium", "low", team.Unverified}
		},
		"projectID": team.ProjectID,
		"within":    func(f *Frame, value any) within { return within{f, value} },
		"strip": func(history string, columns []th.Column, environment string) (cells []cell) {
			for i, letter := range history[:min(len(history), len(columns))] {
				if environment == "" || columns[i].Environment == environment { // A test that is broken in one would look flaky among the others.
					cells = append(cells, cell{columns[i], results[letter]})
				}
			}
			return cells
		},
	}
}

// within hands a template a value together with its page.
type within struct {
	*Frame
	Value any
}

// commitRange names the commits that may have broken a test. People paste it into a shell, so it holds only commit ids.
func commitRange(b *th.Break) string {
	if b.LastPass == nil || b.LastPass.Commit == b.FirstFailure.Commit || !git.IsID(b.LastPass.Commit) || !git.IsID(b.FirstFailure.Commit) {
		return ""
	}
	return fmt.Sprintf("%.12s..%.12s", b.LastPass.Commit, b.FirstFailure.Commit)
}

// stateLink leads to a run, or to its commit where several runs make up the state: the last of them alone may have passed.
func stateLink(projectID string, s th.RunSummary) string {
	if s.Runs == 0 {
		return "/p/" + projectID + "/runs/" + url.PathEscape(s.ID)
	}
	if s.Uncommitted { // Only the branch leads to such runs.
		s.Commit = ""
	}
	return "/p/" + projectID + "/commit?" + url.Values{"id": {s.Commit}, "cycle": {s.Cycle}, "branch": {s.Branch}, "environment": {s.Environment}}.Encode()
}

// cell is a test's result in a run.
type cell struct {
	th.Column
	Result string
}

func resultOf(point th.Point) string {
	switch {
	case point.Status == "skipped":
		return "absent"
	case point.Status != "passed":
		return "failed"
	case point.Retried:
		return "retried"
	}
	return "passed"
}

func duration(seconds float64) string {
	if seconds < 60 {
		return humanize.FtoaWithDigits(seconds, 2+min(1, int(0.1/max(seconds, 0.001)))) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}
