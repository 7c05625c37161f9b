package secret

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

func (d demand) isMetBy(value string) bool {
	switch d {
	case anyLiteral:
		return true
	case oneWord:
		return len(value) >= 6 && runLength(value, isAlphanumeric) == len(value) && !isCamelCase(value) || unlikeWords.isMetBy(value)
	case unlikeWords:
		hasWord := strings.ContainsFunc(value, unicode.IsLetter)
		return len(value) >= 8 && hasWord && !strings.Contains(value, " ") && strings.ContainsAny(value, "0123456789!@#$%^&*?~") || isOpaque(value) || isRunTogether(value)
	}
	return isOpaque(value)
}

// isLikelyReal asks the more of a value, the fewer the other signs that a secret stands here.
func isLikelyReal(v value, isPassword, isExplicit bool) bool {
	isQuoted := v.next > v.end
	switch {
	case strings.ContainsAny(v.text, " \t") || !isQuoted && isCamelCase(v.text):
		return false
	case isPassword && isExplicit && isQuoted:
		return looksLikePassword(v.text) || looksRandom(v.text)
	case isPassword && (isExplicit || isQuoted) || isExplicit && isQuoted:
		return looksRandom(v.text)
	}
	return len(v.text) >= 16 && looksRandom(v.text)
}

// isRunTogether knows words without spaces between them: more small letters than a word has.
func isRunTogether(text string) bool {
	return len(text) >= 13 && runLength(text, isSmall) == len(text) &&
		(len(text) >= 16 || !endsIn(text, "ed", "ing", "ly", "ion", "ions", "ble", "ent", "ents", "ant", "ive", "ity", "ties", "al", "ous", "ary", "less"))
}

// isOrdinary knows the words that say something about a password. An ending tells too little: passwords are words too.
func isOrdinary(word string) bool {
	return len(word) < 6 || len(word) < 16 && endsIn(word, "ed") || lookUp(ordinary(), word)
}

var ordinary = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq("correct incorrect invalid always already either longer shorter strong secure insecure unique random written chosen " +
		"private public unknown mandatory simple common default itself instead manager support before without hashes missing present absent " +
		"available unavailable necessary unnecessary sensitive insensitive different identical optional visible invisible readable acceptable " +
		"sufficient insufficient temporary permanent active inactive expiring pending matching hashing something nothing anything everything " +
		"actually usually typically normally generally automatically currently probably really simply correctly directly securely " +
		"authentication authorization validation verification protection encryption confirmation option options argument important") {
		all[word] = true
	}
	return all
})

// isOpaque says whether a value is long, and reads as neither words nor a number.
func isOpaque(value string) bool {
	if len(value) < 10 || strings.ContainsAny(value, " \t") || strings.Contains(value, "://") || strings.Count(value, `\x`) > 2 {
		return false
	}
	isHexNumber := strings.HasPrefix(value, "0x") && len(value) < 32
	isName := isCamelCase(value) && !strings.ContainsAny(value, "!@#$%^&*")
	return !isHexNumber && !isName && (!isIdentifier(value) || looksRandom(value) || len(value) >= 16 && isHex(value) && !isFiller(value))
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

// isPlainText says whether text is words, with only the punctuation of a phrase, a name or a path.
func isPlainText(text string) bool {
	return !strings.ContainsAny(text, "0123456789@#$%^*~+|\\{}") && isWordy(text)
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF-") == "" }

// looksLikePassword takes letters with digits for one, unless they only say that it is a password.
func looksLikePassword(value string) bool {
	lower := strings.ToLower(value)
	speaksOfIt := slices.ContainsFunc([]string{"pass", "pwd", "test", "example", "://"}, func(word string) bool { return strings.Contains(lower, word) })
	return len(value) >= 8 && !speaksOfIt && !isSample(value) &&
		strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}

// looksRandom asks for letters and digits that alternate more than they do in words and names,
// for a long run of hex digits, or for the mix of cases and symbols that password rules demand.
func looksRandom(value string) bool {
	if len(value) < 10 || isSample(value) || strings.Contains(value, "://") {
		return false
	}
	switch {
	case !strings.ContainsFunc(value, unicode.IsDigit):
		return len(value) >= 32 && runLength(value, isBase64) == len(value) && !isIdentifier(value) && !isCamelCase(value)
	case len(value) >= 32 && isHex(value):
		return !isFiller(value)
	}
	hasEveryClass := strings.ContainsAny(value, "!@#$%^&*") && strings.ToLower(value) != value && strings.ToUpper(value) != value
	return hasEveryClass || !isIdentifier(value)
}

// isCamelCase knows a name from code: most of it is words, each a capital and two small letters or more.
func isCamelCase(value string) bool {
	inWords, words := 0, 0
	for i := 0; i < len(value); i++ {
		if small := runLength(value[i+1:], isSmall); small >= 2 && (i == 0 || unicode.IsUpper(rune(value[i]))) {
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
		before, after := rune(value[i-1]), rune(value[i])
		if isAlphanumeric(value[i-1]) && isAlphanumeric(value[i]) &&
			(unicode.IsDigit(before) != unicode.IsDigit(after) || unicode.IsLower(before) && unicode.IsUpper(after)) {
			n++
		}
	}
	return n
}

// isSample knows what is too like a placeholder or code to raise an alarm.
func isSample(value string) bool {
	isCall := strings.ContainsAny(value, "()") && len(value) < 30 // A generated key may hold brackets too.
	if isCall || strings.ContainsAny(value, "{}<>[]") || value[0] == '$' || strings.HasPrefix(value, "%s") || strings.Trim(value, "xX*.") == "" {
		return true
	}
	lower := strings.ToLower(value)
	words := []string{"password", "passwd", "secret", "token", "changeme", "your", "dummy", "placeholder"}
	return !strings.ContainsFunc(value, unicode.IsDigit) && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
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
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
