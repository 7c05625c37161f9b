package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// What may stand between a name and its value.
const (
	// escapedQuote is a quote as HTML, a URL or JSON spells it.
	escapedQuote = `&(?:quot|apos|#0?3[49]|#x2[27]);|%2[27]|\\u002[27]`
	closing      = `(?:\\*["'\x60]|` + escapedQuote + `)?[\]*]*`
	typed        = `(?:(?:\??: *[\w.&\[][\w.\[\]|&'<>? ]*?| (?:As )?[\w\[\]]+|\[\w*\]) =)`
	operator     = `[ \t]*(?:[!=]==?|=>|<-|<<<|(?:[:?+]|::|\|\||\?\?)?=|::?|：|%3[AaDd])(?:\*\* )?`
	// gap is white space, with any comments that end their lines.
	gap = `\s*(?:(?:#|//) .*\n\s*)*`
	// fallback ends a look-up that has a default.
	fallback = `(?:["'],` + gap + `(?:default ?= ?)?|["']\)(?: \{|,) |["']?[)\]]*\s*(?:\|\||\?\?|\?:| or| if [^\n]+ else|\.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_?\|)?)\s*)`
	lookUpOr = `[\w.:$]+(?:[(\[]["'][\w.-]+)?` + fallback
)

var (
	takesValue = lazy.Regexp(`^` + closing + operator)
	assignment = lazy.Regexp(`^` + closing + `(?:` + typed + `|` + operator + `)[ \t]*(?:(?:&[a-z][\w-]*|!!\w+) +)*(?:(?:[|>][-+]?|[(\\])?[ \t]*\r?\n` + gap + `)?`)
	// handing leads to a quoted value with no operator, and defaulting to one that stands in for what a look-up misses.
	handing    = lazy.Regexp(`^(?:` + fallback + `|\(| is | +)`)
	defaulting = lazy.Regexp(`^(?:` + lookUpOr + `)+["']`)
	// takesDefault matches a name and its comma where the next argument is a default: the name is a call's first, or its look-up is Go's cmp.Or's.
	takesDefault = lazy.Regexp(`(?:\(\s*["']{2}|Or\([\w.]+\(""\)),[^,]*$`)
	// sigil matches a string in brackets.
	sigil      = lazy.Regexp(`^(?:[~%][sSqQ]?|qq?|\[=*)[(\[{|]([^\n"']+?)(?:[)}|]|\]=*\])[,;)]*\r?(?m:$)`)
	dollars    = lazy.Regexp(`^ \$\w*\$([^\n$]+)\$\w*\$(?:[\s;"']|$)`) // PostgreSQL's quotes.
	scheme     = lazy.Regexp(`^(?i:["']?(?:bearer|basic|token|ntlm|negotiate|apikey) +)`)
	valueField = lazy.Regexp(`(?i)(?:value|\bdefault)["']?(?: *[:=] *|>)`)
	label      = lazy.Regexp(`(?i)(?:name|key)["']? *[:=>] *["']?[\w/.-]*$`)
	nextEntry  = lazy.Regexp(`(?i)\n\s*(?:- |\n)|[}]|/>|\b(?:name|key)["']? *[:=>]`)
	lineStart  = lazy.Regexp(`^[\s#;/*>\x{feff}-]*(?:export |set )?["']?$`)
)

// cue masks what goes with a word for a secret.
func (s *scan) cue(n name) {
	if n.end < len(s.text) && (n.owns || n.exact || endsIn(n.text, "key") || n.isLesser()) && !s.given(n) && n.exact {
		s.argument(n)
		s.next(n)
		s.inValueField(n)
	}
	if s.isExcerpt && !n.isPassword { // What is written about code is full of strange words.
		return
	}
	if !isAny(n.text, "key", "keys") || keyTakesValue().MatchString(s.after(n.end)) && (s.style != code || strings.HasPrefix(s.after(n.end), " ")) {
		s.near(n)
		s.answered(n)
	}
}

var keyTakesValue = lazy.Regexp(`^(?:[^ ]| (?:is |= |["']|\S+\r?(?m:$)))`)

