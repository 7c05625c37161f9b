package names

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// quoted is a string where it stands.
type quoted struct {
	opening, text string
	// head is the line of the innermost open bracket, up to and with it. lead is the code from there, or else from the line's start, to the string.
	head, lead string
}

// quotedNames return a string's text with Filler for all but the names that a compiler or type checker resolves, or "" if it has none.
// They are not the lexer's business: to the checks and to masking, such a string is a constant.
var quotedNames = map[string]func(quoted) string{"rust": rustNames, "python": pythonNames, "ruby": rubyNames}

// showQuotedNames puts those names back into code.
func showQuotedNames(code []byte, source lex.Source, namesIn func(quoted) string) {
	lineBefore := func(end int) string {
		near := source.Code[max(end-reach, 0):end]
		return near[strings.LastIndexByte(near, '\n')+1:]
	}
	var open []int
	at := 0
	for _, literal := range source.Literals {
		for ; at < literal.Start; at++ {
			switch code[at] {
			case '(', '[', '{':
				open = append(open, at+1)
			case ')', ']', '}':
				open = open[:max(len(open)-1, 0)]
			}
		}
		q := quoted{opening: source.Text[at:literal.Body.Start], text: source.Text[literal.Body.Start:literal.Body.End], lead: lineBefore(at)}
		if len(open) > 0 {
			inside := open[len(open)-1]
			q.head, q.lead = lineBefore(inside), source.Code[max(inside, at-5*reach):at]
		}
		if q.lead, at = strings.TrimSpace(q.lead), literal.End; len(literal.Holes) == 0 {
			copy(code[literal.Body.Start:], namesIn(q))
		}
	}
}

var (
	serdePath = lazy.Regexp(`(?:\bdefault|with|_if|from|into|getter|remote) *=$`)
	// A placeholder has a name first, or a width or a precision that ends in a dollar sign.
	formatPiece = lazy.Regexp(`\{\{|\\u\{|\{([\pL_][\pL\d_]*)?\d*(?::[^{}]*?(?:([\pL_][\pL\d_]*)\$)?(?:\.([\pL_][\pL\d_]*)\$|\.[\d*$]+)?[a-zA-Z]?\??)? *\}`)
	nestedCode  = lazy.Regexp(`\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}`)
)

func rustNames(q quoted) string {
	if strings.HasSuffix(q.head, "serde(") && serdePath().MatchString(q.lead) {
		return q.text
	}
	if !strings.Contains(q.text, "{") || !isFormatString(q) {
		return ""
	}
	shown := []byte(q.text)
	for i, c := range shown {
		if c != '\n' {
			shown[i] = lex.Filler
		}
	}
	for _, match := range formatPiece().FindAllStringSubmatchIndex(q.text, -1) {
		for name := range slices.Chunk(match[2:], 2) {
			if name[0] >= 0 {
				copy(shown[name[0]:], q.text[name[0]:name[1]])
			}
		}
	}
	return string(shown)
}

// isFormatString says whether a string is the first that is a whole argument of a macro, past the values that an assertion compares.
func isFormatString(q quoted) bool {
	head, isMacro := strings.CutSuffix(q.head, "!(")
	macro := lex.LastWord(head)
	isMacro = isMacro && len(macro) > 1 && !slices.Contains([]string{"concat", "json", "matches", "stringify", "vec"}, macro) // One letter marks a kind of literal: L!("a").
	if !isMacro && !strings.HasSuffix(head, "#[error(") {
		return false
	}
	for flat := ""; flat != q.lead; {
		flat, q.lead = q.lead, nestedCode().ReplaceAllString(q.lead, "")
	}
	arguments, compared := strings.Split(q.lead, ","), 0
	if strings.HasSuffix(macro, "_eq") || strings.HasSuffix(macro, "_ne") {
		compared = 2
	}
	return len(arguments) > compared && arguments[len(arguments)-1] == "" &&
		!slices.ContainsFunc(arguments[compared:], func(a string) bool { return strings.HasPrefix(strings.TrimLeft(a, " \t\r\nr#"), `"`) })
}

var (
	annotated = lazy.Regexp(`(?:^|,)\s*(?:self\.|\*+)?\w+:$`)
	// generic ends an annotation's line at the bracket of a type that takes types, as Literal and Annotated do not.
	generic = lazy.Regexp(`(?:\w:|->) [\w.\[\], |]*\[$`)
)

// pythonNames knows __all__ and annotations.
func pythonNames(q quoted) string {
	head := strings.TrimSpace(q.head)
	switch {
	case len(q.opening) > 1 || strings.ContainsAny(q.text, `"'`):
	case strings.HasPrefix(head, "__all__"), strings.HasSuffix(q.lead, "->"),
		strings.HasSuffix(q.lead, ":") && (head == "" || strings.HasPrefix(strings.TrimPrefix(head, "async "), "def ")) && annotated().MatchString(q.lead),
		takesTypes(head) && generic().MatchString(head):
		return q.text
	}
	return ""
}

func takesTypes(head string) bool {
	head, isSubscript := strings.CutSuffix(head, "[")
	name := lex.LastWord(head)
	return isSubscript && name != "" && name != "Literal" && name != "Annotated" &&
		(isCapitalised(name) && !isCapitals(name) || slices.Contains([]string{"list", "dict", "set", "frozenset", "tuple", "type"}, name))
}

// rubyNames reads %i[a b] as the symbols :a and :b that it stands for.
func rubyNames(q quoted) string {
	if strings.HasPrefix(q.opening, "%i") || strings.HasPrefix(q.opening, "%I") {
		return q.text
	}
	return ""
}
