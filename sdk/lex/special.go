package lex

import (
	"bytes"
	"slices"
	"strings"
)

// regex reads /.../ where it is no division. In JavaScript a class, such as [/], may hold a slash.
func (l *lexer) regex(start int) int {
	if !l.Regexes || !l.expectsValue(start) {
		return start + 1
	}
	i, inClass := start+1, false
	for ; i < len(l.text) && l.text[i] != '\n' && (l.text[i] != '/' || inClass); i++ {
		switch l.text[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = l.text[i] == '['
		}
	}
	l.fill(start+1, min(i, len(l.text)), Filler)
	if i < len(l.text) && l.text[i] == '/' {
		i++
	}
	return min(i, len(l.text))
}

// percentLiteral reads %w[...], %q(...), %(...) and the like.
func (l *lexer) percentLiteral(start int) int {
	kind := l.text[start+1:][:WordLength(l.text[start+1:])]
	at := start + 1 + len(kind)
	if !l.PercentLiterals || len(kind) > 1 || strings.Trim(kind, "qQwWiIrsx") != "" || at == len(l.text) ||
		strings.IndexByte("([{<|!/", l.text[at]) < 0 || kind == "" && !l.expectsValue(start) {
		return start + 1
	}
	q := Quote{Opening: l.text[at : at+1], Closing: string(closingOf(l.text[at])), Reach: ManyLines}
	if !strings.ContainsAny(kind, "qwis") {
		q.Hole = "#{"
	}
	return l.literal(start, at+1, len(l.text), q)
}

// expectsValue says whether a value may start at i, so that a / or % there is no operator.
func (l *lexer) expectsValue(i int) bool {
	previous, word := l.previous(i)
	if word != "" {
		// Ruby also passes arguments without brackets: split /,/
		isArgument := l.PercentLiterals && isSpace(l.text[i-1]) && i+1 < len(l.text) && !isSpace(l.text[i+1]) && l.text[i+1] != '='
		return isArgument || slices.Contains([]string{"return", "case", "when", "if", "unless"}, word)
	}
	isArrow := strings.HasSuffix(l.text[:i], "=> ")
	return previous == 0 || isArrow || strings.IndexByte("=(,:[{;!&|?+~", previous) >= 0
}

type heredoc struct {
	name  string
	quote Quote
}

// heredocOpening reads <<NAME, <<~NAME or <<-'NAME', and leaves the body for the next line.
func (l *lexer) heredocOpening(start int) int {
	marker, found := strings.CutPrefix(l.text[start:], l.Heredoc)
	if l.Heredoc == "" || !found || start > 0 && l.text[start-1] == '<' {
		return start + 1
	}
	name := strings.TrimLeft(marker, "-~")
	if !l.PercentLiterals { // The shell allows a space here, where Ruby would append.
		name = strings.TrimLeft(name, " ")
	}
	doc := heredoc{quote: Quote{Hole: l.Quotes[0].Hole, BareHoles: l.Quotes[0].BareHoles, Reach: ManyLines}}
	if strings.HasPrefix(name, "'") {
		doc.quote = Quote{Reach: ManyLines}
	}
	isPlain := len(name) == len(marker) || marker[0] == ' '
	quoted := strings.TrimLeft(name, `'"`)
	doc.name = quoted[:WordLength(quoted)]
	// Without a dash or quotes, only a name in capitals is surely no shift: 1<<n.
	if doc.name == "" || isPlain && quoted == name && (doc.name[0] < 'A' || doc.name[0] > 'Z') {
		return start + 1
	}
	l.pending = append(l.pending, doc)
	return min(len(l.text)-len(quoted)+len(doc.name)+len(name)-len(quoted), len(l.text))
}

func (l *lexer) heredocBodies(i int) int {
	pending, around := l.pending, " \t\r"
	if l.pending = nil; l.Heredoc == "<<<" { // PHP's statement goes on after the name.
		around += ";,)]"
	}
	for _, doc := range pending {
		end := i
		for end < len(l.text) && strings.Trim(l.text[end:l.lineEnd(end)], around) != doc.name {
			end = min(l.lineEnd(end)+1, len(l.text))
		}
		end = l.literal(i, i, end, doc.quote)
		i = min(l.find(end, doc.name)+len(doc.name), len(l.text))
		l.fill(end, i, Filler)
	}
	return i
}

// elementText blanks the text that a closing JSX tag at i ends, which only now turns out not to be code.
func (l *lexer) elementText(i int) {
	if !l.Markup || !strings.HasPrefix(l.text[i:], "</") || strings.HasPrefix(l.text[i:], "</script") {
		return
	}
	for start := bytes.LastIndexAny(l.code[:i], "<>}") + 1; start < i; start++ {
		if !isSpace(l.code[start]) {
			l.code[start] = Filler
		}
	}
}
