package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/page"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	minPageBytes = 100
	maxPageBytes = 30_000
	maxReadRefs  = 50
	// cursorBytes is kept free for a page's last line.
	cursorBytes = 40
)

// ReadRequest asks for a page of evidence: of the whole packet, or of one slice, some refs or a search.
type ReadRequest struct {
	RunID    string   `json:"run_id"`
	Slice    *int     `json:"slice,omitempty" doc:"One part of a large change, from 0."`
	Refs     []string `json:"refs,omitempty" doc:"Such as head:PATH:10-40, base:PATH or diff:PATH."`
	Search   string   `json:"search,omitempty" doc:"A literal to find at head."`
	Cursor   string   `json:"cursor,omitempty" doc:"From the last line of the page before."`
	MaxBytes int      `json:"max_bytes,omitempty" doc:"100 to 30000."`
}

// Read returns a page of evidence, and records the hunks in it as served.
// Where more follows, its last line is "next_cursor: " and the cursor.
func (s *Service) Read(ctx context.Context, request ReadRequest) (string, error) {
	if err := request.check(); err != nil {
		return "", err
	}
	r, m, err := s.load(ctx, request.RunID)
	if err != nil {
		return "", err
	}
	number, _, _ := strings.Cut(request.Cursor, "-")
	offset, _ := strconv.Atoi(number)
	if request.Cursor != "" && request.Cursor != request.cursorAt(offset) {
		return "", page.BadCursor(request.Cursor)
	}
	sections, err := m.sections(ctx, request)
	if err != nil {
		return "", err
	}
	text, parts, more := cutPage(sections, offset, min(cmp.Or(request.MaxBytes, maxPageBytes), maxPageBytes)-cursorBytes)
	if more {
		cursor := request.cursorAt(offset + len(text))
		text = strings.TrimSuffix(text, "\n") + "\nnext_cursor: " + cursor
	}
	if r.serve(parts) {
		_, err = s.update(ctx, r.ID, m, func(r *run) error { r.serve(parts); return nil })
	}
	return text, err
}

func (r ReadRequest) check() error {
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
func (r ReadRequest) cursorAt(offset int) string {
	r.Cursor, r.MaxBytes = "", offset
	return fmt.Sprintf("%d-%.8s", offset, digest.JSON(r))
}

// serve records the parts of hunks as sent to the host, and says whether any is new.
func (r *run) serve(parts []pack.Part) (changed bool) {
	for _, part := range parts {
		if part.Of > 1 && !slices.Contains(r.ServedParts, part) {
			r.ServedParts, changed = append(r.ServedParts, part), true
		}
	}
	unsplit := slices.DeleteFunc(slices.Clone(parts), func(part pack.Part) bool { return part.Of > 1 })
	hunks := report.Ranges(slices.Sorted(slices.Values(pack.WholeHunks(append(unsplit, r.ServedParts...)))))
	changed = changed || len(r.Unserved(hunks)) > 0
	r.Session = r.Serve(hunks)
	return changed
}

func (m *Material) sections(ctx context.Context, request ReadRequest) ([]pack.Section, error) {
	if _, err := m.Change(ctx); err != nil {
		return nil, err
	}
	switch {
	case request.Search != "":
		return m.sectionsOf(ctx, []string{"search:" + request.Search}, func(int) string { return "/search" })
	case len(request.Refs) > 0:
		return m.sectionsOf(ctx, request.Refs, func(i int) string { return fault.Pointer("/refs", i) })
	case request.Slice == nil:
		return m.wholePacket(ctx)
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

func (m *Material) wholePacket(ctx context.Context) ([]pack.Section, error) {
	return m.whole.Get(func() ([]pack.Section, error) {
		plan, err := m.Plan(ctx)
		if err != nil {
			return nil, err
		}
		return plan.Whole.Packet(pack.View{}).Sections, nil
	})
}

// sectionsOf gives the text of each ref. A file's diff comes from the packet, so that reading it serves its hunks.
func (m *Material) sectionsOf(ctx context.Context, refs []string, pointer func(int) string) (sections []pack.Section, err error) {
	vetting := m.Vet()
	if !vetting.hasEvidence(ctx) {
		return nil, vetting.Err
	}
	for i, ref := range refs {
		record, text, err := m.resolve(ctx, ref)
		if !vetting.note(pointer(i), err) {
			continue
		}
		if file, _ := vetting.change.File(record.Path); record.Kind != evidence.DiffRecord || !file.Reviewable() {
			sections = append(sections, pack.Section{Text: "== " + terminal.Line(ref) + "\n" + strings.TrimSuffix(text, "\n") + "\n"})
			continue
		}
		whole, err := m.wholePacket(ctx)
		vetting.note(pointer(i), err)
		for _, section := range whole {
			if section.Kind == pack.Diff && section.Path == record.Path {
				sections = append(sections, section)
			}
		}
	}
	return sections, cmp.Or(vetting.Err, vetting.Faults.Err())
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
