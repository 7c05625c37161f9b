package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Dismissals gives the repository's reason for each fingerprint that it waives.
type Dismissals map[string]string

// Dismissed is the finding for which a dismissal was written. Such a dismissal waives no other on its line.
type Dismissed struct {
	Fingerprint string `json:"fingerprint"`
	Path        string `json:"path"`
	Title       string `json:"title"`
	// Quote is the [QuoteDigest] of a quote of several lines.
	Quote string `json:"quote,omitempty"`
	// Lines are the line parts of the fingerprints that those lines have in this review.
	Lines []string `json:"lines,omitempty"`
}

// AsDismissed is what a dismissal records of a finding.
func (f Finding) AsDismissed() Dismissed {
	at := f.Locations[0]
	d := Dismissed{Fingerprint: f.Fingerprint, Path: at.Path, Title: f.Title}
	if lines := strings.Split(at.Quote, "\n"); len(lines) > 1 {
		d.Quote = QuoteDigest(lines)
	}
	return d
}

// QuoteDigest is the number of lines, a dash, and a digest of their text without its spaces.
func QuoteDigest(lines []string) string {
	return fmt.Sprintf("%d-%.12s", len(lines), digest.Bytes(strings.Join(strings.Fields(strings.Join(lines, "")), "")))
}

// StandsAt takes the sites of some lines for those that the finding quoted, if its faulty line is among them.
func (d *Dismissed) StandsAt(sites []evidence.Site) bool {
	d.Lines = lists.Map(sites, func(s evidence.Site) string { return lineOf("finding", strings.Join(s.Keys, "")) })
	f, _ := parseFingerprint(d.Fingerprint)
	return slices.Contains(d.Lines, f.line)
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
	alsoOn  []string
	finding *Finding
	reason  *string
}

// waive lets each dismissal waive one remark on its lines, and none above its ceiling. It returns the id of each one's dismissal.
func (d Dismissals) waive(remarks []remark, known []Dismissed) map[*Finding]string {
	if len(d) == 0 {
		return nil
	}
	onLine, waivedBy := map[string][]remark{}, map[*Finding]string{}
	for _, r := range remarks {
		for _, line := range append([]string{r.line}, r.alsoOn...) {
			onLine[line] = append(onLine[line], r)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(d)) {
		dismissed, _ := parseFingerprint(text)
		meant := lists.Where(known, func(k Dismissed) bool {
			return k.Title != "" && strings.HasPrefix(k.Fingerprint, dismissed.id+dismissed.line)
		})
		open := slices.Clone(onLine[dismissed.line])
		for _, k := range meant {
			for _, line := range k.Lines {
				open = append(open, onLine[line]...)
			}
		}
		likeness := func(r remark) int { return r.likeness(dismissed, meant) }
		open = slices.DeleteFunc(open, func(r remark) bool { return *r.reason != "" || r.grade > dismissed.grade || likeness(r) < 0 })
		if len(open) > 0 {
			best := slices.MaxFunc(open, func(a, b remark) int { return likeness(a) - likeness(b) })
			*best.reason, waivedBy[best.finding] = d[text], dismissed.id
		}
	}
	return waivedBy
}

// likeness ranks a remark by how likely it is the one that was dismissed: by its words, its line, its grade and then its id.
// It is negative for one that is about something else.
func (r remark) likeness(dismissed fingerprint, meant []Dismissed) (likeness int) {
	for _, k := range meant {
		likeness = max(likeness, echo(k.Title, r.finding.Candidate))
	}
	if r.id == dismissed.id && len(meant) > 0 {
		likeness = 200
	} else if len(meant) > 0 && likeness < enoughEcho {
		return -1
	}
	if likeness = 100*likeness + 2*r.grade; r.line == dismissed.line {
		likeness += 50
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
