package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
)

// Dismissals gives the repository's reason for each fingerprint that it waives.
type Dismissals map[string]string

// Dismissed is the finding for which a dismissal was written. Such a dismissal waives no other on its line.
type Dismissed struct {
	Fingerprint string `json:"fingerprint"`
	Path        string `json:"path"`
	Title       string `json:"title"`
}

// namesAnother says that the dismissal with this id was written for a finding with another title.
func namesAnother(known []Dismissed, id, title string) bool {
	return slices.ContainsFunc(known, func(d Dismissed) bool { return ShortID(d.Fingerprint) == id && !strings.EqualFold(d.Title, title) })
}

// Add records a dismissal. Its ceiling is a severity or a level; if empty, it is the one that the fingerprint was printed with.
func (d Dismissals) Add(text, ceiling, reason string) {
	text = strings.ToLower(strings.TrimSpace(text))
	if f, ok := parseFingerprint(text); ok && ceiling != "" {
		f.grade = cmp.Or(Severity(ceiling).Rank(), report.Level(ceiling).Rank())
		text = f.String()
	}
	d[text] = reason
}

// Reason gives that of a dismissal which is on a fingerprint's line and reaches its grade, or "".
func (d Dismissals) Reason(text string) (reason string) {
	if f, ok := parseFingerprint(text); ok {
		d.waive([]remark{{fingerprint: f, reason: &reason}}, nil)
	}
	return reason
}

// remark is a finding or a signal, as a dismissal sees it.
type remark struct {
	fingerprint
	// alsoOn are the other lines of a short quote, any of which an earlier quote of the same defect may have been.
	alsoOn []string
	title  string
	reason *string
}

// waive lets each dismissal waive one remark on its line, and none above its ceiling.
func (d Dismissals) waive(remarks []remark, known []Dismissed) {
	if len(d) == 0 {
		return
	}
	onLine := map[string][]remark{}
	for _, r := range remarks {
		for _, line := range append([]string{r.line}, r.alsoOn...) {
			onLine[line] = append(onLine[line], r)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(d)) {
		dismissed, _ := parseFingerprint(text)
		open := slices.DeleteFunc(slices.Clone(onLine[dismissed.line]), func(r remark) bool {
			return *r.reason != "" || r.grade > dismissed.grade || r.id != dismissed.id && namesAnother(known, dismissed.id, r.title)
		})
		if len(open) > 0 {
			*slices.MaxFunc(open, func(a, b remark) int { return a.likeness(dismissed) - b.likeness(dismissed) }).reason = d[text]
		}
	}
}

// likeness ranks a remark by how likely it is the one that was dismissed: by its line, then its grade, then its id.
func (r remark) likeness(dismissed fingerprint) int {
	likeness := 2 * r.grade
	if r.line == dismissed.line {
		likeness += 100
	}
	if r.id == dismissed.id {
		likeness++
	}
	return likeness
}

// UnusedDismissal is a dismissal that the review could not apply. One whose code is not in the change is not among them.
type UnusedDismissal struct {
	Fingerprint string `json:"fingerprint"`
	Problem     string `json:"problem"`
}

func (d Dismissals) unused(r *Review) (unused []UnusedDismissal) {
	line := func(text string) string { f, _ := parseFingerprint(text); return f.line }
	open, waived := map[string]string{}, map[string]bool{}
	for _, f := range r.Open() {
		open[line(f.Fingerprint)] = fmt.Sprintf("the %s finding %s", cmp.Or(f.Severity, "unverified"), f.ShortID)
	}
	for _, s := range r.Signals {
		open[line(s.Fingerprint)] = fmt.Sprintf("the %s signal %s", s.Level, s.RuleID)
	}
	for _, f := range r.DismissedFindings {
		waived[line(f.Fingerprint)] = true
	}
	for _, s := range r.DismissedSignals {
		waived[line(s.Fingerprint)] = true
	}
	for _, text := range slices.Sorted(maps.Keys(d)) {
		switch dismissed, ok := parseFingerprint(text); {
		case !ok:
			unused = append(unused, UnusedDismissal{text, "It is no fingerprint of this release, and waives nothing. " +
				"Replace it with the whole one that a review now prints, or remove it."})
		case open[dismissed.line] != "" && !waived[dismissed.line]:
			unused = append(unused, UnusedDismissal{text, "It was for something less severe or other than " + open[dismissed.line] + " on its line."})
		}
	}
	return unused
}
