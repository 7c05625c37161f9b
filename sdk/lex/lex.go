// Package lex tells code from comments and strings, in a whole file or in a piece of one.
// It never fails, and takes time in proportion to its input.
package lex

import (
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"
)

// Filler stands in Source.Code for each byte of a string's text.
const Filler = '~'

// maxNesting bounds the strings and elements inside each other's holes, and so the stack.
const maxNesting = 64

// Source is a text seen two ways, with the same offsets and line breaks in both.
type Source struct {
	Text string
	// Code has spaces for comments and Filler for the text of strings. Quotes and holes are kept.
	Code string
	// Literals are the outermost strings, in order.
	Literals []Literal
}

// Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// Literal is a string with its quotes.
type Literal struct {
	Range
	Body Range
	// Holes are the interpolated expressions, with their brackets.
	Holes []Range
}

// File lexes a text that starts at the top of a file.
func (s *Syntax) File(text string) Source { return s.lex(text, false) }

// Fragment lexes a text that may start inside a comment or a string, which it infers
// from the first delimiter that it meets. With no delimiter in view, the text is code.
func (s *Syntax) Fragment(text string) Source { return s.lex(text, true) }

type lexer struct {
	*Syntax
	text     string
	code     []byte
	opens    [256]bool
	literals []Literal
	// pending are the heredocs whose bodies start on the next line.
	pending  []heredoc
	fragment bool
	// unsure holds in a fragment until a delimiter shows whether it started in code.
	unsure  bool
	nesting int
	inHole  bool
	// divides is the end of a line on which a slash found no second one.
	divides int
	// lastClosing has the offset of the last closing tag of each name, once that is needed.
	lastClosing map[string]int
}

func (s *Syntax) lex(text string, fragment bool) Source {
	l := lexer{Syntax: s, text: text, code: []byte(text), opens: s.openers(), fragment: fragment, unsure: fragment}
	if s.Page && !fragment {
		l.markup(0, true)
	} else {
		l.codeUntil(l.opening(), len(text))
	}
	return Source{text, string(l.code), l.literals}
}

// codeUntil reads code that ends where it is told to, whatever is open there.
func (l *lexer) codeUntil(i, end int) int {
	defer func(whole string) { l.text = whole }(l.text)
	l.text = l.text[:end]
	for i = l.skipCode(i); i < end; {
		i = l.skipCode(l.token(i))
	}
	return end
}

// skipCode is the offset of the next byte that can open a token.
func (l *lexer) skipCode(i int) int {
	for text := l.text; i < len(text) && !l.opens[text[i]]; {
		i++
	}
	return i
}

// fillPlain fills the words and spaces from i on, which are most of any string and never special.
func fillPlain(code []byte, i int) int {
	for ; i < len(code) && (IsWordByte(code[i]) || code[i] == ' '); i++ {
		code[i] = Filler
	}
	return i
}

// token reads what starts at i, and returns where it ends.
func (l *lexer) token(i int) int {
	rest := l.text[i:]
	if l.isCharacter(i) {
		return i + 1
	}
	if rest[0] == '"' && l.isDirective(i) { // A fragment may start inside a tag.
		return l.directive(i)
	}
	for _, c := range l.Comments {
		if rest[0] == c.Opening[0] && strings.HasPrefix(rest, c.Opening) && l.mayComment(i) {
			return l.comment(i, c)
		}
	}
	for _, q := range l.Quotes {
		if rest[0] == q.Opening[0] && strings.HasPrefix(rest, q.Opening) && l.mayQuote(i) {
			return l.quoted(i, q)
		}
	}
	switch rest[0] {
	case '\\':
		return min(i+2, len(l.text))
	case '*':
		return l.strayCommentEnd(i)
	case '/':
		return l.regex(i)
	case '%':
		return l.percentLiteral(i)
	case '<':
		return max(l.element(i), l.heredocOpening(i))
	case '\n':
		return l.heredocBodies(i + 1)
	}
	return i + 1
}

func (l *lexer) mayComment(i int) bool {
	switch l.text[i] {
	case '=':
		return i == 0 || l.text[i-1] == '\n'
	case '/':
		return !l.Prose || !strings.HasSuffix(l.text[:i], "http:") && !strings.HasSuffix(l.text[:i], "https:")
	}
	if l.Tags && strings.HasPrefix(l.text[i:], "#[") {
		return false
	}
	return !l.SpacedComments || i == 0 || isSpace(l.text[i-1])
}

