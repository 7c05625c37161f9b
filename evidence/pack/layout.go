package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// layout is one changed file, written as its hunks inside their enclosing functions.
type layout struct {
	neighbors.Subject
	hunks   []evidence.DiffHunk
	margins margins
	// wanted are the lines of blocks that are shown around the hunks, and folded the functions that lose some.
	wanted    syntax.Spans
	folded    []syntax.Symbol
	pieces    []piece
	neighbors []neighbors.Neighbor
	omissions []Omission
	signals   []weaktests.Lead
}

// block is a run of the head's lines that holds hunks, with the functions around them.
type block struct {
	syntax.Span
	hunks []evidence.DiffHunk
	// name is that of the function or type in which the block begins.
	name string
}

func (l *layout) basePath() string { return cmp.Or(l.File.OldPath, l.File.Path) }

func (l *layout) write(plan *Plan, room int) {
	hasContext := l.Head.Text != "" && l.File.NewMode != git.SymlinkMode && (l.File.Status == report.Modified || l.File.Status == report.Renamed)
	if weaktests.Covers(l.File.Path) && l.Head.Text != "" {
		_, l.signals = weaktests.File(l.File.Path, l.Head.Text, l.Head.Outline())
	}
	l.margins = marginsOf(plan.options)
	blocks := l.blocks(hasContext)
	note := ""
	if hasContext && len(l.wanted) > 0 && l.Head.Outline().Unparsed != "" {
		note = "line windows: " + string(l.Head.Outline().Unparsed)
	}
	w := l.newWriter(plan, l.Head.Lines().Count(), note)
	if len(l.hunks) == 0 {
		l.pieces = []piece{w.next}
		return
	}
	for _, b := range blocks {
		first := len(w.pieces)
		l.writeBlock(w, b, hasContext)
		if hasContext && sizeOf(w.pieces[first:]) > room {
			w.pieces = w.pieces[:first]
			l.omitContext(b)
			l.writeBlock(w, b, false)
		}
	}
	l.pieces = w.pieces
	numberParts(l.pieces)
	for _, p := range l.pieces {
		if p.head.Start > 0 {
			l.Shown = l.Shown.Add(p.head)
		}
	}
	l.declareFolds()
}

func (l *layout) newWriter(plan *Plan, lastLine int, note string) *writer {
	ref := "diff:" + l.File.Path
	for _, hunk := range l.hunks {
		lastLine = max(lastLine, hunk.OldStart+hunk.OldCount, hunk.NewStart+hunk.NewCount)
	}
	return plan.newWriter(piece{kind: Diff, header: header(ref, append(l.notes(), note)...), ref: ref, path: l.File.Path, oldPath: l.basePath()}, lastLine)
}

func (l *layout) omitContext(b block) {
	if len(b.hunks) > 1 || HeadSpan(b.hunks[0]) != b.Span {
		what := fmt.Sprintf("the lines around the hunks in head:%s:%d-%d", l.File.Path, b.Start, b.End)
		l.omissions = append(l.omissions, Omission{Of: l.File.Path, What: what, Reason: "too large for a slice"})
	}
}

func (l *layout) notes() []string {
	notes := []string{string(l.File.Status)}
	if l.File.Status == report.Renamed {
		notes[0] += " from " + oneLine(l.File.OldPath)
	}
	if from, to := l.File.OldMode, l.File.NewMode; from != to && strings.Trim(from, "0") != "" && strings.Trim(to, "0") != "" {
		notes = append(notes, "mode "+from+" to "+to)
	}
	if len(l.hunks) == 0 {
		notes = append(notes, "no hunks: attest it by its path, and locate a finding on it with no quote")
	}
	return notes
}

// HeadSpan is a hunk's lines at the head. Where it has none, the span is empty and lies before the next line.
func HeadSpan(hunk evidence.DiffHunk) syntax.Span {
	if hunk.NewCount == 0 {
		return syntax.Span{Start: hunk.NewStart + 1, End: hunk.NewStart}
	}
	return syntax.Span{Start: hunk.NewStart, End: hunk.NewStart + hunk.NewCount - 1}
}

// blocks widens each hunk to what encloses its edits, and joins those that then overlap.
func (l *layout) blocks(hasContext bool) []block {
	var blocks []block
	for _, hunk := range l.hunks {
		b := block{Span: HeadSpan(hunk), hunks: []evidence.DiffHunk{hunk}}
		for _, e := range editsOf(hunk) {
			if e = l.withToggled(e); slices.Equal(codeOn(l.Base, e.removed), codeOn(l.Head, e.added)) {
				continue
			}
			l.Added, l.Removed = l.Added.Add(e.added), l.Removed.Add(e.removed)
			l.Edits = l.Edits.Add(syntax.Span{Start: max(1, min(e.added.Start, e.added.End)), End: e.added.End})
			if hasContext {
				l.widen(&b, e)
			} else if l.File.Status == report.Added && l.Head.Language.Family != "" {
				l.Enclosing = l.enclosing(e)
			}
		}
		for len(blocks) > 0 && blocks[len(blocks)-1].End >= b.Start {
			before := blocks[len(blocks)-1]
			if before.Start <= b.Start {
				b.Start, b.name = before.Start, before.name
			}
			b.End, b.hunks, blocks = max(b.End, before.End), append(before.hunks, b.hunks...), blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (l *layout) writeBlock(w *writer, b block, withContext bool) {
	w.cut(sameFile)
	next := b.Start
	context := func(end int) {
		from := next
		for _, span := range l.shownOf(syntax.Span{Start: next, End: min(end, l.Head.Lines().Count())}) {
			if span.Start > from && w.next.marker == "" {
				w.next.marker = foldedNote
			}
			if withContext {
				w.source(l.Head.Lines(), span)
				w.cut(sameFunction)
			}
		}
	}
	w.next.marker = "@@ " + cmp.Or(b.name, "window") + "\n"
	for _, hunk := range b.hunks {
		context(HeadSpan(hunk).Start - 1)
		writeHunk(w, hunk)
		w.next.marker, next = "", HeadSpan(hunk).End+1
	}
	context(b.End)
}

// shownOf is the wanted lines of a span, and gaps too short to be worth a fold.
func (l *layout) shownOf(span syntax.Span) []syntax.Span {
	gaps := slices.DeleteFunc(l.wanted.Missing(span), func(gap syntax.Span) bool { return gap.Len() <= shortGap })
	return syntax.Spans(gaps).Missing(span)
}

// numberParts counts the parts of each hunk, which in a narrowed change may stand apart from each other.
func numberParts(pieces []piece) {
	counts := map[int]int{}
	for i := range pieces {
		if part := &pieces[i].part; part.Of > 0 {
			counts[part.Hunk]++
			part.Number = counts[part.Hunk]
		}
	}
	for i := range pieces {
		if part := &pieces[i].part; part.Of > 0 {
			part.Of = counts[part.Hunk]
		}
	}
}

func writeHunk(w *writer, hunk evidence.DiffHunk) {
	first := len(w.pieces)
	for line := range hunk.Lines() {
		w.line(line.Op, line.Old, line.New, line.Text)
	}
	w.cut(sameFunction)
	parts := w.pieces[first:]
	for i := range parts {
		parts[i].part, parts[i].marker = Part{Hunk: hunk.Index, Of: 1}, ", continued\n"
	}
	parts[0].marker = "\n"
	switch {
	case hunk.NewUnterminated && !hunk.OldUnterminated:
		parts[0].marker = " (the new file ends with no newline)\n"
	case hunk.OldUnterminated && !hunk.NewUnterminated:
		parts[0].marker = " (the old file ends with no newline)\n"
	}
}
