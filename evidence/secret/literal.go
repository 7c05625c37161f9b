package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// value is a literal's text and place. next is past its closing quote, if it has one.
type value struct {
	text             string
	start, end, next int
}

func (s *scan) between(start, end int) value {
	return value{text: s.text[start:end], start: start, end: end}
}

const (
	shortestValue = 4
	// longestBare is as much of an unquoted word as is judged.
	longestBare = 100
)

var opening = lazy.Regexp(`^(?:[bruf@LNEn$]|br|rb|u8|r#+|%[qQ])?(\\*(?:"""|'''|["'\x60])|` + escapedQuote + `)`)

// quoted reads the string that opens at a place and closes on the same line.
func (s *scan) quoted(at int) (value, bool) {
	head := s.text[at:min(len(s.text), at+12)]
	if !strings.ContainsAny(head[:min(len(head), 4)], "\"'`&%\\") {
		return value{}, false
	}
	found := []string{head[:1], head[:1]}
	if len(head) < 2 || !isQuote(head[0]) || head[1] == head[0] {
		if found = opening().FindStringSubmatch(head); found == nil {
			return value{}, false
		}
	}
	quote, start, end := found[1], at+len(found[0]), -1
	for i := start; i < len(s.text) && s.text[i] != '\n' && (end < 0 || s.text[i] > ' ' && i < end+longestName); i++ {
		if !strings.HasPrefix(s.text[i:], quote) {
			continue
		}
		// A quote that is escaped, doubled or inside a word closes the string only if no later one does.
		next := i + len(quote)
		isEscaped := s.text[i-1] == '\\' && s.text[i-2] != '\\'
		if end = i; !isEscaped && (next == len(s.text) || !isAlphanumeric(s.text[next]) && s.text[next] != quote[0]) {
			break
		}
	}
	if end < 0 {
		return value{}, false
	}
	text := strings.TrimSuffix(strings.TrimSuffix(s.text[start:end], `\n`), `\r`)
	if inner, isWrapped := strings.CutPrefix(text, `\"`); isWrapped && strings.HasSuffix(inner, `\"`) { // A literal for generated code.
		text, start = strings.TrimSuffix(inner, `\"`), start+len(`\"`)
	}
	return value{text: text, start: start, end: start + len(text), next: end + len(quote)}, true
}

var nextField = lazy.Regexp(`(?:&(?:amp;)?|[;,] ?)[A-Za-z][\w .-]*=|</|\\[nr"]`)

// bare reads an unquoted word. lead, the line before its name, tells what may close it.
func (s *scan) bare(start int, lead string) value {
	rest := s.text[start:]
	if rest != "" && strings.IndexByte("${<#%", rest[0]) >= 0 {
		if found := reference().FindStringIndex(s.after(start)); found != nil && found[0] == 0 && strings.Contains(rest[:found[1]], " ") {
			return value{start: start, end: start}
		}
	}
	size := runLength(rest[:min(len(rest), longestBare)], func(c byte) bool { return c > ' ' })
	text := rest[:size]
	for _, pair := range []string{`""`, "''", "``", "{}"} {
		isOpen := strings.Count(lead, pair[:1]) > strings.Count(lead, pair[1:]) || pair[0] == pair[1] && strings.Count(lead, pair[:1])%2 == 1
		if isOpen {
			text, _, _ = strings.Cut(text, pair[1:])
		}
	}
	if strings.ContainsAny(strings.TrimRight(text, ";,"), `&;,<\`) && strings.ContainsAny(lead, "?&;,:>\"'`") {
		if field := nextField().FindStringIndex(text); field != nil {
			text = text[:field[0]]
		}
	}
	if text = strings.TrimRight(text, `;,\`); strings.Contains(lead, "(") && !strings.Contains(text, "(") {
		text = strings.TrimRight(text, ")")
	}
	return value{text: text, start: start, end: start + len(text)}
}

// toLineEnd reads a value of a settings file, which may hold spaces.
func (s *scan) toLineEnd(start int) value {
	text := firstLine(s.text[start:min(len(s.text), start+reach)])
	if !endsIn(s.file, ".properties") { // There, only a whole line is a comment.
		text, _, _ = strings.Cut(text, " #")
	}
	text = strings.TrimRight(text, " \t\r")
	return value{text: text, start: start, end: start + len(text)}
}

// content reads the text of an XML element.
func (s *scan) content(at int) value {
	rest := s.after(at)
	inner := strings.TrimPrefix(strings.TrimLeft(rest, " \t\r\n"), "<![CDATA[")
	text, after, isClosed := strings.Cut(inner, "</")
	text = strings.TrimSuffix(strings.TrimRight(text, " \t\r\n"), "]]>")
	if !isClosed || strings.HasPrefix(text, "<") && strings.Contains(text, ">") || strings.Contains(text, "\n") ||
		isAny(after[:runLength(after, isAlphanumeric)], "label", "a", "span", "div", "button", "p") {
		return value{}
	}
	start := at + len(rest) - len(inner)
	return s.between(start, start+len(text))
}

var defaulted = lazy.Regexp(`^(?:\$\{(?:[\w.-]+:[-=]?|[A-Z_\d]+[-=])([^?].*)\}|\{\{.*\| *d(?:efault)?[( ]["']([^"']+)["'].*\}\})$`)

// orDefault narrows ${NAME:-default}, or a template's default filter, to the default.
func (v value) orDefault() value {
	if found := defaulted().FindStringSubmatchIndex(v.text); found != nil {
		from, to := max(found[2], found[4]), max(found[3], found[5])
		return value{text: v.text[from:to], start: v.start + from, end: v.start + to}
	}
	return v
}

// isText says whether a place in code is in a string or a comment. The lexer is asked last, as it reads the whole file.
func (s *scan) isText(at int) bool {
	lead := s.lead(at)
	if isInText := openQuote(lead) != 0 || isComment(lead) || endsIn(lead, "[[", "q(", "q{", "identified by ") || endsIn(lead, ">") && strings.Contains(firstLine(s.after(at)), "</"); isInText || s.isExcerpt {
		return isInText
	}
	return at < len(s.text) && s.code()[at] != s.text[at]
}

// openQuote is the quote of the string that the end of lead is in, or 0.
func openQuote(lead string) (open byte) {
	for i := 0; i < len(lead); i++ {
		switch c := lead[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && isQuote(c) && (c != '\'' || i < 2 || !isAlphanumeric(lead[i-1]) || !isAlphanumeric(lead[i-2])): // Not an apostrophe.
			open = c
		}
	}
	return open
}

func isComment(lead string) bool {
	start := strings.TrimLeft(lead, " \t")
	return strings.Contains(lead, "//") || strings.Contains(lead, "# ") || strings.Contains(lead, "-- ") || strings.Contains(lead, "/*") && strings.LastIndex(lead, "/*") > strings.LastIndex(lead, "*/") ||
		len(start) > 1 && start[1] == ' ' && strings.IndexByte("*;%", start[0]) >= 0
}
