package lex

import (
	"maps"
	"strings"
)

// maxReadings bounds how often a file is read. In the last reading, nothing spans lines.
const maxReadings = 4

// File lexes a text that starts at the top of a file. A string or comment that nothing closes shows that the file
// is broken or was misread, and must not hide what follows. So the file is read again, with that kind held to one line.
func (s *Syntax) File(text string) Source {
	held := map[string]int{}
	for reading := 1; ; reading++ {
		l := s.lexer(text, false)
		l.held, l.holdsAll = held, reading == maxReadings
		if source := l.read(); len(l.unclosed) == 0 || l.holdsAll {
			return source
		}
		maps.Copy(held, l.unclosed)
	}
}

// leftOpen notes that what opened at start ran to the end of the text. Where the same mark opens and closes,
// any earlier one may be the odd one.
func (l *lexer) leftOpen(start int, opening, closing string) {
	isCutToLine := len(l.text) < len(l.whole) && l.lineEnd(start) == len(l.text)
	if _, noted := l.unclosed[closing]; noted || isCutToLine || l.isHeld(start, closing) {
		return
	}
	if opening == closing {
		start = 0
	}
	l.unclosed[closing] = start
}

// isHeld says whether what opens at start, and waits for a closing, must end with its line.
func (l *lexer) isHeld(start int, closing string) bool {
	from, held := l.held[closing]
	return l.holdsAll || held && start >= from
}

// cut ends the text early, until its result is called.
func (l *lexer) cut(end int) (restore func()) {
	whole := l.text
	l.text = l.text[:end]
	return func() { l.text = whole }
}

// lineEnd remembers its last answer, since a long line may ask at each of its strings.
func (l *lexer) lineEnd(i int) int {
	if i < l.line.Start || i >= l.line.End {
		rest, _, _ := strings.Cut(l.whole[i:], "\n")
		l.line = Range{i, i + len(rest)}
	}
	return min(l.line.End, len(l.text))
}
