package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// The parts of what may stand between a name and its value.
const (
	closing    = `^(?:\\*["'\x60]|&quot;)?\]?`
	annotation = `(?:[?!]?[ \t]*:[ \t]*[\w&][\w&'\[\]<>.|?,;() ]{0,40}? |\[\w*\]|[ \t]+(?:As )?[\w\[\]*()]+[ \t]+|[ \t]*\{ get;[^}\n]*\})`
	operator   = `[ \t]*(?:[!=]==?|=>|->|<-|(?:[:?+]|::|\|\||\?\?)?=|:-?)[ \t]*`
	// wrapping is brackets, line breaks, comments, and the calls that only convert a literal.
	wrapping  = `(?:[(\[{\n](?:\s*(?:#|//).*\n)+|(?:#|//) .*\n|[\s(\[{]|\\\r?\n|(?:new |&)?[\w.:\[\]<>]*(?i:byte|str|plain_?text|secret|secure|sensitive|password|token|key|some|ptr|of|from|code|chars?|val(?:ue)?)\w*!?[({])*`
	blank     = `(?:\s|(?:#|//).*\n)*`
	valueWord = `(?:\b(?i:value|val|default|default_?value|parameter_?value|string_?value|secret_?string|content)\\*["']?[ \t]*[:=>][ \t]*|<string>)`
)

var (
	assignment = lazy.Regexp(closing + operator)
	declared   = lazy.Regexp(closing + annotation + `?` + operator + wrapping)
	element    = lazy.Regexp(`^["']?(?: [\w:]+="[^"]*")*>\s*(?:<!\[CDATA\[)?`)
	argument   = lazy.Regexp(closing + `\)?[ \t]*(?:,\s*|\(\s*|\)?\.(?i:equals\w*|set\w*|fill|type|send_?keys)\(|is:? )?` + wrapping)
	fallback   = lazy.Regexp(`^[^\n;]{0,120}?(?:\s*(?:\|\||\?\?|\?:)\s*| or |(?i:default\w*|fallback|unwrap_or\w*|or_?else)[ =:(|]+|["']\) \{ |(?i:env|get|fetch|property|config)\w*\(["'][\w.-]+["'], *)`)
	sibling    = lazy.Regexp(`^["']?(?:</\w+>|[ \t]*[:{,]?)[^}]*?` + valueWord)
	stranger   = lazy.Regexp(`\n\s*- |/>|\n\s*\n|(?i:\bname|\bkey)["']?\s*[:=>].*\n.*(?i:\bname|\bkey)["']?\s*[:=>]|(?:\n\s*|<)(?i:name|key)["']?\s*[:=>]`)
	label      = lazy.Regexp(`(?i:name|key|id|variable|type)\\*["']?[ \t]*[:=>]?[ \t]*\\*["']?$`)
	valueFirst = lazy.Regexp(`(?:[<{][^<>{}]*?|- )` + valueWord + `([^<>{}\n]*\n?[^<>{}\n-]*)$`)
	setter     = lazy.Regexp(`(?:^\s*|(?i:\b(?:env|arg|setenv|setx?|define|login \S+|\w*param|header|set -\w+))[ (]\s*\$?)$`)
	lineStart  = lazy.Regexp(`^[\s#;/*>\x{feff}-]*(?:export |set )?["']?$`)
	blockStart = lazy.Regexp(`^(?:[|>][-+\d]*|(?:"?\$\(cat +)?<<[-~]? ?["']?\w+["']?|"""\\?|'''|\x60|@["'])?[ \t]*(?:(?:# |[ \t]#).*)?\r?\n`)
	nodeMarks  = lazy.Regexp(`^(?:(?:&[A-Za-z][\w-]*|!!\w+) +)+`)
	listItem   = lazy.Regexp(`^\r?\n\s*- `)
	// laterDefault passes over a call's other arguments, or over the head of a function that only returns.
	laterDefault = lazy.Regexp(`^(?:(?:["'],|[\w :\[\]|]*= *[\w.]+\()(?:"[^"\n]*"|'[^'\n]*'|\([^()]*\)|\[[^\[\]]*\]|[^"'()\[\]{};])*?\bdefault *[=:] *|\([^()]*\)[^\n;()]*\s*\{?\s*return +)`)
	joint        = lazy.Regexp(`^` + blank + `([+.\\,]?)` + blank)
	heredoc      = lazy.Regexp(`^["']? *<<-? ?["']?\w+["']?[ \t]*\r?\n`)
)

