package secret

import (
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

// statement walks from a secret's name to the end of what is said about it, in any language.
// Each literal on the way is the name's, unless another name claims it.
type statement struct {
	*scan
	n name
	// before is the name's line up to the name.
	before string
	// at is the next byte. inner is the end of the string that the name stands in, if it stands in one.
	at, inner, end int
	// label is the field that holds the name, as "name" does in name: DB_PASSWORD. Another field then holds the value.
	label string
	// isText is set where an unquoted word can be a literal.
	isText bool
	// owns says that the next literal is the name's, and brackets what it said where each open one began.
	owns     bool
	brackets []bool
	// isAssigned lets the name own what follows words too, and not only what follows punctuation.
	isAssigned bool
	// isDirect holds until the first word or literal, and isLeft once a comma or bracket has ended the name's own expression.
	isDirect, isLeft bool
	// isChoice is set after the ? of a condition, whose colon follows no key.
	isChoice bool
	// isFirstWalk is set if no earlier walk has come this way, which keeps a scan linear.
	isFirstWalk bool
	// last is the last byte that was no space, or 0 right after a word that gives a value.
	last byte
}

// statementBytes is how far a walk goes past its name, or past its last find.
const statementBytes = 500

var (
	label      = lazy.Regexp(`(?i)(name|key|id|variable|type)\\*["']?[ \t]*[:=>][ \t]*\\*["']?$`)
	valueFirst = lazy.Regexp(`(?:[<{][^<>{}]*?\b|- )((?i:value)["']? *[:=])[^<>{}\n]*\n?[^<>{}\n-]*$`)
	tuple      = lazy.Regexp(`^\s*(?:\w+ )?[(\[]?[$\w.]+(?:, *[$\w.]+)+[)\]]? *:?= `)
	heredoc    = lazy.Regexp(`^(?:<<[-~]? ?["']?[A-Za-z]+["']?(?:[ )\r][^\n]*)?|(?:"""|'''|\x60|@["'])\\?[ \t\r]*)\n`)
	tagDefault = lazy.Regexp(`(?i)default(?::"|=)([^"]+)"`)
	isMember   = lazy.Regexp(`^ *(?::|=>) *(?:[tT]rue\b|\{\})`)
	lookup     = lazy.Regexp(`(?i)get|env|fetch|prop|conf|setting|param`)
	// busyCall takes literals that are no value of its result.
	busyCall = lazy.Regexp(`(?i)read|load|find|query|prompt|ask|input|open|join|split|trim|replace|err|log|print|format|locat|header|cookie|require|match|^t$|^_$`)
)

// named masks what is given to a name such as password or api_key.
func (s *scan) named(at int) {
	if at < s.namesEnd {
		return
	}
	n := s.nameAt(at)
	if s.namesEnd = n.end; n.demand == never || n.end == len(s.text) || strings.HasSuffix(s.text[:n.start], "[masked:") {
		return
	}
	if isAny(n.text, "pass") && s.isVerdict(n) {
		return
	}
	s.inElement(n)
	if count := len(s.found); !s.inColumn(n) && !s.inSection(n) {
		if s.walk(n); len(s.found) == count && n.exact && s.style == code {
			s.beside(n)
		}
	}
}

// isVerdict knows a test runner's PASS, and the verb at the end of a phrase.
func (s *scan) isVerdict(n name) bool {
	return s.style == plain && n.text == "PASS" && strings.HasSuffix(s.text[:n.start], "--- ") || strings.HasSuffix(s.text[:n.start], " ") && isQuote(s.text[n.end])
}

func (s *scan) walk(n name) {
	w := statement{scan: s, n: n, before: s.lead(n.start), at: n.end, end: min(len(s.text), n.end+statementBytes), owns: true, isDirect: true, isFirstWalk: n.start >= s.walked}
	w.inner, w.isText = len(s.text), s.style != code || isInText(w.before)
	if w.isText {
		s.inProse(n, w.before)
		s.sentTo(n, w.before)
	}
	isQuoted := w.leaveQuotes()
	if tail := withoutFolders(w.before); strings.ContainsAny(tail, ":=>") && endsIn(strings.TrimRight(tail, " \t\\\"':=>"), "name", "key", "id", "variable", "type") {
		w.readLabel(tail)
	}
	if w.label == "" {
		w.start(isQuoted)
	}
	w.finish()
}

func (w *statement) finish() {
	for goesOn := true; goesOn && w.at < w.end; {
		goesOn = w.step()
	}
}

// withoutFolders is the end of what leads up to a name, or to the path that ends in it.
func withoutFolders(before string) string {
	if strings.HasSuffix(before, "/") {
		before = before[:strings.LastIndexAny(before, `"' `)+1]
	}
	return before[max(0, len(before)-20):]
}

// leaveQuotes passes the quote that follows the name, or else finds the end of the string around it.
func (w *statement) leaveQuotes() (isQuoted bool) {
	rest, open := w.after(w.at), openQuote(w.before)
	after := strings.TrimLeft(strings.TrimPrefix(rest, "]"), `\`)
	if isQuoted = after != "" && isQuote(after[0]); isQuoted {
		if w.at += len(rest) - len(after) + 1; after[0] == open && rest[0] != '\\' {
			open, w.isText = 0, w.style != code || isComment(w.before)
		}
	} else if strings.HasPrefix(rest, "&quot;") {
		w.at += len("&quot;")
	}
	if strings.HasPrefix(w.text[w.at:], "]") || strings.HasPrefix(w.text[w.at:], "}  ") { // A subscript, or a variable in a table.
		w.at++
	}
	for i := w.at; open != 0 && i < w.end && w.text[i] != '\n'; i++ {
		if w.text[i] == open && w.text[i-1] != '\\' {
			w.inner = i
			break
		}
	}
	return isQuoted
}

func (w *statement) readLabel(tail string) {
	found := label().FindStringSubmatch(tail)
	if found == nil || strings.HasPrefix(w.text[w.at:], "=") {
		return
	}
	w.label, w.owns, w.last = found[1], false, '\n'
	from := max(0, w.n.start-nearby)
	if at := valueFirst().FindStringSubmatchIndex(w.text[from:w.n.start]); at != nil {
		earlier := *w
		earlier.at, earlier.end = from+at[2], w.n.start
		earlier.finish()
	}
}

// start reads what directly follows the name, which says how sure it is that a value comes.
func (w *statement) start(isQuoted bool) {
	n, rest := &w.n, strings.TrimLeft(w.after(w.at), " \t")
	isSure := true
	switch before := strings.TrimRight(w.before, " \"'`:#"); {
	case strings.Contains(firstLine(rest), "= ") && (rest[0] == ',' || endsIn(before, ",", ", $")) && tuple().MatchString(w.before+n.text+w.after(n.end)):
		w.at += strings.IndexByte(w.after(w.at), '=') + 1
		w.isAssigned, w.isDirect, w.brackets = true, false, []bool{true}
		w.end, w.isFirstWalk = min(w.end, w.at+len(firstLine(w.after(w.at)))), false
		return
	case strings.HasPrefix(rest, ","): // A name and its value are the first two of their list.
		isFirst := endsIn(before, "(", "[", "{", "(&") || isQuoted && strings.Contains(before, "(") && strings.Count(before[strings.LastIndexByte(before, '('):], ",")%2 == 0 || strings.HasSuffix(w.before, " :") || isUpperSnake(n.text)
		isSure = n.isFlag() || n.text == "Password" && isQuoted || isFirst && (n.isPassword || strings.ContainsAny(n.text, "_.-"))
		w.at, w.last = w.at+strings.IndexByte(w.after(w.at), ',')+1, ','
		w.isLeft = true
	case strings.HasPrefix(rest, "("):
		isSure = n.holds("set") || n.holds("with") || n.isPassword && !busyCall().MatchString(n.text)
	case isAny(n.text, "pass") && (rest == "" || rest[0] != '=' && rest[0] != ':'): // The verb.
		n.demand = opaque
	case strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "!="), strings.HasSuffix(w.before, `? "`), strings.HasSuffix(w.before, "? '"):
		isSure = n.isPassword && !endsIn(before, "?") // A parser compares tokens, and a condition chooses between two names.
	}
	if !isSure {
		n.demand = max(n.demand, unlikeWords)
	}
	if w.last == 0 {
		w.given()
	}
	n.isPlural = n.isPlural && (w.isAssigned || !w.isText)
}

