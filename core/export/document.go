package export

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// document is a review with its hunks sorted under their files, whichever kind of evidence it has.
type document struct {
	*review.Review
	Files []*file
	// HasDiff says that the hunks have their text.
	HasDiff bool

	head, base map[string]*file
	decisions  map[review.Source]review.Decision
	titles     map[review.Source]string
}

// file is a changed path with what reviewers claim to have read of it.
type file struct {
	evidence.File
	// Index is the file's place in the diff.
	Index int
	hunks []hunk
	// unread is set where a hunk, or a path with no hunks, is unattested.
	unread bool
}

type hunk struct {
	evidence.DiffHunk
	Attested bool
	// split holds the lines once they have been asked for.
	split []evidence.HunkLine
}

func newDocument(r *review.Review, hunks []evidence.DiffHunk) *document {
	d := &document{Review: r, HasDiff: hunks != nil, head: map[string]*file{}, base: map[string]*file{}}
	d.decisions, d.titles = map[review.Source]review.Decision{}, map[review.Source]string{}
	for _, decision := range r.Decisions {
		d.decisions[decision.Source] = decision
	}
	for _, entry := range review.Ledger(r.Reports) {
		d.titles[entry.Source] = entry.Title
	}
	for _, changed := range changedFiles(r) {
		f := &file{File: changed, Index: len(d.Files), unread: len(r.Reports) == 0 && r.Outcome != review.Completed && r.Coverage.CarriedHunks == 0 && changed.Reviewable()}
		d.Files = append(d.Files, f)
		d.head[f.Path] = f
		if f.Status != report.Added {
			d.base[cmp.Or(f.OldPath, f.Path)] = f
		}
	}
	if hunks == nil && r.Context != nil {
		hunks = r.Context.Hunks
	}
	for _, h := range hunks {
		if f := d.head[h.Path]; f != nil {
			attested := d.attests(h.Index)
			f.hunks = append(f.hunks, hunk{DiffHunk: h, Attested: attested})
			f.unread = f.unread || !attested
		}
	}
	for _, path := range r.Coverage.Unattested.Paths {
		if f := d.head[path]; f != nil {
			f.unread = true
		}
	}
	return d
}

func changedFiles(r *review.Review) []evidence.File {
	if r.Change != nil {
		return r.Change.Files
	}
	var files []evidence.File
	if r.Context != nil {
		for _, path := range r.Context.ChangedFiles {
			files = append(files, evidence.File{Path: path})
		}
	}
	return files
}

func (d *document) attests(index int) bool {
	gaps := d.Coverage.Unattested.Hunks
	at, _ := slices.BinarySearchFunc(gaps, index, func(gap report.HunkRange, index int) int { return gap.Last - index })
	return d.Coverage.AttestedHunks > 0 && (at == len(gaps) || gaps[at].First > index)
}

// fileAt finds a location's file. On the base side, a renamed file answers to both its names.
func (d *document) fileAt(at report.Location) *file {
	if at.Side == report.Base {
		return cmp.Or(d.base[at.Path], d.head[at.Path])
	}
	return d.head[at.Path]
}

// hunkAt finds the hunk that holds a line, or nil.
func (f *file) hunkAt(side report.Side, line int) *hunk {
	for h := range f.hunksAt(report.Location{Side: side, StartLine: line}) {
		return h
	}
	return nil
}

// State says how a file stands in the review: excluded, unreadable, unread or read.
func (f *file) State() string {
	switch {
	case f.Excluded != "":
		return "excluded"
	case f.Unreadable != "":
		return "unreadable"
	case f.unread:
		return "unread"
	default:
		return "read"
	}
}

// Reason is why a file is excluded or unreadable.
func (f *file) Reason() string { return words(cmp.Or(f.Excluded, f.Unreadable)) }

// unreadShare counts a file's unattested hunks.
func (f *file) unreadShare() string {
	unread := lists.Count(f.hunks, func(h hunk) bool { return !h.Attested })
	if unread == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %s", unread, terminal.Count(len(f.hunks), "hunk"))
}

func (d *document) skippedFiles() []*file {
	return lists.Where(d.Files, func(f *file) bool { return !f.Reviewable() })
}

func (d *document) askedModel() bool {
	return d.Outcome != review.ChecksOnly && d.Outcome != review.NothingToReview
}

// numberOn is a line's number on one side, or 0 where that side lacks it.
func numberOn(side report.Side, line evidence.HunkLine) int {
	if side == report.Base {
		return line.Old
	}
	return line.New
}

// excerpt is a location's lines in the first hunk that has any of them, with margin more on either side. It is nil where none has.
func (d *document) excerpt(at report.Location, margin int) []evidence.HunkLine {
	for h := range d.fileAt(at).hunksAt(at) {
		return h.excerpt(at, margin)
	}
	return nil
}

// hunksAt yields the hunks that share a line with a location.
func (f *file) hunksAt(at report.Location) iter.Seq[*hunk] {
	return func(yield func(*hunk) bool) {
		for i := 0; f != nil && i < len(f.hunks); i++ {
			if f.hunks[i].Overlaps(at) && !yield(&f.hunks[i]) {
				return
			}
		}
	}
}

func (h *hunk) excerpt(at report.Location, margin int) []evidence.HunkLine {
	if h.split == nil {
		h.split = slices.Collect(h.Lines())
	}
	start, count := h.span(at.Side)
	find := func(line int) int {
		for i := line - start; i < len(h.split); i++ {
			if numberOn(at.Side, h.split[i]) == line {
				return i
			}
		}
		return -1
	}
	from, to := find(max(at.StartLine, start)), find(min(at.LastLine(), start+count-1))
	if from < 0 || to < 0 {
		return nil
	}
	return h.split[max(0, from-margin):min(len(h.split), to+1+margin)]
}

func (h *hunk) span(side report.Side) (start, count int) {
	if side == report.Base {
		return h.OldStart, h.OldCount
	}
	return h.NewStart, h.NewCount
}
