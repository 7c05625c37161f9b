package lex

import (
	"bytes"
	"slices"
	"strings"
)

// regex reads /.../ where it is no division. In JavaScript a class, such as [/], may hold a slash.
func (l *lexer) regex(start int) int {
	if !l.Regexes || start < l.divides || !l.expectsValue(start) {
		return start + 1
	}
	if l.PercentLiterals {
		return l.rubyRegex(start)
	}
	i, inClass := start+1, false
	for ; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.fill(start+1, i, Filler)
			return i + 1
		}
	}
	l.divides = i
	return start + 1
}

// rubyRegex has holes, and is taken to span lines where its slash stands alone at the end of one. It is no Literal.
func (l *lexer) rubyRegex(start int) int {
	q := Quote{Opening: "/", Closing: "/", Hole: "#{"}
	if rest := strings.TrimPrefix(l.text[start+1:], "\r"); strings.HasPrefix(rest, "\n") && !strings.HasSuffix(l.text[:start], ":") {
		q.Reach = RarelyManyLines
	}
	defer func(before []Literal) { l.literals = before }(l.literals)
	return l.literal(start, start+1, len(l.text), q)
}

// isCharacter says whether the mark at i belongs to one of Ruby's $' and ?", and so opens nothing.
func (l *lexer) isCharacter(i int) bool {
	if !l.PercentLiterals || i == 0 || strings.IndexByte("\"'`#/", l.text[i]) < 0 {
		return false
	}
	return l.code[i-1] == '$' || l.code[i-1] == '?' && WordLength(l.text[i+1:]) == 0 && l.expectsValue(i-1)
}

// isPath says whether the comment mark at i is rather part of an element's text, as in src/* or http://host.
func (l *lexer) isPath(i int) bool {
	before, after := l.text[:i], l.text[i+2:]
	if l.text[i+1] == '/' {
		return l.isInsideElement(i) || strings.HasSuffix(before, ":") && slices.Contains([]string{"http", "https", "ws", "wss", "ftp", "file"}, LastWord(before[:i-1]))
	}
	// A real comment that touches a word is short, and ends before the next closing tag or line.
	after, _, _ = strings.Cut(after[:min(len(after), 200)], "\n")
	after, _, inElement := strings.Cut(after, "</")
	return (LastWord(before) != "" || inElement && strings.HasSuffix(before, ">")) && !strings.Contains(after, "*/")
}

// isInsideElement says whether only words part i from an opening tag that closes later on its line.
func (l *lexer) isInsideElement(i int) bool {
	before, after := l.text[max(i-200, 0):i], l.text[i:min(i+200, len(l.text))]
	after, _, _ = strings.Cut(after, "\n")
	tag, text, isClosed := strings.Cut(before[strings.LastIndexAny(before, "<\n")+1:], ">")
	name := tag[:WordLength(tag)]
	return isClosed && name != "" && name != "script" && !strings.HasSuffix(tag, "/") && !strings.ContainsAny(text, "{(=;'\"`") && strings.Contains(after, "</"+name+">")
}

// isLoneTick says whether the backtick at i is part of an element's text: no value may start there, and a closing tag comes before any other.
func (l *lexer) isLoneTick(i int) bool {
	line, _, _ := strings.Cut(l.text[i+1:min(i+200, len(l.text))], "\n")
	previous, word := l.previous(i)
	isProse := word != "" && isSpace(l.text[i-1]) && !slices.Contains([]string{"await", "throw"}, word)
	return (isProse || previous == '>') && !l.expectsValue(i) && strings.Contains(line, "</") && !strings.Contains(line, "`")
}

// percentLiteral reads %w[...], %q(...), %(...) and the like.
func (l *lexer) percentLiteral(start int) int {
	kind := l.text[start+1:][:WordLength(l.text[start+1:])]
	at := start + 1 + len(kind)
	if !l.PercentLiterals || len(kind) > 1 || strings.Trim(kind, "qQwWiIrsx") != "" || at == len(l.text) ||
		strings.IndexByte("([{<|!/", l.text[at]) < 0 || kind == "" && !l.expectsValue(start) {
		return start + 1
	}
	q := Quote{Opening: l.text[at : at+1], Closing: string(closingOf(l.text[at])), Reach: ManyLines}
	if !strings.ContainsAny(kind, "qwis") {
		q.Hole = "#{"
	}
	return l.literal(start, at+1, len(l.text), q)
}

// expectsValue says whether a value may start at i, so that a / or % there is no operator.
func (l *lexer) expectsValue(i int) bool {
	previous, word := l.previous(i)
	// An operator has a space on both sides or on neither, unlike Ruby's split /,/ and JavaScript's if (a) /^b/.test(c).
	leans := i > 0 && isSpace(l.text[i-1]) && i+1 < len(l.text) && !isSpace(l.text[i+1]) && l.text[i+1] != '=' && l.text[i+1] != '>'
	if word != "" {
		return leans && l.PercentLiterals || slices.Contains([]string{"return", "case", "when", "if", "unless", "else", "yield", "default"}, word)
	}
	if previous == ')' || previous == '}' {
		return leans && !l.PercentLiterals && !IsWordByte(l.text[i+1]) && l.text[i+1] != '('
	}
	before := strings.TrimSuffix(l.text[:i], " ")
	if operand, asserted := strings.CutSuffix(before, "!"); strings.HasSuffix(before, "++") || asserted && !l.PercentLiterals && endsValue(operand) {
		return false
	}
	return previous == 0 || strings.HasSuffix(before, "=>") || strings.HasSuffix(before, "...") || strings.IndexByte("=(,:[{;!&|?+~", previous) >= 0
}

