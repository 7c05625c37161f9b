package secret

import (
	"slices"
	"strings"
	"unicode"
)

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

// isChosen is the test in a file that is meant for secrets, where a number or uncommon words are enough to be one.
// What is no stand-in there is no code either, whatever brackets or dollar signs it has.
func isChosen(n name, value string) bool {
	if !strings.Contains(value, "_") && !strings.Contains(value, "${") && !strings.Contains(value, "$(") {
		value = codeMarks.Replace(value)
	}
	switch {
	case n.isPassword && looksLikePassword(value):
		return true
	case !n.exact && !n.isLesser():
		return false
	case countDigits(value) == len(value):
		return n.isPassword || !roundNumber().MatchString(value)
	}
	return len(value) >= 6 && !isSample(value) && !namesSecret(value) && oddityOf(value).isStrange()
}

var codeMarks = strings.NewReplacer("$", "+", "(", "+", ")", "+", "{", "+", "}", "+", "<", "+", ">", "+", "[", "+", "]", "+")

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

// isSample knows what is too like a placeholder or code to raise an alarm.
func isSample(value string) bool {
	isCall := strings.ContainsAny(value, "()") && len(value) < 30 // A generated key may hold brackets too.
	if isCall || strings.ContainsAny(value, "{}<>[]") || value[0] == '$' || strings.HasPrefix(value, "%s") || strings.Trim(value, "xX*.") == "" {
		return true
	}
	lower := strings.ToLower(value)
	words := []string{"password", "passwd", "secret", "token", "changeme", "your", "dummy", "placeholder", "example", "replace", "insert", "redacted"}
	return !strings.ContainsFunc(value, unicode.IsDigit) && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}
