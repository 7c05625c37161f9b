package testreport

import (
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/secret"
)

// excerpt keeps the start and the end of a text of any length.
type excerpt struct {
	head, tail []byte
	cut        bool
}

// A trace keeps its head and its tail. An excerpt keeps a margin beyond both, so that masking sees the whole of a secret at the cut.
const (
	traceHead, traceTail     = 12 << 10, 8 << 10
	excerptHead, excerptTail = traceHead + 16<<10, traceTail + 16<<10
)

func (e *excerpt) write(text string) {
	n := min(len(text), excerptHead-len(e.head))
	e.head, e.tail = append(e.head, text[:n]...), append(e.tail, text[n:]...)
	if len(e.tail) > 2*excerptTail {
		e.tail, e.cut = e.tail[:copy(e.tail, e.tail[len(e.tail)-excerptTail:])], true
	}
}

func (e *excerpt) reset() { *e = excerpt{head: e.head[:0], tail: e.tail[:0]} }

func (e *excerpt) String() string {
	if !e.cut {
		return string(e.head) + string(e.tail)
	}
	return string(e.head) + cutMark + string(e.tail)
}

const cutMark = "\n[...]\n"

// shorten makes text fit to keep: plain, masked, and only then cut.
func shorten(text string) string {
	if len(text) > excerptHead+excerptTail {
		text = text[:excerptHead] + cutMark + text[len(text)-excerptTail:]
	}
	if text = secret.MaskLog(plain(text)); len(text) > traceHead+traceTail {
		text = strings.ToValidUTF8(text[:traceHead]+cutMark+text[len(text)-traceTail:], "")
	}
	return strings.TrimSpace(text)
}

// escapeSequence matches a terminal's colour code, whole or cut short, also as pytest spells it in XML.
var escapeSequence = lazy.Regexp(`(?:\x1b|#x1B)\[[0-9;?]*[A-Za-z]?`)

// plain returns valid text without colours, and with no control character but tabs and line feeds.
func plain(text string) string {
	if isPrintable(text) {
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

// isPrintable is true of most names, which then need no closer look.
func isPrintable(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '#' {
			return false
		}
	}
	return true
}

// firstLine splits text after its first line that is not blank.
func firstLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line), rest
}
