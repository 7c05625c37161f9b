package secret

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var importLine = lazy.Regexp(`^[\w \t{},*$:]+(?: from |= require\()['"][\w@~./-]+['"]\)?;?\r?$`)

// isImport knows a line of code whose only string names a module.
func isImport(line string) bool {
	return (strings.Contains(line, "} from ") || strings.Contains(line, "require(") || strings.HasPrefix(line, "import ")) && importLine().MatchString(line)
}

// codeLength is how much of a line of code can have text only in quotes.
func codeLength(n name, line string) int {
	if !strings.ContainsAny(line, "(){};") || isAny(n.text, "identified") || isComment(line[:min(len(line), indent(line)+2)]) {
		return 0
	}
	return strings.IndexAny(line+"#", "#/%>")
}

// values judges the literals and words from at to end, which are on one line, and returns where the last one ends.
func (s *scan) values(n name, at, end int) int {
	line, textFrom := s.text[at:end], at
	switch {
	case s.style == settings:
		s.setting(n, at, end)
	case s.style == code && isImport(line):
		return end
	case s.style == code:
		textFrom += codeLength(n, line)
	}
	s.appPassword(at, line)
	var closers []int
	for previous := ""; at < end; {
		if c := s.text[at]; c <= ' ' {
			at++
			continue
		} else if isQuote(c) && !slices.Contains(closers, at) && s.mayOpen(at) {
			if v, isQuoted := s.quoted(s.runStart(at, func(c byte) bool { return c == '\\' })); isQuoted && s.literal(n, v) {
				at = v.next
				continue
			} else if isQuoted {
				closers = append(slices.DeleteFunc(closers, func(closer int) bool { return closer < at }), v.next-1)
			}
		}
		size := fieldLength(s.text[at:])
		if size == 0 {
			_, size = utf8.DecodeRuneInString(s.text[at:])
			at += size
			continue
		}
		v, isQuoted := s.between(at, at+size), len(closers) > 0 && at < closers[0]
		if size > shortestValue && size <= longestRandom && (v.end > textFrom || isQuoted) && !s.isPlainWord(n, v.text, previous) {
			s.field(n, v)
		}
		at, previous = v.end, v.text
	}
	return at
}

var fourGroups = lazy.Regexp(`^[a-z]{4}(?: [a-z]{4}){3}\b`)

// appPassword masks the groups of four letters that Google issues, each of which is too short to be judged.
func (s *scan) appPassword(at int, line string) {
	for i := 0; i+appPasswordSize <= len(line); i++ {
		if line[i+4] != ' ' || line[i+9] != ' ' || line[i+14] != ' ' || i > 0 && isAlphanumeric(line[i-1]) {
			continue
		}
		if found := fourGroups().FindString(line[i:]); oddityOf(found).strange >= 12 {
			s.add(at+i, at+i+len(found), unaccused)
		}
	}
}

const appPasswordSize = len("abcd efgh ijkl mnop")

// isPlainWord is a quick test for most of a sentence.
func (s *scan) isPlainWord(n name, word, previous string) bool {
	word = strings.TrimRight(word, ".,")
	isInSentence := s.hasSentences() && isLetters(previous) && !isAny(previous, "echo", "is", "to")
	return isLetters(word) && (isInSentence && n.force < sure || isKnown(word))
}

// hasSentences says whether words without quotes are mostly prose, as in a document or a comment.
func (s *scan) hasSentences() bool { return s.isProse || s.style == code }

func isLetters(text string) bool {
	return runLength(text, func(c byte) bool { return isSmall(c | 0x20) }) == len(text) && text != ""
}

// fieldLength ends a word at a space, a quote, or a script that needs no spaces.
func fieldLength(text string) int {
	return runLength(text, func(c byte) bool { return c > ' ' && c < 0xE2 && !isQuote(c) })
}

