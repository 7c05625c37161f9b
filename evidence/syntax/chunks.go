package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// Chunk is a run of whole lines. A file's chunks, joined, are the file.
type Chunk struct {
	Span
	// Kind is that of the chunk's symbol, "code" between symbols, or "window" in a file that was not parsed.
	Kind    Kind     `json:"kind"`
	Symbols []string `json:"symbols"`
	SHA256  string   `json:"sha256"`
	Text    string   `json:"text"`
}

// The kinds of chunk that are no symbol.
const (
	Code   Kind = "code"
	Window Kind = "window"
)

// Chunks splits a file at its declarations. A function is never split. A type or group longer than
// maxLines is split at its members, and any other lines into runs of maxLines.
func Chunks(path, text string, maxLines int) ([]Chunk, Reason) {
	outline := Outline{Unparsed: Broken}
	if utf8.ValidString(text) {
		outline = Parse(path, text, Options{})
	}
	lines := NewLines(text)
	chunks := []Chunk{}
	next, between := 1, Code
	if outline.Unparsed != "" {
		outline.Symbols, between = nil, Window
	}
	add := func(end int, kind Kind) {
		chunks = append(chunks, Chunk{Span: Span{next, end}, Kind: kind, Symbols: []string{}})
		next = end + 1
	}
	fill := func(end int) {
		for next <= end {
			add(min(end, next+maxLines-1), between)
		}
	}
	for _, symbol := range outline.Symbols {
		if symbol.End >= next && (symbol.runs() || symbol.Kind != Value && symbol.Len() <= maxLines) {
			if len(chunks) > 0 && symbol.Start > next && strings.TrimSpace(lines.Text(Span{next, symbol.Start - 1})) == "" {
				chunks[len(chunks)-1].End, next = symbol.Start-1, symbol.Start
			}
			fill(symbol.Start - 1)
			add(symbol.End, symbol.Kind)
		}
	}
	fill(lines.Count())
	symbols := outline.Symbols
	for i := range chunks {
		chunk := &chunks[i]
		chunk.Text = lines.Text(chunk.Span)
		chunk.SHA256 = digest.Bytes(chunk.Text)
		for ; len(symbols) > 0 && symbols[0].Start <= chunk.End; symbols = symbols[1:] {
			chunk.Symbols = append(chunk.Symbols, symbols[0].FullName())
		}
	}
	return chunks, outline.Unparsed
}
