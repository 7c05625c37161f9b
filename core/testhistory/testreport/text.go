package testreport

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// excerpt keeps the start and the end of a text of any length.
type excerpt struct {
	head, tail []byte
	cut        bool
}

const excerptHead, excerptTail = 12 << 10, 4 << 10

func (e *excerpt) write(text []byte) {
	n := min(len(text), excerptHead-len(e.head))
	e.head, e.tail = append(e.head, text[:n]...), append(e.tail, text[n:]...)
	if len(e.tail) > 2*excerptTail {
		e.tail, e.cut = e.tail[:copy(e.tail, e.tail[len(e.tail)-excerptTail:])], true
	}
}

func (e *excerpt) reset() { *e = excerpt{head: e.head[:0], tail: e.tail[:0]} }

// String cuts between words, so that no half of a secret is left for masking to miss.
func (e *excerpt) String() string {
	if !e.cut {
		return string(e.head) + string(e.tail)
	}
	inWord := func(r rune) bool { return !unicode.IsSpace(r) }
	return string(bytes.TrimRightFunc(e.head, inWord)) + "\n[...]\n" + string(bytes.TrimLeftFunc(e.tail, inWord))
}

// escapeSequence matches a terminal's colour code, whole or cut short, also as pytest spells it in XML.
var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b|#x1B)\[[0-9;?]*[A-Za-z]?`)
})

// plain returns valid text without colours, and with no control character but tabs and line feeds.
func plain(text string) string {
	clean := true
	for i := 0; i < len(text) && clean; i++ {
		c := text[i]
		clean = ' ' <= c && c <= '~' && c != '#' || c == '\n' || c == '\t'
	}
	if clean {
		return text
	}
	if strings.Contains(text, "\x1b") || strings.Contains(text, "#x1B") {
		text = escapeSequence().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		} else if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// firstLine splits text after its first line that is not blank.
func firstLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line), rest
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
