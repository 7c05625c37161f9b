package pack

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/neighbors"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Packet is the text of one slice for one profile.
type Packet struct {
	Sections []Section `json:"sections"`
	// Common counts the sections, from the first, that are the same for every profile.
	Common int `json:"-"`
	// Omissions are all declared here. The last section names as many as it has room for.
	Omissions []Omission `json:"omissions"`

	plan  *Plan
	refs  map[string]bool
	lines map[version]syntax.Spans
}

// Omission declares something that a limit left out.
type Omission = neighbors.Omission

// Section is a header and the lines under it. Its text ends with a newline, and is at most MaxSectionBytes long.
type Section struct {
	Kind Kind `json:"kind"`
	// Path is the file that a diff or a neighbour is from.
	Path string   `json:"path,omitempty"`
	Refs []string `json:"evidence_refs,omitempty"`
	// Parts carry change-wide indexes, however the text numbers them.
	Parts []Part `json:"hunk_parts,omitempty"`
	Text  string `json:"text"`
}

// Kind says what a section holds.
type Kind string

// The kinds of section. A Diff with no Parts and only a header is a changed path that has no hunks.
const (
	Legend      Kind = "legend"
	Requirement Kind = "requirement"
	Diff        Kind = "diff"
	Note        Kind = "note"
	Neighbor    Kind = "neighbor"
	Omitted     Kind = "omitted"
)

// version is one side of a file.
type version struct {
	side report.Side
	path string
}

// Text is the whole packet.
func (p *Packet) Text() string { return Text(p.Sections) }

// Text joins sections.
func Text(sections []Section) string {
	texts := make([]string, len(sections))
	for i, section := range sections {
		texts[i] = section.Text
	}
	return strings.Join(texts, "")
}

// Holds says whether the packet held all that a ref names. A file's diff counts as held where any of it was.
func (p *Packet) Holds(ref string) bool {
	if p.refs[ref] {
		return true
	}
	location, isSource := evidence.ParseSourceRef(ref)
	if file := p.plan.files[location.Path]; file != nil && location.StartLine == 0 && location.Side == report.Head {
		location.StartLine, location.EndLine = 1, file.lines.Count()
	}
	return isSource && p.HoldsLocation(location)
}

// HoldsLocation says whether the packet held every line of a location.
func (p *Packet) HoldsLocation(location report.Location) bool {
	side := report.Head
	if location.Side == report.Base {
		side = report.Base
	}
	return p.lines[version{side, location.Path}].Has(syntax.Span{Start: location.StartLine, End: location.LastLine()})
}

// hold records what pieces let a report cite.
func (p *Packet) hold(pieces []piece) {
	add := func(v version, span syntax.Span) {
		if span.Start > 0 {
			p.lines[v] = p.lines[v].Add(span)
		}
	}
	for _, piece := range pieces {
		if piece.ref != "" {
			p.refs[piece.ref] = true
		}
		add(version{report.Head, piece.path}, piece.head)
		add(version{report.Base, piece.oldPath}, piece.base)
		if piece.oldPath != piece.path {
			add(version{report.Base, piece.path}, piece.base)
		}
	}
}

// join makes sections of pieces. The text numbers a hunk by its place in local, if that is given.
func join(pieces []piece, local []int) []Section {
	var sections []Section
	for len(pieces) > 0 {
		count, size := 1, pieces[0].size()
		for count < len(pieces) && pieces[count].header == pieces[0].header && size+pieces[count].sizeInSection() <= MaxSectionBytes {
			count, size = count+1, size+pieces[count].sizeInSection()
		}
		sections, pieces = append(sections, section(pieces[:count], size, local)), pieces[count:]
	}
	return sections
}

func section(pieces []piece, size int, local []int) Section {
	s := Section{Kind: pieces[0].kind, Path: pieces[0].path}
	var text strings.Builder
	var head syntax.Spans
	text.Grow(size)
	text.WriteString(pieces[0].header)
	for _, p := range pieces {
		if p.part.Of > 0 {
			s.Parts = append(s.Parts, p.part)
			number := p.part.Hunk
			if local != nil {
				number, _ = slices.BinarySearch(local, number)
			}
			text.WriteString("@@ hunk " + strconv.Itoa(number))
		}
		text.WriteString(p.marker)
		text.WriteString(p.body)
		if p.ref != "" && !slices.Contains(s.Refs, p.ref) {
			s.Refs = append(s.Refs, p.ref)
		}
		if p.head.Start > 0 {
			head = head.Add(p.head)
		}
	}
	for _, span := range head {
		s.Refs = append(s.Refs, headRef(s.Path, span))
	}
	s.Text = text.String()
	return s
}

func headRef(path string, span syntax.Span) string {
	return fmt.Sprintf("head:%s:%d-%d", path, span.Start, span.End)
}
