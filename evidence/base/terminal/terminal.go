// Package terminal prints for people. Whatever text it is given stays text:
// no escape sequence from a repository, report or model reaches the screen.
package terminal

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// Style is a Select Graphic Rendition code.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
	Blue   Style = "34"
)

// Styled is text to be printed in a style.
type Styled struct {
	style Style
	text  string
}

// Of puts value in the style.
func (s Style) Of(value any) Styled { return Styled{s, fmt.Sprint(value)} }

// Printer writes text and tables, and keeps the first error for Err.
type Printer struct {
	w     io.Writer
	color bool
	err   error
}

// New returns a Printer that uses colour where w is a terminal and NO_COLOR is not set.
func New(w io.Writer) *Printer {
	return &Printer{w: w, color: Is(w) && os.Getenv("NO_COLOR") == ""}
}

// Is says whether stream, a reader or a writer, is an interactive terminal.
func Is(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Err returns the first error of any write.
func (p *Printer) Err() error { return p.err }

// Printf is fmt.Printf, with every argument that is text kept to one clean Line. Format Styled with %v.
func (p *Printer) Printf(format string, args ...any) {
	safe := slices.Clone(args)
	for i, arg := range args {
		switch arg.(type) {
		case Styled, error, fmt.Stringer:
			safe[i] = p.render(arg)
		default:
			if kind := reflect.ValueOf(arg).Kind(); kind == reflect.String || kind == reflect.Slice {
				safe[i] = p.render(arg)
			}
		}
	}
	p.write(fmt.Sprintf(format, safe...))
}

// Block prints text of several lines, each after prefix.
func (p *Printer) Block(prefix, text string) {
	for line := range strings.Lines(text) {
		p.write(strings.TrimRight(prefix+Line(strings.TrimRight(line, "\r\n")), " ") + "\n")
	}
}

// Table prints rows in aligned columns, each row after prefix. A cell is any value, or Styled.
func (p *Printer) Table(prefix string, rows [][]any) {
	var plain Printer
	var widths []int
	width := func(cell any) int { return utf8.RuneCountInString(plain.render(cell)) }
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(p.render(cell) + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		p.write(strings.TrimRight(prefix+line.String(), " ") + "\n")
	}
}

// Header is a table's first row.
func Header(titles ...string) []any {
	return lists.Map(titles, func(title string) any { return Dim.Of(title) })
}

// Count writes a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Line spells out line breaks, control characters and direction overrides as Go escapes. Tabs stay.
func Line(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if isUnsafe(r) && r != utf8.RuneError {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '\t' && unicode.IsControl(r)
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func (p *Printer) render(value any) string {
	styled, isStyled := value.(Styled)
	switch {
	case !isStyled:
		return Line(fmt.Sprint(value))
	case p.color && styled.style != Plain && styled.text != "":
		return "\x1b[" + string(styled.style) + "m" + Line(styled.text) + "\x1b[0m"
	default:
		return Line(styled.text)
	}
}

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.w, text)
	}
}
