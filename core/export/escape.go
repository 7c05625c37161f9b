package export

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// gap is a zero-width space. Forges find mentions, references and addresses after they have
// rendered Markdown, where a backslash no longer protects, but not across a gap.
const gap = "\u200b"

// safeLine makes text one line that no terminal acts on.
func safeLine(text string) string { return terminal.Line(plaintext.OneLine(text)) }

// inline makes text one line of Markdown that renders as itself. Only its code spans keep their meaning.
func inline(text string) string {
	var out strings.Builder
	for prose, span := range codeSpans(safeLine(text)) {
		escapeProse(&out, prose)
		out.WriteString(code(span))
	}
	return escapeBlockMarker(out.String())
}

// codeSpans yields each run of prose with the `code` that follows it, which is empty at the end.
func codeSpans(text string) iter.Seq2[string, string] {
	return func(yield func(prose, span string) bool) {
		parts := strings.Split(text, "`")
		for i := 0; i < len(parts); i += 2 {
			isSpan := i+2 < len(parts) && strings.TrimSpace(parts[i+1]) != "" && (i == 0 || parts[i] != "")
			if !isSpan {
				yield(strings.Join(parts[i:], "`"), "")
				return
			}
			if !yield(parts[i], parts[i+1]) {
				return
			}
		}
	}
}

func escapeProse(out *strings.Builder, text string) {
	for i, r := range text {
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
		switch {
		case r == '_' && isWordRune(before) && isWordRune(after):
		case r == '<':
			out.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*_[]&|~$", r):
			out.WriteByte('\\')
		case r == ':' && after == '/', r == '.' && strings.EqualFold(text[max(0, i-3):i], "www"):
			out.WriteString(gap)
		}
		out.WriteRune(r)
		if r == '@' || strings.ContainsRune("#!", r) && unicode.IsDigit(after) {
			out.WriteString(gap)
		}
	}
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// escapeBlockMarker keeps a line from starting a heading, a list, a rule or one of GitLab's quick actions.
func escapeBlockMarker(line string) string {
	rest := strings.TrimLeft(line, "0123456789")
	markers := "#-+=/:>"
	if rest != line {
		markers = ".)"
	}
	if rest == "" || !strings.Contains(markers, rest[:1]) {
		return line
	}
	return line[:len(line)-len(rest)] + `\` + rest
}

// code makes text a code span.
func code(text string) string {
	text = terminal.Line(text)
	if text == "" {
		return ""
	}
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// codeBlock fences a quote, and numbers its lines.
func codeBlock(at report.Location) string {
	lines := quotedLines(at.Quote)
	for n, line := range lines {
		lines[n] = fmt.Sprintf("%*d | %s", len(fmt.Sprint(at.LastLine())), at.QuoteStart()+n, line)
	}
	return fenced("", lines)
}

// fenced makes a code block that none of its lines can end.
func fenced(language string, lines []string) string {
	text := plaintext.Join("", lines, func(line string) string { return terminal.Line(line) + "\n" })
	ticks := backticks(text, 3)
	return ticks + language + "\n" + text + ticks
}

// backticks is a run of at least n backticks that is longer than any in text.
func backticks(text string, n int) string {
	var run int
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}
