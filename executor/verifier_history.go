package executor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// history tells how each earlier finding among the candidates was judged, and what the change does at its place,
// unless that was seen: a re-review's packet has only what is new.
func (t *verifyTask) history(change *evidence.Change, seen *seen) string {
	var text strings.Builder
	for _, c := range t.candidates {
		f, isEarlier := t.earlier[c.Source]
		if !isEarlier {
			continue
		}
		verdict := "confirmed as " + string(f.Severity)
		if f.Doubted {
			verdict = string(review.Unverified)
		}
		if f.Reproduced() {
			verdict += fmt.Sprintf(", and reproduced by the failing test %.100q", f.Proof.Test)
		}
		if f.ClearedBecause != "" {
			verdict += fmt.Sprintf(". It was cleared for a time (%.300q), but the code behind that has changed", f.ClearedBecause)
		}
		fmt.Fprintf(&text, "%s was %s.\n", c.Source, verdict)
		if at := c.Locations[0]; at.StartLine > 0 && change.Touches(at) && (!seen.Holds("diff:"+at.Path) || !seen.Shows(at)) {
			file, _ := change.File(at.Path)
			t.hunks = append(t.hunks, "diff:"+file.Path)
			fmt.Fprintf(&text, "From diff:%s\n%s", terminal.Line(file.Path), hunkAround(change.HunksOf(file.Path), at))
		}
	}
	return text.String()
}

// hunkAround quotes the diff at a location, with the lines that stand there on the other side.
func hunkAround(hunks []evidence.DiffHunk, at report.Location) string {
	const reach, mostLines, longest = 3, 24, 160
	var lines []string
	for _, hunk := range hunks {
		if !hunk.Overlaps(at) {
			continue
		}
		// The other side's place is counted from the last line that both have, before the location.
		old, now := hunk.OldStart, hunk.NewStart
		for line := range hunk.Lines() {
			if line.Op == ' ' && (at.Side == report.Base && line.Old <= at.StartLine || at.Side != report.Base && line.New <= at.StartLine) {
				old, now = line.Old, line.New
			}
		}
		from := now
		if at.Side == report.Base {
			from = old
		}
		isNear := func(offset int) bool { return at.StartLine-from-reach <= offset && offset <= at.LastLine()-from+reach }
		for line := range hunk.Lines() {
			if line.Op == '-' && isNear(line.Old-old) || line.Op != '-' && isNear(line.New-now) {
				lines = append(lines, fmt.Sprintf("%d%c|%s\n", cmp.Or(line.New, line.Old), line.Op, plaintext.Clip(line.Text, longest)))
			}
		}
	}
	return strings.Join(lines[:min(len(lines), mostLines)], "")
}
