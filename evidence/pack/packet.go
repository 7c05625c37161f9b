package pack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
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
	Intent      Kind = "intent"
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
	return plaintext.Join("", sections, func(s Section) string { return s.Text })
}

func newPacket(plan *Plan) *Packet {
	return &Packet{Omissions: []Omission{}, plan: plan, refs: map[string]bool{}, lines: map[version]syntax.Spans{}}
}

// With returns a packet of p's sections and then the others', which holds all that they do. None of them is changed.
func (p *Packet) With(others ...*Packet) *Packet {
	joined := newPacket(p.plan)
	joined.Common, joined.Omissions = p.Common, p.Omissions
	for _, packet := range append([]*Packet{p}, others...) {
		joined.Sections = append(joined.Sections, packet.Sections...)
		maps.Copy(joined.refs, packet.refs)
		for v, spans := range packet.lines {
			for _, span := range spans {
				joined.lines[v] = joined.lines[v].Add(span)
			}
		}
	}
	return joined
}

// Holds says whether a ref may be cited by a reader of the packet. A file's diff counts as held where any of it was.
func (p *Packet) Holds(ref string) bool {
	location, isSource := evidence.ParseSourceRef(ref)
	if file := p.plan.files[location.Path]; file != nil && location.StartLine == 0 && location.Side == report.Head {
		return isSource && p.Shows(report.Location{Path: location.Path, StartLine: 1, EndLine: file.Head.Lines().Count()}) || p.refs[ref]
	}
	return p.refs[ref] || isSource && p.HoldsLocation(location)
}

// HoldsLocation says whether the packet showed a location's first and last lines, which may stand in two excerpts.
func (p *Packet) HoldsLocation(location report.Location) bool {
	first, last := location, location
	first.EndLine, last.StartLine = location.StartLine, location.LastLine()
	return p.Shows(first) && p.Shows(last)
}

// Shows says whether the packet showed every line of a location.
func (p *Packet) Shows(location report.Location) bool {
	return p.lines[version{cmp.Or(location.Side, report.Head), location.Path}].Has(syntax.Span{Start: location.StartLine, End: location.LastLine()})
}

// Shown lists the runs of source lines that the packet showed, by path.
func (p *Packet) Shown() (locations []report.Location) {
	for v, spans := range p.lines {
		for _, span := range spans {
			locations = append(locations, report.Location{Path: v.path, Side: v.side, StartLine: span.Start, EndLine: span.End})
		}
	}
	slices.SortFunc(locations, func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Side, b.Side), a.StartLine-b.StartLine)
	})
	return locations
}

func (p *Packet) add(pieces []piece) {
	p.hold(pieces)
	p.Sections = append(p.Sections, join(pieces, nil)...)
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
		for count < len(pieces) && pieces[count].header == pieces[count-1].header {
			if size += pieces[count].sizeInSection(); size > MaxSectionBytes {
				break
			}
			count++
		}
		sections, pieces = append(sections, section(pieces[:count], local)), pieces[count:]
	}
	return sections
}

func section(pieces []piece, local []int) Section {
	s := Section{Kind: pieces[0].kind, Path: pieces[0].path}
	var text strings.Builder
	var head syntax.Spans
	text.WriteString(pieces[0].header)
	if first := pieces[0]; first.kind == Diff && first.marker == "" && first.body != "" {
		text.WriteString(continuedNote)
	}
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
		s.Refs = append(s.Refs, sourceRef(report.Head, s.Path, span))
	}
	s.Text = text.String()
	return s
}

func sourceRef(side report.Side, path string, span syntax.Span) string {
	return fmt.Sprintf("%s:%s:%d-%d", side, path, span.Start, span.End)
}
