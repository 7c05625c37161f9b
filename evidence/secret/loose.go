package secret

import (
	"path"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

const (
	// shortestLoose is the least that can be told for a password without a name, and shortestRandom for a token.
	shortestLoose, shortestRandom = 8, 20
	// longestRandom is the length past which a string is data, such as an image.
	longestRandom = 600
)

// clue is what a word says about the values around it.
type clue uint8

const (
	// A secretClue all but names a secret. An accessClue stands near secrets, and near much else.
	secretClue clue = 1 << iota
	accessClue
	digestClue
	// A termClue makes a standard, a type or a sample of the word that it is part of.
	termClue
)

var clues = sync.OnceValue(func() map[string]clue {
	all := map[string]clue{}
	for clue, words := range map[clue]string{
		secretClue: "pass pw pwd passwd password passwords passphrase secret secrets token apikey cred creds credential credentials login logon",
		accessClue: "key keys tokens auth authorization oauth authenticate sign sig signature connect connection user users username admin root account session sessionid " +
			"cookie salt seed license webhook api access hmac encrypt decrypt cipher unlock basicauth bearer pat smtp ftp ssh ldap wifi ssid",
		digestClue: "sha md blake integrity hash hashes digest sum checksum shasum fingerprint thumbprint commit commits rev revision ref etag git uuid guid nistp version",
		termClue: "int uint float utf base sha md aes rsa des pkcs crc rfc iso cve tls ssl http ipv oauth argon pbkdf win arm amd python curve chacha poly secp prime ntlm krb " +
			"socks gcm cbc hs rs es ed ec x v test issue value key item user node version",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] |= clue
		}
	}
	return all
})

func cluesIn(text string) (found clue) {
	for word := range words(text) {
		found |= lookUp(clues(), word)
	}
	return found
}

var (
	extension    = lazy.Regexp(`^\.[a-z]{2,5}\b`)
	passwordFlag = lazy.Regexp(` [-/][pPwk] *["']?$`)
)

// classes sorts bytes into small letters, capitals, digits and the rest.
var classes = func() (of [256]uint8) {
	for c := range byte(26) {
		of['a'+c], of['A'+c], of['0'+c%10] = 1, 2, 3
	}
	return of
}()

// oddTriples has a bit for each three classes that words lack: those that end in a letter beside a digit, AaA and aAA.
const oddTriples uint64 = 0x688068c06c806880

// nextOdd finds the next byte that ends such a triple.
func nextOdd(text string, at int) int {
	var last uint8
	for ; at < len(text); at++ {
		if last = last<<2 | classes[text[at]]; oddTriples>>(last&63)&1 != 0 {
			break
		}
	}
	return at
}

// looseWords masks what gives itself away by its shape: anywhere if it is random, and near a word for secrets if it is only like a password.
func (s *scan) looseWords() {
	s.found = merged(s.found)
	known := s.found
	for at := nextOdd(s.text, 0); at < len(s.text); at = nextOdd(s.text, at) {
		start, end := s.runStart(at, isInWord), s.runEnd(at, isInWord)
		if at = end; end-start < shortestLoose || end-start > longestRandom || s.style == code && !s.isLiteral(start, end) || !s.isExcerpt && s.randomRuns(start, end) {
			continue
		}
		for len(known) > 0 && known[0].end <= start {
			known = known[1:]
		}
		if len(known) == 0 || known[0].start >= end {
			s.looseWord(start, end)
		}
	}
}

// isInWord ends a word at a space, a quote, or what parts it from its name or neighbour.
func isInWord(c byte) bool {
	return classes[c] != 0 || c > ' ' && strings.IndexByte("!#$%&*+-./?@^_~", c) >= 0
}

// isLiteral says whether a word in code stands in a string, a comment, or a line of prose such as a docstring's.
func (s *scan) isLiteral(start, end int) bool {
	lead := s.lead(start)
	if strings.ContainsAny(lead, "\"'`/#*;%-") && (isInText(lead) || endsIn(lead, "%q(", "%w(")) || endsIn(lead, "[[", "q{", "q(") {
		return true
	}
	rest := strings.TrimSpace(firstLine(s.after(end)))
	if isElement(lead, rest) || rest == "" && (strings.HasSuffix(lead, "=") || strings.ContainsAny(s.text[start:end], "+/")) {
		return true
	}
	return strings.Count(strings.TrimSpace(lead), " ") > 1 && !strings.ContainsAny(lead, "(){}[]<;=") && !strings.ContainsAny(rest, "(){}[]>;=") && !endsIn(rest, ",", ":")
}