// endsValue tells TypeScript's a! from a negation, also in minified code.
func endsValue(text string) bool {
	word := LastWord(text)
	return word != "" && word != "return" || strings.HasSuffix(text, "]") || strings.HasSuffix(text, "()")
}

type heredoc struct {
	name  string
	quote Quote
}

// heredocOpening reads <<NAME, <<~NAME or <<-'NAME', and leaves the body for the next line.
func (l *lexer) heredocOpening(start int) int {
	marker, found := strings.CutPrefix(l.text[start:], l.Heredoc)
	if l.Heredoc == "" || !found || start > 0 && l.text[start-1] == '<' {
		return start + 1
	}
	name := strings.TrimLeft(marker, "-~")
	if !l.PercentLiterals { // The shell allows a space here, where Ruby would append.
		name = strings.TrimLeft(name, " ")
	}
	doc := heredoc{quote: Quote{Hole: l.Quotes[0].Hole, BareHoles: l.Quotes[0].BareHoles, Reach: ManyLines}}
	if strings.HasPrefix(name, "'") {
		doc.quote = Quote{Reach: ManyLines}
	}
	isPlain := len(name) == len(marker) || marker[0] == ' '
	quoted := strings.TrimLeft(name, `'"`)
	doc.name = quoted[:WordLength(quoted)]
	// Without a dash or quotes, only a name in capitals is surely no shift: 1<<n.
	if doc.name == "" || isPlain && quoted == name && (doc.name[0] < 'A' || doc.name[0] > 'Z') {
		return start + 1
	}
	l.pending = append(l.pending, doc)
	return min(len(l.text)-len(quoted)+len(doc.name)+len(name)-len(quoted), len(l.text))
}

func (l *lexer) heredocBodies(i int) int {
	pending := l.pending
	l.pending = nil
	for _, doc := range pending {
		end := i
		for end < len(l.text) && !l.endsHeredoc(l.text[end:l.lineEnd(end)], doc.name) {
			end = min(l.lineEnd(end)+1, len(l.text))
		}
		end = l.literal(i, i, end, doc.quote)
		i = min(l.find(end, doc.name)+len(doc.name), len(l.text))
		l.fill(end, i, Filler)
	}
	return i
}

func (l *lexer) endsHeredoc(line, name string) bool {
	rest, found := strings.CutPrefix(strings.Trim(line, " \t\r"), name)
	return found && (rest == "" || l.Tags && !IsNameByte(rest[0]))
}

// elementText blanks the text that a closing JSX tag at i ends, which only now turns out not to be code.
func (l *lexer) elementText(i int) {
	if !l.Markup || !strings.HasPrefix(l.text[i:], "</") || strings.HasPrefix(l.text[i:], "</script") {
		return
	}
	for start := bytes.LastIndexAny(l.code[:i], "<>}") + 1; start < i; start++ {
		if !isSpace(l.code[start]) {
			l.code[start] = Filler
		}
	}
}

// attribute returns the name and the value of the attribute whose double quote opens at i, if any does.
func (l *lexer) attribute(i int) (name, value string) {
	before, assigned := strings.CutSuffix(l.text[max(i-100, 0):i], "=")
	if !assigned || l.text[i] != '"' {
		return "", ""
	}
	return before[strings.LastIndexAny(before, " \t\n")+1:], l.text[i+1 : l.find(i+1, `"`)]
}

// boundsCode says whether the quote at i opens or closes code, and so starts no string.
func (l *lexer) boundsCode(i int) bool {
	quote := l.text[i : i+1]
	if !l.Markup || quote != `"` && quote != "'" {
		return false
	}
	if i+1 == l.quotedCodeEnd {
		return true
	}
	end := l.find(i+1, quote)
	if !l.opensDirective(i) && !l.quotesExpression(i, end) {
		return false
	}
	l.quotedCodeEnd = end + 1
	return true
}

func (l *lexer) opensDirective(i int) bool {
	if !l.Directives {
		return false
	}
	name, _ := l.attribute(i)
	return strings.IndexAny(name, "@:#") == 0 || strings.HasPrefix(name, "v-")
}

// quotesExpression says whether the quotes at start and end stand in an element's text, as in <p>No "{name}" here</p>.
// They do where only prose parts them from the tag before, or from a closing tag.
func (l *lexer) quotesExpression(start, end int) bool {
	const noProse = "<>=;([\"'`"
	body := l.text[start:end]
	if opened := strings.Count(body, "{"); opened == 0 || !l.Regexes || opened != strings.Count(body, "}") || end == len(l.text) || strings.Contains(body, "\n") {
		return false
	}
	before := l.code[:bytes.LastIndexAny(l.code[:start], noProse+"{)")+1]
	after := l.text[end+1:]
	followsTag := bytes.HasSuffix(before, []byte(">")) && !bytes.HasSuffix(before, []byte("=>"))
	return l.mayQuote(start) && (followsTag || strings.HasPrefix(after[max(strings.IndexAny(after, noProse), 0):], "</"))
}

// isFilledAttribute asks for paired braces, so that a script's a="{" opens no hole.
func (l *lexer) isFilledAttribute(i int) bool {
	if !l.FilledAttributes {
		return false
	}
	name, value := l.attribute(i)
	return name != "" && strings.Count(value, "{") == strings.Count(value, "}")
}
