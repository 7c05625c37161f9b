package pack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// piece is the smallest run of text that packing moves about. It is written once, for all packets.
type piece struct {
	kind Kind
	// header opens a section. Pieces that follow each other with the same header share it.
	header string
	// marker is a line before the body. In a part of a hunk, the hunk's number goes before it.
	marker string
	body   string
	ref    string
	part   Part
	// path and oldPath name the file whose lines head and base are.
	path, oldPath string
	head, base    syntax.Span
	// bond is how strongly the piece belongs to the one before it.
	bond int
}

// Bonds inside a file. All are stronger than those between files, which count shared folders.
const (
	sameFile = 1<<20 + iota
	sameFunction
	sameHunk
	sameLine
)

const (
	maskedNote = "@@ a secret's value is masked above\n"
	foldedNote = "@@ ...\n"
	// continuedNote opens a section that begins amid the lines around a hunk. It takes the room of a hunk's number.
	continuedNote = "@@ continued\n"
	// hunkNumberBytes is room for "@@ hunk 123456".
	hunkNumberBytes = 16
)

// size is the most that the piece can add to a packet.
func (p piece) size() int { return len(p.header) + p.sizeInSection() }

func (p piece) sizeInSection() int { return hunkNumberBytes + len(p.marker) + len(p.body) }

func sizeOf(pieces []piece) int {
	total := 0
	for _, p := range pieces {
		total += p.size()
	}
	return total
}

// header writes a section's first line, from a title and notes that may be empty.
func header(title string, notes ...string) string {
	line := "== " + oneLine(title)
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		line += " (" + oneLine(strings.Join(notes, "; ")) + ")"
	}
	return line + "\n"
}

// oneLine quotes a path or name that could otherwise break its line or hide text.
func oneLine(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// writer puts a gutter before each line, and gathers the lines into pieces of a bounded size.
type writer struct {
	next   piece
	body   []byte
	pieces []piece
	limit  int
	// width is that of the gutter's numbers.
	width int
}

// newWriter begins pieces that are like model, in a file whose lines go up to lastLine.
func (p *Plan) newWriter(model piece, lastLine int) *writer {
	const markerBytes, least = 200, 200
	w := &writer{next: model, limit: max(p.pieceBytes-len(model.header)-markerBytes-len(maskedNote), least)}
	if lastLine > 0 {
		w.width = len(strconv.Itoa(lastLine))
	}
	return w
}

// cut ends the piece in hand, if it holds anything. The next is bound to it by bond.
func (w *writer) cut(bond int) {
	if len(w.body) > 0 {
		if w.next.body = string(w.body); mask.In(w.next.body) {
			w.next.body += maskedNote
		}
		w.pieces = append(w.pieces, w.next)
		w.body, w.next.marker, w.next.head, w.next.base = w.body[:0], "", syntax.Span{}, syntax.Span{}
	}
	w.next.bond = bond
}

// line writes one line, which has the number base or head, or both, or neither.
func (w *writer) line(sign byte, base, head int, text string) {
	text = strings.TrimSuffix(text, "\n")
	if len(w.body) > 0 && len(w.body)+w.width+len(text)+3 > w.limit {
		w.cut(sameHunk)
	}
	number := cmp.Or(head, base)
	for {
		extend(&w.next.base, base)
		extend(&w.next.head, head)
		length := rowLength(text, w.limit-w.width-3)
		w.body = append(append(w.gutter(number, sign), text[:length]...), '\n')
		if text = text[length:]; text == "" {
			return
		}
		if number, sign = 0, '~'; len(w.body)+w.width+rowLength(text, w.limit)+3 > w.limit {
			w.cut(sameLine)
		}
	}
}

// gutter is the body with the start of a row. The number 0 is left blank.
func (w *writer) gutter(number int, sign byte) []byte {
	var digits []byte
	if number > 0 {
		digits = strconv.AppendInt(make([]byte, 0, 20), int64(number), 10)
	}
	body := w.body
	for range w.width - len(digits) {
		body = append(body, ' ')
	}
	return append(append(body, digits...), sign, '|')
}

// source writes lines of the head that did not change.
func (w *writer) source(lines syntax.Lines, span syntax.Span) {
	for number := span.Start; number <= span.End; number++ {
		w.line(' ', 0, number, lines.Line(number))
	}
}

// prose writes text that has no line numbers, and returns all pieces.
func (w *writer) prose(text string) []piece {
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		w.line(' ', 0, 0, line)
	}
	w.cut(0)
	return w.pieces
}

func extend(span *syntax.Span, line int) {
	if line == 0 {
		return
	}
	if span.End = line; span.Start == 0 {
		span.Start = line
	}
}

// rowLength is how much of a line goes behind one gutter. A row ends at limit, and after any character
// that a reader may take for a line break, so that what follows cannot pose as a line of the tool's.
func rowLength(text string, limit int) int {
	for i := range len(text) {
		if i >= limit-utf8.UTFMax && len(text) > limit && (utf8.RuneStart(text[i]) || i == limit) {
			return i
		}
		if ' ' <= text[i] && text[i] < utf8.RuneSelf {
			continue
		}
		switch r, size := utf8.DecodeRuneInString(text[i:]); r {
		case '\r', '\v', '\f', '\x1c', '\x1d', '\x1e', '\u0085', '\u2028', '\u2029':
			return i + size
		}
	}
	return len(text)
}