// given masks the literal that a name is given, whatever it looks like, and says whether there is one.
func (s *scan) given(n name) bool {
	s.number(n)
	rest := s.after(n.end)
	if rest[0] == '>' && strings.HasSuffix(strings.TrimRight(s.text[:n.start], ":"), "<") || strings.HasPrefix(rest, `">`) {
		return s.take(n, s.content(n.end+strings.IndexByte(rest, '>')+1), true)
	}
	if first := strings.TrimLeft(rest, " \t"); first == "" || strings.IndexByte(",.;\r\n", first[0]) >= 0 || isAlphanumeric(first[0]) && !strings.Contains(firstLine(first), " =") && !strings.HasPrefix(first, "or ") && !strings.HasPrefix(first, "is ") {
		return false
	}
	if found := dollars().FindStringSubmatchIndex(rest); found != nil && isAny(n.text, "password") {
		return s.take(n, s.between(n.end+found[2], n.end+found[3]), false)
	}
	link := assignment().FindString(rest)
	isLexers := n.force < sure && (link == "" && !n.isVariable() || strings.Contains(link, "==") || strings.Contains(link, "!="))
	switch {
	case isLexers || strings.HasPrefix(rest, "::") && !strings.HasPrefix(rest, ":: ") || isQuote(rest[0]) && endsIn(s.text[:n.start], `? "`, `? '`):
		return false
	case link != "":
		return s.assigned(n, n.end+len(link), link)
	}
	link = handing().FindString(rest)
	v, isQuoted := s.quoted(n.end + len(link))
	isClosing := strings.TrimSpace(link) == "" && v.start > 0 && openQuote(s.lead(n.start)) == s.text[v.start-1]
	isListed := strings.Contains(link, ",") && !takesDefault().MatchString(s.text[max(0, n.start-nearby):n.start]+link)
	isTag := strings.Contains(v.text, `:"`)
	isCall := link == "(" && !strings.Contains(n.text, "set") && (!n.isPassword || endsIn(v.text, ":", ": ")) // It takes a secret's name, or a prompt.
	return n.exact && link != "" && isQuoted && !isClosing && !isListed && !isTag && !isCall && s.take(n, v, false)
}

// argument reads the word after a flag, or after Docker's ENV, where a space is all the operator there is.
func (s *scan) argument(n name) {
	lead := s.lead(n.start)
	isFlag := strings.HasPrefix(n.text, "--") && !strings.Contains(n.text, "-no-") && !strings.Contains(n.text, "-ask-")
	if !isFlag && strings.TrimSpace(lead) != "ENV" || s.text[n.end] != ' ' || s.isExcerpt || s.style == code && !s.isText(n.start) {
		return
	}
	if v, isQuoted := s.quoted(n.end + 1); isQuoted && openQuote(lead) != s.text[n.end+1] {
		s.take(n, v, false)
	}
	v := s.bare(n.end+1, lead)
	isSentence := (s.isProse || s.style == code || isComment(lead)) && isLetters(s.trimmed(v).text)
	if v.text == "" || isQuote(v.text[0]) || isSentence {
		return
	}
	isSyntax := strings.IndexByte("-<>[(", v.text[0]) >= 0 || isCompound(v.text) // Another flag, a redirection or a usage line.
	if !isSyntax || isJumbled(v.text) || v.text[0] != '-' && isLikePassword(v.text[1:]) {
		s.take(n, v, false)
	}
}

// assigned reads the value at the far side of an operator.
func (s *scan) assigned(n name, at int, link string) bool {
	s.referred(n, at)
	lead, rest := s.lead(n.start), s.after(at)
	if found := scheme().FindString(rest); found != "" {
		n.owns = true
		return s.take(n, s.bare(at+len(found), lead+link+found), false)
	}
	if n.force == sure && strings.ContainsAny(firstLine(rest), `"'`) {
		at += len(strings.TrimRight(defaulting().FindString(rest), `"'`))
	}
	if found := sigil().FindStringSubmatchIndex(rest); found != nil && s.style == code {
		return s.take(n, s.between(at+found[2], at+found[3]), true)
	}
	if v, isQuoted := s.quoted(at); isQuoted {
		open := openQuote(lead + n.text + link)
		// What stands between the quotes of "password = '" + x + "'" is code.
		isClosing := open != 0 && (s.text[at] == open || s.text[v.start] == open) || strings.Contains(link, "\n") && s.isKey(v)
		return !isClosing && s.take(n, v, true)
	}
	if rest == "" || container().MatchString(rest) || strings.Contains(link, "\n") && (s.style != settings || strings.ContainsAny(firstLine(rest), ":=") || rest[0] == '-') {
		return false
	}
	if s.style != code && (link == "=>" || link == "==") && isUpperSnake(n.text+"_") { // The second sign is the value's.
		at, link = at-1, "="
	}
	return s.unquoted(n, at, lead, link)
}

