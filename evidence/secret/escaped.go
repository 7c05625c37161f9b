package secret

import (
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// escapedByte matches a byte as a URL spells it, once or twice over, and a slash as JSON may.
var escapedByte = lazy.Regexp(`%(?:25)?(0[AaDd]|[2-7][[:xdigit:]])|\\+/`)

// escapedFormats finds the formats that escapes break up, such as an address or a key inside a URL's query.
func (s *scan) escapedFormats() {
	for _, sign := range []string{"%2", `\/`} {
		read := 0
		for at := range occurrences(s.text, sign) {
			if at < read {
				continue
			}
			start := strings.LastIndexByte(s.text[:at], '\n') + 1
			line, next := s.line(start)
			read = next
			text, places := unescaped(line)
			plain := &scan{text: text}
			plain.search(formats())
			for _, found := range plain.found {
				s.add(start+places[found.start], start+places[found.end], found.kind)
			}
		}
	}
}

// openEscape matches the part of a string's escape that is not one without more.
var openEscape = lazy.Regexp(`\\(?:x[[:xdigit:]]?|u[[:xdigit:]]{0,3}|U[[:xdigit:]]{0,7}|[uxN]\{\w*)?$`)

// withWholeEscapes moves a span's ends so that a marker leaves its string valid: it takes in an escape that it would cut short,
// though nothing before from, and leaves a backslash to the quote or backslash that follows.
func (s *scan) withWholeEscapes(from int, found span) (start, end int) {
	opens := func(at int) bool { return (at+1-s.runStart(at+1, func(c byte) bool { return c == '\\' }))%2 == 1 }
	start, end = found.start, found.end
	if at := start - len(openEscape().FindString(s.text[max(from, start-len(`\U0010ffff`)):start])); at < start && opens(at) {
		start = at
	}
	if end < len(s.text) && (isQuote(s.text[end]) || s.text[end] == '\\') && opens(end-1) {
		end--
	}
	return start, end
}

// unescaped also returns where in line each byte of the result, and its end, came from.
func unescaped(line string) (string, []int) {
	var text []byte
	var places []int
	at := 0
	copyTo := func(end int) {
		for ; at < end; at++ {
			text, places = append(text, line[at]), append(places, at)
		}
	}
	for _, found := range escapedByte().FindAllStringSubmatchIndex(line, -1) {
		copyTo(found[0])
		c := uint64('/')
		if found[2] >= 0 {
			c, _ = strconv.ParseUint(line[found[2]:found[3]], 16, 8) // The pattern admits only hex digits.
		}
		text, places, at = append(text, byte(c)), append(places, at), found[1]
	}
	copyTo(len(line))
	return string(text), append(places, at)
}
