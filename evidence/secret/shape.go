package secret

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

var (
	quantity = lazy.Regexp(`^(?:\d{4}-\d\d-\d\d[\w:.+-]*|(?:[0%][xX][\da-fA-F]{1,16}[uUlL]*-?)+|\d+(?:[a-zA-Z]{1,3}|(?:second|minute|hour|day|week|month|year|byte|bit)s?)|#[\da-fA-F]+|[$@:.#-]+[A-Za-z_][\w.-]*)$`)
	numbered = lazy.Regexp(`^(?:(?:[A-Z][a-z]{2,})+[-_.]\d{2,6}|(?:[a-z]{3,}_)*[a-z]{3,}(?:_|[-.]\d)\d{3,6}|(?:[$@#](?:[A-Z][a-z]{2,})+|\pL*[\x{c0}-\x{52f}]\pL+)\d{2,6})$`)
	charset  = lazy.Regexp(`^\S*(?:\[\^?\W*(?:a-z|A-Z|0-9)|a-zA-Z|A-Za-z)\S*$`)
	// member also matches an action at its version or commit.
	member = lazy.Regexp(`^[\w.-]*[A-Za-z]#[\w-]*[_A-Z][a-z_A-Z-]{5,}$|^[a-z][a-z/-]+@v\d+$|^[\w./-]+@[\da-f]{40}$`)
)

// isOtherThing knows what is odd for another reason: a file, a host, an address, a version, a date, a quantity or a variable.
func isOtherThing(text string) bool {
	if dot := strings.LastIndexByte(text, '.'); dot > 0 && dot+1 < len(text) && !strings.ContainsAny(text, "!#$%^&?()[]{}") {
		last := text[dot+1:]
		if len(last) <= 4 && isSmall(last[0]) && strings.ToLower(last) == last || isDigit(last[0]) && (isDigit(text[dot-1]) || len(last) < 3) {
			return true
		}
	}
	return strings.Contains(text, `\x`) || strings.Contains(text, `\u`) || strings.Contains(text, `\0`) ||
		(!isSmall(text[0]|0x20) && quantity().MatchString(text) || strings.ContainsAny(text, "#@") && member().MatchString(text)) && !isGenerated(text)
}

// isNumbered knows a word with a number set off from it, as in Summer_2024, or that has a symbol or a letter which names lack.
// The sizes of keys make terms.
func isNumbered(text string) bool {
	text = strings.TrimRight(text, "!#*")
	return text != "" && isDigit(text[len(text)-1]) && numbered().MatchString(text) && !endsIn(text, "128", "192", "256", "384", "512", "1024", "2048", "4096")
}

// isGenerated knows a password from a generator, which may lack digits or begin as a variable does.
func isGenerated(text string) bool {
	if len(text) < 10 || !strings.ContainsAny(text, "!@#$^&*") || strings.ContainsAny(text, `_-.:/\()[]{}<>=,;| `) || breaks(text) == 0 {
		return false
	}
	o := oddityOf(text)
	return (o.symbols > 1 || breaks(text) > 1) && o.longest < 4 && hasBothCases(text)
}

const shortestNoise = 12

// isNoise knows a generated password with brackets and separators, which would otherwise be judged in pieces.
func isNoise(text string) bool {
	if len(text) < shortestNoise || len(text) > longestName {
		return false
	}
	if text[0] == '/' { // A path's escapes are neither symbols nor capitals.
		text = escapedByte().ReplaceAllString(text, "/")
	}
	count := symbolKinds(text)
	isMixed := hasBothCases(text) && breaks(text) > 0 || count >= 4 && (hasBothCases(text) || countDigits(text) > 0)
	isDense := count >= 3 && isMixed && oddityOf(text).longest < 4 || count >= 2 && isJumbled(text)
	isSyntax := strings.ContainsAny(text, " \\\"'`") || strings.Contains(text, "@tcp(") || strings.Contains(text, "&#x") || strings.Contains(text, "://") || strings.HasPrefix(text, "${")
	return isDense && !isSyntax && !isPattern(text) && !isStandIn(name{}, text)
}

// symbolKinds counts a pair of brackets as one, and not the symbols that names and paths have.
func symbolKinds(text string) int {
	var kinds uint32
	for i := range len(text) {
		if !isAlphanumeric(text[i]) {
			at := strings.IndexByte("!@#$%^&*+=;:,?~|([{<)]}>", text[i])
			kinds |= 1 << (min(at, 16+at%4) + 1)
		}
	}
	return bits.OnesCount32(kinds >> 1)
}

