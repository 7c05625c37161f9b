package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const (
	// shortestRandom is how many letters and digits in a row can be told from a name.
	shortestRandom = 20
	// longestRandom is the length past which a string is data, such as an image.
	longestRandom = 600
)

var (
	digestLead = lazy.Regexp(`(?i)(?:sha\d*|md5|h1|integrity|hash|digest|checksum|fingerprint|base64,|ssh-\w+|nistp\d+|commit|revision)\W{0,6}$`)
	extension  = lazy.Regexp(`^\.[a-z]{2,5}\b`)
)

// randomStrings masks tokens of no known format. Hex is left, since it is far more often a digest or a commit.
func (s *scan) randomStrings() {
	for at := shortestRandom - 1; at < len(s.text); at += shortestRandom {
		if !isAlphanumeric(s.text[at]) {
			continue
		}
		start, end := s.runStart(at, isAlphanumeric), s.runEnd(at, isAlphanumeric)
		if at = end; end-start < shortestRandom || !isRandom(s.text[start:end]) {
			continue
		}
		first, last := s.runStart(start, isInToken), s.runEnd(end, isInToken)
		if at = last; last-first > longestRandom || s.isWrapped(first, last) || extension().MatchString(s.after(last)) {
			continue
		}
		lead := s.lead(first)
		isName := s.style == code && !isInText(lead) && !strings.ContainsAny(s.text[first:last], "+/") && (!strings.HasSuffix(lead, "=") || !s.endsLine(last))
		if !isName && !digestLead().MatchString(lead[max(0, len(lead)-20):]) && !digestLead().MatchString(s.text[first:first+7]) {
			s.add(s.pastLead(first, start), s.runEnd(last, func(c byte) bool { return c == '=' }), unaccused)
		}
	}
}

func isInToken(c byte) bool { return isTokenByte(c) && c != '=' }

func isRandom(run string) bool {
	return breaks(run)*4 >= len(run) && !isHex(run) && !strings.HasPrefix(run, "0x") && !isCamelCase(run) && !isWordy(run)
}

// hasRandomPart says whether a path or an address holds a token.
func hasRandomPart(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) }) {
		if len(part) >= 10 && isRandom(part) {
			return true
		}
	}
	return false
}

// pastLead skips, from first up to start, the flag or the words of a path that lead to a token.
func (s *scan) pastLead(first, start int) int {
	switch {
	case strings.HasSuffix(s.text[:start], " -"): // A flag's letter.
		return start + 1
	case strings.HasSuffix(s.text[:start], ":-"):
		return start
	}
	for {
		folder, _, found := strings.Cut(s.text[first:start], "/")
		if !found || strings.ToLower(folder) != folder {
			return first
		}
		first += len(folder) + 1
	}
}

// isWrapped says whether a run is one line of a block of base64, such as a certificate.
func (s *scan) isWrapped(start, end int) bool {
	const between = " \t\r\"'+\\,*#"
	before := strings.TrimRight(s.text[max(0, start-nearby):start], between)
	after := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s.after(end), "="), `\n`), between)
	if above, found := strings.CutSuffix(before, "\n"); found {
		above = strings.TrimSuffix(strings.TrimRight(above, between), `\n`)
		if len(above) >= fullKeyLine && runLength(above[len(above)-fullKeyLine:], isInToken) == fullKeyLine {
			return true
		}
	}
	below, found := strings.CutPrefix(after, "\n")
	return found && end-start >= fullKeyLine && runLength(strings.TrimLeft(below, between), isInToken) >= shortestRandom
}

func (s *scan) runStart(at int, belongs func(byte) bool) int {
	for at > 0 && belongs(s.text[at-1]) {
		at--
	}
	return at
}

func (s *scan) runEnd(at int, belongs func(byte) bool) int {
	for at < len(s.text) && belongs(s.text[at]) {
		at++
	}
	return at
}
