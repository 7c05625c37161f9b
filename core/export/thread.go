package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Anchor is the line of a diff on which a thread stands.
type Anchor struct {
	// OldPath differs from Path only for a renamed file.
	Path, OldPath string
	// Old and New are the line's numbers in the base and the head, or 0 on a side that lacks it.
	Old, New int
	// Above counts the head's lines before it that the thread is about too.
	Above int
}

// Thread is an open finding or signal as a comment on a pull request's diff.
type Thread struct {
	Fingerprint string
	// At is nil where no thread is to be started: the diff lacks the lines, or it is a mere note, or there are too many.
	At *Anchor
	// Text is right wherever it stands. Suggesting is the same with its fix as a suggestion, which is right only at At.
	Text, Suggesting string
}

// Threads returns one for all that is open, the most serious first.
// Suggestion gives the language of the forge's block for a fix, or "" where it has none.
func Threads(r *review.Review, hunks []evidence.DiffHunk, suggestion func(linesAbove int) string) []Thread {
	d := newDocument(r, hunks)
	var threads []Thread
	placed := 0
	for _, i := range d.Open() {
		thread := Thread{Fingerprint: i.Fingerprint}
		var elsewhere []report.Location
		if thread.At, elsewhere = d.anchor(i); i.IsSignal && i.Level == report.Notice || placed == maxComments {
			thread.At = nil
		}
		thread.Text = i.threadText(elsewhere, "")
		if thread.Suggesting = thread.Text; thread.At != nil {
			placed++
			if at := d.fixAnchor(i, thread.At); at != nil && suggestion(at.Above) != "" {
				thread.At, thread.Suggesting = at, i.threadText(elsewhere, suggestion(at.Above))
			}
		}
		threads = append(threads, thread)
	}
	return threads
}

// anchor places an item on the first of its locations that the diff shows, and returns the others.
func (d *document) anchor(i item) (*Anchor, []report.Location) {
	for n, at := range i.Locations {
		if lines := d.excerpt(at, 0); lines != nil && d.fileAt(at).hasPatch() {
			return anchorOn(d.fileAt(at), at.Side, lines), slices.Concat(i.Locations[:n], i.Locations[n+1:])
		}
	}
	return nil, i.Locations
}

func anchorOn(f *file, side report.Side, lines []evidence.HunkLine) *Anchor {
	last := lines[len(lines)-1]
	at := &Anchor{Path: f.Path, OldPath: cmp.Or(f.OldPath, f.Path), Old: last.Old, New: last.New}
	if side != report.Base {
		at.Above = last.New - lines[0].New
	}
	return at
}

// fixAnchor is the lines of a fix that a forge can apply whole: one edit, in the hunk of the finding, with nothing in it to escape
// and no byte order mark to lose.
func (d *document) fixAnchor(i item, near *Anchor) *Anchor {
	if len(i.Fix) != 1 || i.Fix[0].Path != near.Path {
		return nil
	}
	edit, f := i.Fix[0], d.head[near.Path]
	h := f.hunkAt(report.Head, near.New)
	unsafe := func(line string) bool { return terminal.Line(line) != line }
	if h == nil || h != f.hunkAt(report.Head, edit.StartLine) || h != f.hunkAt(report.Head, edit.LastLine()) ||
		len(edit.Text) > maxDescription || strings.HasPrefix(edit.Original, "\ufeff") || slices.ContainsFunc(quotedLines(edit.Text), unsafe) {
		return nil
	}
	return anchorOn(f, report.Head, d.excerpt(report.Location{Path: edit.Path, StartLine: edit.StartLine, EndLine: edit.LastLine()}, 0))
}

// threadText leads with what a reader needs in order to act, and folds the rest.
func (i item) threadText(quoted []report.Location, suggestion string) string {
	b := newBody(maxBody/2, "**"+inline(capital(i.Grade))+":** "+Inert(i.Title)+i.proofTag())
	b.add("section", paragraphs(plaintext.Clip(i.Description, maxDescription))...)
	if suggestion != "" {
		b.add("section", fenced(suggestion, quotedLines(i.Fix[0].Text)))
	} else if len(i.Fix) > 0 {
		b.add("section", "Suggested fix:\n\n"+fenced("diff", fixAsDiff(i.Fix)))
	}
	for _, test := range i.Listings[len(i.Fix):] {
		b.add("section", folded("The test", inline(test.Title), fenced("", quotedLines(test.Code.Quote))))
	}
	if i.IsSignal {
		i.Facts = append(slices.Clip(i.Facts), fact{"Rule", "`" + i.Rule + "`"})
	}
	details := []string{markdownFacts(i.Facts, maxStatement)}
	for _, at := range quoted {
		if details = append(details, code(place(at))); at.Quote != "" {
			details = append(details, codeBlock(at))
		}
	}
	b.add("section", folded("Details", append(details, "Fingerprint "+code(i.Fingerprint))...))
	return b.end("<sub>" + code(i.ShortID) + " · To waive it for this request, reply " + code("/"+toolName+" dismiss REASON") + ".</sub>")
}

func (i item) proofTag() string {
	if i.Proof == "" {
		return ""
	}
	return " · **Proof: " + inline(words(string(i.Proof))) + "**"
}

func folded(title string, blocks ...string) string {
	return "<details><summary>" + title + "</summary>\n\n" + strings.Join(blocks, blockSeparator) + "\n\n</details>"
}

// Inert makes text one line of Markdown that mentions nobody and links to nothing.
func Inert(text string) string { return inline(plaintext.Clip(text, maxStatement)) }
