package lex

import (
	"slices"
	"strings"
)

// element reads the JSX element that opens at i. It returns i+1 where that is an operator or a list of types.
func (l *lexer) element(i int) int {
	if !l.Elements || l.nesting == maxNesting || l.isHeld(i, "</") {
		return i + 1
	}
	previous, _ := l.previous(i)
	followsSibling := l.fragment && (previous == '>' || previous == '}')
	if !followsSibling && !l.expectsValue(i) || !l.startsElement(i) {
		return i + 1
	}
	l.nesting++
	defer func() { l.nesting-- }()
	return l.markup(i, false)
}

// startsElement tells a tag from the parameters of a generic function: <T>, <T,>, <const T> and <T extends U>.
func (l *lexer) startsElement(i int) bool {
	name := tagName(l.text[i+1:])
	next := strings.TrimLeft(l.text[i+1+len(name):], " \t\r\n")
	if strings.HasPrefix(next, ">") {
		return l.isClosedAfter(name, i)
	}
	word := next[:WordLength(next)]
	return name != "" && name != "const" && word != "extends" && (word != "" || next != "" && strings.ContainsAny(next[:1], "{/<"))
}

func (l *lexer) isClosedAfter(name string, i int) bool {
	if l.lastClosing == nil {
		l.lastClosing = map[string]int{}
		for at := l.find(0, "</"); at < len(l.text); at = l.find(at+2, "</") {
			l.lastClosing[tagName(l.text[at+2:])] = at
		}
	}
	return l.lastClosing[name] > i
}

func tagName(text string) string {
	n := 0
	for n < len(text) && (IsNameByte(text[n]) || n > 0 && strings.IndexByte(".-:", text[n]) >= 0 && WordLength(text[n+1:min(n+2, len(text))]) > 0) {
		n++
	}
	return text[:n]
}

// markup reads tags, their text and the holes in it: one element, or a whole page.
func (l *lexer) markup(i int, isPage bool) int {
	start := i
	for depth := 0; i < len(l.text); {
		switch rest := l.text[i:]; {
		case strings.HasPrefix(rest, "<<<<<<<") || strings.HasPrefix(rest, ">>>>>>>"): // A conflict marker is no part of the text.
			i += len("<<<<<<<")
		case strings.HasPrefix(rest, "<!--"):
			i = l.comment(i, Comment{"<!--", "-->"})
		case rest[0] == '<' && (tagName(rest[1:]) != "" || strings.IndexAny(rest[1:min(2, len(rest))], "/>") == 0):
			end, step := l.tag(i)
			if depth += step; depth <= 0 && !isPage {
				return end
			}
			i = l.codeBody(i, end, step)
		case l.Directives && strings.HasPrefix(rest, "{{"):
			i = l.codeUntil(i, l.find(i, "}}")) + len("}}")
		case l.hasHoles() && strings.HasPrefix(rest, "{/") && WordLength(rest[2:]) > 0 && l.Page: // Svelte's {/if} starts no regex.
			i = l.find(i, "}") + 1
		case l.hasHoles() && rest[0] == '{':
			i = l.bracketed(i+1, '{')
		default:
			if !isSpace(rest[0]) {
				l.code[i] = Filler
			}
			i++
		}
	}
	if !isPage {
		l.leftOpen(start, "<", "</")
	}
	return len(l.text)
}

func (l *lexer) hasHoles() bool { return !l.Directives && !l.Plain }

// tag reads from < to >, and says whether that opens an element (1), closes one (-1) or does both (0).
func (l *lexer) tag(start int) (end, step int) {
	for i, depth := start+1, 1; i < len(l.text); {
		switch c := l.text[i]; {
		case c == '"' || c == '\'':
			i = l.attributeValue(i)
			continue
		case l.Plain && IsNameByte(c):
			l.code[i] = Filler
		case c == '{' && !l.Plain:
			i = l.bracketed(i+1, '{')
			continue
		case !l.Page && i > start+1 && slices.Contains([]string{"//", "/*"}, l.text[i:min(i+2, len(l.text))]):
			i = l.token(i)
			continue
		case c == '<':
			depth++
		case c == '>' && l.text[i-1] != '=':
			depth--
		}
		switch i++; {
		case depth > 0:
		case l.text[start+1] == '/':
			return i, -1
		case l.text[i-2] == '/':
			return i, 0
		default:
			return i, 1
		}
	}
	return len(l.text), 0
}

func (l *lexer) attributeValue(i int) int {
	q := Quote{Opening: l.text[i : i+1], Closing: l.text[i : i+1], Raw: true, Reach: ManyLines}
	if l.isDirective(i) {
		return l.directive(i)
	}
	if l.Page && l.hasHoles() {
		q.Hole = "{"
	}
	return l.literal(i, i+1, len(l.text), q)
}

// isDirective says whether the quote at i opens the value of an attribute that is code.
func (l *lexer) isDirective(i int) bool {
	before, assigned := strings.CutSuffix(l.text[max(i-100, 0):i], "=")
	if l.hasHoles() || !assigned {
		return false
	}
	name := before[strings.LastIndexAny(before, " \t\n(")+1:]
	return strings.IndexAny(name, "@:#") == 0 || strings.HasPrefix(name, "v-") || l.Plain && strings.HasPrefix(name, "on")
}

func (l *lexer) directive(i int) int {
	return min(l.codeUntil(i+1, l.find(i+1, l.text[i:i+1]))+1, len(l.text))
}

// codeBody reads what follows a page's opening tag, where that is no markup: a script, a style or a template in Pug.
func (l *lexer) codeBody(start, end, step int) int {
	name := tagName(l.text[start+1:])
	if l.Plain { // Elsewhere a capital names a component.
		name = strings.ToLower(name)
	}
	if l.Page && name == "script" && strings.Contains(strings.ReplaceAll(l.text[start:end], "'", `"`), `sx"`) { // Its lang is jsx or tsx.
		defer func(page *Syntax) { l.Syntax = page }(l.Syntax)
		l.Syntax = &Syntax{Comments: l.Comments, Quotes: l.Quotes, Regexes: true, Elements: true}
		return l.codeUntil(end, l.closingTag(end, name))
	}
	if l.Page && step > 0 && (name == "script" || name == "style" && !l.Plain || name == "template" && strings.Contains(l.text[start:end], "pug")) {
		return l.codeUntil(end, l.closingTag(end, name))
	}
	return end
}

func (l *lexer) closingTag(i int, name string) int {
	for i = l.find(i, "</"); i < len(l.text) && !strings.EqualFold(tagName(l.text[i+2:]), name); {
		i = l.find(i+2, "</")
	}
	return i
}
