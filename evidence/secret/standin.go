package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

var (
	// reference matches what a shell, a template or a format string replaces. None clings to a word, as the braces in a password do.
	reference = lazy.Regexp(`\$?\{\{.*\}\}|\{%.*%\}|<[%?].*[%?]>|[$#%]\{[A-Za-z_@$(!][^{}]*\}|\$\([A-Za-z_<].*\)|\\\(\w[^)]*\)|\B\{[\w.\[\]'"()!:]*\}\B|` +
		`%\(\w+\)s|%[A-Z_]+%|%env\(.*\)%|\B%[-+#.\d]*[sdvqxwrc@]\b|\B\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)\b|\B@[A-Za-z_.]+@\B|\B<[A-Za-z][\w -]*>\B|^\[[A-Z_ ]+\]$`)
	// pointer matches a whole value that says where the secret is.
	pointer = lazy.Regexp(`^(?:![A-Z]?[a-z]+[A-Za-z]*(?: .*)?|\*[a-z][a-z_-]*|(?:[~.]{1,2}/|/[\w.-]+/|[A-Z]:\\|@[a-z]+/|[a-z][a-z+]+://|(?:env|file|arn|vault|ref|classpath|secret):)[\w./\\:@%?=+ #-]*|` +
		`v?\d+\.\d+\.\d[\w.+-]*|(?:var|local|data|module|secrets|env|process\.env|os\.environ|ENV)[.\[(][\w.\[\]()"'-]*)$`)
	expression = lazy.Regexp(`^[&*!@(\[]*([A-Za-z_][\w:]*(?:(?:\.|->)[A-Za-z_]\w*)*)(?:[(\[<].*)?$`)
	markers    = lazy.Regexp(`\[masked[\w:-]*\]`)
)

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
	case pointer().MatchString(text) && !hasRandomPart(text) && (strings.Contains(text, "://") || !strings.ContainsAny(text, "%?=+#") && (breaks(text) < 2 || isWordy(text))):
		return true
	}
	return isTemplate(text) || speaksOf(n, text)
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
	return found && (len(rest) <= shortestValue && strings.Contains(text, "${") || oddityOf(rest).isFamiliar() && !strings.ContainsAny(rest, "0123456789!#$%^*~<>[]{}|+&"))
}

// speaksOf says whether a value is words about the secret: its own name, a label, or a request to fill it in.
func speaksOf(n name, text string) bool {
	if strings.ContainsAny(text, "0123456789@#$%^*~+|\\{}") || !isWordy(text) || oddityOf(text).isStrange() && !isUpperSnake(text) && !isAny(text, "changeme") {
		return false
	}
	own, all, some := strings.ToLower(n.text), true, false
	for word := range words(text) {
		if isAny(word, "your", "here", "placeholder", "changeme", "redacted", "todo", "replace", "insert", "example", "dummy", "xxx", "xxxx") {
			return true
		}
		isOwn, role := strings.Contains(own, strings.ToLower(word)), roleOf(word)
		all, some = all && (isOwn || word == "X"), some || role >= password && role <= key && (isOwn && strings.Contains(text, " ") || isUpperSnake(text))
	}
	return all && strings.ToLower(text) != strings.ToUpper(text) || some || n.force == likely && (strings.Contains(text, ".") || strings.ToUpper(text) == text && !isHex(text))
}

// isExpression knows, among unquoted values, a call, a field or a variable that is made of known words.
func isExpression(text string) bool {
	found := expression().FindStringSubmatch(text)
	if found == nil || !oddityOf(found[1]).isFamiliar() || isLikePassword(text) {
		return false
	}
	return found[1] != text || strings.Contains(text, ".") || nameOf(text).exact && roleOf(text) == 0
}