func isElement(lead, rest string) bool {
	return strings.HasSuffix(lead, ">") && strings.HasPrefix(rest, "</")
}

func (s *scan) looseWord(start, end int) {
	word := strings.TrimRight(s.text[start:end], ".*?")
	if strings.HasPrefix(word, "-p") {
		word, start = word[2:], start+2
	} else if user, rest, isPair := strings.Cut(word, "/"); isPair && user != "" && isPlainText(user) && !strings.Contains(rest, "/") {
		word, start = rest, start+len(user)+1
	}
	if end = start + len(word); !mayBePassword(word) || !s.isLikelyIn(start, end) {
		return
	}
	// What is left of a password on the other side of a bracket or a colon is no less secret.
	isInside := func(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' }
	if first, last := s.runStart(start, isInside), s.runEnd(end, isInside); last-first <= 64 && first > 0 && last < len(s.text) && isQuote(s.text[last]) && s.text[first-1] == s.text[last] &&
		!isWordy(s.text[first:start]+" "+s.text[end:last]) && !strings.Contains(s.text[first:last], "/") {
		start, end = first, last
	}
	s.add(start, end, unaccused)
}

// isLikelyIn weighs a word against its place: the less it looks like a secret, the more its neighbours must say so.
func (s *scan) isLikelyIn(start, end int) bool {
	word, lead, rest := s.text[start:end], s.lead(start), firstLine(s.after(end))
	if strings.HasSuffix(lead, `\`) || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==") && len(word) < 16 || s.isWrapped(start, end) || s.isDigest(start) {
		return false
	}
	isAlone := s.style != code || lead != "" && rest != "" && isQuote(rest[0]) && lead[len(lead)-1] == rest[0] || isElement(lead, rest) ||
		!strings.ContainsAny(lead, "(=") && !isComment(lead) || endsIn(lead, ":", ": ", " / ", "= ")
	if isAlone && !s.isExcerpt && isStrong(word) {
		return true
	}
	near := cluesIn(lead) | cluesIn(rest) | cluesIn(s.heads(start))
	if s.style != code {
		near |= cluesIn(path.Base(s.file))
	}
	switch {
	case len(word) >= 16 && (isHex(word) || isScrambled(word)):
		return near&(secretClue|accessClue) != 0
	case near&secretClue != 0 && (isAlone || countDigits(word) > 1 || breaks(word) > 2 && !isCamelCase(word)):
		return cluesIn(word)&termClue == 0 || breaks(word) > 2 || isStrong(word)
	case !isAlone || isHex(word) || countDigits(word) < 2 && (breaks(word) < 3 || isCamelCase(word)) || strings.ToUpper(word) == word || cluesIn(word)&termClue != 0:
		return false
	}
	return near&accessClue != 0 || passwordFlag().MatchString(lead[max(0, len(lead)-8):])
}

// heads gives the lines that a value hangs from: its parent by indentation, the line above if it stands alone, or the one that it annotates.
func (s *scan) heads(at int) string {
	lead := s.lead(at)
	if s.isExcerpt || len(lead) == nearby {
		return ""
	}
	if start := strings.TrimLeft(lead, " \t"); strings.HasPrefix(start, "#[") || strings.HasPrefix(start, "@") { // An annotation is about the line below.
		_, below := s.line(at)
		return firstLine(s.after(below))
	}
	isAlone := strings.Trim(lead, " \t\"'`-#/*") == ""
	above := s.text[max(0, at-len(lead)-nearby) : at-len(lead)]
	if len(above) == nearby { // The end of a line would pass for one that is not indented.
		_, above, _ = strings.Cut(above, "\n")
	}
	for above != "" {
		above = strings.TrimRight(above, " \t\r\n`")
		line := above[strings.LastIndexByte(above, '\n')+1:]
		if above = above[:len(above)-len(line)]; indent(line) < indent(lead) && (s.style != code || !strings.HasSuffix(line, ") {")) || isAlone && strings.HasSuffix(line, ":") {
			return "\n" + line
		} else if indent(line) < indent(lead) {
			break
		}
	}
	return ""
}

// mayBePassword knows letters with digits that are no path, address, variable, format or number.
func mayBePassword(word string) bool {
	if len(word) < shortestLoose || strings.ContainsAny(word[:1], "$%#@&.-/*_~") || strings.Contains(word, "%") || strings.Contains(word, "@v") || isAlphabet(word) {
		return false
	}
	digits := countDigits(word)
	switch {
	case isHex(word):
		return len(word) >= 12 && !isFiller(word) && breaks(word) > 2
	case digits == 0:
		return len(word) >= 16 && isScrambled(word)
	case strings.ContainsAny(word, "./"):
		return len(word) >= 16 && isScrambled(word) && !strings.Contains(word, ".0")
	case strings.HasPrefix(word, "0x") || isDigit(word[0]) && breaks(word) < 2 && digits*2 > len(word):
		return false
	case strings.ContainsAny(word, "_-"):
		return countDigits(word[len(word)-3:]) == 3 && strings.ToUpper(word) != word || isStrong(word) || isScrambled(word)
	}
	return true
}

func isAlphabet(word string) bool {
	return strings.Contains(word, "01234567") || strings.Contains(word, "abcdefgh")
}

func countDigits(text string) (n int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			n++
		}
	}
	return n
}