// isJumbled knows a random password by its letters: their case changes often, and few of them make a word.
func isJumbled(text string) bool {
	if len(text) < 10 || len(text) > 40 || strings.ContainsAny(text, " \t\\") {
		return false
	}
	letters, known, changes := 0, 0, 0
	for word, end := range words(text) {
		if letters += len(word); len(word) > 2 && isKnown(word) {
			known += len(word)
		} else if end < len(text) && isAlphanumeric(text[end]) || len(word) == 1 {
			changes++
		}
	}
	return hasBothCases(text) && changes >= 2 && letters*2 >= len(text) && known*3 <= letters && !isHex(strings.TrimPrefix(text, "0x")) && hasRarePairs(text)
}

// isPattern knows a regular expression, such as the one that says which passwords are allowed, or a piece of one.
func isPattern(text string) bool { return strings.Contains(text, "-") && charset().MatchString(text) }

// isSuspect says whether a word is odd enough to be masked near a name of some force.
func isSuspect(text string, f force) bool {
	if len(text) < 5 || mask.In(text) || isPattern(text) {
		return false
	}
	if digits := countDigits(text); digits == len(text) {
		return digits >= 6 && !strings.HasSuffix(text, "000") && (f == sure || digits > 6)
	}
	o := oddityOf(text)
	switch {
	case isNumbered(text), isGenerated(text), isNoise(text), isJumbled(text) && !strings.ContainsAny(text, `/\.:=(`):
	case o.isFamiliar() && o.digits == 0:
		return false
	case isLikePassword(text):
		if f < sure && strings.ContainsAny(text, "_./") && !isScrambled(text) && o.symbols == 0 {
			return false
		}
	case !o.isStrange() || o.strange < 4 || isUpperSnake(text) || strings.ContainsAny(text, `/\()[]{}<>=:`) || isOtherThing(text):
		return false
	case namesSecret(text) && (o.longest > 0 || strings.ToLower(text) != text): // But topsecret is no name.
		return false
	case f < sure && (o.strange*2 <= o.letters && forceIn(text) == none || len(text) < 6 || strings.Contains(text, ".") || strings.Contains(text, "_") && o.strange < 10 || strings.ToUpper(text) == text):
		return false
	}
	return !isStandIn(name{}, text)
}

// namesSecret tells a name or a message that has a word for a secret from a passphrase that has one by chance.
// Many of a passphrase's other words are strange: all, if it is spelt as code or a sentence is.
func namesSecret(text string) bool {
	if forceIn(text) == none {
		return false
	}
	var others []string
	for word := range words(text) {
		if len(word) > 2 && roleOf(word) == 0 {
			others = append(others, word)
		}
	}
	o, isLower := oddityOf(strings.Join(others, " ")), strings.ToLower(text) == text
	if isLower && !strings.ContainsAny(text, " _.") {
		return o.strange < 5 || o.strange*3 < o.letters
	}
	return o.longest > 0 || len(others) < 2 || !isLower && (!strings.Contains(text, "-") || !hasBothCases(text))
}

// isSubject knows a plain word that the sentences around it use where no secret is near, such as the product's name.
func (s *scan) isSubject(v value) bool {
	if !s.hasSentences() || !isLetters(v.text) {
		return false
	}
	from, uses := max(0, v.start-8*reach), 0
	for start := range occurrences(s.text[from:min(len(s.text), v.end+8*reach)], " "+v.text+" ") {
		if forceIn(s.lead(from+start)+firstLine(s.after(from+start))) == none {
			uses++
		}
	}
	return uses > 2
}

// isName says whether the file has a word in its path, or uses it nearby in an identifier, or gives it to a field by a tag.
func (s *scan) isName(v value) bool {
	if endsIn(s.text[:v.start], `json:"`, `yaml:"`) {
		return true
	}
	if (countDigits(v.text) > 2 || len(v.text) > 15) && !isUpperSnake(v.text) {
		return false
	}
	from := max(0, v.start-2*reach)
	for _, spelling := range slices.Compact([]string{v.text, strings.ToUpper(v.text)}) {
		for start, end := range occurrences(s.text[from:min(len(s.text), v.end+2*reach)], spelling) {
			if start, end = from+start, from+end; start != v.start && (s.style == code && s.toLineEnd(end).text != "" && !s.isText(start) && (spelling == v.text || s.isWhole(start, end)) ||
				spelling == v.text && (endsIn(s.text[:start], "_") || strings.HasPrefix(s.text[end:], "_"))) {
				return true
			}
		}
	}
	return strings.Contains(s.file, v.text)
}

func (s *scan) isWhole(start, end int) bool {
	return s.runStart(start, isNameByte) == start && s.runEnd(end, isNameByte) == end
}

