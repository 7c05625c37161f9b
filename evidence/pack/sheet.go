package pack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Sheet writes the answer to a look-up as a packet, within a budget.
type Sheet struct {
	*Packet
	// Left is the bytes that may still be written.
	Left  int
	known *Packet
}

// NewSheet begins an answer. Source that known holds, if that is not nil, is named and not written again.
func NewSheet(bytes int, known *Packet) *Sheet {
	return &Sheet{newPacket(&Plan{pieceBytes: MaxSectionBytes}), bytes, known}
}

func (s *Sheet) write(pieces []piece) bool {
	size := sizeOf(pieces)
	if size > s.Left {
		return false
	}
	s.Left -= size
	s.add(pieces)
	return true
}

// Title writes a header with nothing under it, whether or not there is room, and lets ref be cited if it is not empty.
func (s *Sheet) Title(ref, title string, notes ...string) {
	pieces := []piece{{kind: Note, header: header(title, notes...), ref: ref}}
	s.Left -= sizeOf(pieces)
	s.add(pieces)
}

// List writes as many of the lines as fit in limit, and says how many more there are.
func (s *Sheet) List(title string, lines []string, limit int) {
	const countBytes = 60
	pieces, listed := s.plan.list(Note, title, lines, min(limit, s.Left)-countBytes)
	if s.write(pieces); listed < len(lines) {
		s.Title("", fmt.Sprintf("not listed, for want of room: %d", len(lines)-listed))
	}
}

// Source writes runs of a file's lines under one header, if all of them fit.
func (s *Sheet) Source(side report.Side, path string, lines syntax.Lines, spans syntax.Spans, notes ...string) bool {
	ref := sourceRef(side, path, syntax.Span{Start: spans[0].Start, End: spans[len(spans)-1].End})
	if unknown := s.unknown(version{side, path}, spans); len(unknown) == 0 {
		return s.write([]piece{{kind: Note, header: header(ref, append(notes, "shown above")...)}})
	} else if !slices.Equal(unknown, spans) {
		spans, notes = unknown, append(notes, "in part shown above")
	}
	size := 0
	for _, span := range spans {
		size += len(lines.Text(span))
	}
	return size <= s.Left && s.write(s.plan.excerpt(Neighbor, side, path, lines, spans, header(ref, notes...), ""))
}

// unknown drops the lines that the reader has, but for runs that are not worth cutting a function into pieces.
func (s *Sheet) unknown(v version, spans syntax.Spans) (kept syntax.Spans) {
	const shortRun = 25
	if s.known == nil {
		return spans
	}
	for _, span := range spans {
		missing := syntax.Spans(s.known.lines[v].Missing(span))
		for _, run := range missing.Missing(span) {
			if run.Len() <= shortRun && len(missing) > 0 {
				missing = missing.Add(run)
			}
		}
		kept = append(kept, missing...)
	}
	return kept
}

// Diff writes as many of a file's hunks as fit, and returns how many did.
func (s *Sheet) Diff(file evidence.File, hunks []evidence.DiffHunk) (written int) {
	l := layout{Subject: neighbors.Subject{File: file}, hunks: hunks}
	if len(hunks) == 0 {
		s.Title("diff:"+file.Path, "diff:"+file.Path, l.notes()...)
		return 0
	}
	w := l.newWriter(s.plan, 0, "")
	var pieces []piece
	for _, hunk := range hunks {
		first := len(w.pieces)
		writeHunk(w, hunk)
		for i := first; i < len(w.pieces); i++ {
			w.pieces[i].part, w.pieces[i].marker = Part{}, "@@\n" // Only a slice numbers hunks.
		}
		if sizeOf(w.pieces) > s.Left {
			break
		}
		pieces, written = w.pieces, written+1
	}
	s.write(pieces)
	return written
}

// excerpt writes runs of unchanged lines, less a margin, with a note at each gap.
func (p *Plan) excerpt(kind Kind, side report.Side, path string, lines syntax.Lines, spans syntax.Spans, header, margin string) []piece {
	w := p.newWriter(piece{kind: kind, header: header, path: path, oldPath: path}, spans[len(spans)-1].End)
	for i, span := range spans {
		if i > 0 {
			w.next.marker = foldedNote
		}
		for number := span.Start; number <= span.End; number++ {
			if text := strings.TrimPrefix(lines.Line(number), margin); side == report.Base {
				w.line(' ', number, 0, text)
			} else {
				w.line(' ', 0, number, text)
			}
		}
		w.cut(0)
	}
	return w.pieces
}

// Allow lets a ref be cited.
func (s *Sheet) Allow(ref string) { s.refs[ref] = true }
