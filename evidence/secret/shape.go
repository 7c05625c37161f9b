package secret

import (
	"strings"
	"unicode"
)

// looksRandom asks for letters and digits that alternate more than they do in words and names,
// for a long run of hex digits, or for the mix of cases and symbols that password rules demand.
func looksRandom(value string) bool {
	if len(value) < 10 || isPlaceholder(value) || strings.Contains(value, "://") {
		return false
	}
	if payload := strings.Index(value, ".eyJ"); payload >= 0 && jwt(value, payload) != nil {
		return false // Its own rule finds it.
	}
	switch {
	case !strings.ContainsFunc(value, unicode.IsDigit):
		return len(value) >= 32 && runLength(value, isBase64) == len(value) && !isIdentifier(value) && !isCamelCase(value)
	case len(value) >= 32 && strings.Trim(value, "0123456789abcdefABCDEF-") == "":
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
	breaks := 0
	for i := 1; i < len(value); i++ {
		before, after := rune(value[i-1]), rune(value[i])
		if isAlphanumeric(value[i-1]) && isAlphanumeric(value[i]) &&
			(unicode.IsDigit(before) != unicode.IsDigit(after) || unicode.IsLower(before) && unicode.IsUpper(after)) {
			breaks++
		}
	}
	return breaks < 3 || breaks*9 < len(value)*2 && breaks < 8
}

func isPlaceholder(value string) bool {
	isCall := strings.ContainsAny(value, "()") && len(value) < 30 // A generated key may hold brackets too.
	if isCall || strings.ContainsAny(value, "{}<>[]") || value[0] == '$' || strings.HasPrefix(value, "%s") || strings.Trim(value, "xX*.") == "" {
		return true
	}
	lower := strings.ToLower(value)
	for _, word := range []string{"password", "passwd", "secret", "token", "changeme", "your", "dummy", "placeholder"} {
		if strings.Contains(lower, word) && !strings.ContainsFunc(value, unicode.IsDigit) {
			return true
		}
	}
	return false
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
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
func isNameByte(c byte) bool     { return isAlphanumeric(c) || c == '_' || c == '-' }
func isTokenByte(c byte) bool    { return isBase64(c) || c == '_' || c == '-' }
