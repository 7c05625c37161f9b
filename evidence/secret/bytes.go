package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const (
	// oneByte may have a cast or a suffix, as in (byte) 0xe5, 229u8 and 0xe5.toByte(), or be a character.
	oneByte   = `(?:\(\w+\) ?)?-?(?:0[xX][[:xdigit:]]{1,2}|[12]?\d?\d|[bL]?'\\?.'|"\\?.")(?:_?[uU]8?|\.toU?Byte\(\))?`
	afterByte = `(?:\s|//.*\n|#.*\n|/\*.*?\*/)*`
)

var (
	byteList = lazy.Regexp(`^` + afterByte + `(?:` + oneByte + afterByte + `,` + afterByte + `){3,}(?:` + oneByte + afterByte + `)?[\]})]`)
	byteRow  = lazy.Regexp(oneByte + `(?: *, *` + oneByte + `)*`)
)

// byteLists masks key material that is spelt as a list of numbers, and a password that is spelt letter by letter.
func (s *scan) byteLists() {
	for _, opener := range []string{"[", "{", "("} {
		read := 0
		for _, at := range occurrences(s.text, opener) {
			first := strings.TrimLeft(s.after(at), " \t\r\n")
			isLetters := len(first) > 3 && isQuote(first[0]) && first[2] == first[0] && first[3] == ','
			mayBeList := isLetters || first != "" && (isDigit(first[0]) || strings.IndexByte("-(/", first[0]) >= 0) && strings.Count(first, ",") > 6
			if at < read || !mayBeList || !s.isGivenToKey(at-1, isLetters) {
				continue
			}
			list := byteList().FindString(s.text[at:min(len(s.text), at+4*longestValue)])
			if read = at + len(list); !isLetters && strings.Count(list, ",") < 7 || !isKeyMaterial(strings.Split(list, ",")) {
				continue
			}
			kind := numbers
			if openQuote(s.lead(at)) != 0 {
				kind = unaccused
			}
			for _, row := range byteRow().FindAllStringIndex(list, -1) {
				s.add(at+row[0], at+row[1], kind)
			}
		}
	}
}

// isGivenToKey says whether the statement that leads up to a list, or else its file's name, has a word for a secret.
// For letters, of which lexers and keyboards have lists too, a token or a key is not enough.
func (s *scan) isGivenToKey(at int, isLetters bool) bool {
	head := s.lead(at)
	if above := strings.TrimRight(s.text[:at-len(head)], " \t\r\n"); endsIn(above, "=", "(", ":", "]") {
		head += " " + s.lead(len(above))
	} else if at == 0 {
		head = s.file
	}
	for word := range words(head) {
		if role := roleOf(word); role == password || role == credential || !isLetters && (role == token || role == key) || isAny(word, "keypair", "seed", "salt", "pepper", "priv") {
			return true
		}
	}
	return false
}

// isKeyMaterial tells it from a table, which repeats its numbers or has them in order.
func isKeyMaterial(items []string) bool {
	items = items[:min(len(items), 32)]
	rises := 0
	for i := range items {
		if items[i] = strings.TrimSpace(items[i]); i > 0 && (len(items[i]) > len(items[i-1]) || len(items[i]) == len(items[i-1]) && items[i] > items[i-1]) {
			rises++
		}
	}
	return len(items) > 3 && rises < max(3, len(items)-2) && len(slices.Compact(slices.Sorted(slices.Values(items))))*3 > len(items)
}
