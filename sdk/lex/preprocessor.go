package lex

import (
	"slices"
	"strings"
)

// preprocessorLine reads the parts of a directive that are no code: a message, a header's path, or a branch that is never compiled.
func (l *lexer) preprocessorLine(start int) int {
	if before := strings.TrimRight(l.text[:start], " \t\ufeff"); before != "" && before[len(before)-1] != '\n' {
		return start + 1
	}
	end := l.lineEnd(start)
	name, rest := cutWord(l.text[start+1 : end])
	argument, after := cutWord(rest)
	switch {
	case slices.Contains([]string{"error", "warning", "region", "endregion"}, name),
		name == "pragma" && slices.Contains([]string{"region", "endregion", "mark", "once", "warning"}, argument):
		return l.message(start + 1)
	case strings.HasPrefix(rest, "<") && slices.Contains([]string{"include", "include_next", "import", "embed"}, name):
		header, _, _ := strings.Cut(rest, ">")
		l.fill(end-len(rest)+1, end-len(rest)+len(header), Filler)
		return end - len(rest) + len(header)
	case name == "if" && (argument == "0" || argument == "false") && (after == "" || after[0] == '/') && !l.isHeld(start, "#endif"):
		return l.deadBranch(start, l.codeUntil(end-len(after), end))
	}
	return start + 1
}

// cutWord parts the first word from what follows, without the spaces around it.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	return text[:WordLength(text)], strings.TrimLeft(text[WordLength(text):], " \t\r")
}

// message reads the rest of a directive as text. In C, a comment may start there and outlast the line.
func (l *lexer) message(i int) int {
	for i < len(l.text) && (l.text[i] != '\n' || l.SplicedComments && l.isContinued(i)) {
		switch c := l.text[i]; {
		case l.SplicedComments && (c == '"' || strings.HasPrefix(l.text[i:], "/*")), strings.HasPrefix(l.text[i:], "//"):
			i = l.token(i)
			continue
		case !isSpace(c) && c != '\\':
			l.code[i] = Filler
		}
		i++
	}
	return i
}

// deadBranch reads the lines after the #if 0 that ends at from as a comment.
func (l *lexer) deadBranch(start, from int) int {
	end, depth := from, 0
	for line := range strings.Lines(l.text[from:]) {
		if directive, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), "#"); found {
			switch name, _ := cutWord(directive); {
			case depth == 0 && (name == "endif" || strings.HasPrefix(name, "el")):
				l.fill(from, end, ' ')
				return end
			case name == "endif":
				depth--
			case strings.HasPrefix(name, "if"):
				depth++
			}
		}
		end += len(line)
	}
	l.leftOpen(start, "#if", "#endif")
	l.fill(from, end, ' ')
	return end
}
