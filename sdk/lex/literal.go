package lex

import (
	"slices"
	"strings"
)

// maxDelimiter is the longest name that C++ allows a raw string.
const maxDelimiter = 16

func (l *lexer) quoted(start int, q Quote) int {
	if q.Named {
		rest := l.text[start+len(q.Opening):]
		name, _, found := strings.Cut(rest[:min(len(rest), maxDelimiter+1)], "(")
		if !found || strings.ContainsAny(name, " )\\\n") {
			return start + 1
		}
		q.Opening, q.Closing = q.Opening+name+"(", ")"+name+q.Closing
	}
	if end := start + len(q.Opening) + WordLength(l.text[start+len(q.Opening):]); q.Names && strings.HasPrefix(l.text[end:], q.Closing) {
		return end + 1
	}
	if q.Reach == ManyLines && l.unsure && l.closesEarlierString(start, q) {
		return l.startedInString(start, q)
	}
	if strings.ContainsAny(l.stringPrefix(start), "fFtT") {
		q.Hole = "{"
	}
	if l.Interpolators && LastWord(l.text[:start]) == "" {
		q.Hole, q.Sigils = "", nil
	}
	return l.literal(start, start+len(q.Opening), len(l.text), q)
}

// literal reads a string whose text starts at body, and stops at limit if nothing closes it.
func (l *lexer) literal(start, body, limit int, q Quote) int {
	mustClose := q.Closing != "" && !q.Outside
	if mustClose && l.isHeld(start, q.Closing) {
		limit = min(limit, l.lineEnd(body))
		defer l.cut(limit)()
	}
	literal := l.stringText(start, body, limit, q)
	if mustClose && literal.Body.End == len(l.text) {
		l.leftOpen(start, q.Opening, q.Closing)
	}
	if !l.inHole {
		l.literals = append(l.literals, literal)
	}
	return literal.End
}

func (l *lexer) stringText(start, body, limit int, q Quote) Literal {
	literal := Literal{Range: Range{Start: start}, Body: Range{Start: body}}
	endsWithLine := q.Reach == OneLine || q.Reach == RarelyManyLines && l.fragment
	i, depth := body, 0
	for i < limit && (l.text[i] != '\n' || !endsWithLine || l.isContinued(i)) {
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
		if l.Interpolators && strings.HasPrefix(l.text[i:], "$$") { // Scala's way to write "$".
			width = 2
		}
		depth += q.nests(l.text[i:], depth)
		next := min(i+width, limit)
		l.fill(i, next, Filler)
		i = next
	}
	literal.Body.End, literal.End = i, max(literal.End, i)
	return literal
}

// textWidth is how many bytes at the start of rest are one piece of the string's text. It is 0 where the string closes.
func (q Quote) textWidth(rest string, depth int) int {
	switch c := rest[0]; {
	case q.Outside && strings.HasPrefix(rest, "<%%"): // ERB's way to write "<%".
		return len("<%%")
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
	case q.Hole == "{" && !q.Raw && strings.HasPrefix(rest, `\N{`): // Python's character by name.
		return len(`\N{`)
	case c == '\\' && !q.Raw || c == '{' && q.Hole == "{":
		return 2
	}
	return 1
}

