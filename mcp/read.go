package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/material"
	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/lookup"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

const (
	minPageBytes = 100
	maxPageBytes = 30_000
	maxReadRefs  = 50
	// cursorBytes is kept free for a page's last line.
	cursorBytes = 40
)

// readRequest asks for a page of evidence: of the whole packet, or of one slice, some refs or a search.
type readRequest struct {
	RunID    string   `json:"run_id"`
	Slice    *int     `json:"slice,omitempty" doc:"One part of a large change, from 0."`
	Refs     []string `json:"refs,omitempty" doc:"def:NAME, uses:NAME, outline:PATH, files:GLOB, diff:PATH, or head:, base: or log:PATH:10-40."`
	Search   string   `json:"search,omitempty" doc:"A literal to find at head."`
	Cursor   string   `json:"cursor,omitempty" doc:"From the last line of the page before."`
	MaxBytes int      `json:"max_bytes,omitempty" doc:"100 to 30000."`
}

// read returns a page of evidence, and records the hunks in it as served.
// Where more follows, its last line is "next_cursor: " and the cursor.
func (h host) read(ctx context.Context, request readRequest) (string, error) {
	if err := request.check(); err != nil {
		return "", err
	}
	s, err := h.Sessions.Load(ctx, request.RunID)
	if err != nil {
		return "", err
	}
	number, _, _ := strings.Cut(request.Cursor, "-")
	offset, _ := strconv.Atoi(number)
	if request.Cursor != "" && request.Cursor != request.cursorAt(offset) {
		return "", page.BadCursor(request.Cursor)
	}
	s = asRouted(s)
	sections, err := sectionsFor(ctx, s.Material, request)
	if err != nil {
		return "", err
	}
	text, parts, more := cutPage(sections, offset, min(cmp.Or(request.MaxBytes, maxPageBytes), maxPageBytes)-cursorBytes)
	if more {
		cursor := request.cursorAt(offset + len(text))
		text = strings.TrimSuffix(text, "\n") + "\nnext_cursor: " + cursor
	}
	return text, h.Sessions.Serve(ctx, s, parts)
}

func (r readRequest) check() error {
	var faults fault.List
	if (r.Slice != nil && (len(r.Refs) > 0 || r.Search != "")) || (len(r.Refs) > 0 && r.Search != "") {
		faults.Add("", "give at most one of slice, refs and search")
	}
	if len(r.Refs) > maxReadRefs {
		faults.Add("/refs", "has %d refs; ask for at most %d at a time", len(r.Refs), maxReadRefs)
	}
	if r.MaxBytes != 0 && r.MaxBytes < minPageBytes {
		faults.Add("/max_bytes", "is %d; give at least %d", r.MaxBytes, minPageBytes)
	}
	return faults.Err()
}

// cursorAt binds an offset to the request with a digest, so that a model cannot skip ahead by making one up.
func (r readRequest) cursorAt(offset int) string {
	r.Cursor, r.MaxBytes = "", offset
	return fmt.Sprintf("%d-%.8s", offset, digest.JSON(r))
}

func sectionsFor(ctx context.Context, m *material.Material, request readRequest) ([]pack.Section, error) {
	if _, err := m.Change(ctx); err != nil {
		return nil, err
	}
	switch {
	case request.Search != "":
		return sectionsOf(ctx, m, []string{"search:" + request.Search}, func(int) string { return "/search" })
	case len(request.Refs) > 0:
		return sectionsOf(ctx, m, request.Refs, func(i int) string { return fault.Pointer("/refs", i) })
	}
	if reader, err := m.Lookups(ctx); err == nil {
		defer reader.Prepare(ctx) // It goes on from the packet's index.
	}
	if request.Slice == nil {
		return m.WholePacket(ctx)
	}
	plan, err := m.Plan(ctx)
	if err != nil {
		return nil, err
	}
	if index := *request.Slice; index < 0 || index >= len(plan.Slices) {
		return nil, fault.List{{Pointer: "/slice", Message: fmt.Sprintf("is %d, but the change has %d, numbered from 0", index, len(plan.Slices))}}
	}
	return plan.Slices[*request.Slice].Packet(pack.View{}).Sections, nil
}

// sectionsOf gives the text of each ref. A file's diff comes from the packet, so that reading it serves its hunks,
// unless the packet is that of a re-review, and has only a part of it. A refused ref says why in its place, unless all are refused.
func sectionsOf(ctx context.Context, m *material.Material, refs []string, pointer func(int) string) (sections []pack.Section, err error) {
	change, changeErr := m.Change(ctx)
	citations, citationsErr := m.Citations(ctx)
	reader, err := m.Lookups(ctx)
	if err = cmp.Or(changeErr, citationsErr, err); err != nil {
		return nil, err
	}
	var faults fault.List
	for i, ref := range refs {
		var found []pack.Section
		scheme, target, _ := strings.Cut(ref, ":")
		switch file, isChanged := change.File(target); {
		case scheme == "diff" && isChanged && file.Reviewable() && m.Carry == nil:
			found, err = m.WholePacket(ctx)
			found = slices.DeleteFunc(slices.Clone(found), func(s pack.Section) bool { return s.Kind != pack.Diff || s.Path != file.Path })
		case scheme == "req", scheme == "signal", scheme == "test":
			var text string
			_, text, err = citations.Resolve(ctx, ref)
			found = []pack.Section{{Text: "== " + terminal.Line(ref) + "\n" + text + "\n"}}
		default:
			found, err = lookUp(ctx, reader, scheme, ref)
		}
		if errors.Is(err, fault.ErrBad) {
			faults.Add(pointer(i), "%v", err)
			found = []pack.Section{{Text: "== " + terminal.Line(secret.Mask(fmt.Sprintf("%.200s (refused: %.600v)", ref, err))) + "\n"}}
		} else if err != nil {
			return nil, err
		}
		sections = append(sections, found...)
	}
	if len(faults) == len(refs) {
		return nil, faults.Err()
	}
	return sections, nil
}

// lookUp gives lines of a file whole, since they come in pages.
func lookUp(ctx context.Context, reader *lookup.Reader, scheme, ref string) ([]pack.Section, error) {
	request := lookup.Request{Ref: ref}
	if scheme == "head" || scheme == "base" || scheme == "diff" {
		request.Bytes = math.MaxInt32
	}
	answer, err := reader.Read(ctx, request)
	return answer.Sections, cmp.Or(err, answer.Refused)
}

// cutPage returns up to size bytes from offset on, and the parts of hunks that end in them.
// It cuts between sections where it can, and else between lines.
func cutPage(sections []pack.Section, offset, size int) (text string, parts []pack.Part, more bool) {
	var out strings.Builder
	for _, section := range sections {
		if offset >= len(section.Text) {
			offset -= len(section.Text)
			continue
		}
		rest, room := section.Text[offset:], size-out.Len()
		if offset = 0; len(rest) <= room {
			out.WriteString(rest)
			parts = append(parts, section.Parts...)
			continue
		}
		if end := strings.LastIndexByte(rest[:room], '\n') + 1; end > 0 && (out.Len() == 0 || len(rest) > size) {
			out.WriteString(rest[:end])
		} else if out.Len() == 0 {
			for !utf8.RuneStart(rest[room]) {
				room--
			}
			out.WriteString(rest[:room])
		}
		return out.String(), parts, true
	}
	return out.String(), parts, false
}
