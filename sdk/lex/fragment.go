package lex

import (
	"strings"
)

// opening reads the comment or the template text that the input starts inside, if any.
func (l *lexer) opening() int {
	if l.Template {
		return l.literal(0, 0, len(l.text), l.Quotes[0])
	}
	if l.Tags && !l.fragment { // A page may come before PHP's first tag, or have none.
		page, _, hasTag := strings.Cut(strings.TrimPrefix(l.text, "\ufeff"), "<?")
		if (hasTag && page != "" || strings.HasPrefix(strings.TrimSpace(page), "<")) && !strings.Contains(page, "?>") {
			return l.literal(0, 0, len(l.text), Quote{Closing: "<?", Outside: true, Raw: true, Reach: ManyLines})
		}
	}
	if top := strings.TrimPrefix(l.text, "\ufeff"); l.Comments != nil && (strings.HasPrefix(top, "#!/") || strings.HasPrefix(top, "#! ")) {
		return l.comment(len(l.text)-len(top), Comment{Opening: "#!"})
	}
	first := strings.TrimLeft(l.text, " \t")
	if l.unsure && l.opens['*'] && (strings.HasPrefix(first, "* ") || strings.HasPrefix(first, "*\n")) {
		return l.comment(0, Comment{Closing: "*/"})
	}
	return 0
}

// strayCommentEnd takes a */ that nothing opened as the end of a comment that began earlier.
func (l *lexer) strayCommentEnd(i int) int {
	if !l.unsure || !strings.HasPrefix(l.text[i:], "*/") {
		return i + 1
	}
	l.unsure, l.literals = false, nil
	l.fill(0, i+2, ' ')
	return i + 2
}

// closesEarlierString judges the first multi-line quote of a fragment by its neighbors.
func (l *lexer) closesEarlierString(i int, q Quote) bool {
	l.unsure = false
	after := strings.TrimSpace(l.text[i+len(q.Opening) : l.lineEnd(i)])
	if strings.Contains(after, q.Closing) || after != "" && !strings.ContainsAny(after[:1], ",;)]}.%+") {
		return false
	}
	// A docstring may open on a line of its own, and a backtick seldom does.
	if q.Opening == "`" && strings.TrimSpace(l.text[strings.LastIndexByte(l.text[:i], '\n')+1:i]) == "" {
		return true
	}
	previous, word := l.previous(i)
	isTag := i > 0 && IsWordByte(l.text[i-1]) && q.Hole == "${"
	return previous != 0 && !strings.ContainsRune("=(,:[+?", rune(previous)) && word != "return" && !isTag && l.stringPrefix(i) == ""
}

// startedInString reads everything before the closing quote at end again, as one string.
func (l *lexer) startedInString(end int, q Quote) int {
	l.literals, l.pending = nil, nil
	copy(l.code, l.text[:end])
	return max(l.literal(0, 0, end, q), end+len(q.Closing))
}

// previous is the last byte of code before i that is not a space, and the word that it ends.
func (l *lexer) previous(i int) (byte, string) {
	for i > 0 && isSpace(l.code[i-1]) {
		i--
	}
	if i == 0 {
		return 0, ""
	}
	word := LastWord(l.text[:i])
	if start := i - len(word); word != "" && start > 0 && strings.IndexByte(".@$", l.code[start-1]) >= 0 {
		word = l.text[start-1 : i] // A member or a variable, such as a.default or @in, is no keyword.
	}
	return l.code[i-1], word
}
