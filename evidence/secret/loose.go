package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

const (
	// shortestLoose is the least that can be told for a password without a name, and shortestRandom for a token.
	shortestLoose, shortestRandom = 8, 20
	// longestRandom is the length past which a string is data, such as an image.
	longestRandom = 600
)

var (
	extension   = lazy.Regexp(`^\.[a-z]{2,5}\b`)
	identifies  = lazy.Regexp(`(?:(?:\b|_)ids?|I[dD]s?|\{)\W*$`)
	digestStart = lazy.Regexp(`^(?:sha\d+[-:=]|h1:)`)
)

// classes sorts bytes into small letters, capitals, digits, a password's symbols and the rest.
var classes = func() (of [256]uint16) {
	for c := range byte(26) {
		of['a'+c], of['A'+c], of['0'+c%10], of["!@#$&*"[c%6]] = 1, 2, 3, 4
	}
	return of
}()

// oddTriples marks each three classes, as octal digits, that words lack: a letter beside a digit, AaA, aAA, and a@1.
var oddTriples = func() (odd [0o1000]bool) {
	for triple := range odd {
		odd[triple] = slices.Contains([]int{0o13, 0o23, 0o31, 0o32}, triple&0o77) || triple == 0o212 || triple == 0o122 || triple == 0o143
	}
	return odd
}()

// nextOdd finds the next byte that ends such a triple.
func nextOdd(text string, at int) int {
	var last uint16
	for ; at < len(text); at++ {
		if last = last<<3 | classes[text[at]]; oddTriples[last&0o777] {
			break
		}
	}
	return at
}

// looseWords masks what gives itself away by its shape, wherever it stands.
func (s *scan) looseWords() {
	for at := nextOdd(s.text, 0); at < len(s.text); at = nextOdd(s.text, at) {
		start, end := s.runStart(at, isInWord), s.runEnd(at, isInWord)
		if whole, isQuoted := s.stringAround(start, end); isQuoted && !s.isExcerpt && isNoise(whole.text) && (isJumbled(whole.text) || symbolKinds(whole.text) > 3 && isUnbalanced(whole.text)) && s.isUnexplained(whole) {
			s.add(whole.start, whole.end, unaccused)
		}
		if at = end; end-start >= shortestLoose && end-start <= longestRandom && mayBeRandom(s.text[start:end]) && s.mayBeText(start, end) && (s.isExcerpt || !s.randomRuns(start, end)) {
			s.looseWord(s.trimmed(s.between(start, end)))
		}
	}
}

// isUnbalanced knows what can be no pattern, format or piece of code.
func isUnbalanced(text string) bool {
	return slices.ContainsFunc([]string{"()", "[]", "{}"}, func(pair string) bool {
		return strings.Count(text, pair[:1]) != strings.Count(text, pair[1:])
	})
}

// stringAround widens a word to the short string without spaces that it is in.
func (s *scan) stringAround(start, end int) (value, bool) {
	left := longestName
	isInside := func(c byte) bool { left--; return left > 0 && isInString(c) }
	if start = s.runStart(start, isInside); start == 0 || !isQuote(s.text[start-1]) {
		return value{}, false
	}
	end = s.runEnd(end, isInside)
	return s.between(start, end), end < len(s.text) && s.text[end] == s.text[start-1]
}

// mayBeRandom is a quick test that most names fail.
func mayBeRandom(word string) bool {
	return mayBeMixed(word) || !strings.ContainsAny(word, "._") && !isCamelCase(word) && hasRarePairs(word)
}

// isInWord ends a word at a space, a quote, or what parts it from its name or neighbour.
func isInWord(c byte) bool { return classes[c] != 0 || strings.IndexByte("%+-./?^_~", c) >= 0 }

// mayBeText is a quick test that spares most names in code the lexer.
func (s *scan) mayBeText(start, end int) bool {
	if s.style != code {
		return true
	}
	lead := s.lead(start)
	return strings.ContainsAny(lead, textMarks) || !strings.ContainsAny(lead+firstLine(s.after(end)), "(){};,")
}

