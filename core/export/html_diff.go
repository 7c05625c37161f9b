package export

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/language"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// maxDiffBytes keeps the page one that a browser opens quickly. A file with a finding is shown regardless.
	maxDiffBytes = 8 << 20
	maxLineBytes = 2000
	// excerptContext is how many lines stand on either side of a finding's own.
	excerptContext = 4
)

// fileDiff is a file as the page's diff shows it.
type fileDiff struct {
	*file
	Cards    []card
	Unfolded bool
	// Code is empty where the file has no hunks, or the page no room for them.
	Code template.HTML
}

// Diffs is every changed file, with its hunks where the page has them.
func (p *page) Diffs() []fileDiff {
	diffs := make([]fileDiff, len(p.Files))
	room := maxDiffBytes
	for n, f := range p.Files {
		cards := p.cards[f]
		hasFinding := len(cards) > 0 && !cards[0].IsSignal
		diffs[n] = fileDiff{file: f, Cards: cards, Unfolded: hasFinding || len(p.Files) <= maxUnfoldedFiles && len(f.hunks) > 0}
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
	for _, h := range f.hunks {
		fmt.Fprintf(&out, `<div class="hunk" id="hunk-%d"><p class="range">@@ -%d,%d +%d,%d @@ hunk %d`,
			h.Index, h.OldStart, h.OldCount, h.NewStart, h.NewCount, h.Index)
		if !h.Attested && p.askedModel() {
			out.WriteString(" <b>not read by any reviewer</b>")
		}
		out.WriteString("</p>")
		openCode(&out, f.Path)
		for line := range h.lines() {
			p.writeMarkedLine(&out, f, line)
		}
		out.WriteString("</div></div>\n")
	}
	return template.HTML(out.String())
}

// writeMarkedLine marks a line that findings or signals are about, and links to each under its last line.
func (p *page) writeMarkedLine(out *strings.Builder, f *file, line diffLine) {
	var marked bool
	var links strings.Builder
	for _, c := range p.cards[f] {
		for _, at := range c.Locations {
			if !line.within(at) || p.fileAt(at) != f {
				continue
			}
			marked = true
			if line.number(at.Side) == at.LastLine() {
				fmt.Fprintf(&links, `<a class="remark" href="#%s"><span class="tag %s">%s</span> <span>%s</span></a>`+"\n", c.ID,
					template.HTMLEscapeString(string(c.Level)), template.HTMLEscapeString(c.Grade), proseHTML(c.Title))
			}
		}
	}
	writeLine(out, line, marked)
	out.WriteString(links.String())
}

func (l diffLine) within(at report.Location) bool {
	n := l.number(at.Side)
	return n > 0 && at.StartLine <= n && n <= at.LastLine()
}

// excerpt shows a location in its diff where one hunk holds it, and otherwise its quote.
func (p *page) excerpt(at report.Location, withContext bool) template.HTML {
	var lines []diffLine
	f := p.fileAt(at)
	if h := f.hunkAt(at.Side, at.StartLine); h != nil && h.Text != "" && h == f.hunkAt(at.Side, at.LastLine()) {
		lines = around(slices.Collect(h.lines()), at, withContext)
	}
	if len(lines) == 0 {
		lines = quoteAsDiff(at)
	}
	if len(lines) == 0 {
		return ""
	}
	var out strings.Builder
	openCode(&out, at.Path)
	for _, line := range lines {
		writeLine(&out, line, withContext && line.within(at))
	}
	return template.HTML(out.String() + "</div>")
}

func around(lines []diffLine, at report.Location, withContext bool) []diffLine {
	from := slices.IndexFunc(lines, func(l diffLine) bool { return l.number(at.Side) == at.StartLine })
	to := slices.IndexFunc(lines, func(l diffLine) bool { return l.number(at.Side) == at.LastLine() })
	if from < 0 || to < from {
		return nil
	}
	if withContext {
		from, to = max(0, from-excerptContext), min(len(lines)-1, to+excerptContext)
	}
	return lines[from : to+1]
}

func quoteAsDiff(at report.Location) []diffLine {
	var lines []diffLine
	for n, text := range quotedLines(at.Quote) {
		line := diffLine{mark: ' ', new: at.StartLine + n, text: text}
		if at.Side == report.Base {
			line.old, line.new = line.new, 0
		}
		lines = append(lines, line)
	}
	return lines
}

func openCode(out *strings.Builder, path string) {
	fmt.Fprintf(out, "<div class=\"code\" data-language=\"%s\">\n", language.Of(path))
}

// writeLine uses one element for a line. The style sheet draws its numbers, so that they are never copied.
func writeLine(out *strings.Builder, line diffLine, marked bool) {
	element := "div"
	switch line.mark {
	case '+':
		element = "ins"
	case '-':
		element = "del"
	}
	out.WriteString("<" + element)
	if marked {
		out.WriteString(` class="marked"`)
	}
	if line.old > 0 {
		fmt.Fprintf(out, ` data-o="%d"`, line.old)
	}
	if line.new > 0 {
		fmt.Fprintf(out, ` data-n="%d"`, line.new)
	}
	out.WriteString(">" + template.HTMLEscapeString(clip(line.text, maxLineBytes)) + "</" + element + ">\n")
}
