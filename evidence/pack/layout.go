package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/evidence/weaktests"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// windowLines is the margin around changed lines in a file that was not parsed.
const windowLines = 10

// layout is one changed file, written as its hunks inside their enclosing functions.
type layout struct {
	neighbors.Subject
	hunks     []evidence.Hunk
	lines     syntax.Lines
	outline   syntax.Outline
	pieces    []piece
	neighbors []neighbors.Neighbor
	omissions []Omission
	signals   []weaktests.Lead
}

// block is a run of the head's lines that holds hunks, with the functions around them.
type block struct {
	syntax.Span
	hunks []evidence.Hunk
	// name is that of the function or type in which the block begins.
	name string
}

func (l *layout) basePath() string { return cmp.Or(l.File.OldPath, l.File.Path) }

func (l *layout) write(plan *Plan, room int) {
	l.lines = syntax.NewLines(l.Head)
	const symlink = "120000"
	hasContext := l.Head != "" && l.File.NewMode != symlink && (l.File.Status == report.Modified || l.File.Status == report.Renamed)
	l.parse(hasContext)
	blocks := l.blocks(hasContext)
	w := l.newWriter(plan)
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
}

func (l *layout) newWriter(plan *Plan) *writer {
	ref, lastLine := "diff:"+l.File.Path, l.lines.Count()
	for _, hunk := range l.hunks {
		lastLine = max(lastLine, hunk.OldStart+hunk.OldCount, hunk.NewStart+hunk.NewCount)
	}
	return plan.newWriter(piece{kind: Diff, header: header(ref, l.notes()...), ref: ref, path: l.File.Path, oldPath: l.basePath()}, lastLine)
}

// parse finds the symbols, and audits a test file.
func (l *layout) parse(hasContext bool) {
	options := syntax.Options{Tests: weaktests.Covers(l.File.Path) && l.Head != ""}
	if !hasContext && !options.Tests {
		return
	}
	outline := syntax.Parse(l.File.Path, l.Head, options)
	if options.Tests {
		_, l.signals = weaktests.File(l.File.Path, l.Head, outline)
	}
	if hasContext {
		l.outline = syntax.Outline{Symbols: outline.Symbols, Unparsed: outline.Unparsed}
		l.Unparsed = outline.Unparsed != ""
	}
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
		notes = append(notes, "no hunks: attest it by its path")
	} else if l.outline.Unparsed != "" {
		notes = append(notes, "line windows: "+string(l.outline.Unparsed))
	}
	return notes
}

// HeadSpan is a hunk's lines at the head. Where it has none, the span is empty and lies before the next line.
func HeadSpan(hunk evidence.Hunk) syntax.Span {
	if hunk.NewCount == 0 {
		return syntax.Span{Start: hunk.NewStart + 1, End: hunk.NewStart}
	}
	return syntax.Span{Start: hunk.NewStart, End: hunk.NewStart + hunk.NewCount - 1}
}

// blocks widens each hunk to what encloses its edits, and joins those that then overlap.
func (l *layout) blocks(hasContext bool) []block {
	var blocks []block
	for _, hunk := range l.hunks {
		b := block{Span: HeadSpan(hunk), hunks: []evidence.Hunk{hunk}}
		for _, e := range editsOf(hunk) {
			l.Added, l.Removed = l.Added.Add(e.added), l.Removed.Add(e.removed)
			if hasContext {
				l.widen(&b, e)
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

func (l *layout) widen(b *block, e edit) {
	if l.outline.Unparsed != "" {
		window := l.lines.Around(e.added, windowLines)
		b.Start, b.End = min(b.Start, window.Start), max(b.End, window.End)
		return
	}
	for _, symbol := range l.enclosing(e) {
		if symbol.Start < b.Start {
			b.Start, b.name = symbol.Start, symbol.FullName()
		}
		b.End = max(b.End, symbol.End)
		if last := len(l.Enclosing) - 1; last < 0 || l.Enclosing[last].Span != symbol.Span {
			l.Enclosing = append(l.Enclosing, symbol)
		}
	}
}

// enclosing also places lines that were only removed: inside a symbol, as its last lines, or as its decorators.
func (l *layout) enclosing(e edit) []syntax.Symbol {
	if e.added.Len() > 0 {
		return l.outline.Enclosing(e.added)
	}
	gap := syntax.Span{Start: e.added.End, End: e.added.Start}
	return slices.DeleteFunc(l.outline.Enclosing(gap), func(symbol syntax.Symbol) bool {
		lostEnd := symbol.End == gap.Start && syntax.Indent(e.firstRemoved) > syntax.Indent(l.lines.Line(symbol.Line))
		removed := strings.TrimSpace(e.firstRemoved)
		lostDecorator := symbol.Start == gap.End && (strings.HasPrefix(removed, "@") || strings.HasPrefix(removed, "#["))
		return !symbol.Contains(gap) && !lostEnd && !lostDecorator
	})
}

// edit is a run of removed and added lines. Either span may be empty.
type edit struct {
	removed, added syntax.Span
	// firstRemoved is the first removed line that is not blank.
	firstRemoved string
}

func editsOf(hunk evidence.Hunk) []edit {
	var edits []edit
	base, head, open := max(hunk.OldStart, 1), HeadSpan(hunk).Start, false
	for line := range strings.Lines(hunk.Text) {
		if line[0] == ' ' {
			base, head, open = base+1, head+1, false
			continue
		}
		if !open {
			edits = append(edits, edit{removed: syntax.Span{Start: base, End: base - 1}, added: syntax.Span{Start: head, End: head - 1}})
			open = true
		}
		if e := &edits[len(edits)-1]; line[0] == '+' {
			e.added.End, head = head, head+1
		} else if e.removed.End, base = base, base+1; syntax.Indent(e.firstRemoved) < 0 {
			e.firstRemoved = line[1:]
		}
	}
	return edits
}

func (l *layout) writeBlock(w *writer, b block, withContext bool) {
	w.cut(sameFile)
	next := b.Start
	context := func(end int) {
		if end = min(end, l.lines.Count()); withContext && next <= end {
			w.source(l.lines, syntax.Span{Start: next, End: end})
			w.cut(sameFunction)
		}
	}
	w.next.marker = "@@ " + cmp.Or(b.name, "window") + "\n"
	for _, hunk := range b.hunks {
		context(HeadSpan(hunk).Start - 1)
		writeHunk(w, hunk)
		next = HeadSpan(hunk).End + 1
	}
	context(b.End)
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

func writeHunk(w *writer, hunk evidence.Hunk) {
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
