package secret

import (
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

var (
	// reference matches what a shell, a template or a format string replaces. None clings to a word, as the braces in a password do.
	reference = lazy.Regexp(`\$?\{\{.*\}\}|\{%.*%\}|<[%?].*[%?]>|[$#%]\{[A-Za-z_@$(!][^{}]*\}|\$\([A-Za-z_<].*\)|\\\(\w[^)]*\)|\B\{[\w.\[\]'"()!:]*\}\B|` +
		`%\(\w+\)s|%[A-Z_]+%|%env\(.*\)%|\B%[-+#.\d]*[sdvqxwrc@]\b|\B\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)\b|\B@[A-Za-z_.]+@\B|\B<[A-Za-z][\w -]*>\B|^\[[A-Z_ ]+\]$`)
	// pointer matches a whole value that says where the secret is, or which version of a package with such a name is used.
	pointer = lazy.Regexp(`^(?:(?:[A-Z]:\\|[a-z][a-z+]+://|(?:env|file|arn|vault|ref|classpath|secret):)[\w./\\:@%?=+ #-]*|v?\d\d?\.\d{1,3}\.\d{1,3}(?:[-+][\w.+-]+)?)$`)
	// anyPath matches what may be a path, and plainPath one that starts in a well-known folder or has a file's extension.
	anyPath   = lazy.Regexp(`^(?:[~.]{1,2}|/[\w.-]+|@[a-z]+)/[\w./\\:@ -]*$`)
	plainPath = lazy.Regexp(`^[~./]*/(?:etc|run|var|opt|usr|srv|mnt|tmp|dev|proc|home|root|Users|app|api|config|certs|keys|secrets?|vault|\.[a-z]+)/[\w./@ -]*$|` +
		`^[~./][\w./@ -]*\.(?:txt|json|ya?ml|toml|ini|conf|cfg|env|xml|properties|pem|key|crt|p12|pfx|jks|gpg|age|enc|html|php|[jt]s|sh|py)$`)
	// bareReference is one only without quotes: YAML's tag or alias, or a field of a well-known object.
	bareReference = lazy.Regexp(`^(?:![A-Za-z]+ .*|\*[a-z][a-z_-]*|(?:var|local|data|module|secrets|env|process\.env|os\.environ|ENV)[.\[(][\w.\[\]()"'-]*)$`)
	translations  = lazy.Regexp(`(?i)(?:^|/)(?:_?locales?|i18n|l10n|langs?|translations)/.*\.(?:json|ya?ml|toml|properties|xml)$|\.(?:po|ftl|arb|xlf|strings)$|/values-\w+/strings\.xml$`)
	expression    = lazy.Regexp(`^[&*!@(\[]*([A-Za-z_][\w:]*(?:(?:\.|->)[A-Za-z_]\w*)*)(?:[(\[<].*)?$`)
	markers       = lazy.Regexp(`\[masked[\w:-]*\]`)
)

// holdsSecret is the one test for a place where a secret surely stands: any value is one, unless it is plainly none.
func (s *scan) holdsSecret(n name, v value) bool {
	isQuoted := v.next > v.end
	isTranslation := hasForeignLetters(v.text) && oddityOf(v.text).letters+countDigits(v.text) == 0 && translations().MatchString(s.file)
	return !isStandIn(n, v.text) && (isQuoted || !bareReference().MatchString(v.text) || hasRandomPart(v.text)) && !isTranslation
}

// isStandIn says whether a whole value is plainly no secret itself: a reference, a placeholder or a switch.
func isStandIn(n name, text string) bool {
	switch {
	case len(text) < shortestValue || strings.Contains(text, "-----BEGIN") || strings.Contains(text, "-----END"):
		return true
	case mask.In(text):
		return !isLikePassword(markers().ReplaceAllString(reference().ReplaceAllString(text, ""), ""))
	case strings.Trim(text, "xX*.#_-•… ") == "" || isAny(text, "true", "false", "null", "none", "undefined", "string", "required", "optional",
		"read", "write", "inherit", "bearer", "bearer ", "basic", "basic ", "token ", "unknown", "hidden", "empty", "include", "omit", "same-origin"):
		return true
	case isPointer(n, text) && !hasRandomPart(text) && (strings.Contains(text, "://") || !strings.ContainsAny(text, "%?=+#") && (breaks(text) < 2 || isWordy(text))):
		return true
	}
	return isTemplate(text) || speaksOf(n, text)
}

// isPointer asks more of a path where a secret's name is given it, as a password may start with a slash.
func isPointer(n name, text string) bool {
	return pointer().MatchString(text) || plainPath().MatchString(text) || !n.owns && (anyPath().MatchString(text) || bareReference().MatchString(text))
}

// isTemplate says whether a value has references, and nothing odd besides. Chance makes $k3Zq in a password, but not $db_name.
func isTemplate(text string) (found bool) {
	if !strings.ContainsAny(text, `${<%\@[`) {
		return false
	}
	rest := reference().ReplaceAllStringFunc(text, func(part string) string {
		isSnake := isUpperSnake(part) || strings.Contains(part, "_") && strings.ToLower(part) == part
		isMarked := strings.HasPrefix(part, "${") && isWordy(part) || len(part) > 1 && part[0] == '$' && strings.ToUpper(part) == part && isWordy(part)
		if !strings.Contains(part, " ") && !isSnake && !isMarked && oddityOf(part).isStrange() {
			return part
		}
		found = true
		return " "
	})
	return found && !hasForeignLetters(rest) && (len(rest) <= shortestValue && strings.Contains(text, "${") || oddityOf(rest).isFamiliar() && !strings.ContainsAny(rest, "0123456789!#$%^*~<>[]{}|+&"))
}

// speaksOf says whether a value is only words about the secret: its own name, a variable's, or a request to fill it in.
func speaksOf(n name, text string) bool {
	if strings.ContainsAny(text, "0123456789@#$%^&*~+|\\{}") || hasForeignLetters(text) {
		return false
	}
	own, isNamed, asks, isOther := strings.ToLower(n.text), false, false, false
	for word := range words(text) {
		role := roleOf(word)
		isNamed = isNamed || role >= password && role <= carrier
		switch {
		case isAny(word, "your", "here", "placeholder", "changeme", "redacted", "todo", "replace", "insert", "enter", "example", "dummy", "xxx", "xxxx"):
			asks = true
		case strings.Contains(own, strings.ToLower(word)) && (len(word) > 1 || !isLetters(text)), isAny(word, "x", "me", "db"), role != 0 && isUpperSnake(text):
		case len(word) > 2 && !isKnown(word):
			return false
		default:
			isOther = true
		}
	}
	isLexers := n.force == likely && !n.isVariable() && n.text[0] != '-' && isWordy(text) && (strings.Contains(text, ".") || strings.ToUpper(text) == text && !isHex(text))
	return isNamed && asks || (isNamed || asks) && !isOther || isLexers
}

// hasForeignLetters says whether a text has letters that the vocabulary cannot judge.
func hasForeignLetters(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// isExpression knows, among unquoted values, a call, a field or a variable that is made of known words.
func isExpression(text string) bool {
	found := expression().FindStringSubmatch(text)
	if found == nil || !oddityOf(found[1]).isFamiliar() || isLikePassword(text) {
		return false
	}
	return found[1] != text || strings.Contains(text, ".") || nameOf(text).exact && roleOf(text) == 0
}
