package export

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// The terminal shows this much. Whatever it leaves out, it counts.
const (
	textWidth   = 100
	minLabel    = 9
	maxLabel    = 20
	maxSignals  = 50
	maxEntries  = 20
	maxQuoted   = 12
	maxCodeLine = 200
)

type textWriter struct {
	*terminal.Printer
	*document
}

// writeText takes all but a terminal for a build log, where GitHub's runner obeys
// a line that starts with "::" or holds "##[".
func writeText(w io.Writer, d *document) error {
	if terminal.Is(w) {
		return printText(w, d)
	}
	var text, log strings.Builder
	err := printText(&text, d)
	for line := range strings.Lines(strings.ReplaceAll(text.String(), "##[", `##\[`)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		log.WriteString(line)
	}
	_, writeErr := io.WriteString(w, log.String())
	return cmp.Or(err, writeErr)
}

// printText ends with the outcome, which is what a terminal leaves on the screen.
func printText(w io.Writer, d *document) error {
	t := textWriter{terminal.New(w), d}
	t.facts("", d.Scope())
	t.files()
	for _, finding := range d.findings(d.Review.Open()) {
		t.item(finding)
	}
	signals, more := first(maxSignals, d.signals(d.Signals))
	for _, signal := range signals {
		t.item(signal)
	}
	if more > 0 {
		t.Printf("\n")
		t.more("", more)
	}
	for _, l := range d.lists() {
		t.list(l)
	}
	if method := d.Method(); len(method) > 0 {
		t.Printf("\n")
		t.facts("", known(append(method, fact{"Summary", d.Summary}, fact{"Run", d.RunID})...))
	}
	t.outcome()
	return t.Err()
}

func (t textWriter) outcome() {
	t.Printf("\n%v\n", levelStyle(t.Tone()).Of(t.Headline()))
	t.prose("", t.Caveat())
	if t.Outcome == review.ChecksOnly {
		t.Printf("For a model's review, add %v (or codex, openai, command), or run qa-orch setup.\n", terminal.Bold.Of("--executor claude"))
	}
}

func levelStyle(level report.Level) terminal.Style {
	switch level {
	case report.Error:
		return terminal.Red
	case report.Warning:
		return terminal.Yellow
	case report.Notice:
		return terminal.Blue
	default:
		return terminal.Green
	}
}

// item prints a finding or a signal as a compiler prints an error.
func (t textWriter) item(i item) {
	t.Printf("\n%v: %v%s\n", levelStyle(i.Level).Of(i.Grade+"["+i.Rule+"]"), terminal.Bold.Of(i.Title), i.asides())
	gutter := 2
	for _, at := range i.Locations {
		gutter = max(gutter, len(fmt.Sprint(at.LastLine())))
	}
	margin := strings.Repeat(" ", gutter)
	for _, at := range i.Locations {
		t.Printf("%s%v %s\n", margin, terminal.Blue.Of("-->"), place(at))
		if at.Quote == "" {
			lines := slices.DeleteFunc(slices.Clone(t.excerpt(at, 0)), func(line evidence.HunkLine) bool { return numberOn(at.Side, line) == 0 })
			if len(lines) > 0 {
				at.StartLine = numberOn(at.Side, lines[0]) // The hunk may begin after the location does.
			}
			at.Quote = plaintext.Join("\n", lines, func(line evidence.HunkLine) string { return line.Text })
		}
		t.quote(gutter, at.QuoteStart(), at.Quote)
	}
	if i.IsSignal {
		t.Printf("%s %v\n", margin, terminal.Dim.Of("= id "+i.ShortID+", fingerprint "+i.Fingerprint))
		if len(i.Fix) > 0 {
			t.Printf("%s %v\n", margin, terminal.Dim.Of("= to apply the fix: qa-orch fix "+i.ShortID))
			t.listings(margin, i.Listings)
		}
		return
	}
	t.Printf("\n")
	t.prose(margin+" ", i.Description)
	t.Printf("\n")
	if len(i.Fix) > 0 {
		i.Facts = append(i.Facts, fact{"To apply", "qa-orch fix " + i.ShortID})
	}
	t.facts(margin+" ", known(append(i.Facts, fact{"Id", i.ShortID}, fact{"Fingerprint", i.Fingerprint})...))
	t.listings(margin, i.Listings)
}

func (t textWriter) listings(margin string, listings []listing) {
	for _, l := range listings {
		t.Printf("\n%s %v\n", margin, terminal.Bold.Of(l.Title))
		t.Block(margin+"     ", l.Code.Quote)
	}
}

func (t textWriter) quote(gutter, start int, quote string) {
	lines, more := first(maxQuoted, quotedLines(quote))
	for n, line := range lines {
		number := terminal.Blue.Of(fmt.Sprintf("%*d |", gutter, start+n))
		t.Printf("%v%s\n", number, strings.TrimRight(" "+strings.ReplaceAll(plaintext.Clip(line, maxCodeLine), "\t", "    "), " "))
	}
	if more > 0 {
		t.Printf("%v\n", terminal.Dim.Of(fmt.Sprintf("%*s | and %s", gutter, "", terminal.Count(more, "more line"))))
	}
}

func (t textWriter) list(l list) {
	t.Printf("\n%v\n", terminal.Bold.Of(l.Title))
	entries, more := first(maxEntries, l.Entries)
	for _, e := range entries {
		head := strings.TrimSpace(e.Tag + " " + e.Subject)
		text := plaintext.JoinGiven(": ", head, e.Text)
		if len(e.Places) > 0 {
			text += " (" + plaintext.Join(", ", e.Places, place) + ")"
		}
		t.hang(terminal.Dim.Of("  - "), 4, text)
		if e.Fingerprint != "" {
			t.Printf("    %v\n", terminal.Dim.Of("= fingerprint "+e.Fingerprint))
		}
	}
	t.more("  ", more)
	if l.Omitted > 0 {
		t.Printf("  %v\n", terminal.Dim.Of(fmt.Sprintf("and %d that the review did not keep", l.Omitted)))
	}
}

func (t textWriter) more(margin string, n int) {
	if n > 0 {
		t.Printf("%s%v\n", margin, terminal.Dim.Of("and "+thousands(n)+" more; --format json or html lists them all"))
	}
}

func (t textWriter) facts(margin string, facts []fact) {
	width := minLabel
	for _, f := range facts {
		width = max(width, min(len(f.Name), maxLabel))
	}
	for _, f := range facts {
		t.hang(terminal.Dim.Of(fmt.Sprintf("%s%-*s  ", margin, width, f.Name)), len(margin)+width+2, f.Text)
	}
}

func (t textWriter) prose(margin, text string) { t.hang(terminal.Plain.Of(margin), len(margin), text) }

// hang prints text after a label, and indents its further lines.
func (t textWriter) hang(label terminal.Styled, indent int, text string) {
	for _, line := range wrap(text, textWidth-indent) {
		t.Printf("%v%s\n", label, line)
		// Even without an indent, a further line must not pass for one of our own.
		label = terminal.Plain.Of(strings.Repeat(" ", max(indent, 2)))
	}
}

// wrap breaks text at spaces. It keeps the text's own line breaks, and drops empty lines.
func wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		var line []string
		length := -1
		for word := range strings.FieldsSeq(paragraph) {
			size := 1 + utf8.RuneCountInString(word)
			if len(line) > 0 && length+size > width {
				lines, line, length = append(lines, strings.Join(line, " ")), line[:0], -1
			}
			line, length = append(line, word), length+size
		}
		if len(line) > 0 {
			lines = append(lines, strings.Join(line, " "))
		}
	}
	return lines
}
