package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// list is a titled part of a review that holds short entries.
type list struct {
	Title   string
	Entries []entry
	// Omitted counts the entries that the review itself lacks.
	Omitted int
}

// entry is one statement. Subject is literal, such as a path, and Text is prose.
type entry struct {
	Tag, Subject, Text, Fingerprint string
	// Places are the code that it is about.
	Places []report.Location
}

func noteEntry(n report.Note) entry {
	e := entry{Text: n.Text}
	for _, ref := range n.EvidenceRefs {
		if at, isSource := evidence.ParseSourceRef(ref); isSource {
			e.Places = append(e.Places, at)
		} else if path, isDiff := strings.CutPrefix(ref, "diff:"); isDiff {
			e.Places = append(e.Places, report.Location{Path: path})
		}
	}
	return e
}

const gapsTitle = "Coverage gaps"

func listOf[T any](title string, values []T, describe func(T) entry) list {
	return list{Title: title, Entries: lists.Map(values, describe)}
}

// notes lists what a review knows besides its findings and signals.
func (d *document) notes() []list {
	tests := cmp.Or(d.Tests, &review.Tests{})
	results := listOf("Test results", tests.Results, func(t review.TestResult) entry {
		text := t.Message
		if t.File != "" {
			text += " (" + place(report.Location{Path: t.File, StartLine: t.Line}) + ")"
		}
		if t.Kind == "flaky" && t.Failing {
			t.Kind = "flaky_failure"
		}
		return entry{Tag: words(t.Kind), Subject: t.Name, Text: text}
	})
	results.Omitted = tests.Omitted
	return filled(
		listOf("Requirements", d.Criteria, func(c review.Criterion) entry {
			return entry{Tag: words(c.Outcome), Subject: strings.TrimPrefix(c.Ref, "req:"), Text: c.Rationale}
		}),
		results,
		d.unrunLines(),
		listOf(gapsTitle, d.CoverageGaps, noteEntry),
		listOf("Unverified", d.unverifiedNotes(), noteEntry),
		listOf("Dismissals that are waiting for the merge", d.waiting(), func(i item) entry {
			return entry{Tag: i.ShortID, Subject: place(i.At()), Text: sentence(i.Title) + " Reason: " + sentence(i.Dismissal)}
		}),
		listOf("Dismissals that were not used", d.UnusedDismissals, func(u review.UnusedDismissal) entry {
			return entry{Subject: u.Fingerprint, Text: u.Problem}
		}),
	)
}

// waiting lists what is open, and would be waived by a dismissal that the change adds.
func (d *document) waiting() (items []item) {
	if len(d.PendingDismissals) == 0 {
		return nil
	}
	for _, i := range d.Open() {
		if i.Dismissal = d.PendingDismissals.Reason(i.Fingerprint); i.Dismissal != "" {
			items = append(items, i)
		}
	}
	return items
}

// unverifiedNotes leaves out the notes that stand for candidates, which are listed themselves.
func (d *document) unverifiedNotes() []report.Note {
	listed := map[string]bool{}
	for _, entry := range review.Ledger(d.Reports) {
		if len(entry.Locations) > 0 {
			listed[entry.Undecided().Text] = true
		}
	}
	return lists.Where(d.Unverified, func(n report.Note) bool { return !listed[n.Text] })
}

// settled lists what needs no action: resolved findings, and all that was dismissed.
func (d *document) settled() []list {
	describe := func(i item) entry {
		text := sentence(i.Title)
		if reason := cmp.Or(i.Mended, i.Dismissal); reason != "" {
			text += " Reason: " + sentence(reason)
		}
		return entry{Tag: i.Grade, Subject: place(i.At()), Text: strings.TrimSpace(text + " " + i.Retested), Fingerprint: i.Fingerprint}
	}
	return filled(listOf("Resolved", d.findings(d.Resolved), describe), listOf("Dismissed", d.dismissed(), describe))
}

// lists is all that a format without a diff or a coverage map prints after the open items.
func (d *document) lists() []list {
	rejected := listOf("Candidates that were not confirmed", d.rejected(), func(i item) entry {
		reasons := plaintext.Join(" ", i.Facts, func(f fact) string { return f.Name + ": " + sentence(f.Text) })
		return entry{Tag: i.Grade, Subject: place(i.At()), Text: sentence(i.Title) + " " + cmp.Or(reasons, i.Description)}
	})
	return slices.Concat(filled(d.unread()), d.notes(), filled(rejected), d.settled())
}

// unread is empty where no model was asked for, as that is no news.
func (d *document) unread() list {
	files := lists.Where(d.Files, func(f *file) bool { return f.unread && d.askedModel() })
	return listOf("Not read by any reviewer", files, func(f *file) entry { return entry{Subject: f.Path, Text: f.unreadShare()} })
}

func (d *document) skipped() list {
	return listOf("Files that were not reviewed", d.skippedFiles(),
		func(f *file) entry { return entry{Tag: f.State(), Subject: f.Path, Text: f.Reason()} })
}

func filled(all ...list) []list {
	return lists.Where(all, func(l list) bool { return len(l.Entries) > 0 })
}

type group[T any] struct {
	name    string
	members []T
}

// groupBy keeps the groups in the order of their first members.
func groupBy[T any](values []T, name func(T) string) []group[T] {
	return lists.Map(lists.GroupBy(values, name), func(members []T) group[T] { return group[T]{name(members[0]), members} })
}