var container = lazy.Regexp(`^(?:[(\[{]\s*(?:["'(\[{]\w*["' ]|["']|[\w.-]+(?:: | =|,? )|# |(?m:$))|# |<<[-~]?["']?[A-Z]+\b|\$\([a-z]+ )`)

// shellDefault matches what follows the colon in ${NAME:-default}.
var shellDefault = lazy.Regexp(`^[-=]?((?:\$\{[^{}]*\}|[^?}])(?:\$\{[^{}]*\}|[^}])*)\}`)

// unquoted reads a value without quotes, which only text can have.
func (s *scan) unquoted(n name, at int, lead, link string) bool {
	v, line, startsLine := s.bare(at, lead), s.toLineEnd(at), lineStart().MatchString(lead)
	if found := shellDefault().FindStringSubmatchIndex(line.text); found != nil && strings.HasSuffix(lead, "${") && len(link) == 1 {
		return s.take(n, s.between(at+found[2], at+found[3]), true)
	}
	field := line.text[:strings.IndexAny(line.text+";", `;"'`)]
	isTight := !strings.ContainsAny(link, " \t")
	isQuotedSetting := s.isExcerpt && isLikelyReal(v, n.isPassword, true) && !strings.ContainsAny(v.text, "()[]{}.")
	isVariable := link == "=" && strings.ToUpper(n.text) == n.text && startsLine && !endsIn(v.text, ")")
	switch {
	case s.style == settings && startsLine && openQuote(lead) == 0 && (!isTight || lead == "" || strings.HasSuffix(lead, "- ")):
		return s.take(n, line, true)
	case s.style == code && !isVariable && !isQuotedSetting && !s.isText(at):
		return false
	case link == "=" && endsIn(lead, ";") && strings.Contains(lead, "=") && (field != line.text || isPassphrase(field)): // In a connection string.
		return s.take(n, s.between(at, at+len(field)), true)
	case isExpression(v.text) && !isNoise(v.text) && (link != "=" || s.style == code || strings.ToUpper(n.text) != n.text && (s.isProse || !startsLine)):
		return false
	case n.isPassword && startsLine && !isTight && isPassphrase(line.text):
		return s.take(n, line, true)
	case isTight || line.text == v.text && (startsLine || n.isPassword && s.style != code) || isLikelyReal(v, n.isPassword, true):
		return s.take(n, v, true)
	}
	return false
}

// take masks a name's own value, unless that is plainly none. isExplicit says that an operator joins the two.
func (s *scan) take(n name, v value, isExplicit bool) bool {
	if s.style != code && v.text != "" {
		s.referred(n, v.start)
	}
	if v = v.orDefault(); !n.owns && !s.isOddFor(n, v) || !s.holdsSecret(n, v) {
		return v.text != ""
	}
	kind := unaccused
	if n.exact && isLikelyReal(v, n.isPassword, isExplicit) || s.amongSecrets && isChosen(n, v.text) {
		kind = mask.Generic
	}
	if v.end-v.start >= longestBare && v.next == 0 {
		v.end = s.runEnd(v.end, isInString)
		s.namesEnd = max(s.namesEnd, v.end) // Else each name inside it would read it again.
	}
	s.add(v.start, v.end, kind)
	if n.force == sure && n.exact {
		s.owned = append(s.owned, v.text)
	}
	return true
}

