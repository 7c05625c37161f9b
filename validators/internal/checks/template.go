package checks

import (
	"sort"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// A template is a string that the program puts together, by interpolation, by joining or with a format.
type template struct {
	// text is its fixed part, with a ? for each value.
	text   string
	values []value
}

// A value is an expression that goes into a template.
type value struct {
	lex.Range
	expression string
	// lead is the template's text up to the value.
	lead string
	// offset is where in the source it is put in.
	offset int
}

func (s *site) put(t *template, expression lex.Range, offset int) {
	t.values = append(t.values, value{expression, strings.TrimSpace(s.text(expression)), t.text, offset})
	t.text += "?"
}

// plus is the operator that joins strings.
func (s *site) plus() string {
	if s.language == php {
		return "."
	}
	return "+"
}

// literalAt is the index of the string that holds the offset, or else of the next one.
func (s *site) literalAt(offset int) int {
	return sort.Search(len(s.Literals), func(i int) bool { return s.Literals[i].End > offset })
}

// templateIn is the first string that is put together inside an expression.
func (s *site) templateIn(expression lex.Range) template {
	first := s.literalAt(expression.Start)
	if first == len(s.Literals) || s.Literals[first].Start >= expression.End {
		return template{}
	}
	var t template
	if lead, joined := strings.CutSuffix(strings.TrimSpace(s.Code[expression.Start:max(expression.Start, s.Literals[first].Start)]), s.plus()); joined {
		s.put(&t, lex.Range{Start: expression.Start, End: expression.Start + len(lead)}, expression.Start)
	}
	return s.extend(t, first)
}

// templateAround is the string that the trigger stands in, with those joined to it.
func (s *site) templateAround() template {
	first := s.literalAt(s.start)
	if first == len(s.Literals) || s.Literals[first].Start > s.start {
		return template{}
	}
	for first > 0 && s.Literals[first-1].Start > s.start-nearBytes && s.continues(first-1) {
		first--
	}
	return s.extend(template{}, first)
}

// cMacros stand beside a string of C for more of its text.
const cMacros = `(\s*\b[A-Z_]\w+(\([^()"]*\))?)+`

// afterMacros is the offset that follows the macros, if any, beside the string that ends at an offset.
func (s *site) afterMacros(end int) int {
	if s.language != cFamily {
		return end
	}
	return end + len(compiled(`^`+cMacros).FindString(s.codeFrom(end)))
}

// addMacros adds those after a string. One that is a verb, or ends one as PRId64 does, takes a number.
func (s *site) addMacros(t *template, literal lex.Literal, format *[]lex.Range) {
	macros := strings.TrimSpace(s.Code[literal.End:s.afterMacros(literal.End)])
	if macros != "" && len(*format) > 0 && (contains(macros, "FMT", "FORMAT") || matches(`[^%]%[-+#.\d]*"$`, s.Text[max(literal.Start, literal.End-nearBytes):literal.End])) {
		s.putFormatted(t, 'd', format, literal.End)
	} else {
		t.text += macros
	}
}

// joins says whether a string is joined straight to the next one, by + or by standing beside it.
func (s *site) joins(i int) bool {
	if i+1 == len(s.Literals) || s.Literals[i+1].Start-s.Literals[i].End > nearBytes {
		return false
	}
	gap := s.Code[min(s.afterMacros(s.Literals[i].End), s.Literals[i+1].Start):s.Literals[i+1].Start]
	return s.afterJoin(s.Literals[i].End) == s.Literals[i+1].Start ||
		strings.Trim(gap, " \t\n\\fr"+s.plus()) == "" && (s.language&(python|cFamily) != 0 || strings.ContainsAny(gap, s.plus()+`\`))
}

// extend adds a string to the template, and whatever is joined to it.
func (s *site) extend(t template, first int) template {
	last := first
	for last < len(s.Literals) && s.continues(last) {
		last++
	}
	last = min(last, len(s.Literals)-1)
	format := s.formatArguments(s.Literals[first], s.Literals[last])
	for i := first; i <= last; i++ {
		s.addLiteral(&t, s.Literals[i], &format)
		s.addMacros(&t, s.Literals[i], &format)
		if operand := s.linkAfter(i).operand; operand.End > operand.Start {
			s.put(&t, operand, s.Literals[i].End-1)
		}
	}
	return t
}

// afterJoin is the offset of what is joined to the text that ends at an offset, or else -1.
// C, C++ and PHP also join with <<, append and strcat, and in the next statement.
func (s *site) afterJoin(end int) int {
	end = s.afterMacros(end)
	rest := s.codeFrom(end)
	if s.language&(cFamily|php) != 0 {
		join := compiled(`^s?[)}]?\s*(?:<<|\+|\.append\(|;\s*(?:str[nl]?cat\(([\w.>-]+),|([$\w.>-]+?)\s*(?:[.+]=|<<|\.append\()))`).FindStringSubmatch(rest)
		if join != nil && strings.Contains(s.Code[max(end-nearBytes, 0):end], join[1]+join[2]) {
			return s.skipSpace(end + len(join[0]))
		}
	}
	if plus := s.skipSpace(end); strings.HasPrefix(s.Code[plus:], s.plus()) {
		return s.skipSpace(plus + 1)
	}
	return -1
}

// A link is what follows a string: the expression, other than a string, that is joined to it, and whether the next string is joined too.
type link struct {
	operand   lex.Range
	continues bool
}

// linkAfter is kept for each string, since all the triggers near it ask.
func (s *site) linkAfter(i int) link {
	l, known := s.links[i]
	if known {
		return l
	}
	start, stops := s.afterJoin(s.Literals[i].End), s.plus()+",;\n"+map[languages]string{cFamily: "<?:", php: "?:"}[s.language]
	if l.continues = s.joins(i); start >= 0 && !l.continues {
		l.operand = lex.Range{Start: start, End: s.operandEnd(start, stops)}
		for hasPrefix(s.Code[l.operand.End:], "::", "?->") && l.operand.End < s.start+farBytes {
			l.operand.End = s.operandEnd(l.operand.End+2, stops)
		}
		l.continues = i+1 < len(s.Literals) && s.afterJoin(l.operand.End) == s.Literals[i+1].Start
	}
	s.links[i] = l
	return l
}

// continues says whether the next string belongs to the same template as the one with index i.
func (s *site) continues(i int) bool {
	return s.Literals[i].End <= s.start+nearBytes && s.linkAfter(i).continues
}

// formatArguments are the expressions that fill a format string: those of Sprintf(...), % or .format(...).
func (s *site) formatArguments(first, last lex.Literal) []lex.Range {
	lead := strings.TrimRight(s.Code[max(first.Start-nearBytes, 0):first.Start], " \t\n")
	last.End = s.afterMacros(last.End)
	rest := strings.TrimLeft(s.codeFrom(last.End), " \t\n)")
	at := last.End + len(s.codeFrom(last.End)) - len(rest)
	switch {
	case hasPrefix(rest, ",") && (hasSuffix(lead, "printf(", "format(") || s.language == cFamily && matches(`printf\w*\(([^;"]*,)?(`+cMacros+`)?$`, lead)):
		at++
	case hasPrefix(rest, ".format(", ".formatted(", "% (", "% ["):
		at += strings.IndexAny(rest, "([") + 1
	case hasPrefix(rest, "%") && s.language&(python|ruby) != 0:
		return []lex.Range{{Start: at + 1, End: s.operandEnd(at+1, ",\n")}}
	default:
		return nil
	}
	var arguments []lex.Range
	for at < min(s.start+farBytes, len(s.Code)) {
		end := s.operandEnd(at, ",")
		arguments = append(arguments, lex.Range{Start: at, End: end})
		if !strings.HasPrefix(s.Code[end:], ",") {
			break
		}
		at = end + 1
	}
	return arguments
}

// addLiteral adds the part of a string that is near the trigger.
func (s *site) addLiteral(t *template, literal lex.Literal, format *[]lex.Range) {
	at, end := max(literal.Body.Start, s.start-nearBytes), min(literal.Body.End, s.start+nearBytes)
	nearest := sort.Search(len(literal.Holes), func(i int) bool { return literal.Holes[i].Start >= at })
	for _, hole := range literal.Holes[nearest:] {
		if hole.End > end {
			break
		}
		t.text += s.Text[at:hole.Start]
		s.put(t, hole, hole.Start)
		at = hole.End
	}
	for len(*format) > 0 && at < end {
		verb := compiled(`%(\(\w+\)|\[\d\]|\d\$)?[-+#.*\d]*(ls|[a-zQ%])|\{\w*\}`).FindStringIndex(s.Text[at:end])
		if verb == nil {
			break
		}
		t.text += s.Text[at : at+verb[0]]
		letter := s.Text[at+verb[1]-1]
		if letter == 'q' && s.language == cFamily && !isBare(t.text) { // SQLite's escapes the value, which is then as safe as a number.
			letter = 'd'
		}
		from := format
		if place := s.Text[at+verb[0]+1:]; verb[1]-verb[0] > 3 && place[1] == '$' { // %2$s
			from = new((*format)[min(max(int(place[0]-'1'), 0), len(*format)-1):])
		}
		if strings.Contains(s.Text[at+verb[0]:at+verb[1]], "*") && len(*format) > 1 { // The width is an argument too.
			*format = (*format)[1:]
		}
		s.putFormatted(t, letter, from, at+verb[0])
		at += verb[1]
	}
	t.text += s.Text[min(at, end):end]
}

// putFormatted fills a verb with the next argument. The last one serves all later verbs, as a mapping does.
func (s *site) putFormatted(t *template, verb byte, format *[]lex.Range, offset int) {
	switch verb {
	case '%':
		t.text += "%"
		return
	case 's', 'v', 'q', 'r', '}':
		s.put(t, (*format)[0], offset)
	default: // A number.
		t.text += "0"
	}
	if len(*format) > 1 {
		*format = (*format)[1:]
	}
}