// step takes one token, and says whether the statement goes on.
func (w *statement) step() bool {
	c := w.text[w.at]
	if w.at >= w.inner {
		w.at, w.inner, w.owns, w.isLeft, w.isAssigned, w.isText = w.at+1, len(w.text), false, true, false, w.style != code
		return true
	}
	switch rest := w.text[w.at:]; {
	case c == '\n':
		return w.nextLine()
	case c <= ' ':
		w.at++
	case w.text[w.at-1] <= ' ' && (strings.HasPrefix(rest, "# ") || strings.HasPrefix(rest, "//")):
		w.at += len(firstLine(w.text[w.at:w.end]))
	case (c == '<' || c == '@' || isQuote(c)) && !w.isLeft && (w.owns || c == '<') && heredoc().MatchString(w.after(w.at)):
		w.longString(w.at + len(firstLine(rest)) + 1)
		return false
	default:
		if v, isQuoted := w.quoted(w.at); isQuoted && v.next <= w.inner {
			return w.literal(v)
		} else if isNameByte(c) && c != '-' {
			return w.word()
		}
		return w.sign(c)
	}
	return true
}

func (w *statement) sign(c byte) bool {
	rest := w.text[w.at:]
	isInner := len(w.brackets) > 0
	switch w.at++; {
	case strings.HasPrefix(rest, "/>"), c == ';' && !isInner, c == '}' && !isInner:
		return false
	case strings.HasPrefix(rest, "|_|"): // A closure that gives a default.
		w.at += len("_|")
	case c == '(' || c == '[' || c == '{':
		w.open(c)
	case (c == ')' || c == ']' || c == '}') && isInner:
		w.owns, w.brackets = w.brackets[len(w.brackets)-1] && w.isAssigned, w.brackets[:len(w.brackets)-1]
	case c == ',' && isInner:
		w.owns = w.brackets[len(w.brackets)-1] && w.isAssigned
	case c == ',' || c == ')' || c == ']' || strings.HasPrefix(rest, "&&") && !w.isAssigned:
		w.owns, w.isAssigned, w.isLeft = false, false, true
	case strings.HasPrefix(rest, "||") || strings.HasPrefix(rest, "??") || strings.HasPrefix(rest, "?:"):
		w.at, w.owns = w.at+1, true
	case strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "!="):
		w.at += runLength(rest, func(c byte) bool { return c == '=' || c == '!' || c == ' ' }) - 1
		w.skipLiteral()
	case c == '=' && !isInner && !w.isLeft && w.label == "" && !w.isAssigned && (!w.isText || w.text[w.at-2] == ' '): // After a type.
		w.owns, w.isAssigned, w.isDirect = true, true, true
	case c == '>' && w.isInOwnTag():
		w.content()
	case c == '$' && strings.HasPrefix(rest, "$("):
		w.owns = false
	case strings.IndexByte("+.</%?|", c) >= 0:
		w.owns, w.isChoice = w.owns && w.isAssigned, w.isChoice || c == '?' && w.isAssigned
	}
	w.last = c
	return true
}

