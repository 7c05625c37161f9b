package export

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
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
		for line := range h.Lines() {
			p.writeMarkedLine(&out, f, line)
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

// writeMarkedLine marks a line that findings or signals are about, and links to each under its last line.
func (p *page) writeMarkedLine(out *strings.Builder, f *file, line evidence.HunkLine) {
	var marked bool
	var links strings.Builder
	for _, c := range p.cards[f] {
		for _, at := range c.Locations {
			if !within(at, line) || p.fileAt(at) != f {
				continue
			}
			marked = true
			if numberOn(at.Side, line) == at.LastLine() {
				fmt.Fprintf(&links, `<a class="remark" href="#%s"><span class="tag %s">%s</span> <span>%s</span></a>`+"\n", c.ID,
					template.HTMLEscapeString(string(c.Level)), template.HTMLEscapeString(c.Grade), proseHTML(c.Title))
			}
		}
	}
	writeLine(out, line, marked)
	out.WriteString(links.String())
}

func within(at report.Location, line evidence.HunkLine) bool {
	n := numberOn(at.Side, line)
	return n > 0 && at.StartLine <= n && n <= at.LastLine()
}

// excerpt shows a location in its diff where one hunk holds it, and otherwise its quote.
func (p *page) excerpt(at report.Location, withContext bool) template.HTML {
	var lines []evidence.HunkLine
	f := p.fileAt(at)
	if h := f.hunkAt(at.Side, at.StartLine); h != nil && h.Text != "" && h == f.hunkAt(at.Side, at.LastLine()) {
		lines = around(slices.Collect(h.Lines()), at, withContext)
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
		writeLine(&out, line, withContext && within(at, line))
	}
	return template.HTML(out.String() + "</div>")
}

func around(lines []evidence.HunkLine, at report.Location, withContext bool) []evidence.HunkLine {
	from := slices.IndexFunc(lines, func(l evidence.HunkLine) bool { return numberOn(at.Side, l) == at.StartLine })
	to := slices.IndexFunc(lines, func(l evidence.HunkLine) bool { return numberOn(at.Side, l) == at.LastLine() })
	if from < 0 || to < from {
		return nil
	}
	if withContext {
		from, to = max(0, from-excerptContext), min(len(lines)-1, to+excerptContext)
	}
	return lines[from : to+1]
}

func quoteAsDiff(at report.Location) []evidence.HunkLine {
	var lines []evidence.HunkLine
	for n, text := range quotedLines(at.Quote) {
		line := evidence.HunkLine{Op: ' ', New: at.StartLine + n, Text: text}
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

// writeLine uses one element for a line. The style sheet draws its numbers, so that they are never copied.
func writeLine(out *strings.Builder, line evidence.HunkLine, marked bool) {
	element := "div"
	switch line.Op {
	case '+':
		element = "ins"
	case '-':
		element = "del"
	}
	out.WriteString("<" + element)
	if marked {
		out.WriteString(` class="marked"`)
	}
	if line.Old > 0 {
		fmt.Fprintf(out, ` data-o="%d"`, line.Old)
	}
	if line.New > 0 {
		fmt.Fprintf(out, ` data-n="%d"`, line.New)
	}
	out.WriteString(">" + template.HTMLEscapeString(clip(strings.TrimSuffix(line.Text, "\r"), maxLineBytes)) + "</" + element + ">\n")
}