func (l *lexer) mayQuote(i int) bool {
	if l.text[i] != '\'' {
		return true
	}
	if first, size := utf8.DecodeRuneInString(l.text[i+1:]); l.Characters {
		return first == '\\' || strings.HasPrefix(l.text[i+1+size:], "'")
	}
	return !l.Prose || i == 0 || !IsWordByte(l.text[i-1])
}

func (l *lexer) comment(start int, c Comment) int {
	end := l.commentEnd(start+len(c.Opening), c)
	if c.Closing != "" {
		l.unsure = false
		if !l.Template { // There, the closing also opens the text that follows.
			end = min(end+len(c.Closing), len(l.text))
		}
	}
	l.fill(start, end, ' ')
	return end
}

// commentEnd is the offset of what closes the comment whose text starts at i.
func (l *lexer) commentEnd(i int, c Comment) int {
	closing := cmp.Or(c.Closing, "\n")
	nests, tagged := l.NestedComments && c.Opening == "/*", l.Tags && c.Closing == ""
	if !nests && !tagged {
		return l.find(i, closing)
	}
	for depth := 0; i < len(l.text); i++ {
		switch rest := l.text[i:]; {
		case strings.HasPrefix(rest, closing) || tagged && strings.HasPrefix(rest, "?>"):
			if depth == 0 {
				return i
			}
			depth, i = depth-1, i+len(closing)-1
		case nests && strings.HasPrefix(rest, c.Opening):
			depth, i = depth+1, i+len(c.Opening)-1
		}
	}
	return i
}

func (l *lexer) quoted(start int, q Quote) int {
	if q.Named {
		rest := l.text[start+len(q.Opening):]
		name := rest[:WordLength(rest)]
		if !strings.HasPrefix(rest[len(name):], "(") {
			return start + 1
		}
		q.Opening, q.Closing = q.Opening+name+"(", ")"+name+q.Closing
	}
	if end := start + 1 + WordLength(l.text[start+1:]); q.Names && strings.HasPrefix(l.text[end:], q.Closing) {
		return end + 1
	}
	if q.Reach == ManyLines && l.unsure && l.closesEarlierString(start, q) {
		return l.startedInString(start, q)
	}
	if strings.ContainsAny(l.stringPrefix(start), "fFtT") {
		q.Hole = "{"
	}
	if l.Interpolators && LastWord(l.text[:start]) == "" {
		q.Hole, q.BareHoles = "", false
	}
	return l.literal(start, start+len(q.Opening), len(l.text), q)
}

// literal reads a string whose text starts at body, and stops at limit if nothing closes it.
func (l *lexer) literal(start, body, limit int, q Quote) int {
	literal := Literal{Range: Range{Start: start}, Body: Range{Start: body}}
	endsWithLine := q.Reach == OneLine || q.Reach == RarelyManyLines && l.fragment
	i, depth := body, 0
	for i < limit && (l.text[i] != '\n' || !endsWithLine) {
		if end := fillPlain(l.code[:limit], i); end > i {
			i = end
			continue
		}
		if end := l.hole(i, q); end > i {
			literal.Holes = append(literal.Holes, Range{i, end})
			i = end
			continue
		}
		width := q.textWidth(l.text[i:], depth)
		if width == 0 {
			literal.End = i + len(q.Closing)
			break
		}
		depth += q.nests(l.text[i])
		next := min(i+width, limit)
		l.fill(i, next, Filler)
		i = next
	}
	literal.Body.End, literal.End = i, max(literal.End, i)
	if !l.inHole {
		l.literals = append(l.literals, literal)
	}
	return literal.End
}

// textWidth is how many bytes at the start of rest are one piece of the string's text. It is 0 where the string closes.
func (q Quote) textWidth(rest string, depth int) int {
	switch c := rest[0]; {
	case depth == 0 && q.Closing != "" && c == q.Closing[0] && strings.HasPrefix(rest, q.Closing):
		if q.Doubled && strings.HasPrefix(rest[1:], q.Closing) {
			return 2
		}
		if q.Raw && strings.HasPrefix(q.Closing, `"""`) && strings.HasPrefix(rest[1:], q.Closing) { // The last of the quotes close it.
			return 1
		}
		return 0
	case q.Hole == "{" && strings.HasPrefix(rest, `\{`):
		return 1
	case c == '\\' && !q.Raw || c == '{' && q.Hole == "{":
		return 2
	}
	return 1
}