// mayOpen tells a quote that opens a string from an apostrophe.
func (s *scan) mayOpen(at int) bool {
	return at < 2 || s.text[at] == '`' || !isAlphanumeric(s.text[at-1]) || !isAlphanumeric(s.text[at-2]) && !strings.HasPrefix(s.text[at:], "'s ")
}

var settingKey = lazy.Regexp(`^[ \t]*(?:- +)?(?:([\w.-]+)(?:: +| *= *))?`)

// setting judges the rest of a line of settings as if it had quotes.
func (s *scan) setting(n name, at, end int) {
	found := settingKey().FindStringSubmatch(s.text[at:min(end, at+nearby)])
	v := s.toLineEnd(at + len(found[0]))
	isScalar := v.text != "" && strings.IndexByte("\"'[{#", v.text[0]) < 0 && !strings.Contains(v.text+" ", ": ")
	if n.isAbove() && isScalar && (found[1] == "" || s.isCredential || n.force == sure && strings.Contains(v.text, " ")) {
		s.literal(n, v)
	}
}

// wordList matches a piece of a long list, which the next string goes on with.
var wordList = lazy.Regexp(`^(?:[a-z-]{1,20},){4,}$`)

// literal judges a whole string, and says whether that settles it. If not, the string's words are judged one by one.
func (s *scan) literal(n name, v value) bool {
	if isPattern(v.text) || strings.HasSuffix(v.text, ",") && wordList().MatchString(v.text) {
		return true
	}
	isSecret := isNoise(v.text) || s.isWholeSecret(n, v) || s.isCredential && oddityOf(v.text).symbols > 0 && !strings.ContainsAny(v.text, " :=,")
	if isSecret {
		s.add(v.start, v.end, unaccused)
	}
	return isSecret
}

func (s *scan) isWholeSecret(n name, v value) bool {
	isBetweenStrings := v.text == "" || strings.IndexByte(" ,;)", v.text[0]) >= 0
	holdsName := v.start < n.end && v.end > n.start
	if isBetweenStrings || holdsName && (!isLikePassword(v.text) || strings.ContainsAny(v.text, ":=/")) {
		return false
	}
	if strings.Contains(v.text, " ") {
		return isPassphrase(v.text) && (n.force == sure || !n.isAbove() && oddityOf(v.text).strange*3 >= len(v.text))
	}
	isFieldName := s.isKey(v) && (n.force < sure || !endsIn(n.text, "keys", "tokens"))
	isQuotedCode := s.text[v.start-min(1, v.start)] == '`' && (s.isExcerpt || n.force < sure && s.style == code)
	if isCompound(v.text) && (v.text[0] != '-' || !isJumbled(v.text)) || (isFieldName || isQuotedCode) && !isLikePassword(v.text) {
		return false
	}
	return isSuspect(v.text, n.force) && !s.isLabelledDigest(v) && !s.isName(v) && (n.force == sure || !s.isSubject(v))
}

// isLabelledDigest leaves out the arguments of a call such as hmac("sha256", key).
func (s *scan) isLabelledDigest(v value) bool {
	return len(v.text) > shortestRandom && s.isDigest(v.start) && !strings.Contains(s.lead(v.start), "(")
}

// isCompound knows a string that has fields of its own.
func isCompound(text string) bool {
	first := runLength(text, func(c byte) bool { return isNameByte(c) || c == '.' })
	return first > 1 && first+1 < len(text) && (text[first] == ':' || text[first] == '=' && text[first+1] != '=') || text[0] == '-' || strings.Contains(text, `\n`)
}

// isKey says whether a value names what follows it.
func (s *scan) isKey(v value) bool {
	rest := s.after(max(v.end, v.next))
	hasColon := strings.HasPrefix(rest, ":") && !endsIn(s.text[:max(0, v.start-1)], "case ", "= ", "? ")
	isAssigned := strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, " =>") || strings.HasPrefix(rest, " = ")
	isIndex := strings.HasPrefix(rest, "]") && v.start > 2 && s.text[v.start-2] == '[' && isAlphanumeric(s.text[v.start-3])
	return hasColon || isAssigned || isIndex
}
