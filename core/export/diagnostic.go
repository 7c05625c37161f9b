package export

import (
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// What follows serves the formats that are flat lists of diagnostics on the head's lines.

// diagnostics are the open items, after the requirements that are contradicted.
func (d *document) diagnostics() (items []item) {
	for _, c := range d.Contradicted() {
		items = append(items, item{
			Grade: string(report.Error), Level: report.Error, Rule: requirementRule, IsSignal: true,
			Title:     "The change contradicts the requirement " + strings.TrimPrefix(c.Ref, "req:") + ": " + c.Rationale,
			Locations: []report.Location{d.placeOf(c.EvidenceRefs)}, Fingerprint: digest.Bytes(requirementRule + c.Ref),
		})
	}
	return append(items, d.Open()...)
}

const requirementRule = toolName + "/requirement"

// notice is an incomplete review's caveat as an item, for a format that has no other place for it.
func (d *document) notice() []item {
	if !d.Incomplete() {
		return nil
	}
	level := report.Warning
	if d.Outcome == review.ChecksOnly {
		level = report.Notice
	}
	rule := toolName + "/" + string(d.Outcome)
	return []item{{
		Grade: string(level), Level: level, Rule: rule, IsSignal: true, Title: d.Status() + ". " + d.Caveat(),
		Locations: []report.Location{d.placeOf(nil)}, Fingerprint: digest.Bytes(rule),
	}}
}

// placeOf is the first code that refs cite or else the first reviewable file, since some readers drop what has no location.
func (d *document) placeOf(refs []string) report.Location {
	files := lists.Where(d.Files, func(f *file) bool { return f.Reviewable() && f.Status != report.Deleted })
	for _, ref := range refs {
		if at, isSource := evidence.ParseSourceRef(ref); isSource {
			return at
		} else if f := d.head[strings.TrimPrefix(ref, "diff:")]; f != nil {
			files = []*file{f}
		}
	}
	at := report.Location{Path: "."}
	if len(files) > 0 {
		if at.Path = files[0].Path; len(files[0].hunks) > 0 {
			at.StartLine = files[0].hunks[0].NewStart
		}
	}
	return at
}

// onHead gives a location both its lines, in the head. Removed code stands where its hunk now is.
func (d *document) onHead(at report.Location) report.Location {
	if at.Side == report.Base {
		f, line := d.fileAt(at), at.StartLine
		if f != nil {
			at.Path, line = f.Path, f.headLine(line)
		}
		at.StartLine, at.EndLine = line, line
	}
	return report.Location{Path: at.Path, StartLine: max(1, at.StartLine), EndLine: max(1, at.LastLine())}
}

// headLine follows a line of the base into the head, going by the hunks' positions alone.
func (f *file) headLine(line int) int {
	var shift int
	for _, h := range f.hunks {
		if line < h.OldStart {
			break
		}
		if line < h.OldStart+h.OldCount {
			return h.NewStart + min(line-h.OldStart, h.NewCount-1)
		}
		shift += h.NewCount - h.OldCount
	}
	return line + shift
}

// summary is an item's title, with all that its rule, level and line on the head do not tell.
func (i item) summary() string {
	text := i.Title
	if !i.IsSignal {
		text = capital(i.Grade) + ": " + text
	}
	text += i.asides()
	if i.At().Side == report.Base {
		text += ", at " + place(i.At())
	}
	return safeLine(text)
}

// plain describes an item in lines of text, for a tool that shows its location by other means.
func (i item) plain() string {
	lines := []string{i.summary()}
	if i.Description != "" {
		lines = append(lines, i.Description)
	}
	for _, f := range i.Facts {
		lines = append(lines, f.Name+": "+f.Text)
	}
	lines = append(lines, i.seeAlso()...)
	return plaintext.Join("\n", append(lines, "Fingerprint: "+i.Fingerprint), safeLine)
}

func (i item) seeAlso() []string {
	return lists.Map(i.Locations[min(1, len(i.Locations)):], func(at report.Location) string { return "See also: " + place(at) })
}