// isEdition knows a name that the file has anyway, with a short number, as in pytest11.
func (s *scan) isEdition(v value) bool {
	stem := strings.TrimRight(v.text, "0123456789")
	if len(v.text) > len(stem)+2 || !isLetters(stem) || strings.ToLower(stem) != stem {
		return false
	}
	around := s.file + " " + s.text[max(0, v.start-8*reach):min(len(s.text), v.end+8*reach)]
	return strings.Count(around, stem) > strings.Count(around, v.text)
}

// isLikePassword knows a word that mixes letters with digits or symbols as no name, term or quantity does.
func isLikePassword(text string) bool {
	if len(text) < 6 || strings.ContainsAny(text, " \t") || strings.Contains(text, "://") || !mayBeMixed(text) || isPattern(text) {
		return false
	}
	o := oddityOf(text)
	isMixed := o.digits >= 3 || o.digits+o.symbols >= 2 && o.digits > 0 || o.digits > 0 && (o.isStrange() || isCapital(text[0]) && o.letters == len(text)-1 && forceIn(text) == sure) ||
		o.symbols > 0 && o.isStrange() && !strings.ContainsAny(text, `\[`)
	isDated := o.letters > 3 && countDigits(text[len(text)-3:]) == 3 && (o.isStrange() || o.symbols > 0)
	return isNumbered(text) || o.letters > 0 && (isMixed || isDated || isGenerated(text) || len(text) >= 12 && isScrambled(text)) && (!isUpperSnake(text) || o.longest < 3 && isScrambled(text)) && !isOtherThing(text)
}

// mayBeMixed is a quick test that most names fail.
func mayBeMixed(text string) bool {
	return strings.ContainsAny(text, "0123456789!@#$%^&*?~+") || isScrambled(text)
}

// isPassphrase tells a few words with a strange one among them from a message or a command.
func isPassphrase(text string) bool {
	if len(text) > longestBare || !strings.Contains(text, " ") || strings.ContainsAny(text, ":%{=<(/$`_[") || strings.Contains(text, " -") {
		return false
	}
	o := oddityOf(text)
	return o.isStrange() && o.strange >= 4 && !namesSecret(text)
}

// isScrambled says whether the classes of a word's bytes change too often for a name.
func isScrambled(word string) bool {
	return len(word) >= 10 && breaks(word)*6 >= len(word)+4 && !isHex(word) && !strings.HasPrefix(word, "0x") && !isCamelCase(word) && !isWordy(word)
}

// hasRandomPart says whether a path or an address holds a token.
func hasRandomPart(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) }), isScrambled)
}

func hasBothCases(s string) bool { return strings.ToLower(s) != s && strings.ToUpper(s) != s }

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

// isWordy says whether most of the letters and digits in text are parts of words, as in a variable's name.
func isWordy(text string) bool {
	inWords, all, count := 0, 0, 0
	for word := range words(text) {
		if all, count = all+len(word), count+1; len(word) > 2 {
			inWords += len(word)
		}
	}
	return all < 3 || inWords*4 >= all*3 && count*3 <= all+1 && breaks(text)*5 <= len(text)+2
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF-") == "" }

// isCamelCase knows a name from code: most of it is words, each a capital and two small letters or more.
func isCamelCase(value string) bool {
	inWords, words := 0, 0
	for i := 0; i < len(value); i++ {
		if small := runLength(value[i+1:], isSmall); small >= 2 && (i == 0 || isCapital(value[i])) {
			inWords, words, i = inWords+1+small, words+1, i+small
		}
	}
	return words > 1 && inWords*3 > len(value)*2
}

// isIdentifier says whether value reads as words: long runs of letters with few breaks between them.
func isIdentifier(value string) bool {
	n := breaks(value)
	return n < 3 || n*9 < len(value)*2 && n < 8
}

// breaks counts the places where letters and digits meet, or a capital follows a small letter.
func breaks(value string) (n int) {
	for i := 1; i < len(value); i++ {
		if before, after := value[i-1], value[i]; isAlphanumeric(before) && isAlphanumeric(after) && (isDigit(before) != isDigit(after) || isSmall(before) && isCapital(after)) {
			n++
		}
	}
	return n
}

// runLength counts the leading bytes of text that belong, up to reach.
func runLength(text string, belongs func(byte) bool) int {
	n := 0
	for n < min(len(text), reach) && belongs(text[n]) {
		n++
	}
	return n
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }
func isSmall(c byte) bool        { return c >= 'a' && c <= 'z' }
func isCapital(c byte) bool      { return c >= 'A' && c <= 'Z' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
func isNameByte(c byte) bool     { return isAlphanumeric(c) || c == '_' || c == '-' }
func isTokenByte(c byte) bool    { return isBase64(c) || c == '_' || c == '-' }
func isInString(c byte) bool     { return c > ' ' && !isQuote(c) }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
