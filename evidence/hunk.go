package evidence

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// HunkLine is one line of a hunk.
type HunkLine struct {
	// Op is '+', '-' or ' '.
	Op byte
	// Old and New are its numbers in the base and the head, or 0 on a side that lacks it.
	Old, New int
	// Text has neither the prefix nor the newline.
	Text string
}

// newHunk digests git's own bytes, and then takes each line that has a secret from the masked file.
func newHunk(index int, path string, raw git.RawHunk, maskedOld, maskedNew map[int]string) DiffHunk {
	hunk := DiffHunk{
		Index: index, Path: path, SHA256: digest.Bytes(raw.Body), Text: decoded(raw.Body),
		OldStart: raw.OldStart, OldCount: raw.OldCount, NewStart: raw.NewStart, NewCount: raw.NewCount,
	}
	for {
		before, rest, found := strings.Cut(hunk.Text, "\n\\")
		if !found {
			break
		}
		op := before[strings.LastIndexByte(before, '\n')+1]
		hunk.OldUnterminated = hunk.OldUnterminated || op != '+'
		hunk.NewUnterminated = hunk.NewUnterminated || op != '-'
		hunk.Text = before + rest[strings.IndexByte(rest, '\n'):]
	}
	defused := hunk
	defused.Text = defuse(hunk.Text)
	hunk.Text, hunk.CheckText = hunk.textWith(maskedOld, maskedNew), defused.textWith(maskedOld, maskedNew)
	if hasLongLine(hunk.Text) {
		hunk.elide()
	}
	return hunk
}

func (h *DiffHunk) elide() {
	var text strings.Builder
	for line := range h.Lines() {
		shown, left, cutsWords := elideLine(line.Text)
		if text.WriteString(string(line.Op) + shown + "\n"); line.Op == '+' {
			h.ElidedBytes, h.CutsWords = h.ElidedBytes+left, h.CutsWords || cutsWords
		}
	}
	h.Text = text.String()
}

// textWith is the hunk's text with some lines, given by their numbers, replaced.
func (h DiffHunk) textWith(baseLines, headLines map[int]string) string {
	if len(baseLines)+len(headLines) == 0 {
		return h.Text
	}
	var text strings.Builder
	for line := range h.Lines() {
		text.WriteByte(line.Op)
		text.WriteString(cmp.Or(headLines[line.New], baseLines[line.Old], line.Text))
		text.WriteByte('\n')
	}
	return text.String()
}

// Lines yields the hunk's lines with their numbers.
func (h DiffHunk) Lines() iter.Seq[HunkLine] {
	return func(yield func(HunkLine) bool) {
		nextOld, nextNew := h.OldStart, h.NewStart
		for text := range strings.Lines(h.Text) {
			line := HunkLine{Op: text[0], Text: strings.TrimSuffix(text[1:], "\n")}
			if line.Op != '+' {
				line.Old, nextOld = nextOld, nextOld+1
			}
			if line.Op != '-' {
				line.New, nextNew = nextNew, nextNew+1
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Overlaps says whether a location in the hunk's file shares a line with it, context lines included.
func (h DiffHunk) Overlaps(location report.Location) bool {
	start, count := h.NewStart, h.NewCount
	if location.Side == report.Base {
		start, count = h.OldStart, h.OldCount
	}
	return count > 0 && location.StartLine < start+count && location.LastLine() >= start
}

// AtHead follows a line of the base to its place at the head, which for a removed line is that of the next.
func (c *Change) AtHead(path string, baseLine int) (headPath string, headLine int) {
	i, found := c.index(report.Base, path)
	if !found {
		return path, baseLine
	}
	headLine = baseLine
	for _, hunk := range c.hunksAt(i) {
		for line := range hunk.Lines() {
			switch {
			case max(line.Old, hunk.OldStart) >= baseLine:
				return c.Files[i].Path, headLine
			case line.Op == '+':
				headLine++
			case line.Op == '-':
				headLine--
			}
		}
	}
	return c.Files[i].Path, headLine
}

// Touches says whether a location overlaps one of the change's hunks.
func (c *Change) Touches(location report.Location) bool {
	i, found := c.index(location.Side, location.Path)
	return found && (location.StartLine == 0 || slices.ContainsFunc(c.hunksAt(i), func(hunk DiffHunk) bool { return hunk.Overlaps(location) }))
}
