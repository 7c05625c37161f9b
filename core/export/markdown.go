package export

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/report"
)

func writeMarkdown(w io.Writer, d *document) error {
	blocks := slices.Concat(
		d.markdownHead(),
		markdownItems(d.Open()),
		d.markdownLists(math.MaxInt),
		d.markdownFoot(),
	)
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

// maxStatement keeps one runaway text from crowding the findings out of a forge's comment.
const maxStatement = 2000

// markdownHead is the outcome and what it rests on.
func (d *document) markdownHead() []string {
	return append(d.markdownOutcome(), markdownFacts(append(d.Scope(), d.Method()...), maxStatement))
}

func (d *document) markdownOutcome() []string {
	blocks := []string{"## " + inline(d.Headline())}
	if caveat := d.Caveat(); caveat != "" {
		blocks = append(blocks, "> **"+inline(plaintext.Clip(caveat, maxStatement))+"**")
	}
	return append(blocks, paragraphs(plaintext.Clip(d.Summary, 2*maxStatement))...)
}

func (d *document) markdownFoot() []string {
	return []string{"<sub>" + toolName + " " + code(d.RunID) + "</sub>"}
}

// markdownItems is one block for each item.
func markdownItems(items []item) []string {
	blocks := make([]string, len(items))
	for n, i := range items {
		if i.IsSignal {
			blocks[n] = "- " + code(place(i.At())) + " " + i.markdown(nil)
		} else {
			blocks[n] = "### " + i.markdown(i.Locations)
		}
		if i.IsSignal && (n == 0 || !items[n-1].IsSignal) {
			blocks[n] = "### Signals\n\n" + blocks[n]
		}
	}
	return blocks
}

// markdown describes an item. It quotes the given locations, which a comment on the line itself has no need to.
func (i item) markdown(quoted []report.Location) string {
	if i.IsSignal {
		return fmt.Sprintf("**%s** %s: %s <sub>%s</sub>", inline(i.Grade), code(i.Rule), inline(i.Title), code(i.Fingerprint))
	}
	title := "**" + inline(capital(i.Grade)) + ":** " + inline(i.Title)
	if i.Label != "" {
		title += " (" + inline(i.Label) + ")"
	}
	blocks := []string{title}
	for _, at := range quoted {
		blocks = append(blocks, code(place(at)))
		if at.Quote != "" {
			blocks = append(blocks, codeBlock(at))
		}
	}
	blocks = append(blocks, paragraphs(i.Description)...)
	blocks = append(blocks, markdownFacts(i.Facts, math.MaxInt))
	for _, l := range i.Listings {
		if blocks = append(blocks, inline(l.Title)); l.Code.Quote != "" {
			blocks = append(blocks, codeBlock(l.Code))
		}
	}
	return strings.Join(append(blocks, "<sub>Fingerprint "+code(i.Fingerprint)+"</sub>"), "\n\n")
}

// markdownLists is one block for each list, with at most limit entries in it.
func (d *document) markdownLists(limit int) []string {
	return markdownOf(append(d.lists(), d.skipped()), limit)
}

func markdownOf(all []list, limit int) (blocks []string) {
	for _, l := range filled(all...) {
		entries, more := first(limit, l.Entries)
		block := "### " + l.Title + "\n\n" + plaintext.Join("\n", entries, entry.markdown)
		if more += l.Omitted; more > 0 {
			block += "\n- and " + thousands(more) + " more"
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (e entry) markdown() string {
	if e.Tag != "" {
		e.Tag = "**" + inline(e.Tag) + "**"
	}
	places := plaintext.Join(", ", e.Places, func(at report.Location) string { return code(place(at)) })
	return "- " + plaintext.JoinGiven(" ", e.Tag, code(e.Subject), inline(e.Text), places, code(e.Fingerprint))
}

func markdownFacts(facts []fact, limit int) string {
	return plaintext.Join("\n", facts, func(f fact) string { return "- **" + inline(f.Name) + ":** " + inline(plaintext.Clip(f.Text, limit)) })
}

func paragraphs(text string) []string {
	blocks := lists.Map(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n"), inline)
	return lists.Where(blocks, func(block string) bool { return block != "" })
}
