package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// Conversation is what a pull request knows beyond its latest review.
type Conversation struct {
	// Links has the address of each thread, by its finding's or signal's id.
	Links map[string]string
	// New are the ids that came with the latest push.
	New []string
	// Fixed and FixedSignals are those of all pushes.
	Fixed        []review.Finding
	FixedSignals []review.RecordedSignal
	// Unheeded says why some commands did nothing.
	Unheeded []string
}

// Headline is a review's outcome, with what it found.
func Headline(r *review.Review) string { return newDocument(r, nil).Headline() }

// Summary is a pull request's one comment, in at most limit bytes. It has the whole of each finding that has no thread.
func Summary(r *review.Review, c Conversation, limit int) string {
	d := newDocument(r, nil)
	b := newBody(limit, d.markdownOutcome()...)
	open := d.Open()
	if len(open) > 0 {
		b.add("section", "### Open")
	}
	// The lists say what failed and what was not read, so no flood of findings may crowd them out.
	notes := markdownOf(slices.Concat([]list{d.unread()}, d.notes(), c.settled(d), []list{d.skipped()}), maxEntries)
	reserved := min(b.room/2, len(strings.Join(notes, blockSeparator))+maxStatement)
	b.room -= reserved
	for _, i := range open {
		b.add(i.noun(), c.line(i))
	}
	for _, i := range open {
		if c.Links[i.ShortID] == "" && !i.IsSignal {
			i.Label, i.Description = "", plaintext.Clip(i.Description, maxDescription)
			b.add("section", folded("Finding "+inline(i.ShortID)+", which has no thread", i.markdown(i.Locations)))
		}
	}
	b.room += reserved
	b.add("section", notes...)
	b.add("section", folded("How this was reviewed", markdownFacts(append(d.Scope(), d.Method()...), maxStatement)))
	foot := fmt.Sprintf("%s reviewed commit %.12s.", toolName, d.Change.HeadSHA)
	if slices.ContainsFunc(r.Open(), review.Finding.WasReproduced) {
		foot += " A reproduced finding closes when its test passes, in a run with " + code("--prove") + "."
	}
	if len(open) > 0 {
		foot += " To waive a finding, reply " + code("/"+toolName+" dismiss REASON") + " in its thread, or comment " + code("/"+toolName+" dismiss ID REASON") + "."
	}
	return b.end("<sub>" + foot + "</sub>")
}

func (c Conversation) line(i item) string {
	grade, where := "**"+inline(capital(i.Grade))+"**", code(plaintext.Clip(place(i.At()), maxStatement))
	if slices.Contains(c.New, i.ShortID) {
		grade += " (new)"
	}
	if link := c.Links[i.ShortID]; link != "" {
		where = "[" + where + "](<" + link + ">)"
	}
	return fmt.Sprintf("- %s %s %s <sub>%s</sub>", grade, where, Inert(i.Title)+i.proofTag(), code(i.ShortID))
}

func (c Conversation) settled(d *document) []list {
	describe := func(i item) entry {
		return entry{Tag: i.Grade, Subject: place(i.At()), Text: sentence(i.Title) + " " + sentence(cmp.Or(i.Mended, i.Dismissal))}
	}
	return []list{
		listOf("Fixed", append(d.findings(c.Fixed), d.signals(c.FixedSignals)...), describe),
		listOf("Dismissed", d.dismissed(), describe),
		listOf("Commands that did nothing", c.Unheeded, func(why string) entry { return entry{Text: why} }),
	}
}
