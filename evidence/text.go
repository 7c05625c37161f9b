package evidence

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
)

// strayNULs is how many NULs a text may hold. More are a sign of a binary, or of an encoding that no mark names.
const strayNULs = 8

// sniffed is how much of a file tells whether it is text.
const sniffed = 8000

// endsInUTF8 knows UTF-16 to which a shell has appended lines. They would decode to valid characters that mean nothing.
func endsInUTF8(blob string) bool {
	tail := blob[max(2, strings.LastIndexByte(blob, 0)+1):]
	lines, isEnded := strings.CutSuffix(tail, "\n")
	return isEnded && utf8.ValidString(tail) && len(lines) > 2*strings.Count(tail, "\n") // In Gurmukhi, every second byte is a line feed's.
}

// mayBeUTF16 knows what reads as text in either byte order, which tells it from a binary. With no mark it is still never shown as that.
func mayBeUTF16(blob string) bool {
	return slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff"}, func(mark string) bool {
		units, ascii := min(len(blob), sniffed)/2, 0
		for _, r := range strings.TrimSuffix(plaintext.Decode(mark+blob[:2*units]), "\ufffd") { // The cut may part a pair.
			if r == utf8.RuneError || r < ' ' && !unicode.IsSpace(r) {
				return false
			} else if r < utf8.RuneSelf {
				ascii++
			}
		}
		return ascii >= max(4, units/20)
	})
}

// decoded is a blob as UTF-8, with each NUL made visible.
func decoded(blob string) string {
	if !utf8.ValidString(blob) {
		blob = plaintext.Decode(blob)
	}
	return strings.ReplaceAll(blob, "\x00", "␀")
}

// A line that no person wrote is shortened for reviewers. Rule checks see all of it.
const (
	// longLine is the length past which a line loses its blobs: runs of base64 or of padding.
	longLine, shortestBlob = 4_000, 200
	// longestLine is the most that is shown of any line. Its end is kept too, where code often follows data.
	longestLine, keptEnd = 16_000, 2_000
)

// elided shortens the enormous lines of a text.
func elided(text string) string {
	if !hasLongLine(text) {
		return text
	}
	var short strings.Builder
	for line := range strings.Lines(text) {
		shown, _, _ := elideLine(line)
		short.WriteString(shown)
	}
	return short.String()
}

func hasLongLine(text string) bool {
	for len(text) > longLine {
		end := strings.LastIndexByte(text[:longLine], '\n')
		if end < 0 {
			return true
		}
		text = text[end+1:]
	}
	return false
}

// elideLine also counts the bytes that it leaves out, and says whether there are words among them, and not only blobs and numbers.
func elideLine(line string) (shown string, left int, cutsWords bool) {
	if len(strings.TrimSuffix(line, "\n")) <= longLine {
		return line, 0, false
	}
	line, ended := strings.CutSuffix(line, "\n")
	var short strings.Builder
	for rest := line; rest != ""; {
		size := max(len(rest)-len(strings.TrimLeftFunc(rest, isBase64)), len(rest)-len(strings.TrimLeft(rest, " \t")), 1)
		if size < shortestBlob {
			short.WriteString(rest[:size])
		} else {
			short.WriteString(elision(size))
			left += size
		}
		rest = rest[size:]
	}
	if shown = short.String(); len(shown) > longestLine {
		start, end := strings.ToValidUTF8(shown[:longestLine-keptEnd], ""), strings.ToValidUTF8(shown[len(shown)-keptEnd:], "")
		cut := len(shown) - len(start) - len(end)
		cutsWords = nameStart().MatchString(elisions().ReplaceAllString(shown[len(start):][:cut], ""))
		shown, left = start+elision(cut)+end, left+cut
	}
	if ended {
		shown += "\n"
	}
	return shown, left, cutsWords
}

// nameStart matches the start of a name, but not the letters of a number such as 0xff or 1e9.
var nameStart = lazy.Regexp(`\b[A-Za-z_]`)

// IsElided says whether a source's text may lack a part of a line.
func IsElided(text string) bool { return strings.Contains(text, "[elided: ") }

func elision(size int) string { return fmt.Sprintf("[elided: %d bytes]", size) }

func isBase64(r rune) bool {
	return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '+' || r == '/' || r == '='
}
