package export

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/report.css
	pageStyle string
	//go:embed page/tests.css
	gridStyle string
	//go:embed page/report.js
	pageScript string
)

// page is the HTML report. It is whole without its script, which adds colours in code, a filter and keys.
type page struct {
	*document
	Style  template.CSS
	Script template.JS

	FindingCards, SignalCards, OtherCards []card
	Diffs                                 []fileDiff
	// Gaps stand under the coverage map, and Lists under the evidence.
	Gaps, Lists []list
	// cards are those of each file, the findings first. A note is one with no ID.
	cards map[*file][]card
	// anchors are the ids that the page has given out.
	anchors map[string]bool
}

// card is an item with its anchor on the page. No anchor is a position, so a link outlives a re-review.
type card struct {
	item
	ID        string
	IsFinding bool
}

func writeHTML(w io.Writer, d *document) error {
	p := &page{document: d, Style: template.CSS(pageStyle), Script: template.JS(pageScript), cards: map[*file][]card{}, anchors: map[string]bool{}}
	p.FindingCards = p.pin("finding", true, d.findings(slices.Concat(d.Findings, d.Unsettled)))
	p.SignalCards = p.pin("signal", false, d.signals(d.Signals))
	p.OtherCards = append(p.pin("finding", false, d.findings(d.Doubts)), p.pin("candidate", false, d.rejected())...)
	for _, l := range append(d.notes(), d.settled()...) {
		for _, e := range l.Entries {
			p.file(card{item: item{Locations: e.Places}})
		}
		if l.Title == gapsTitle {
			p.Gaps = append(p.Gaps, l)
		} else {
			p.Lists = append(p.Lists, l)
		}
	}
	p.Diffs = p.diffs()
	return writePage(w, "report.html", template.FuncMap{
		"prose": proseHTML, "place": place, "words": words, "base": path.Base,
		"excerpt": p.excerptHTML, "link": p.link, "count": terminal.Count,
	}, p, "page/parts.html")
}

func writePage(w io.Writer, name string, functions template.FuncMap, data any, parts ...string) error {
	layout, err := template.New(name).Funcs(functions).ParseFS(templates, append(parts, "page/"+name)...)
	if err != nil {
		return err
	}
	var markup strings.Builder
	if err := layout.Execute(&markup, data); err != nil {
		return err
	}
	// Escaping leaves direction overrides as they are, and they can make code read as other code.
	_, err = io.WriteString(w, plaintext.Join("\n", strings.Split(strings.TrimSpace(markup.String()), "\n"), terminal.Line)+"\n")
	return err
}

// pin makes cards of items, and files them.
func (p *page) pin(kind string, areFindings bool, items []item) []card {
	cards := make([]card, len(items))
	for n, i := range items {
		id := kind + "-" + cmp.Or(ruleID(i.ShortID), shortDigest(i.At().Path+i.Title))
		for p.anchors[id] {
			id += "-"
		}
		cards[n], p.anchors[id] = card{i, id, areFindings}, true
		p.file(cards[n])
	}
	return cards
}

// file puts a card under the files of its locations.
func (p *page) file(c card) {
	filed := map[*file]bool{nil: true}
	for _, at := range c.Locations {
		if f := p.fileAt(at); !filed[f] {
			p.cards[f], filed[f] = append(p.cards[f], c), true
		}
	}
}

func shortDigest(text string) string { return digest.Bytes(text)[:10] }

// Anchor is the file's id on the page.
func (f *file) Anchor() string { return "file-" + shortDigest(f.Path) }

// Subject names the repository, and the branch or else the commit.
func (p *page) Subject() string {
	if p.Context == nil {
		return ""
	}
	names := strings.FieldsFunc(strings.TrimSuffix(p.Context.Repository, ".git"), func(r rune) bool { return strings.ContainsRune(`/\:`, r) })
	kept := 1
	if strings.Contains(p.Context.Repository, "://") || strings.Contains(p.Context.Repository, "@") {
		kept = 2 // An address has an owner too.
	}
	line := fmt.Sprintf("%.7s", p.Context.HeadSHA)
	if p.Change != nil {
		line = cmp.Or(p.Change.Branch, line)
	}
	return strings.Join(names[max(0, len(names)-kept):], "/") + " · " + line
}

// Policy lets the page run its own style and script, and nothing else.
func (p *page) Policy() string {
	return "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; " +
		"style-src " + sourceHash(pageStyle) + "; script-src " + sourceHash(pageScript)
}

func sourceHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// link is the anchor of a location's first line on the page, or of its file where it has no lines.
// It is empty where the page lacks them.
func (p *page) link(at report.Location) string {
	f := p.fileAt(at)
	if f != nil && at.StartLine == 0 {
		return f.Anchor()
	}
	for _, line := range p.linesOf(at, 0) {
		if f != nil && p.anchors[lineID(f, line)] {
			return lineID(f, line)
		}
	}
	return ""
}

// proseHTML escapes text, and sets its `code` apart.
func proseHTML(text string) template.HTML {
	var out strings.Builder
	for prose, span := range codeSpans(strings.ReplaceAll(text, "\r\n", "\n")) {
		out.WriteString(template.HTMLEscapeString(prose))
		if span != "" {
			out.WriteString("<code>" + template.HTMLEscapeString(span) + "</code>")
		}
	}
	return template.HTML(out.String())
}

// Style is the CSS of the report and of the grids, for pages that share their look.
func Style() string { return pageStyle + gridStyle }
