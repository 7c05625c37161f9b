package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/sdk/mask"
)

const longestName = 64

// assigned finds a literal that is given to a name such as password or api_key, and looks the part.
func assigned(text string, at int) []span {
	end := at + runLength(text[at:min(len(text), at+longestName)], isNameByte)
	before := text[max(0, at-longestName):at]
	isPassword, isSecret := classify(before, text[at:end])
	if !isSecret || strings.LastIndex(before, "[masked:") > strings.LastIndexByte(before, ']') {
		return nil
	}
	start, isExplicit := afterOperator(text, end)
	if start == end {
		return nil
	}
	start, value, isQuoted := literal(text, start)
	// The fewer the signs that a secret stands here, the more the value must look like one.
	var found bool
	switch count(isPassword, isExplicit, isQuoted) {
	case 3:
		found = looksLikePassword(value) || looksRandom(value)
	case 2:
		found = looksRandom(value)
	default:
		found = len(value) >= 16 && looksRandom(value)
	}
	if !found || !isQuoted && isCamelCase(value) {
		return nil
	}
	return []span{{start, start + len(value), mask.Generic}}
}

func count(signs ...bool) (n int) {
	for _, sign := range signs {
		if sign {
			n++
		}
	}
	return n
}

// classify judges the end of a name, which starts with a trigger. Names such as token_url or cache_key hold no secret.
func classify(before, name string) (isPassword, isSecret bool) {
	name = strings.TrimRight(name, "0123456789_")
	switch {
	case endsIn(name, "password", "passwd", "passphrase", "pwd"):
		return true, true
	case strings.EqualFold(name, "pass"):
		return true, endsIn(before, "_", "-", ".", "db")
	case strings.EqualFold(name, "key"):
		return false, endsIn(strings.TrimRight(before, "_-. "),
			"api", "app", "access", "account", "auth", "client", "encryption", "license", "master", "private", "secret", "signing")
	}
	return false, endsIn(name, "secret", "token", "credential", "credentials", "secret_key_base")
}

func endsIn(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		return len(text) >= len(ending) && strings.EqualFold(text[len(text)-len(ending):], ending)
	})
}

// afterOperator skips what joins a name to its value. That is explicit for an assignment or an
// XML element, and not for a mere space, comma or bracket, as in ENV TOKEN x or set("token", x).
func afterOperator(text string, at int) (start int, isExplicit bool) {
	skip := func(set string) bool {
		size := runLength(text[at:], func(c byte) bool { return strings.IndexByte(set, c) >= 0 })
		at += size
		return size > 0
	}
	if !strings.HasPrefix(text[at:], " ") {
		skip(`\"']?`)
	}
	skip(" \t")
	for _, annotation := range []string{": str", ": string", ": String", ": String?", ": &str", "string"} {
		if strings.HasPrefix(text[at:], annotation+" =") {
			at += len(annotation) + 1
		}
	}
	if isExplicit = skip(":=>"); !isExplicit {
		skip(",(")
	} else if text[at-1] == ':' {
		skip("-") // The shell's ${NAME:-default}.
	}
	skip(" \t")
	return at, isExplicit
}

// literal returns the quoted string at start, or a bare value as settings files have them.
func literal(text string, start int) (at int, value string, isQuoted bool) {
	const quotes = "\"'`"
	prefix := runLength(text[start:min(len(text), start+1)], func(c byte) bool { return strings.IndexByte(`\bru@`, c) >= 0 })
	if opening := runLength(text[start+prefix:], func(c byte) bool { return strings.IndexByte(quotes, c) >= 0 }); opening%2 == 1 {
		quote, at := text[start+prefix], start+prefix+opening
		size := runLength(text[at:], func(c byte) bool { return c > ' ' && c != quote })
		if at+size == len(text) || text[at+size] != quote {
			return start, "", true
		}
		return at, strings.TrimRight(text[at:at+size], `\`), true
	}
	rest := text[start:]
	size := runLength(rest, func(c byte) bool { return isTokenByte(c) || strings.IndexByte("!@#$%^*", c) >= 0 })
	if size < len(rest) && rest[size] > ' ' && strings.IndexByte(quotes+`;&,<}\`, rest[size]) < 0 {
		return start, "", false
	}
	return start, rest[:size], false
}

// scheme finds the value of an Authorization header after the name of its scheme.
func scheme(text string, at int) []span {
	start := at + strings.IndexByte(text[at:], ' ') + 1
	value := text[start : start+runLength(text[start:], func(c byte) bool { return isTokenByte(c) || c == '.' })]
	if len(value) < 20 || !looksRandom(value) {
		return nil
	}
	return []span{{start, start + len(value), mask.Generic}}
}

// looksLikePassword takes letters with digits for one, unless they only say that it is a password.
func looksLikePassword(value string) bool {
	lower := strings.ToLower(value)
	speaksOfIt := slices.ContainsFunc([]string{"pass", "pwd", "test", "example", "://"}, func(word string) bool { return strings.Contains(lower, word) })
	return len(value) >= 8 && !speaksOfIt && !isPlaceholder(value) &&
		strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}
