// Package lex tells code from comments and strings, in a whole file or in a piece of one.
// It never fails, and takes time in proportion to its input.
package lex

import (
	"cmp"
	"slices"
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
	// Literals are the outermost strings, in order, but for those of a script within the file.
	Literals []Literal
	// Commands are in order too.
	Commands []Command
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

// Fragment lexes a text that may start inside a comment or a string, which it infers
// from the first delimiter that it meets. With no delimiter in view, the text is code.
func (s *Syntax) Fragment(text string) Source { return s.lexer(text, true).read() }

type lexer struct {
	*Syntax
	// text is as much of the whole as what is being read may reach.
	text, whole string
	code        []byte
	opens       [256]bool
	literals    []Literal
	commands    []Command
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
	// unclosed has the closings that never came, and held those of earlier readings, each with the offset from which it is in doubt.
	unclosed, held map[string]int
	holdsAll       bool
	line           Range
}

func (s *Syntax) lexer(text string, fragment bool) *lexer {
	return &lexer{Syntax: s, text: text, whole: text, code: []byte(text), opens: s.openers(), fragment: fragment, unsure: fragment, unclosed: map[string]int{}}
}

func (l *lexer) read() Source {
	switch {
	case l.Keys != nil:
		l.unsure = false
		l.document()
	case l.Frontmatter && !l.fragment && strings.HasPrefix(strings.TrimLeft(l.text, "\ufeff \r\n"), "---"):
		start := l.find(0, "---")
		l.markup(l.codeUntil(start, l.find(start, "\n---")), true)
	case l.Page && !l.fragment:
		l.markup(0, true)
	default:
		l.codeUntil(l.opening(), len(l.text))
	}
	return Source{l.text, string(l.code), l.literals, l.commands}
}

// script marks the comments and strings of a script that stands at start.
func (l *lexer) script(start int, text string) {
	for i, c := range []byte(l.Scripts.File(text).Code) {
		if c != text[i] {
			l.code[start+i] = c
		}
	}
}

// codeUntil reads code that ends where it is told to, whatever is open there.
func (l *lexer) codeUntil(i, end int) int {
	defer l.cut(end)()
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
	case '#':
		if l.Preprocessed {
			return l.preprocessorLine(i)
		}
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
	case '_': // PHP's __halt_compiler is a statement.
		previous, word := l.previous(i)
		return previous == ';' || previous == '}' || word == "php"
	case '/':
		return !l.Prose || !strings.HasSuffix(l.text[:i], "http:") && !strings.HasSuffix(l.text[:i], "https:")
	}
	if l.Tags && strings.HasPrefix(l.text[i:], "#[") {
		return false
	}
	before := l.text[:i]
	return !l.SpacedComments || i == 0 || isSpace(l.text[i-1]) && !strings.HasSuffix(before, `\ `) ||
		strings.HasSuffix(before, "\t@") || !l.Prose && l.text[i-1] == ';'
}

func (l *lexer) mayQuote(i int) bool {
	if IsWordByte(l.text[i]) { // Only an encoding may precede a raw string's letter: PRIxPTR"(" is a macro and a string.
		return slices.Contains([]string{"", "L", "u", "U", "u8", "b", "c"}, LastWord(l.text[:i]))
	}
	if l.text[i] != '\'' {
		return true
	}
	if first, size := utf8.DecodeRuneInString(l.text[i+1:]); l.Characters {
		return first == '\\' || strings.HasPrefix(l.text[i+1+size:], "'") || l.Preprocessed && i > 0 && !IsWordByte(l.text[i-1]) // C's 'RIFF'.
	}
	return !l.Prose || i == 0 || !IsWordByte(l.text[i-1])
}

func (l *lexer) comment(start int, c Comment) int {
	mustClose := c.Closing != "" && c.Closing != Never
	// In ERB, only <%# makes a comment of the tag's later lines.
	if mustClose && l.isHeld(start, c.Closing) || l.Template && !strings.HasSuffix(l.text[:start], "<%") {
		defer l.cut(l.lineEnd(start))()
	}
	end := l.commentEnd(start+len(c.Opening), c)
	if mustClose && end == len(l.text) {
		l.leftOpen(start, c.Opening, c.Closing)
	}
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
		end := l.find(i, closing)
		for l.SplicedComments && c.Closing == "" && end < len(l.text) && l.isContinued(end) {
			end = l.lineEnd(end + 1)
		}
		return end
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

// isContinued says whether a backslash ends the line that ends at i.
func (l *lexer) isContinued(i int) bool {
	return strings.HasSuffix(strings.TrimSuffix(l.text[:i], "\r"), `\`)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// closingOf is the bracket that matches c, or c itself.
func closingOf(c byte) byte {
	if i := strings.IndexByte("([{<", c); i >= 0 {
		return ")]}>"[i]
	}
	return c
}
