package export

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path"
	"slices"
	"strings"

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
	// cards are the findings and signals of each file.
	cards map[*file][]card
}

// card is an item with its anchor on the page.
type card struct {
	item
	ID string
}

func writeHTML(w io.Writer, d *document) error {
	p := &page{document: d, Style: template.CSS(pageStyle), Script: template.JS(pageScript), cards: map[*file][]card{}}
	p.FindingCards = p.pin(newCards("finding", d.findings(slices.Concat(d.Findings, d.Unsettled))))
	p.SignalCards = p.pin(newCards("signal", d.signals(d.Signals)))
	p.OtherCards = newCards("candidate", append(d.findings(d.Doubts), d.Rejected()...))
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
	for line := range strings.SplitSeq(strings.TrimSpace(markup.String()), "\n") {
		if _, err := io.WriteString(w, terminal.Line(line)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func newCards(kind string, items []item) []card {
	cards := make([]card, len(items))
	for n, i := range items {
		cards[n] = card{i, fmt.Sprint(kind, "-", n+1)}
	}
	return cards
}

// pin files each card under the files of its locations.
func (p *page) pin(cards []card) []card {
	for _, c := range cards {
		for _, at := range c.Locations {
			f := p.fileAt(at)
			if held := p.cards[f]; f != nil && (len(held) == 0 || held[len(held)-1].ID != c.ID) {
				p.cards[f] = append(held, c)
			}
		}
	}
	return cards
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

// link is the anchor of a location's first line where the diff marks it, or else of its file.
// It is empty outside the change.
func (p *page) link(at report.Location) string {
	f := p.fileAt(at)
	if f == nil {
		return ""
	}
	if lines := p.excerpt(at, 0); lines != nil {
		if id := lineID(f, lines[0]); strings.Contains(string(p.Diffs[f.Index].Code), `id="`+id+`"`) {
			return id
		}
	}
	return fmt.Sprint("file-", f.Index)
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