// nests counts the brackets inside a string that is itself closed by one, such as %w(a (b)).
func (q Quote) nests(rest string, depth int) int {
	switch c := rest[0]; {
	case q.Expands && strings.HasPrefix(rest, "${"):
		return 1
	case q.Expands && c == '}':
		return -min(depth, 1)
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
	for _, sigil := range q.Sigils {
		if end := marked(rest, sigil); end > 0 {
			return i + end + l.members(rest[end:])
		}
	}
	if l.Tags && q.Sigils != nil && strings.HasPrefix(rest, "${") {
		q.Hole = "${"
	}
	ticked := q.Expands && rest[0] == '`'
	opens := q.Hole != "" && rest[0] == q.Hole[0] && strings.HasPrefix(rest, q.Hole) && (q.Hole != "{" || !strings.HasPrefix(rest, "{{"))
	if !ticked && !opens || l.nesting == maxNesting {
		return i
	}
	defer func(was bool) { l.inHole, l.nesting = was, l.nesting-1 }(l.inHole)
	l.inHole, l.nesting = true, l.nesting+1
	if ticked {
		return min(l.codeUntil(i+1, l.find(i+1, "`"))+1, len(l.text))
	}
	return l.bracketed(i+len(q.Hole), q.Hole[strings.IndexAny(q.Hole, "({")])
}

// marked is the length of the mark and the name that text starts with, or 0.
func marked(text, mark string) int {
	if name, found := strings.CutPrefix(text, mark); found && WordLength(name) > 0 {
		return len(mark) + WordLength(name)
	}
	return 0
}

// members is the length of the members that text starts with. PHP takes only one.
func (l *lexer) members(text string) (end int) {
	if nullsafe := marked(text, "?"+l.Member); l.Tags && nullsafe > 0 {
		return nullsafe
	}
	for l.Member != "" && marked(text[end:], l.Member) > 0 && (end == 0 || !l.Tags) {
		end += marked(text[end:], l.Member)
	}
	return end
}

// bracketed reads code from just inside a bracket to just past the one that matches it.
func (l *lexer) bracketed(i int, opening byte) int {
	var format formatSpec
	for depth, cases := 1, 0; depth > 0 && i < len(l.text); {
		switch c := l.text[i]; {
		case l.FormatMarks != "" && depth == 1 && format.holds(l.text[i:], l.FormatMarks):
			l.code[i] = Filler
		case l.opens[c] && c != '*':
			i = l.token(i)
			continue
		case c == opening:
			depth++
		case c == closingOf(opening) && (depth > 1 || cases == 0): // A case's pattern has only its closing bracket.
			depth--
		case l.isShellKeyword(i, "case"):
			cases++
		case l.isShellKeyword(i, "esac"):
			cases = max(cases-1, 0)
		}
		i++
	}
	return i
}

// formatSpec finds the text after the expression of a hole, where a mark opens nothing: {day!s:%b '%y}.
type formatSpec struct {
	brackets int
	started  bool
}

// holds says whether the next byte of the hole is the format's text.
func (f *formatSpec) holds(rest, marks string) bool {
	c := rest[0]
	switch c {
	case '(', '[':
		f.brackets++
	case ')', ']':
		f.brackets--
	case ':', '!':
		f.started = f.started || f.brackets == 0 && strings.IndexByte(marks, c) >= 0 && !strings.HasPrefix(rest, "!=")
	case '\n':
		f.started = false
	}
	return f.started && c != '{' && c != '}'
}

// isShellKeyword says whether the word stands at i, where a command may start.
func (l *lexer) isShellKeyword(i int, word string) bool {
	if !l.SpacedComments || !strings.HasPrefix(l.text[i:], word) || IsWordByte(l.text[i-1]) || WordLength(l.text[i:]) > len(word) {
		return false
	}
	before := strings.TrimRight(l.text[:i], " \t")
	return strings.ContainsAny(before[len(before)-1:], "();&|{\n") || slices.Contains([]string{"then", "do", "else"}, LastWord(before))
}

// stringPrefix is the one or two letters, such as rf, that stand right before the quote at i.
func (l *lexer) stringPrefix(i int) string {
	if word := LastWord(l.text[max(i-3, 0):i]); l.FormatPrefix && len(word) <= 2 && strings.Trim(word, "fFtTrRbBuU") == "" {
		return word
	}
	return ""
}

// fillPlain fills the words and spaces from i on, which are most of any string and never special.
func fillPlain(code []byte, i int) int {
	for ; i < len(code) && (IsWordByte(code[i]) || code[i] == ' '); i++ {
		code[i] = Filler
	}
	return i
}