func (w *statement) open(bracket byte) {
	if bracket == '{' && (w.last == ')' || w.last == '>') { // A function's body, or a block that gives a default.
		w.owns, w.isAssigned = w.at-w.n.end <= len(`") {`) && len(w.brackets) == 0 && endsIn(w.before, `"`, "'", "(:"), false
	}
	w.brackets = append(w.brackets, w.owns)
}

func (w *statement) skipLiteral() {
	if v, isQuoted := w.quoted(w.at); isQuoted {
		w.at = v.next
	}
}

// word reads a field's name, a call's, or a keyword.
func (w *statement) word() bool {
	start := w.at
	w.at = w.runEnd(start, func(c byte) bool {
		return isNameByte(c) && (c != '-' || w.isText) || w.isText && (c == '.' || c == '@')
	})
	word, rest := w.text[start:w.at], w.after(w.at)
	isCall := strings.HasPrefix(rest, "(")
	switch {
	case isAny(word, "default", "or", "fallback"), word == "send" && w.style != code, word == "VALUE" && !w.isLeft, isAny(word, "else") && w.isAssigned,
		word == "to" && w.isDirect && !w.isText, word == "lazy" && !w.isLeft && !w.isText,
		w.last == '.' && (isAny(word, "value", "val", "text") || isCall && (word == "type" || roleOf(letters(word)) == method)):
		w.give()
		return true
	case w.n.isPlural && w.isDirect && w.last == '.' && isCall && isAny(word, "add", "append", "push"):
		w.owns, w.isAssigned = true, true
		return true
	case w.isKey(rest) || w.last == '<' && w.isText && strings.HasPrefix(rest, ">"):
		return w.key(word)
	case isCall && w.owns && !lookup().MatchString(word) && busyCall().MatchString(word):
		w.owns = false
	case isCall && w.isDirect && isCapital(word[0]) && !lookup().MatchString(word): // It only wraps the value.
		return true
	case isCall && w.owns && lookup().MatchString(word), strings.HasPrefix(rest, "[") && !w.isText:
		w.sign(rest[0])
		w.skipLiteral()
	}
	w.owns, w.isDirect, w.last = w.owns && w.isAssigned && !isAny(word, "if", "unless"), false, 'a'
	return true
}