// named masks what is given to a name such as password or api_key.
func (s *scan) named(at int) {
	if at < s.namesEnd {
		return
	}
	n := s.nameAt(at)
	s.namesEnd = n.end
	rest := s.after(n.end)
	if n.demand == never || rest == "" || strings.HasSuffix(s.text[:n.start], "[masked:") ||
		!strings.ContainsRune(" \t\r\n\\\"'`&]?!:=,(>+|[<){*", rune(rest[0])) || n.demand > anyLiteral && !mayHoldValue(rest, n.demand) {
		return
	}
	for _, way := range []func(name, string) bool{
		s.inColumn, s.inTable, s.inTuple, s.asParent, s.inElement, s.inChoice, s.asFileName, s.assigned, s.bySibling, s.asArgument, s.asFallback, s.asLaterDefault, s.byNearness,
	} {
		if way(n, rest) {
			return
		}
	}
}

// Each way in which a name gets its value says whether it found a literal there, masked or not.

// assigned reads name = value, in its many spellings.
func (s *scan) assigned(n name, rest string) bool {
	link := assignment().FindString(rest)
	if strings.Contains(link, "==") && !n.isPassword || endsIn(s.text[:n.start], `? "`, "? '") {
		n.demand = max(n.demand, unlikeWords) // A parser compares tokens, and a condition chooses between two names.
	}
	if strings.ContainsAny(rest, "\"'`") && (link != "" || strings.Contains(firstLine(rest), "=")) {
		if link := declared().FindString(rest); link != "" && !s.startsKey(n, link) && s.quotedValues(n, n.end+len(link), link) {
			return true
		}
	}
	if link == "" {
		return false
	}
	start := n.end + len(link)
	start += len(nodeMarks().FindString(s.after(start)))
	if opening := blockStart().FindString(s.after(start)); opening != "" {
		sign, _, _ := strings.Cut(opening, "#")
		return (s.style != code || strings.TrimSpace(sign) != "") && s.block(n, start+len(opening), strings.ContainsAny(sign, "<\"'`"))
	}
	return s.quotedValues(n, start, link) || s.bareValue(n, start, link)
}

// startsKey says whether the quoted text after a bracket or a line break is a key, and so no value.
func (s *scan) startsKey(n name, link string) bool {
	v, isQuoted := s.quoted(n.end + len(link))
	return isQuoted && strings.ContainsAny(link, "{[\n") && assignment().MatchString(s.after(v.end))
}

// quotedValues masks a quoted literal, and the rest of a list or of a sum of literals that it starts.
func (s *scan) quotedValues(n name, at int, link string) bool {
	v, found := s.quoted(at)
	if !found || s.closesString(n, v) {
		return false
	}
	isList := strings.ContainsAny(link[strings.LastIndexAny(link, "=:")+1:], "[{") && !strings.Contains(link, "[]")
	isWhole := n.exact
	for found {
		s.judge(n, v, true)
		gap := joint().FindStringSubmatch(s.after(v.next))
		if v, found = s.quoted(v.next + len(gap[0])); !isList {
			found = found && gap[1] != ","
			if !isWhole || !strings.ContainsAny(gap[1], "+.") && !strings.Contains(link, "(") {
				n.demand = opaque
			}
		}
		n.exact = false
	}
	return true
}

