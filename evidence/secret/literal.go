package secret

import (
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// value is a literal's text and place. next is past its closing quote, if it has one.
type value struct {
	text             string
	start, end, next int
	// goesOn is set for an unquoted word of which text is only the start.
	goesOn bool
}

func (s *scan) between(start, end int) value {
	return value{text: s.text[start:end], start: start, end: end}
}

const (
	shortestValue = 4
	// longestBare is as much of an unquoted word as is judged.
	longestBare = 100
)

var opening = lazy.Regexp(`^(?:[bruf@LNEn$]|br|rb|u8|r#+|%[qQ])?(\\*(?:"""|'''|["'\x60])|&quot;)`)

// quoted reads the string that opens at a place and closes on the same line.
func (s *scan) quoted(at int) (value, bool) {
	head := s.text[at:min(len(s.text), at+12)]
	if !strings.ContainsAny(head[:min(len(head), 4)], "\"'`&\\") {
		return value{}, false
	}
	found := opening().FindStringSubmatch(head)
	if found == nil {
		return value{}, false
	}
	quote, start, end := found[1], at+len(found[0]), -1
	for i := start; i < len(s.text) && s.text[i] != '\n' && (end < 0 || s.text[i] > ' ' && i < end+longestName); i++ {
		if !strings.HasPrefix(s.text[i:], quote) {
			continue
		}
		// A quote that is escaped, doubled or inside a word closes the string only if no later one does.
		next := i + len(quote)
		isEscaped := s.text[i-1] == '\\' && s.text[i-2] != '\\'
		if end = i; !isEscaped && (next == len(s.text) || !isAlphanumeric(s.text[next]) && s.text[next] != quote[0]) {
			break
		}
	}
	if end < 0 {
		return value{}, false
	}
	text := strings.TrimSuffix(strings.TrimSuffix(s.text[start:end], `\n`), `\r`)
	if inner, isWrapped := strings.CutPrefix(text, `\"`); isWrapped && strings.HasSuffix(inner, `\"`) { // A literal for generated code.
		text, start = strings.TrimSuffix(inner, `\"`), start+len(`\"`)
	}
	return value{text: text, start: start, end: start + len(text), next: end + len(quote)}, true
}

var nextField = lazy.Regexp(`(?:&(?:amp;)?|[;,] ?)[A-Za-z][\w .-]*=|</|\\[nr"]`)

// bare reads an unquoted word. lead, the line before its name, tells what may close it.
func (s *scan) bare(start int, lead string) value {
	rest := s.text[start:]
	if rest != "" && strings.IndexByte("${<#%", rest[0]) >= 0 {
		if found := reference().FindStringIndex(s.after(start)); found != nil && found[0] == 0 && strings.Contains(rest[:found[1]], " ") {
			return value{start: start, end: start}
		}
	}
	size := runLength(rest[:min(len(rest), longestBare)], isVisible)
	text := rest[:size]
	for _, pair := range []string{`""`, "''", "``", "{}"} {
		isOpen := strings.Count(lead, pair[:1]) > strings.Count(lead, pair[1:]) || pair[0] == pair[1] && strings.Count(lead, pair[:1])%2 == 1
		if isOpen {
			text, _, _ = strings.Cut(text, pair[1:])
		}
	}
	if strings.ContainsAny(lead, "?&;,:>\"'`") && strings.ContainsAny(text, `&;,<\`) {
		if field := nextField().FindStringIndex(text); field != nil {
			text = text[:field[0]]
		}
	}
	if text = strings.TrimRight(text, `;,\`); strings.Contains(lead, "(") && !strings.Contains(text, "(") {
		text = strings.TrimRight(text, ")")
	}
	return value{text: text, start: start, end: start + len(text), goesOn: len(text) == longestBare}
}

func isVisible(c byte) bool { return c > ' ' }

// toLineEnd reads a value of a settings file, which may hold spaces.
func (s *scan) toLineEnd(start int) value {
	text, _ := s.line(start)
	text, _, _ = strings.Cut(text, " #")
	text = strings.TrimRight(text, " \t")
	return value{text: text, start: start, end: start + len(text)}
}

var (
	// reference matches what a shell, a template or a format string replaces.
	reference = lazy.Regexp(`\$?\{\{.*\}\}|\{%.*%\}|<[%?].*[%?]>|[$#%]\{[A-Za-z_@$(!][^{}]*\}|\$\([A-Za-z_<].*\)|\\\(\w[^)]*\)|\{[\w.\[\]'"()!:]*\}|` +
		`%\(\w+\)s|%[A-Z_]+%|%env\(.*\)%|%[-+#.\d]*[sdvqxwrc@]|(?:^|[^\w$])\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+|\d)\b|@[A-Za-z_.]+@|<[A-Za-z][\w -]*>|\[[A-Z_ ]+\]`)
	// pointer matches a whole value that says where the secret is.
	pointer = lazy.Regexp(`^(?:![A-Z]?[a-z]+[A-Za-z]*(?: .*)?|\*[a-z][a-z_-]*|(?:[~.]{0,2}/|[A-Z]:\\|@[a-z]+/|[a-z][a-z+]+://|(?:env|file|arn|vault|ref|classpath|secret):)[\w./\\:@%?=+ #-]*|` +
		`v?\d+\.\d+\.\d[\w.+-]*|(?:var|local|data|module|secrets|env|process\.env|os\.environ|ENV)[.\[(][\w.\[\]()"'-]*)$`)
	expression = lazy.Regexp(`^[&*!@(\[]*[A-Za-z_][\w:]*(?:(?:\.|->)[A-Za-z_]\w*)*(?:[(\[<].*)?$`)
)

// judge masks a value if it meets the name's demand. isExplicit says that an operator joins the two.
func (s *scan) judge(n name, v value, isExplicit bool) bool {
	if v = v.orDefault(); !n.demand.isMetBy(v.text) || isStandIn(n, v.text) {
		return false
	}
	kind := unaccused
	if n.exact && isLikelyReal(v, n.isPassword, isExplicit) || s.amongSecrets && n.isPassword && looksLikePassword(v.text) {
		kind = mask.Generic
	}
	if v.goesOn {
		v.end = s.runEnd(v.end, func(c byte) bool { return isVisible(c) && !isQuote(c) })
	}
	s.add(v.start, v.end, kind)
	if v.end-v.start > nearby { // Else each name inside it would read it again.
		s.namesEnd = max(s.namesEnd, v.end)
	}
	return true
}

// isStandIn says whether a value is plainly no secret itself: a reference, a placeholder or a switch.
func isStandIn(n name, text string) bool {
	switch {
	case len(text) < shortestValue || strings.Contains(text, "[masked") && !isOpaque(markers().ReplaceAllString(text, "")) || strings.Contains(text, "-----BEGIN") || strings.Contains(text, "-----END"):
		return true
	case strings.Trim(text, "xX*.#_-•… ") == "" || isAny(text, "true", "false", "null", "none", "undefined", "string", "required", "optional",
		"read", "write", "inherit", "bearer", "bearer ", "basic", "basic ", "token ", "unknown", "hidden", "empty", "include", "omit", "same-origin"):
		return true
	case n.isPlural && len(text) < 8 && countDigits(text) == len(text) && endsIn(n.text, "tokens", "keys"): // A count.
		return true
	case pointer().MatchString(text) && !hasRandomPart(text) && (strings.Contains(text, "://") || !strings.ContainsAny(text, "%?=+#") && (breaks(text) < 2 || isWordy(text))):
		return true
	}
	rest, isTemplate := withoutReferences(text)
	if isTemplate && len(rest) < shortestValue && strings.Contains(text, "${") {
		return true
	}
	if isTemplate && !isOpaque(rest) && !strings.ContainsAny(rest, "0123456789!#$%^*~<>[]{}|+&") && (len(rest) < 8 || isWordy(rest)) {
		return true
	}
	return speaksOf(n, text)
}

var (
	markers   = lazy.Regexp(`\[masked[\w:-]*\]`)
	defaulted = lazy.Regexp(`^(?:\$\{[\w.-]+:[-=]?([^?].*)\}|\{\{.*\| *d(?:efault)?\(["']([^"']+)["'].*\}\})$`)
)

// orDefault narrows ${NAME:-default}, or a template's default filter, to the default.
func (v value) orDefault() value {
	if !strings.HasPrefix(v.text, "${") && !strings.HasPrefix(v.text, "{{") {
		return v
	}
	if found := defaulted().FindStringSubmatchIndex(v.text); found != nil {
		from, to := max(found[2], found[4]), max(found[3], found[5])
		return value{text: v.text[from:to], start: v.start + from, end: v.start + to}
	}
	return v
}

// withoutReferences takes out what would be replaced. Chance makes $k3Zq in a password, but not $db_name.
func withoutReferences(text string) (rest string, found bool) {
	if !strings.ContainsAny(text, `${<%\@[`) {
		return text, false
	}
	rest = reference().ReplaceAllStringFunc(text, func(part string) string {
		isSnake := isUpperSnake(part) || strings.Contains(part, "_") && strings.ToLower(part) == part
		if !strings.Contains(part, " ") && !isWordy(part) && !isSnake {
			return part
		}
		found = true
		return part[:max(0, strings.IndexByte(part[:min(2, len(part))], '$'))] // What stands before $name is not part of it.
	})
	return rest, found
}

// speaksOf says whether a value is words about the secret: its own name, a label, or a request to fill it in.
func speaksOf(n name, text string) bool {
	switch {
	case strings.HasSuffix(letters(n.text), letters(text)) && letters(text) != "", n.demand == oneWord && strings.Contains(letters(n.text), letters(text)):
		return true
	case !isPlainText(text):
		return false
	case n.mayBeLexers() && (strings.Contains(text, ".") || strings.ToUpper(text) == text):
		return true
	}
	all, some := true, false
	for word := range words(text) {
		if isAny(word, "your", "here", "placeholder", "changeme", "redacted", "todo", "replace", "insert", "example", "dummy", "xxx", "xxxx") {
			return true
		}
		role := roleOf(word)
		all, some = all && (n.holds(word) || word == "X"), some || role >= password && role <= plural
	}
	return all && strings.ContainsFunc(text, unicode.IsLetter) || some && (isUpperSnake(text) || n.text == "secrets" || strings.Contains(text, " ") && n.spokenIn(text))
}

// letters is a name as any of its spellings would give it.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// spokenIn says whether a phrase has a word of the name, as "Enter a password" does.
func (n name) spokenIn(phrase string) bool {
	for word := range words(phrase) {
		if len(word) > 2 && n.holds(word) {
			return true
		}
	}
	return false
}

// isExpression knows, among unquoted values, a call, a field or a variable that is named for a secret.
func isExpression(n name, text string) bool {
	head := text[:strings.IndexAny(text+"(", "([<")]
	if !expression().MatchString(text) || !isWordy(head) {
		return false
	}
	count, last := 0, role(0)
	for word := range words(head) {
		count, last = count+1, roleOf(word)
	}
	isNamed := count > 1 && last >= password && last <= plural && !isUpperSnake(n.text)
	return head != text && !isOpaque(text) || strings.Contains(head, ".") && isPlainText(head) && !isUpperSnake(n.text) || isNamed
}

// isCommonplace knows what stands beside a password in a list or a call.
func isCommonplace(text string) bool {
	return isAny(text, "admin", "root", "user", "localhost", "utf-8", "utf8", "ascii", "base64", "latin1")
}

// isSentence knows a message. A phrase that serves as a password has digits.
func isSentence(text string) bool {
	return strings.Contains(text, " ") && (!strings.ContainsAny(text, "0123456789") || strings.ContainsAny(text, ":%{"))
}

func isOption(text string) bool { return strings.HasPrefix(text, "-") && isPlainText(text) }

// openQuote is the quote of the string that the end of lead is in, or 0.
func openQuote(lead string) (open byte) {
	for i := 0; i < len(lead); i++ {
		switch c := lead[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && isQuote(c) && (c != '\'' || i < 2 || !isAlphanumeric(lead[i-1]) || !isAlphanumeric(lead[i-2])): // Not an apostrophe.
			open = c
		}
	}
	return open
}

// isInText says whether a line of code has reached a string or a comment.
func isInText(lead string) bool { return openQuote(lead) != 0 || isComment(lead) }

func isComment(lead string) bool {
	start := strings.TrimLeft(lead, " \t")
	return strings.Contains(lead, "//") || strings.Contains(lead, "# ") || strings.Contains(lead, "-- ") || strings.Contains(lead, "/*") ||
		len(start) > 1 && start[1] == ' ' && strings.IndexByte("*;%", start[0]) >= 0
}