// isKey says whether the word or string that rest follows names a field, an argument or an attribute.
func (w *statement) isKey(rest string) bool {
	next := strings.TrimLeft(rest, " \t")
	if next == "" || w.isChoice && next[0] == ':' || strings.HasPrefix(next, "::") || strings.HasPrefix(next, "==") || next[0] != ':' && next[0] != '=' {
		return false
	}
	return w.last != 0 && strings.IndexByte(",({[-\n", w.last) >= 0 || len(next) == len(rest) && w.last != ':' && (w.last != 0 || !w.isAssigned)
}

// key decides whose the value of a field is.
func (w *statement) key(word string) bool {
	switch isBelow := len(w.brackets) > 0 && w.brackets[len(w.brackets)-1] || !w.isLeft && w.isText; {
	case w.label != "" && endsIn(word, w.label):
		return false
	case (w.label != "" || isBelow || isAny(word, "with", "defaultValue")) && (roleOf(letters(word)) == field || endsIn(word, "-value") || word == "text" && w.last == '(' || w.last == '<' && word == "string"):
		w.give()
	case w.n.isPlural && isBelow && !isAny(word, "type", "description"):
		if w.n.exact = false; w.style == settings && roleOf(word) != about {
			w.n.demand = anyLiteral
		}
		w.give()
	default:
		w.owns, w.isDirect, w.last = false, false, 'a'
		w.at += len(operator().FindString(w.after(w.at)))
	}
	return true
}

// give hands the name the value that follows a word such as default.
func (w *statement) give() {
	w.owns, w.isDirect, w.isAssigned, w.last = true, true, false, 0
	w.given()
}

func (w *statement) literal(v value) bool {
	if w.at = v.next; (w.last != 0 || !w.isDirect) && w.isKey(w.after(v.next)) {
		if w.n.isPlural && w.n.demand == anyLiteral && endsIn(w.n.text, "keys", "tokens") && len(w.brackets) == 1 { // A map from each secret to its owner.
			each := name{text: w.n.text, demand: unlikeWords}
			if isMember().MatchString(w.after(v.next)) {
				each.demand = oneWord
			}
			w.judge(each, v, false)
		}
		return w.key(v.text)
	}
	n := w.n
	if !w.isDirect && n.mayBeLexers() && isPlainText(v.text) && w.last != '(' ||
		n.isPlural && !n.isPassword && (!w.isAssigned || isCommonplace(v.text)) {
		n.demand = max(n.demand, unlikeWords)
	}
	if w.text[v.start-1] == '`' && !w.isLeft { // A Go field's tag.
		if found := tagDefault().FindStringSubmatchIndex(v.text); found != nil {
			w.judge(n, w.between(v.start+found[2], v.start+found[3]), false)
		}
	}
	isExplicit := w.isDirect && w.isAssigned
	if w.owns && (isExplicit || w.mayBeValue(v)) && w.take(n, v, isExplicit || w.isAssigned && w.last == '(') {
		w.n.exact = false // One signal is enough.
	}
	w.owns, w.isDirect, w.last = w.owns && w.isAssigned && !n.isFlag(), false, '"'
	return true
}