func (s *scan) looseWord(v value) {
	if endsIn(v.text, "%3A", "%253A", "%") && mask.Index(s.after(v.end)) == 0 { // An escaped address, up to its password.
		return
	}
	if strings.HasPrefix(v.text, "-p") {
		v = s.between(v.start+len("-p"), v.end)
	}
	if user, _, found := strings.Cut(v.text, "/"); found && s.style != code && isLetters(user) && endsIn(s.text[:v.start], " ") && !s.isExcerpt {
		v = s.between(v.start+len(user)+1, v.end) // A login such as scott/tiger.
	}
	if next := strings.LastIndexByte(v.text, '&'); next > 0 && strings.HasPrefix(s.text[v.end:], "=") { // A query's next field.
		v = s.between(v.start, v.start+next)
	}
	if s.isLoneJumble(v) {
		s.add(v.start, v.end, unaccused)
	}
	if len(v.text) < shortestLoose || strings.ContainsAny(v.text, "/.") || isAlphabet(v.text) || endsIn(s.text[:v.start], `\`) || strings.HasPrefix(s.after(v.end), "(") || !isLikePassword(v.text) {
		return
	}
	lead := s.lead(v.start)
	isUUID := len(v.text) == 36 && isHex(v.text) && breaks(v.text) > 5 && !s.isID(v)
	isEvident := !s.isExcerpt && (isUUID || isEvident(v.text) && !s.isEdition(v))
	if !isEvident && (oddityOf(v.text).digits < 3 || strings.Contains(v.text, "_") || strings.Contains(v.text, "-") && !isHex(v.text) || forceIn(lead+" "+firstLine(s.after(v.end))+" "+s.headOf(v.start)) == none) {
		return
	}
	if s.isUnexplained(v) {
		s.add(v.start, v.end, unaccused)
	}
}

// isLoneJumble knows a random password that is a whole string, argument or field.
func (s *scan) isLoneJumble(v value) bool {
	isLone := endsIn(s.text[:v.start], `"`, "'", "/", " ", ":", "=", ",", "\t", ">") && (v.end == len(s.text) || strings.IndexByte("\"' ,;<\t\r\n", s.text[v.end]) >= 0)
	isCode := strings.ContainsAny(v.text, "/.") || len(v.text) < 12 && strings.ContainsAny(v.text, "-_")
	return isLone && !s.isExcerpt && !isCode && isJumbled(v.text) && !isAlphabet(v.text) && !s.isID(v) && s.isUnexplained(v)
}

func (s *scan) isID(v value) bool {
	lead := s.lead(v.start)
	return identifies().MatchString(lead[max(0, len(lead)-24):])
}

// isUnexplained says that an odd word is text, and no reference, digest, name or line of a block.
func (s *scan) isUnexplained(v value) bool {
	return !isStandIn(name{}, v.text) && !isPattern(v.text) && !s.isWrapped(v.start, v.end) && !s.isDigest(v.start) && !s.isName(v) && (s.style != code || s.isText(v.start))
}

// shortFlag masks what is like a password after a flag of one letter, which says nothing of what it takes.
func (s *scan) shortFlag(at int) {
	if at += len(" -w "); at >= len(s.text) || s.text[at-1] != ' ' || s.isExcerpt || !s.mayBeText(at, at) {
		return
	}
	v, isQuoted := s.quoted(at)
	if !isQuoted {
		v = s.bare(at, s.lead(at))
	}
	if s.appPassword(v.start, s.text[v.start:min(len(s.text), v.start+appPasswordSize+1)]); len(v.text) < shortestLoose {
		return
	}
	isMadeUp := countDigits(v.text) > 0 && (hasBothCases(v.text) || len(v.text) >= 12 && !strings.Contains(v.text, "-") && hasRarePairs(v.text)) && isLikePassword(v.text) && !strings.ContainsAny(v.text, `/\:=(`)
	if (isMadeUp || isJumbled(v.text) || isNoise(v.text)) && !strings.Contains(v.text, "${") && s.isUnexplained(v) {
		s.add(v.start, v.end, unaccused)
	}
}

// madeUp matches how people make passwords: words, a number, and perhaps symbols.
var madeUp = lazy.Regexp(`^(?:[A-Za-z][a-z]{2,}[-_!@#$&*]?)+\d{2,6}[A-Za-z]*[!@#$%&*?]*$`)

// isEvident knows a password that needs no other sign: one that was generated, or made up to satisfy a rule.
func isEvident(word string) bool {
	o := oddityOf(word)
	switch {
	case len(word) > 40 || strings.Contains(word, "."):
		return false
	case countDigits(word) > 0 && (hasBothCases(word) && strings.ContainsAny(word[1:], "!@#$&*") || strings.HasSuffix(word, "!")), isGenerated(word):
		return true
	case len(word) >= 12 && isScrambled(word) && o.strange*3 > o.letters*2:
		return !strings.ContainsAny(word, "_-%")
	}
	return o.strange >= 5 && o.strange*2 >= o.letters && !isHex(word) && !endsIn(word, "32", "64", "128", "256", "512") && madeUp().MatchString(word)
}

// headOf gives the line that a value hangs from by its indentation, or else its file's name.
func (s *scan) headOf(at int) string {
	lead := s.lead(at)
	if s.isExcerpt || len(lead) == nearby {
		return ""
	}
	above := s.text[max(0, at-len(lead)-nearby) : at-len(lead)]
	if len(above) == nearby { // The end of a line would pass for one that is not indented.
		_, above, _ = strings.Cut(above, "\n")
	}
	for above != "" {
		above = strings.TrimRight(above, " \t\r\n")
		line := above[strings.LastIndexByte(above, '\n')+1:]
		if above = above[:len(above)-len(line)]; indent(line) < indent(lead) {
			return line
		}
	}
	return strings.TrimSuffix(path.Base(s.file), path.Ext(s.file))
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
		isAddress := isHexKey && start > 0 && (s.text[start-1] == '@' || s.text[start-1] == '#' || s.text[start-1] == '/' && (len(run) == 40 || strings.HasPrefix(s.after(end), "/")))
		isCall := strings.HasPrefix(s.after(last), "(") && endsIn(s.text[:first], "(")
		if found, end = true, last; !isAddress && !isCall && !isAlphabet(run) && !s.isDigest(from) && !s.isWrapped(first, last) && !extension().MatchString(s.after(last)) &&
			(s.style != code || s.isText(start)) {
			s.add(s.pastLead(first, start), s.runEnd(last, func(c byte) bool { return c == '=' }), unaccused)
		}
	}
	return found
}

// isDigest says whether what leads up to a word, or starts it, calls it a digest or a commit.
func (s *scan) isDigest(at int) (found bool) {
	lead := s.lead(at)
	if strings.Trim(lead, " \t\"'") == "" {
		lead = s.headOf(at)
	}
	lead = lead[max(0, len(lead)-40):]
	if word := s.after(at); digestStart().MatchString(word[:min(len(word), 8)]) || endsIn(lead, "h1:", "base64,", "ssh-rsa ", "ssh-ed25519 ") ||
		strings.Contains(word[:runLength(word, isInWord)], "/commit/") {
		return true
	}
	for word := range words(lead) {
		found = found || roleOf(word) == digestWord || isAny(word, "ref", "version")
	}
	return found && forceIn(lead) == none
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
