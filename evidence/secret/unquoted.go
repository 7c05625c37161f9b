package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var (
	operator  = lazy.Regexp(`^(?:\*\*|\x60)?[ \t]*(?:[!=]==?|=>|->|<-|<<<|(?:[:?+]|::|\|\||\?\?)?=|:-?)(?:\*\* )?[ \t]*`)
	yamlMarks = lazy.Regexp(`^(?:(?:&[A-Za-z][\w-]*|!!\w+) +)*(?:[|>][-+\d]*(?:[ \t\r]|(?m:$)))?`)
	setter    = lazy.Regexp(`(?:^\s*|(?i:\b(?:env|arg|setenv|setx?|define|(?:login|user|username) \S+|\w*param|\w*header(?: set| add)?|set -\w+))[ (]\s*\$?|^\$\{)$`)
	lineStart = lazy.Regexp(`^[\s#;/*>\x{feff}-]*(?:export |set )?["']?$`)
	attribute = lazy.Regexp(`^\w+[=:]["']`)
	command   = lazy.Regexp(`^"?\$\(\s*[a-z][\w./-]* `)
	bareList  = lazy.Regexp(`^(?:%w)?[(\[]((?:[^"'()\[\]{}:]|\$\{\w+\})*)[)\]]`)
	listItem  = lazy.Regexp(`[^\s,]+`)
	container = lazy.Regexp(`^[(\[{]\s*(?:["'(\[{]\w*["' ]|["']|[\w.-]+(?:: | =)|# |(?m:$))`)
)

// given reads the operator after a name, and the value if that has no quotes.
func (w *statement) given() {
	rest := w.after(w.at)
	link := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	if len(link) == len(rest) {
		return
	}
	if strings.IndexByte("*`!=-<:?+|", rest[len(link)]) >= 0 && !strings.HasPrefix(rest, "::") {
		if found := operator().FindString(rest); found != "" && (found != "->" || w.isText) {
			opensBlock := !w.isText && strings.TrimSpace(firstLine(rest)) == ":" && strings.Trim(w.before, " \t\"'") != ""
			link, w.isAssigned = found, !strings.Contains(found, "==") && !strings.Contains(found, "!") && !opensBlock
			w.owns = !opensBlock
		}
	}
	if w.at += len(link); link == "" || w.at < len(w.text) && attribute().MatchString(w.after(w.at)) && !w.isAssigned {
		return
	}
	lead := w.lead(w.at - len(link))
	if w.style != code {
		w.at += len(yamlMarks().FindString(w.after(w.at)))
	}
	if w.isAssigned && w.n.isPlural && w.wordList() {
		return
	}
	rest = w.after(w.at)
	if _, isQuoted := w.quoted(w.at); isQuoted || w.endsLine(w.at) || strings.HasPrefix(rest, "# ") || w.at >= w.inner ||
		strings.IndexByte("([{", rest[0]) >= 0 && container().MatchString(rest) || strings.IndexByte("<\"'`@", rest[0]) >= 0 && heredoc().MatchString(rest) {
		return
	}
	if found := command().FindString(rest); found != "" {
		w.at, w.isDirect, w.owns = w.at+len(found), false, endsIn(found, "echo ", "printf ")
		return
	}
	w.unquoted(lead, link)
}

// wordList masks each word of a list that needs no quotes, as a shell's, YAML's and Ruby's %w do.
func (w *statement) wordList() bool {
	rest := w.text[w.at:min(len(w.text), w.at+reach)]
	if w.style == code && !strings.HasPrefix(rest, "%w") {
		return false
	}
	found := bareList().FindStringSubmatchIndex(rest)
	if found == nil {
		return false
	}
	for _, at := range listItem().FindAllStringIndex(rest[found[2]:found[3]], -1) {
		w.judge(w.n, w.between(w.at+found[2]+at[0], w.at+found[2]+at[1]), true)
	}
	w.at, w.owns, w.isDirect = w.at+found[1], false, false
	return true
}

// unquoted masks a value without quotes, where that is no expression.
func (w *statement) unquoted(lead, link string) {
	n, v := w.n, w.bare(w.at, lead)
	if w.style != code && (link == "=>" || link == "==") && isUpperSnake(n.text+"_") {
		v, link = w.bare(w.at-1, w.before), "="
	}
	var sureness demand
	if strings.TrimSpace(link) == "" {
		if text, endsSentence := strings.CutSuffix(v.text, "."); endsSentence && !w.n.isFlag() && !strings.Contains(text, ".") && strings.Contains(w.before, " ") {
			v.text, v.end = text, v.end-1
		}
		sureness = w.afterSpace(v)
	} else {
		v, sureness = w.afterOperator(v, lead, link)
	}
	isVariable := link == "=" && w.style == plain && strings.ToUpper(n.text) == n.text
	n.demand = max(n.demand, sureness)
	if n.demand != never && (w.style == settings && link != " " || isVariable || !isExpression(n, v.text)) && w.take(n, v, w.isAssigned) {
		w.at, w.last, w.n.exact = max(w.at, v.end), '"', false
	} else if w.style == code {
		return
	}
	w.owns, w.isDirect = false, false
}