// mayBeValue rules out, of the literals that no operator gives to the name, what is a message, an option, a constant or a tag.
func (w *statement) mayBeValue(v value) bool {
	isPhrase := w.isDirect && w.n.isPassword && w.last != ',' && !strings.ContainsAny(v.text, ":%{")
	isConstant := (isUpperSnake(v.text) || w.isLeft && strings.ToUpper(v.text) == v.text) && isPlainText(v.text)
	isTag := w.text[v.start-1] == '`' && !w.isAssigned && w.last != '(' && w.style == code
	return !isTag && (isPhrase || !isSentence(v.text)) && (w.isDirect || !isCommonplace(v.text)) && !isOption(v.text) && !isConstant
}

// take masks a value, and lets the walk go on from there unless an earlier walk has been so far.
func (w *statement) take(n name, v value, isExplicit bool) bool {
	if w.isFirstWalk {
		w.end, w.walked = min(len(w.text), max(v.end, v.next)+statementBytes), v.end
	}
	return w.judge(n, v, isExplicit)
}

// nextLine says whether the statement goes on below, and reads a line that is nothing but a value.
func (w *statement) nextLine() bool {
	rest := w.text[w.at:w.end]
	text := strings.TrimLeft(rest, " \t\r\n")
	if text == "" || w.style == code && w.isText {
		return false
	}
	start := w.end - len(text)
	line := firstLine(w.text[start-len(w.lead(start)) : w.end])
	isAwaited := w.owns && w.isDirect && (w.isAssigned || w.style != code && w.n.isFlag() || w.last == ',' || strings.ToUpper(w.n.text) == w.n.text && !w.isText)
	depth, own := indent(line), indent(w.before)
	isBelow := w.style != code && depth > own && (w.isAssigned || !w.isDirect || w.label != "")
	isBeside := w.style == code && depth >= own || depth == own && !strings.HasPrefix(text, "- ")
	if !isAwaited && len(w.brackets) == 0 && !isBelow && !w.carriesOn(text, isBeside) {
		return false
	}
	if w.at, w.last = start, '\n'; w.style != code && len(w.brackets) == 0 && (w.isAssigned || w.n.isFlag() || w.isDirect && w.label != "") {
		w.wholeLine(depth > own)
	}
	return true
}

var continuation = lazy.Regexp(`^(?:[.?:+|]|(?:default|send)\b)`)

// carriesOn says whether a line belongs to the one above.
func (w *statement) carriesOn(text string, isBeside bool) bool {
	if w.label != "" {
		return isBeside
	}
	isArgument := w.last == ',' && isBeside && isQuote(w.text[w.n.end]) && (w.n.isFlag() || strings.Contains(w.before, "("))
	return isArgument || strings.IndexByte(`=+\?|`, w.last) >= 0 || w.last == ':' && w.isAssigned || continuation().MatchString(text)
}

// longString masks the lines of a here-document, or of a string of several lines, as long as they are single words.
func (w *statement) longString(at int) {
	for at < len(w.text) {
		line, next := w.line(at)
		text := strings.TrimLeft(line, " \t")
		if text = strings.TrimRight(text, "\"'`;,)"); len(text) < 6 || strings.ContainsAny(text, " \t") {
			return
		}
		start := at + indent(line)
		w.judge(w.n, value{text: text, start: start, end: start + len(text)}, true)
		at, w.n.exact, w.namesEnd = next, false, next
	}
}
