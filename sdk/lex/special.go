package lex

import (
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

// rubyRegex has holes, and may span lines where nothing but a value can stand. It is no Literal.
func (l *lexer) rubyRegex(start int) int {
	q := Quote{Opening: "/", Closing: "/", Hole: "#{"}
	if previous, _ := l.previous(start); strings.IndexByte("(,=[~{", previous) >= 0 {
		q.Reach = RarelyManyLines
	}
	defer func(before []Literal) { l.literals = before }(l.literals)
	return l.literal(start, start+1, len(l.text), q)
}

// isCharacter says whether the mark at i belongs to a character such as ?", or to Ruby's $' or :/, and so opens nothing.
func (l *lexer) isCharacter(i int) bool {
	if !l.PercentLiterals && !l.QuestionMarks || i == 0 || strings.IndexByte("\"'`#/", l.text[i]) < 0 {
		return false
	}
	if l.QuestionMarks {
		return l.code[i-1] == '?' && (i == 1 || !IsWordByte(l.text[i-2]))
	}
	if l.code[i-1] == ':' { // The symbol in reduce(:/).
		return l.text[i] == '/' && i > 1 && strings.IndexByte("([& ", l.text[i-2]) >= 0 && strings.IndexAny(l.text[i:min(i+2, len(l.text))], ",)]} \r\n") == 1
	}
	return l.code[i-1] == '$' || l.code[i-1] == '?' && WordLength(l.text[i+1:]) == 0 && l.expectsValue(i-1)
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
		return leans && l.PercentLiterals && word != "def" || slices.Contains([]string{"return", "await", "case", "when", "if", "unless", "else", "yield", "default", "of", "in", "typeof"}, word)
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

// scriptBlock reads the block that the bar at start opens, whose strings may span lines but end with it.
func (l *lexer) scriptBlock(start int) int {
	lead := strings.TrimRight(l.text[:start], " ")
	key := len(lead) - len("run:")
	if strings.HasSuffix(lead, " -") {
		key = len(lead) - 1
	} else if !strings.HasSuffix(lead, "run:") {
		return start + 1
	}
	line := len(strings.TrimRight(lead[:key], " -"))
	if l.Scripts == nil || line > 0 && lead[line-1] != '\n' {
		return start + 1
	}
	end := l.lineEnd(start)
	for end < len(l.text) {
		next := l.text[end+1 : l.lineEnd(end+1)]
		if rest := strings.TrimLeft(next, " \r"); rest != "" && len(next)-len(rest) <= key-line {
			break
		}
		end += 1 + len(next)
	}
	inner := lexer{Syntax: l.Scripts, text: l.text, code: l.code, opens: l.Scripts.openers(), literals: l.literals, inHole: l.inHole}
	inner.codeUntil(start+1, end)
	l.literals = inner.literals
	for i := l.lineEnd(start); i < end; i = l.lineEnd(i) { // The indentation is YAML's, and no string's.
		for i++; i < end && l.text[i] == ' '; i++ {
			l.code[i] = ' '
		}
	}
	return end
}

type heredoc struct {
	name  string
	quote Quote
}

// heredocOpening reads <<NAME, <<~NAME or <<-'NAME', and leaves the body for the next line.
func (l *lexer) heredocOpening(start int) int {
	marker, found := strings.CutPrefix(l.text[start:], l.Heredoc)
	if l.Heredoc == "" || !found || start > 0 && l.text[start-1] == '<' || l.SpacedComments && l.inArithmetic(start) {
		return start + 1
	}
	name := strings.TrimLeft(marker, "-~")
	if !l.PercentLiterals { // The shell allows a space here, where Ruby would append.
		name = strings.TrimLeft(name, " ")
	}
	doc := heredoc{quote: Quote{Hole: l.Quotes[0].Hole, BareHoles: l.Quotes[0].BareHoles, Reach: ManyLines}}
	if strings.HasPrefix(name, "'") || l.SpacedComments && strings.TrimLeft(name, `"\`) != name {
		doc.quote = Quote{Reach: ManyLines}
	}
	isPlain := len(name) == len(marker) || marker[0] == ' '
	name = strings.TrimPrefix(name, `\`)
	quoted := strings.TrimLeft(name, "'\"`")
	doc.name = quoted[:WordLength(quoted)]
	// In Ruby, or with the start of the file out of view, a bare name must be in capitals to be no shift: 1<<n.
	mayShift := l.PercentLiterals || l.fragment
	if doc.name == "" || isPlain && quoted == name && (doc.name[0] < 'A' || doc.name[0] > 'Z' && mayShift) {
		return start + 1
	}
	l.pending = append(l.pending, doc)
	return min(len(l.text)-len(quoted)+len(doc.name)+len(name)-len(quoted), len(l.text))
}

// inArithmetic says whether the shell's (( stands open shortly before i.
func (l *lexer) inArithmetic(i int) bool {
	before := string(l.code[max(i-120, 0):i])
	return strings.LastIndex(before, "((") > max(strings.LastIndex(before, "))"), strings.LastIndexByte(before, '\n'))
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