// afterOperator says how much a value must look like a secret to be one, and how far it runs.
func (w *statement) afterOperator(v value, lead, link string) (value, demand) {
	isTight := link == "=" || link == ":-" || link == ":="
	lead = strings.TrimRightFunc(strings.TrimRight(lead, "\"'"), func(r rune) bool { return r < 0x80 && isNameByte(byte(r)) || r == '.' })
	startsLine := lineStart().MatchString(lead)
	switch {
	case strings.HasSuffix(lead, "${") && link[0] == ':':
	case w.style == settings && startsLine && w.inner == len(w.text) && (!isTight || lead == "" || strings.HasSuffix(lead, "- ")):
		v = w.toLineEnd(w.at)
	case isTight && (w.isText || isUpperSnake(w.n.text) && startsLine && !strings.HasSuffix(v.text, ")")):
	case w.isText && (startsLine || w.n.isPassword && w.n.exact && (w.style != code || !isOrdinary(v.text))) && w.endsClause(v.end), w.style == settings && endsIn(lead, "{", "{ ", ", "):
	case w.isText && strings.Contains(w.n.text, "-") && link[0] == ':' && endsIn(lead, `"`, "'"): // A header.
	case w.isText:
		return v, unlikeWords
	case strings.ContainsAny(v.text, "()[]{}.") || strings.Contains(v.text, "->") || strings.Contains(v.text, "::"):
		return v, never
	case startsLine && (isTight || link == ": ") && !strings.Contains(v.text, "_") && strings.TrimSpace(firstLine(w.after(v.end))) == "":
		return v, unlikeWords // Settings in a string of several lines.
	case isLikelyReal(v, w.n.isPassword, true):
		return v, opaque
	default:
		return v, never
	}
	return v, anyLiteral
}

// afterSpace is afterOperator for the value of a flag or a directive.
func (w *statement) afterSpace(v value) demand {
	n := w.n
	switch {
	case strings.HasPrefix(v.text, "-") || !w.isText && strings.ContainsAny(v.text, "([{.*&"):
		return never
	case w.at-len(" ") > n.end && strings.Trim(w.text[n.end:w.at], " \t}") != "": // After a word such as "or".
		return opaque
	case n.isFlag() && (w.style != code || w.isText && isPasswordWord(v.text) || w.endsLine(v.end) || strings.HasPrefix(w.after(v.end), " -")),
		w.style != code && w.endsLine(v.end) && (setter().MatchString(w.before) || n.exact && isPasswordWord(v.text) && w.isInCommand()):
		return anyLiteral
	case w.isText && n.exact && (n.isFlag() || w.endsLine(v.end)):
		return unlikeWords
	}
	return opaque
}

// isInCommand says whether the name is more likely a command's word than a sentence's.
func (w *statement) isInCommand() bool {
	return strings.Contains(w.n.text, "_") || w.n.isPassword && !isComment(w.before) && !sentenceWord().MatchString(w.before)
}

// wholeLine reads a line of settings or prose that is nothing but a value, as in a YAML block or list.
func (w *statement) wholeLine(isBelow bool) {
	if strings.HasPrefix(w.text[w.at:], "```") {
		w.at += len(firstLine(w.text[w.at:w.end]))
		return
	}
	if strings.HasPrefix(w.text[w.at:], "- ") {
		w.at += len("- ")
	}
	v := w.toLineEnd(w.at)
	_, isQuoted := w.quoted(w.at)
	if !w.owns || isQuoted || v.text == "" || strings.Contains(v.text+" ", ": ") || strings.HasPrefix(v.text, "# ") || !isBelow && strings.ContainsAny(v.text, " =[") {
		w.isDirect = w.isDirect && (isQuoted || strings.HasPrefix(v.text, "# "))
		return
	}
	if !isOption(v.text) && (w.style == settings || !isSentence(v.text) && (isStrong(v.text) || !strings.ContainsAny(v.text, "([{@"))) {
		w.take(w.n, v, true)
	}
	w.at, w.isDirect, w.n.exact, w.owns = v.end, false, false, !w.n.isFlag()
}

func (s *scan) endsLine(at int) bool {
	rest := firstLine(s.after(at))
	rest, _, _ = strings.Cut(rest, " #")
	return strings.Trim(rest, " \t\r;\\") == ""
}

// endsClause says whether a word of prose ends before at, and is not the start of a phrase.
func (s *scan) endsClause(at int) bool {
	rest := s.after(at)
	return s.endsLine(at) || strings.IndexByte(".,;)", s.text[at-1]) >= 0 || strings.IndexByte(".,;)\"'`*<", rest[0]) >= 0 ||
		len(rest) > 1 && rest[0] == ' ' && strings.IndexByte("(-*/|", rest[1]) >= 0
}

// isInOwnTag says whether the > just passed ends an XML tag that names the secret, or its value.
func (w *statement) isInOwnTag() bool {
	tag := w.lead(w.at - 1)
	open := strings.LastIndexByte(tag, '<')
	return open > strings.LastIndexByte(tag, '>') && !strings.HasPrefix(tag[open:], "</") && (w.at-1-len(tag)+open < w.n.start || w.owns && w.last == 0)
}

// content masks the text of an XML element.
func (w *statement) content() {
	rest := w.text[w.at:min(len(w.text), w.at+reach)]
	inner := strings.TrimPrefix(strings.TrimLeft(rest, " \t\r\n"), "<![CDATA[")
	text, after, isClosed := strings.Cut(inner, "</")
	text = strings.TrimSuffix(strings.TrimRight(text, " \t\r\n"), "]]>")
	if w.owns = false; isClosed && text != "" && (text[0] != '<' || !strings.Contains(text, ">")) && !strings.Contains(text, "\n") &&
		!isAny(after[:runLength(after, isAlphanumeric)], "label", "a", "span", "div", "button", "p") {
		start := w.at + len(rest) - len(inner)
		w.judge(w.n, value{text: text, start: start, end: start + len(text)}, true)
	}
}
