package export

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// maxDiffBytes keeps the page one that a browser opens quickly. A file with a finding is shown regardless.
	maxDiffBytes = 8 << 20
	maxLineBytes = 2000
	// A change to more files starts with only those unfolded that have a finding.
	maxUnfoldedFiles = 20
)

// fileDiff is a file as the page's diff shows it.
type fileDiff struct {
	*file
	Cards []card
	// Flagged says that the file's state is news: with no model, every file is unread.
	Flagged  bool
	Unfolded bool
	// Code is empty where the file has no hunks, or the page no room for them.
	Code template.HTML
}

// diffs is every changed file, with its hunks where the page has them.
func (p *page) diffs() []fileDiff {
	diffs := make([]fileDiff, len(p.Files))
	room := maxDiffBytes
	for n, f := range p.Files {
		cards := p.cards[f]
		hasFinding := len(cards) > 0 && !cards[0].IsSignal
		diffs[n] = fileDiff{
			file: f, Cards: cards, Flagged: !f.Reviewable() || f.unread && p.askedModel(),
			Unfolded: hasFinding || len(p.Files) <= maxUnfoldedFiles && len(f.hunks) > 0,
		}
		var size int
		for _, h := range f.hunks {
			size += len(h.Text)
		}
		if size > 0 && (hasFinding || size <= room) {
			diffs[n].Code, room = p.fileCode(f), room-size
		}
	}
	return diffs
}

// fileCode writes lines by hand, because a template takes too long over a hundred thousand of them.
func (p *page) fileCode(f *file) template.HTML {
	var out strings.Builder
	onBase, onHead := p.remarks(f, report.Base), p.remarks(f, report.Head)
	isUnrun := p.isUnrun(f.Path)
	for _, h := range f.hunks {
		fmt.Fprintf(&out, `<div class="hunk" id="hunk-%d"><p class="range">@@ -%d,%d +%d,%d @@ hunk %d`,
			h.Index, h.OldStart, h.OldCount, h.NewStart, h.NewCount, h.Index)
		if !h.Attested && p.askedModel() {
			out.WriteString(" <b>not read by any reviewer</b>")
		}
		out.WriteString("</p>")
		openCode(&out, f.Path)
		for line := range h.Lines() {
			before, after := onBase[line.Old], onHead[line.New]
			var attributes string
			if before.marked || after.marked {
				attributes = marked + ` id="` + lineID(f, line) + `"`
			}
			if isUnrun(line.New) {
				attributes += ` title="No test ran this line" data-unrun`
			}
			writeLine(&out, line, attributes)
			out.WriteString(before.links + after.links)
		}
		out.WriteString("</div>")
		if h.NewUnterminated && !h.OldUnterminated {
			out.WriteString(`<p class="range">The file has no final newline.</p>`)
		} else if h.OldUnterminated && !h.NewUnterminated && h.NewCount > 0 {
			out.WriteString(`<p class="range">The file now has a final newline.</p>`)
		}
		out.WriteString("</div>\n")
	}
	return template.HTML(out.String())
}

// remark is what stands on a line that a finding or signal is about. Only its last line has the link.
type remark struct {
	marked bool
	links  string
}

// remarks finds the remarks on one side of a file, by line.
func (p *page) remarks(f *file, side report.Side) map[int]remark {
	remarks := map[int]remark{}
	for _, c := range p.cards[f] {
		for _, at := range c.Locations {
			if p.fileAt(at) != f || cmp.Or(at.Side, report.Head) != side {
				continue
			}
			for _, line := range p.excerpt(at, 0) {
				n := numberOn(side, line)
				remarks[n] = remark{true, remarks[n].links}
			}
			link := fmt.Sprintf(`<a class="remark" href="#%s"><span class="tag %s">%s</span> <span>%s</span></a>`+"\n",
				c.ID, template.HTMLEscapeString(string(c.Level)), template.HTMLEscapeString(c.Grade), proseHTML(c.Title))
			remarks[at.LastLine()] = remark{true, remarks[at.LastLine()].links + link}
		}
	}
	delete(remarks, 0) // 0 is the number of every line that this side lacks.
	return remarks
}

// excerptHTML shows a location in its diff where one hunk holds it, and otherwise its quote.
func (p *page) excerptHTML(at report.Location, margin int) template.HTML {
	lines := p.excerpt(at, margin)
	if lines == nil {
		lines = quoteAsDiff(at)
	}
	if lines == nil {
		return ""
	}
	var out strings.Builder
	openCode(&out, at.Path)
	for _, line := range lines {
		var attributes string
		if n := numberOn(at.Side, line); margin > 0 && at.StartLine <= n && n <= at.LastLine() {
			attributes = marked
		}
		writeLine(&out, line, attributes)
	}
	return template.HTML(out.String() + "</div>")
}

func quoteAsDiff(at report.Location) []evidence.HunkLine {
	var lines []evidence.HunkLine
	for n, text := range quotedLines(at.Quote) {
		line := evidence.HunkLine{Op: ' ', New: at.QuoteStart() + n, Text: text}
		if at.Side == report.Base {
			line.Old, line.New = line.New, 0
		}
		lines = append(lines, line)
	}
	return lines
}

func openCode(out *strings.Builder, path string) {
	fmt.Fprintf(out, "<div class=\"code\" data-language=\"%s\">\n", language.Of(path))
}

const marked = ` class="marked"`

func lineID(f *file, line evidence.HunkLine) string {
	return fmt.Sprintf("line-%d-%d-%d", f.Index, line.Old, line.New)
}

// writeLine uses one element for a line. The style sheet draws its numbers, so that they are never copied.
func writeLine(out *strings.Builder, line evidence.HunkLine, attributes string) {
	element := "div"
	switch line.Op {
	case '+':
		element = "ins"
	case '-':
		element = "del"
	}
	out.WriteString("<" + element + attributes)
	if line.Old > 0 {
		fmt.Fprintf(out, ` data-o="%d"`, line.Old)
	}
	if line.New > 0 {
		fmt.Fprintf(out, ` data-n="%d"`, line.New)
	}
	out.WriteString(">" + template.HTMLEscapeString(plaintext.Clip(strings.TrimSuffix(line.Text, "\r"), maxLineBytes)) + "</" + element + ">\n")
}
