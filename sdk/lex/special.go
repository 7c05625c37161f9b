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
	if l.RegexHole != "" {
		return l.filledRegex(start)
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

// filledRegex has holes, and may span lines where nothing but a value can stand. It is no Literal.
func (l *lexer) filledRegex(start int) int {
	q := Quote{Opening: "/", Closing: "/", Hole: l.RegexHole, Sigils: l.Quotes[0].Sigils}
	if previous, _ := l.previous(start); strings.IndexByte("(,=[~{", previous) >= 0 {
		q.Reach = RarelyManyLines
	} else if rest := l.text[start+1:]; !strings.HasPrefix(rest[max(strings.IndexAny(rest, "/\n"), 0):], "/") { // It divides, as in n /2.
		return start + 1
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
	if l.text[i] == '`' && (strings.HasSuffix(l.text[:i], "def ") || l.code[i-1] == '.') { // A method's name.
		return true
	}
	if l.code[i-1] == ':' { // The symbol in reduce(:/).
		return l.text[i] == '/' && i > 1 && strings.IndexByte("([& ", l.text[i-2]) >= 0 && strings.IndexAny(l.text[i:min(i+2, len(l.text))], ",;)]} \r\n") == 1
	}
	return l.code[i-1] == '$' || l.code[i-1] == '?' && WordLength(l.text[i+1:]) == 0 && l.expectsValue(i-1)
}

// percentLiteral reads %w[...], %q(...), %(...) and the like.
func (l *lexer) percentLiteral(start int) int {
	kind := l.text[start+1:][:WordLength(l.text[start+1:])]
	at := start + 1 + len(kind)
	if !l.PercentLiterals || len(kind) > 1 || strings.Trim(kind, "qQwWiIrsx") != "" || at == len(l.text) ||
		strings.IndexByte("([{<|!/\"'`#~^@", l.text[at]) < 0 || (kind == "" || l.text[at] == '^' || l.text[at] == '#') && !l.expectsValue(start) ||
		kind == "" && strings.IndexByte("#@", l.text[at]) >= 0 {
		return start + 1
	}
	q := Quote{Opening: l.text[at : at+1], Closing: string(closingOf(l.text[at])), Reach: ManyLines}
	if !strings.ContainsAny(kind, "qwis") {
		q.Hole, q.Sigils = "#{", l.Quotes[0].Sigils
	}
	return l.literal(start, at+1, len(l.text), q)
}

// expectsValue says whether a value may start at i, so that a / or % there is no operator.
func (l *lexer) expectsValue(i int) bool {
	previous, word := l.previous(i)
	// An operator has a space on both sides or on neither, unlike Ruby's split /,/.
	leans := i > 0 && isSpace(l.text[i-1]) && i+1 < len(l.text) && !isSpace(l.text[i+1]) && l.text[i+1] != '=' && l.text[i+1] != '>'
	if word != "" {
		return leans && l.PercentLiterals && mayTakeArguments(word) || slices.Contains([]string{"return", "await", "case", "when", "if", "unless", "else", "yield", "default", "of", "in", "typeof"}, word)
	}
	if previous == ')' && !l.PercentLiterals && l.followsCondition(i) {
		return true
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

// followsCondition says whether the brackets that close before i are those of an if or a loop. It looks back only so far.
func (l *lexer) followsCondition(i int) bool {
	const farthest = 500
	for at, depth := i-1, 0; at >= max(i-farthest, 0); at-- {
		switch l.code[at] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				_, word := l.previous(at)
				return word == "if" || word == "while" || word == "for" || word == "await" && strings.HasSuffix(l.text[:at], "for await ")
			}
		}
	}
	return false
}

// mayTakeArguments tells what can be a call of a Ruby method from a number and from a variable with a sigil.
func mayTakeArguments(word string) bool {
	return word != "def" && strings.IndexByte("@$0123456789", strings.TrimPrefix(word, ".")[0]) < 0
}

// endsValue tells TypeScript's a! from a negation, also in minified code.
func endsValue(text string) bool {
	word := LastWord(text)
	return word != "" && word != "return" || strings.HasSuffix(text, "]") || strings.HasSuffix(text, "()")
}