// isOddFor is the test for a name that does not own whatever it is given.
func (s *scan) isOddFor(n name, v value) bool {
	isPIN := !endsIn(n.text, "key") && countDigits(v.text) == len(v.text)
	return isPIN || strings.Count(v.text, `\x`) > 7 || s.style == settings && isPassphrase(v.text) || isSuspect(v.text, n.force) && !s.isName(v)
}

// next accuses the first value after a name, if it is random.
func (s *scan) next(n name) {
	rest := firstLine(s.after(n.end))
	v := s.bare(n.end+len(rest)-len(strings.TrimLeft(rest, " \t")), s.lead(n.start))
	if quote := strings.IndexAny(rest[min(1, len(rest)):], `"'`) + 1; quote > 0 && quote < 24 {
		v, _ = s.quoted(n.end + quote)
	} else if !strings.HasPrefix(rest, " ") || strings.ContainsAny(v.text, "([{.*&") {
		return
	}
	if isLikelyReal(v, n.isPassword, false) && !isStandIn(n, v.text) {
		s.add(v.start, v.end, mask.Generic)
	}
}

// insideEntry matches what would pass for an entry's end: its label's closing tag, and another field's braces.
var insideEntry = lazy.Regexp(`</key>|</name>|\{[^{}]*\}`)

func blankInside(entry string) string {
	return insideEntry().ReplaceAllStringFunc(entry, func(part string) string { return strings.Repeat("_", len(part)) })
}

// inValueField reads the field that holds the value of what another one names, as in name: PASSWORD, value: x.
func (s *scan) inValueField(n name) {
	from, to := n.end, min(len(s.text), n.end+2*nearby)
	if around := s.text[max(0, n.start-nearby):to]; !strings.Contains(around, "alue") && !strings.Contains(around, "efault") {
		return
	}
	isLabel := strings.ContainsAny(s.lead(n.start), ":=>") && label().MatchString(s.lead(n.start))
	if !isLabel && (s.style == code && !strings.HasPrefix(s.after(n.end), `" {`) || !strings.ContainsAny(firstLine(s.after(n.end)), ":{")) {
		return
	}
	if !isLabel { // The name opens its entry's braces.
		from += strings.IndexByte(firstLine(s.after(from)), '{') + 1
	}
	if end := nextEntry().FindStringIndex(blankInside(s.text[from:to])); end != nil {
		to = from + end[0]
	}
	found := valueField().FindStringIndex(s.text[from:to])
	if found == nil && isLabel {
		from = max(0, n.start-nearby)
		from += max(strings.LastIndexAny(blankInside(s.text[from:n.start]), "<{"), strings.LastIndex(s.text[from:n.start], "- ")) + 1
		found = valueField().FindStringIndex(s.text[from:n.start])
	}
	if found == nil {
		return
	}
	at := from + found[1]
	switch v, isQuoted := s.quoted(at); {
	case isQuoted:
		s.take(n, v, true)
	case s.text[at-1] == '>':
		s.take(n, s.content(at), true)
	case s.style == settings && !strings.Contains(s.lead(at), "{"):
		s.take(n, s.toLineEnd(at), true)
	}
}

var (
	givenNumber = lazy.Regexp(`^` + closing + `(?:` + typed + `|` + operator + `|\(| +|` + fallback + `)[ \t]*(?:` + lookUpOr + `)?(\d[\d_]{3,}[LnuU]*|0[xX][[:xdigit:]]{12,})(?:[\s,;)\]}]|$)`)
	roundNumber = lazy.Regexp(`000$|^(?:1024|2048|4096|8192|16384|32768|6553[56])$`)
)

// number masks the one literal that code has without quotes. Unless it is a password's, it may be a size or a short code.
func (s *scan) number(n name) {
	rest := firstLine(s.after(n.end))
	if s.style != code || s.isExcerpt || countDigits(rest) < shortestValue {
		return
	}
	if found := givenNumber().FindStringSubmatchIndex(rest); found != nil && !s.isText(n.end+found[2]) {
		text := rest[found[2]:found[3]]
		if n.isPassword && n.since == 0 || (n.exact && n.force == sure || endsIn(n.text, "pin", "code") || len(text) > 6) && !roundNumber().MatchString(text) {
			s.add(n.end+found[2], n.end+found[3], numbers)
			s.owned = append(s.owned, text)
		}
	}
}