// isStrong knows a password that was generated, or made to satisfy a rule: both cases, a digit and a symbol.
func isStrong(word string) bool {
	hasBothCases := strings.ToLower(word) != word && strings.ToUpper(word) != word
	return len(word) <= 40 && strings.ContainsAny(word, "0123456789") && !strings.ContainsAny(word, "./") &&
		(hasBothCases && strings.ContainsAny(word, "!@#$&*") || strings.HasSuffix(word, "!") || len(word) >= 12 && isScrambled(word) && !strings.ContainsAny(word, "_-"))
}

// isScrambled says whether the classes of a word's bytes change too often for a name.
func isScrambled(word string) bool {
	return len(word) >= 10 && breaks(word)*4 >= len(word) && !isHex(word) && !strings.HasPrefix(word, "0x") && !isCamelCase(word) && !isWordy(word)
}

// hasRandomPart says whether a path or an address holds a token.
func hasRandomPart(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) }) {
		if isScrambled(part) {
			return true
		}
	}
	return false
}

// randomRuns masks the tokens of no known format in a word, and says whether it holds a long random run at all.
func (s *scan) randomRuns(from, to int) (found bool) {
	var end int
	for start := from; start < to; start = end + 1 {
		end = s.runEnd(start, isAlphanumeric)
		run := s.text[start:end]
		isHexKey := len(run) >= 32 && isHex(strings.TrimPrefix(run, "0x")) && breaks(run) > 5
		if !isHexKey && (len(run) < shortestRandom || !isScrambled(run)) {
			continue
		}
		first, last := s.runStart(start, isInToken), s.runEnd(end, isInToken)
		// A commit, or an image.
		isAddress := isHexKey && start > 0 && (s.text[start-1] == '@' || s.text[start-1] == '/' && (len(run) == 40 || strings.HasPrefix(s.after(end), "/")))
		isCall := s.style == code && strings.HasPrefix(s.after(last), "(") && strings.HasSuffix(s.text[:first], "(")
		if found, end = true, last; !isAddress && !isCall && !isAlphabet(run) && !s.isDigest(from) && !s.isWrapped(first, last) && !extension().MatchString(s.after(last)) {
			s.add(s.pastLead(first, start), s.runEnd(last, func(c byte) bool { return c == '=' }), unaccused)
		}
	}
	return found
}

// isDigest says whether what leads up to a word, or starts it, calls it a digest or a commit.
func (s *scan) isDigest(at int) bool {
	lead := s.lead(at)
	if strings.Trim(lead, " \t\"'") == "" {
		lead = s.heads(at)
	}
	lead = lead[max(0, len(lead)-40):]
	if word := s.after(at); strings.HasPrefix(word, "sha") || endsIn(lead, "h1:", "base64,", "ssh-rsa ", "ssh-ed25519 ") || strings.Contains(word[:runLength(word, isInWord)], "/commit/") {
		return true
	}
	near := cluesIn(lead)
	return near&digestClue != 0 && near&secretClue == 0 && !endsIn(strings.TrimRight(lead, " \"':="), "key")
}

func isInToken(c byte) bool { return isTokenByte(c) && c != '=' }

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
