package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// isConstant says whether an expression is made only of strings and harmless values.
func (s *site) isConstant(expression lex.Range) bool {
	// Each joined part is judged alone, so that an escaped one hides no other. A choice is judged whole.
	if end := s.operandEnd(expression.Start, s.plus()+"?"); end < expression.End && strings.HasPrefix(s.Code[end:], s.plus()) {
		return s.isConstant(lex.Range{Start: expression.Start, End: end}) && s.isConstant(lex.Range{Start: min(s.skipSpace(end+1), expression.End), End: expression.End})
	}
	code := s.code(expression)
	if startsString(code) || matches(`^\\?sprintf\(\s*["']`, code) {
		return !s.templateIn(expression).isUnsafe()
	}
	return isHarmless(code)
}

func startsString(code string) bool {
	return hasPrefix(strings.TrimLeft(code, "fFrRbB"), `"`, "'", "`", "%", "<<") || hasPrefix(code, "fmt.Sprintf(", "String.format(")
}

func (t template) isUnsafe() bool {
	return slices.ContainsFunc(t.values, func(v value) bool { return !isHarmless(v.expression) })
}

// isHarmless goes by names, which are all that a diff shows: a CONSTANT, a number,
// a choice between two strings, or a value whose code says that it was made safe.
func isHarmless(expression string) bool {
	if strings.HasPrefix(expression, "#{") && strings.HasSuffix(expression, ".id}") { // A Rails record's key is a number.
		return true
	}
	if hasPrefix(strings.TrimLeft(expression, "( "), "int)", "float)", "std::to_string(") {
		return true
	}
	if strings.Contains(expression, "$_") { // PHP's superglobals look like constants.
		expression = strings.ToLower(expression)
	}
	expression = strings.Trim(expression[:min(len(expression), nearBytes)], " \t\n#${}")
	name := lex.LastWord(expression)
	isName := !strings.ContainsAny(expression, " ([")
	switch {
	case strings.Trim(expression, "0123456789.") == "", isName && (len(name) > 2 || strings.HasSuffix(expression, "::"+name)) && name == strings.ToUpper(name):
		return true
	case strings.Contains(expression, "?") && matches(`\? *("[^"]*"|'[^']*') *: *("[^"]*"|'[^']*')$`, expression):
		return true
	}
	for i := 0; i < len(expression); i++ {
		word := strings.ToLower(expression[i : i+lex.WordLength(expression[i:])])
		isCalled := strings.HasSuffix(expression[:i], ".") || strings.HasPrefix(expression[i+len(word):], "(")
		if word != "" && (namesSafeValue(word) || isCalled && makesSafe(word)) {
			return true
		}
		i += len(word)
	}
	return false
}

func namesSafeValue(word string) bool {
	return word == "pid" || hasPrefix(word, "quoted", "escaped", "sanitized", "safe") || contains(word, "placeholder", "bindvar")
}

func makesSafe(function string) bool {
	return slices.Contains([]string{"q", "h", "int", "intval", "len", "number", "parseint", "itoa", "to_i", "to_f", "to_sql", "shelljoin"}, function) ||
		hasPrefix(function, "encodeuri") || hasSuffix(function, "_tag") ||
		contains(function, "quote", "escape", "saniti", "purif") && !hasPrefix(function, "un") && !hasSuffix(function, "id")
}
