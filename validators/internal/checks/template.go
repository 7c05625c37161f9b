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
	expression string
	// lead is the template's text up to the value.
	lead string
	// offset is where in the source it is put in.
	offset int
}

func (t *template) put(expression string, offset int) {
	t.values = append(t.values, value{strings.TrimSpace(expression), t.text, offset})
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
		t.put(lead, expression.Start)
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
func (s *site) addMacros(t *template, literal lex.Literal, format *[]string) {
	macros := strings.TrimSpace(s.Code[literal.End:s.afterMacros(literal.End)])
	if macros != "" && len(*format) > 0 && (contains(macros, "FMT", "FORMAT") || matches(`[^%]%[-+#.\d]*"$`, s.Text[max(literal.Start, literal.End-nearBytes):literal.End])) {
		t.putFormatted('d', format, literal.End)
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
		if operand := s.operandAfter(i); operand.End > operand.Start {
			t.put(s.text(operand), s.Literals[i].End-1)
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

// operandAfter is the expression, other than a string, that is joined to the string with index i.
func (s *site) operandAfter(i int) lex.Range {
	start, stops := s.afterJoin(s.Literals[i].End), s.plus()+",;\n"
	if start < 0 || s.joins(i) {
		return lex.Range{}
	} else if s.language == cFamily {
		stops += "<"
	}
	return lex.Range{Start: start, End: s.operandEnd(start, stops)}
}

// continues says whether the next string belongs to the same template as the one with index i.
func (s *site) continues(i int) bool {
	if s.Literals[i].End > s.start+nearBytes || i+1 == len(s.Literals) {
		return false
	}
	operand := s.operandAfter(i)
	return s.joins(i) || operand.End > 0 && s.afterJoin(operand.End) == s.Literals[i+1].Start
}

// formatArguments are the expressions that fill a format string: those of Sprintf(...), % or .format(...).
func (s *site) formatArguments(first, last lex.Literal) []string {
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
		return []string{s.Text[at+1 : s.operandEnd(at+1, ",\n")]}
	default:
		return nil
	}
	var arguments []string
	for at < min(s.start+farBytes, len(s.Code)) {
		end := s.operandEnd(at, ",")
		arguments = append(arguments, s.Text[at:end])
		if !strings.HasPrefix(s.Code[end:], ",") {
			break
		}
		at = end + 1
	}
	return arguments
}

// addLiteral adds the part of a string that is near the trigger.
func (s *site) addLiteral(t *template, literal lex.Literal, format *[]string) {
	at, end := max(literal.Body.Start, s.start-nearBytes), min(literal.Body.End, s.start+nearBytes)
	nearest := sort.Search(len(literal.Holes), func(i int) bool { return literal.Holes[i].Start >= at })
	for _, hole := range literal.Holes[nearest:] {
		if hole.End > end {
			break
		}
		t.text += s.Text[at:hole.Start]
		t.put(s.text(hole), hole.Start)
		at = hole.End
	}
	for len(*format) > 0 && at < end {
		verb := compiled(`%(\(\w+\)|\[\d\]|\d\$)?[-+#.*\d]*[a-zQ%]|\{\w*\}`).FindStringIndex(s.Text[at:end])
		if verb == nil {
			break
		}
		t.text += s.Text[at : at+verb[0]]
		letter := s.Text[at+verb[1]-1]
		if letter == 'q' && s.language&cFamily != 0 { // SQLite's escapes the value, which is then as safe as a number.
			letter = 'd'
		}
		if strings.Contains(s.Text[at+verb[0]:at+verb[1]], "*") && len(*format) > 1 { // The width is an argument too.
			*format = (*format)[1:]
		}
		t.putFormatted(letter, format, at+verb[0])
		at += verb[1]
	}
	t.text += s.Text[min(at, end):end]
}

// putFormatted fills a verb with the next argument. The last one serves all later verbs, as a mapping does.
func (t *template) putFormatted(verb byte, format *[]string, offset int) {
	switch verb {
	case '%':
		t.text += "%"
		return
	case 's', 'v', 'q', 'r', '}':
		t.put((*format)[0], offset)
	default: // A number.
		t.text += "0"
	}
	if len(*format) > 1 {
		*format = (*format)[1:]
	}
}
