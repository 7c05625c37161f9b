package export

import (
	"cmp"
	"fmt"
	"html/template"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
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
		cards := lists.Where(p.cards[f], func(c card) bool { return c.ID != "" })
		hasFinding, hasCandidate := len(cards) > 0 && cards[0].IsFinding, slices.ContainsFunc(cards, func(c card) bool { return !c.IsSignal })
		diffs[n] = fileDiff{
			file: f, Cards: cards, Flagged: !f.Reviewable() || f.unread && p.askedModel(),
			Unfolded: hasFinding || len(p.Files) <= maxUnfoldedFiles && len(f.hunks) > 0,
		}
		var size int
		for _, h := range f.hunks {
			size += len(h.Text)
		}
		if p.HasDiff && f.Reviewable() && (hasCandidate || size <= room) {
			diffs[n].Code, room = p.fileCode(f), room-size
		}
	}
	return diffs
}

// fileCode writes lines by hand, because a template takes too long over a hundred thousand of them.
func (p *page) fileCode(f *file) template.HTML {
	var out strings.Builder
	remarks, unchanged := p.remarks(f)
	isUnrun := p.isUnrun(f.Path)
	block := func(heading string, lines iter.Seq[evidence.HunkLine]) {
		out.WriteString(`<p class="range">` + heading + "</p>")
		openCode(&out, f.Path)
		for line := range lines {
			var attributes string
			remark, found := remarks[numbers{line.Old, line.New}]
			if found {
				attributes, p.anchors[lineID(f, line)] = ` id="`+lineID(f, line)+`"`, true
			}
			if remark.marked {
				attributes = marked + attributes
			}
			if isUnrun(line.New) {
				attributes += ` title="No test ran this line" data-unrun`
			}
			writeLine(&out, line, attributes)
			out.WriteString(remark.links)
		}
		out.WriteString("</div>")
	}
	// Quoted lines that no hunk has stand in their places between the hunks.
	quotedBefore := func(next evidence.DiffHunk) {
		n := 0
		for n < len(unchanged) && unchanged[n].New < next.NewStart && unchanged[n].Old < max(next.OldStart, 1) {
			n++
		}
		if n > 0 {
			block("Unchanged lines that are quoted", slices.Values(unchanged[:n]))
		}
		unchanged = unchanged[n:]
	}
	for _, h := range f.hunks {
		quotedBefore(h.DiffHunk)
		heading := fmt.Sprintf("@@ -%d,%d +%d,%d @@ hunk %d", h.OldStart, h.OldCount, h.NewStart, h.NewCount, h.Index)
		if !h.Attested && p.askedModel() {
			heading += " <b>not read by any reviewer</b>"
		}
		block(heading, h.Lines())
		if h.NewUnterminated && !h.OldUnterminated {
			out.WriteString(`<p class="range">The file has no final newline.</p>`)
		} else if h.OldUnterminated && !h.NewUnterminated && h.NewCount > 0 {
			out.WriteString(`<p class="range">The file now has a final newline.</p>`)
		}
	}
	quotedBefore(evidence.DiffHunk{OldStart: math.MaxInt, NewStart: math.MaxInt})
	return template.HTML(out.String())
}

// numbers identify a line of a file's diff.
type numbers struct{ old, new int }

// remark is what stands on a line that a card is about. Only its last line has the link, and a note marks none.
type remark struct {
	marked bool
	links  string
}

// remarks finds a file's remarks by line, and those of their lines that no hunk has, in order.
func (p *page) remarks(f *file) (remarks map[numbers]remark, unchanged []evidence.HunkLine) {
	remarks = map[numbers]remark{}
	outside := map[numbers]evidence.HunkLine{}
	for _, c := range p.cards[f] {
		for _, at := range c.Locations {
			if p.fileAt(at) != f {
				continue
			}
			lines := slices.DeleteFunc(p.linesOf(at, 0), func(line evidence.HunkLine) bool { return numberOn(at.Side, line) == 0 })
			for n, line := range lines {
				key := numbers{line.Old, line.New}
				r := remark{remarks[key].marked || c.ID != "", remarks[key].links}
				if n == len(lines)-1 && c.ID != "" {
					r.links += fmt.Sprintf(`<a class="remark" href="#%s"><span class="tag %s">%s</span> <span>%s</span></a>`+"\n",
						template.HTMLEscapeString(c.ID), template.HTMLEscapeString(string(c.Level)), template.HTMLEscapeString(c.Grade), proseHTML(c.Title))
				}
				if remarks[key] = r; f.hunkAt(at.Side, numberOn(at.Side, line)) == nil {
					outside[key] = line
				}
			}
		}
	}
	return remarks, slices.SortedFunc(maps.Values(outside), func(a, b evidence.HunkLine) int { return cmp.Or(a.Old+a.New-b.Old-b.New, a.Old-b.Old) })
}

// linesOf takes a location's lines from every hunk that has some, with margin more, and the rest from its quote.
func (p *page) linesOf(at report.Location, margin int) (lines []evidence.HunkLine) {
	quoted := quoteAsDiff(at)
	for h := range p.fileAt(at).hunksAt(at) {
		shown := h.excerpt(at, margin)
		start, count := h.span(at.Side)
		for ; shown != nil && len(quoted) > 0 && numberOn(at.Side, quoted[0]) < start+count; quoted = quoted[1:] {
			if numberOn(at.Side, quoted[0]) < start {
				lines = append(lines, quoted[0])
			}
		}
		lines = append(lines, shown...)
	}
	return append(lines, quoted...)
}

func (p *page) excerptHTML(at report.Location, margin int) template.HTML {
	lines := p.linesOf(at, margin)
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
	if line.New == 0 {
		return fmt.Sprint(f.Anchor(), "-old-", line.Old)
	}
	return fmt.Sprint(f.Anchor(), "-", line.New)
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