// nests counts the brackets inside a string that is itself closed by one, such as %w(a (b)).
func (q Quote) nests(c byte) int {
	switch {
	case len(q.Opening) != 1 || q.Opening == q.Closing:
		return 0
	case c == q.Opening[0]:
		return 1
	case c == q.Closing[0]:
		return -1
	}
	return 0
}

// hole reads the interpolation that starts at i. It returns i where there is none.
func (l *lexer) hole(i int, q Quote) int {
	rest := l.text[i:]
	if q.BareHoles && rest[0] == '$' && WordLength(rest[1:]) > 0 {
		return i + 1 + WordLength(rest[1:])
	}
	if q.Hole == "" || rest[0] != q.Hole[0] || !strings.HasPrefix(rest, q.Hole) || q.Hole == "{" && strings.HasPrefix(rest, "{{") || l.nesting == maxNesting {
		return i
	}
	defer func(was bool) { l.inHole, l.nesting = was, l.nesting-1 }(l.inHole)
	l.inHole, l.nesting = true, l.nesting+1
	return l.bracketed(i+len(q.Hole), q.Hole[strings.IndexAny(q.Hole, "({")])
}

// bracketed reads code from just inside a bracket to just past the one that matches it.
func (l *lexer) bracketed(i int, opening byte) int {
	for depth := 1; depth > 0 && i < len(l.text); {
		switch c := l.text[i]; {
		case l.FormatPrefix && depth == 1 && l.text[i-1] == ':' && strings.IndexAny(l.text[i:min(i+2, len(l.text))], "<>^") == 1: // It fills, as in {a:'>9}.
		case c == '"' || c == '\'' || c == '`' || c == '/' && l.Regexes || c == '<' && l.Elements:
			i = l.token(i)
			continue
		case c == opening:
			depth++
		case c == closingOf(opening):
			depth--
		}
		i++
	}
	return i
}

// stringPrefix is the one or two letters, such as rf, that stand right before the quote at i.
func (l *lexer) stringPrefix(i int) string {
	if word := LastWord(l.text[max(i-3, 0):i]); l.FormatPrefix && len(word) <= 2 && strings.Trim(word, "fFtTrRbBuU") == "" {
		return word
	}
	return ""
}

func (l *lexer) fill(start, end int, with byte) {
	for i := start; i < end; i++ {
		if l.text[i] != '\n' {
			l.code[i] = with
		}
	}
}

// find is the offset of the next needle, or the end of the text.
func (l *lexer) find(from int, needle string) int {
	if i := strings.Index(l.text[from:], needle); i >= 0 {
		return from + i
	}
	return len(l.text)
}

func (l *lexer) lineEnd(i int) int { return l.find(i, "\n") }

// IsWordByte says whether c can be part of an ASCII identifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

// wordBytes is a table because three comparisons are three branches, on every byte.
var wordBytes = func() (is [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") {
		is[c] = true
	}
	return is
}()

// IsNameByte also accepts the letters of other scripts.
func IsNameByte(c byte) bool { return wordBytes[c] || c >= utf8.RuneSelf }

// Words yields the offset and text of each name and keyword, which in Source.Code lie outside comments and strings.
func Words(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := len(code) - len(strings.TrimPrefix(code, "\ufeff")); i < len(code); i++ {
			start := i
			for i < len(code) && IsNameByte(code[i]) {
				i++
			}
			if i > start && code[start] > '9' && !yield(start, code[start:i]) {
				return
			}
		}
	}
}

// WordLength is the length of the identifier that text starts with.
func WordLength(text string) int {
	n := 0
	for n < len(text) && IsWordByte(text[n]) {
		n++
	}
	return n
}

// LastWord is the identifier that text ends with.
func LastWord(text string) string {
	i := len(text)
	for i > 0 && IsWordByte(text[i-1]) {
		i--
	}
	return text[i:]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// closingOf is the bracket that matches c, or c itself.
func closingOf(c byte) byte {
	if i := strings.IndexByte("([{<", c); i >= 0 {
		return ")]}>"[i]
	}
	return c
}
