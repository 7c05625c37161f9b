package pages

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/store"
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
		"projectID": func(name string) string { return strings.TrimSuffix(string(store.ProjectNamed(name)), "/") },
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

// chart is a line over runs. Its places are percentages, so that it fits any width.
type chart struct {
	Title, Latest, Top, Bottom string
	From, To                   time.Time
	Dots                       []dot
}

// dot is a run's place, and that of the run before it in its environment.
type dot struct {
	Run                th.RunSummary
	Label              string
	X, Y, FromX, FromY float64
}

// chartsOf takes its headlines from how the branch stands now, and has none where that state is not plotted.
func chartsOf(newestFirst []th.RunSummary, now th.RunSummary) []chart {
	runs := slices.DeleteFunc(newestFirst, func(r th.RunSummary) bool { return r.ID == now.ID && now.Outcome == th.Incomplete })
	if slices.Reverse(runs); len(runs) == 0 {
		return nil
	}
	rates, times := make([]float64, len(runs)), make([]float64, len(runs))
	for i, r := range runs {
		rates[i], times[i] = 100*float64(r.Passed)/float64(r.Passed+r.Failed), r.Duration
	}
	// Rounding down keeps a single failure from reading as 100%.
	percent := func(rate float64) string {
		return strconv.FormatFloat(math.Floor(rate*100+1e-6)/100, 'f', -1, 64) + "%"
	}
	return []chart{
		plot("Pass rate", now.ID, runs, rates, min(slices.Min(rates), 99.99), 100, percent),
		plot("Duration", now.ID, runs, times, 0, max(slices.Max(times), 0.001), duration),
	}
}

func plot(title, latestID string, runs []th.RunSummary, values []float64, bottom, top float64, label func(float64) string) chart {
	c := chart{Title: title, Top: label(top), Bottom: label(bottom), From: runs[0].CreatedAt, To: runs[len(runs)-1].CreatedAt}
	lastIn := map[string]*dot{}
	for i, r := range runs {
		d := dot{Run: r, Label: label(values[i]), X: math.Round(1000*(float64(i)+0.5)/float64(len(runs))) / 10, Y: math.Round(100 * (top - values[i]) / (top - bottom))}
		if r.ID == latestID {
			c.Latest = strings.TrimSpace(d.Label + " " + r.Environment)
		}
		from := cmp.Or(lastIn[r.Environment], &d)
		d.FromX, d.FromY = from.X, from.Y
		c.Dots, lastIn[r.Environment] = append(c.Dots, d), &d
	}
	return c
}