// closesString knows the quote that ends the string which the name stands in, as in "token=" + token + "&".
func (s *scan) closesString(n name, v value) bool {
	quote := s.text[v.start-1 : v.start]
	return strings.Count(s.lead(v.start-1), quote)%2 == 1 && v.start > n.end && v.text != "" && strings.IndexByte(" +,).;}]\t", v.text[0]) >= 0
}

// bareValue masks an unquoted value, where that is no expression.
func (s *scan) bareValue(n name, start int, link string) bool {
	if s.style != code && (link == "=>" || link == "==") && isUpperSnake(n.text+"_") {
		start, link = start-1, "="
	}
	lead := s.lead(n.start)
	isTight, startsLine := link == "=" || link == ":-" || link == ":=", lineStart().MatchString(lead)
	v := s.bare(start, lead)
	switch inText := s.style != code || isInText(s.lead(start)); {
	case strings.HasSuffix(lead, "${") && link[0] == ':':
	case s.style == settings && startsLine && (!isTight || lead == "" || strings.HasSuffix(lead, "- ")):
		v = s.toLineEnd(start)
	case isTight && (inText || isUpperSnake(n.text) && startsLine && !strings.HasSuffix(s.text[:v.end], ")")):
	case s.style == plain && startsLine && s.endsLine(v.end), s.style == settings && endsIn(lead, "{", "{ ", ", "):
	case inText && startsLine && s.endsLine(v.end): // A comment.
	case inText && (strings.Contains(n.text, "-") || strings.HasSuffix(lead, "-H \"")) && link[0] == ':' && endsIn(lead, `"`, "'"): // A header.
	case inText:
		n.demand = max(n.demand, unlikeWords)
	case startsLine && (isTight || link == ": ") && !strings.ContainsAny(v.text, "()[]{}._") && !isCamelCase(v.text) && strings.TrimSpace(firstLine(s.after(v.end))) == "":
		n.demand = max(n.demand, unlikeWords) // Settings in a string of several lines.
	case strings.ContainsAny(v.text, "()[]{}.") || strings.Contains(v.text, "->") || strings.Contains(v.text, "::"),
		!isLikelyReal(v, n.isPassword, true):
		return false
	default:
		n.demand = opaque
	}
	isVariable := isTight && s.style == plain && strings.ToUpper(n.text) == n.text
	if s.style != settings && !isVariable && isExpression(n, v.text) {
		return false
	}
	return s.judge(n, v, true)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// isInText says whether a line of code has reached a string or a comment.
func isInText(lead string) bool {
	return strings.Count(lead, `"`)%2+strings.Count(lead, `'`)%2+strings.Count(lead, "`")%2 > 0 ||
		strings.Contains(lead, "// ") || strings.Contains(lead, "# ") || strings.Contains(lead, "://") || strings.Contains(lead, "-- ")
}

func (s *scan) endsLine(at int) bool {
	rest := strings.Trim(firstLine(s.after(at)), " \t\r;\\")
	return rest == "" || rest[0] == '#'
}

// block masks the lines below a name: a YAML scalar or list, or a string of several lines that has no spaces.
func (s *scan) block(n name, at int, isString bool) (found bool) {
	depth := len(s.lead(n.start))
	for at < len(s.text) {
		line, next := s.line(at)
		text := strings.TrimPrefix(strings.TrimLeft(line, " \t"), "- ")
		start := at + len(line) - len(text)
		isInside := start-at > depth && !strings.Contains(text+" ", ": ")
		if isString {
			isInside = !strings.ContainsAny(text, " \t\"'`") && len(text) >= 8
		}
		if !isInside || text == "" {
			break
		}
		v, isQuoted := s.quoted(start)
		if !isQuoted {
			v = s.toLineEnd(start)
		}
		s.judge(n, v, true)
		at, found, n.exact, s.namesEnd = next, true, false, next
	}
	return found
}

// asFileName reads what a script writes to a file that is named for a secret.
func (s *scan) asFileName(n name, rest string) bool {
	opening := heredoc().FindString(rest)
	return opening != "" && s.block(n, n.end+len(opening), true)
}

// inElement reads <password>value</password> and <property name="password">value</property>.
func (s *scan) inElement(n name, rest string) bool {
	lead := s.lead(n.start)
	if strings.LastIndexByte(lead, '<') <= strings.LastIndexByte(lead, '>') || strings.HasSuffix(lead, "</") {
		return false
	}
	link := element().FindString(rest)
	return link != "" && s.content(n, n.end+len(link))
}

// content masks the text of an XML element.
func (s *scan) content(n name, start int) bool {
	text, after, isClosed := strings.Cut(s.text[start:min(len(s.text), start+reach)], "</")
	text = strings.TrimSuffix(strings.TrimRight(text, " \t\r\n"), "]]>")
	if !isClosed || text == "" || text[0] == '<' && strings.Contains(text, ">") || strings.Contains(text, "\n") ||
		isAny(after[:runLength(after, isAlphanumeric)], "label", "a", "span", "div", "button", "p") {
		return false
	}
	s.judge(n, value{text: text, start: start, end: start + len(text)}, true)
	return true
}

// bySibling reads a name and a value that are two fields of one thing, as in name: DB_PASSWORD, value: x.
func (s *scan) bySibling(n name, rest string) bool {
	around := s.text[max(0, n.start-nearby) : n.end+len(rest)]
	if !slices.ContainsFunc([]string{"val", "Val", "VAL", "efault", "tring>", "String", "content"}, func(word string) bool { return strings.Contains(around, word) }) {
		return false
	}
	isLabel := rest[0] != ':' && rest[0] != '=' && label().MatchString(s.text[max(0, n.start-16):n.start])
	if !isLabel && !blockStart().MatchString(strings.TrimLeft(rest, `"': {`)) && !strings.HasPrefix(strings.TrimLeft(rest, `"': =`), "{") {
		return false
	}
	var start int
	if link := sibling().FindString(rest); link != "" && !stranger().MatchString(link) {
		start = n.end + len(link)
	} else if from := max(0, n.start-nearby); !isLabel {
		return false
	} else if at := valueFirst().FindStringSubmatchIndex(s.text[from:n.start]); at != nil {
		start = from + at[2]
	} else {
		return false
	}
	switch v, isQuoted := s.quoted(start); {
	case isQuoted:
		s.judge(n, v, true)
	case s.style != code && blockStart().MatchString(s.after(start)):
		n.start = start - len(strings.TrimLeft(s.lead(start), " "))
		s.block(n, start+len(blockStart().FindString(s.after(start))), false)
	case s.text[start-1] == '>':
		s.content(n, start)
	case s.style != code && strings.ContainsAny(s.lead(start), "{,"):
		s.judge(n, s.bare(start, s.lead(start)+","), true)
	case s.style != code:
		s.judge(n, s.toLineEnd(start), true)
	}
	return true
}

// asArgument reads a value that only a space, comma or bracket parts from its name: a flag's, a directive's or a call's.
func (s *scan) asArgument(n name, rest string) bool {
	link, lead := argument().FindString(rest), s.lead(n.start)
	start := n.end + len(link)
	isFlag := n.text[0] == '-' && !strings.Contains(link, "(")
	if v, isQuoted := s.quoted(start); isQuoted && link != "" && !s.closesString(n, v) {
		return s.quotedArgument(n, v, link)
	}
	link = rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	switch {
	case isFlag && s.style == settings && listItem().MatchString(rest):
		link = listItem().FindString(rest)
	case strings.HasPrefix(rest, " is "):
		link = " is "
	case link == "":
		return false
	}
	v := s.bare(n.end+len(link), lead)
	isDirective := s.style != code && setter().MatchString(lead) && s.endsLine(v.end)
	switch {
	case strings.HasPrefix(v.text, "-") || isExpression(n, v.text) || s.style == code && !isInText(lead) && strings.ContainsAny(v.text, "([{.*&"):
		return false
	case isFlag && !s.endsLine(v.end) && !strings.HasPrefix(s.after(v.end), " -") && s.style == code:
		n.demand = max(n.demand, unlikeWords)
	case !isFlag && !isDirective && n.exact && (s.style != code && s.endsLine(v.end) || link == " is " && n.isPassword && (s.style != code || isInText(lead))):
		n.demand = max(n.demand, unlikeWords)
	case !isFlag && !isDirective:
		n.demand = opaque
	}
	return s.judge(n, v, false)
}

func (s *scan) quotedArgument(n name, v value, link string) bool {
	lead, isQuotedName := s.lead(n.start), strings.ContainsAny(link[:1], "\"'`")
	isListed, isCall := strings.Contains(link, ","), link[0] == '('
	switch {
	case isQuotedName && !strings.HasSuffix(lead, link[:1]), strings.HasPrefix(v.text, "-"), s.startsKey(n, link):
		return false
	case !isListed && !isCall && (strings.Contains(link, "\n") || s.text[v.start-1] == '`'):
		return false
	}
	var isSet bool
	switch {
	case n.text[0] == '-':
		isSet = true
	case isCall:
		isSet = n.holds("set") || n.holds("with") || n.isPassword && !slices.ContainsFunc([]string{"get", "ask", "read", "check", "prompt"}, n.holds)
	case isListed:
		isFirst := !isQuotedName || endsIn(strings.TrimRight(lead[:len(lead)-1], " "), "(", "[", "{")
		isSet = (isFirst || isUpperSnake(n.text) && !isUpperSnake(v.text) && strings.ToUpper(v.text) != v.text) && !strings.Contains(v.text, " ") && (n.isPassword || strings.ContainsAny(n.text, "_.-"))
	default:
		isSet = !isAny(n.text, "pass") && (n.isPassword || !isAny(n.text, "token", "secret"))
	}
	if !isSet {
		n.demand = max(n.demand, unlikeWords)
	}
	return s.judge(n, v, false)
}

// asFallback reads the default of a look-up, as in env.API_KEY || "value".
func (s *scan) asFallback(n name, rest string) bool {
	if line := strings.TrimSpace(firstLine(rest)); !strings.ContainsAny(line, `"'`) && !strings.Contains(rest, "||") && !strings.Contains(rest, "?") {
		return false
	}
	link := fallback().FindString(rest)
	v, isQuoted := s.quoted(n.end + len(link))
	if link == "" || !isQuoted || s.closesString(n, v) {
		return false
	}
	return s.judge(n, v, false)
}

// asLaterDefault reads a default that stands lines below its name, as an option's does.
func (s *scan) asLaterDefault(n name, _ string) bool {
	rest := s.text[n.end:min(len(s.text), n.end+2*nearby)]
	if !n.exact || !strings.Contains(rest, "default") && rest[0] != '(' {
		return false
	}
	link := laterDefault().FindString(rest)
	v, isQuoted := s.quoted(n.end + len(link))
	return link != "" && isQuoted && s.judge(n, v, false)
}

// judge masks a value if it meets the name's demand. isExplicit says that an operator joins the two.
func (s *scan) judge(n name, v value, isExplicit bool) bool {
	if v = v.orDefault(); isStandIn(n, v.text) || !n.demand.isMetBy(v.text) {
		return false
	}
	kind := unaccused
	if n.exact && isLikelyReal(v, n.isPassword, isExplicit) || s.amongSecrets && n.isPassword && looksLikePassword(v.text) {
		kind = mask.Generic
	}
	if v.goesOn {
		v.end = s.runEnd(v.end, func(c byte) bool { return isVisible(c) && c != '"' && c != '\'' })
	}
	s.add(v.start, v.end, kind)
	if v.end-v.start > nearby { // Else each name inside it would read it again.
		s.namesEnd = max(s.namesEnd, v.end)
	}
	return true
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
