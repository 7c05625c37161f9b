package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// isConstant says whether an expression is made only of strings and harmless values.
func (s *site) isConstant(expression lex.Range) bool {
	isNative := s.language&(cFamily|php) != 0
	if s.judged++; isNative && s.judged > maxJudged {
		return false
	} else if isNative {
		expression = s.trimmed(expression.Start, expression.End)
		if parts := s.yields(expression); parts != nil {
			return s.areConstant(parts)
		}
	}
	// Each joined part is judged alone, so that an escaped one hides no other. A choice is judged whole.
	if end := s.operandEnd(expression.Start, s.plus()+"?"); end < expression.End && strings.HasPrefix(s.Code[end:], s.plus()) {
		return s.isConstant(lex.Range{Start: expression.Start, End: end}) && s.isConstant(lex.Range{Start: min(s.skipSpace(end+1), expression.End), End: expression.End})
	}
	code := s.code(expression)
	if startsString(code) || matches(`^\\?sprintf\(\s*["']`, code) {
		return !s.isUnsafe(s.templateIn(expression))
	}
	return isNative && s.isNativeHarmless(expression) || !isNative && isHarmless(code)
}

func (s *site) areConstant(all []lex.Range) bool {
	return !slices.ContainsFunc(all, func(r lex.Range) bool { return !s.isConstant(r) })
}

func (s *site) trimmed(start, end int) lex.Range {
	start = min(s.skipSpace(start), end)
	return lex.Range{Start: start, End: start + len(strings.TrimRight(s.Code[start:end], " \t\n"))}
}

// yields are the parts of which an expression of C or PHP gives one as it is: the branches of a choice, or what a wrapper holds.
func (s *site) yields(r lex.Range) []lex.Range {
	if !strings.ContainsAny(s.code(r), `?:("{`) {
		return nil
	} else if mark := s.operandEnd(r.Start, "?"); mark+2 < r.End && hasPrefix(s.Code[mark:], "??", "?:") {
		return []lex.Range{s.trimmed(r.Start, mark), s.trimmed(mark+2, r.End)}
	} else if colon := s.operandEnd(mark, ":"); colon+1 < r.End && s.Code[mark] == '?' && s.Code[colon+1] != ':' {
		return []lex.Range{s.trimmed(mark+1, colon), s.trimmed(colon+1, r.End)}
	}
	const wrappers = `(?s)^(?:(.+)\.(?:c_str|data)\(\)|(?:std::string|_T|TEXT)?\(((?:[^()]|\([^()]*\))+)\)|(?:L|u8)(".*)|\w+: +(.+)|\{(\$.+)\})$`
	if found := compiled(wrappers).FindStringSubmatchIndex(s.code(r)); found != nil {
		inner := slices.DeleteFunc(found[2:], func(at int) bool { return at < 0 })
		return []lex.Range{s.trimmed(r.Start+inner[0], r.Start+inner[1])}
	}
	return nil
}

func startsString(code string) bool {
	return hasPrefix(strings.TrimLeft(code, "fFrRbB"), `"`, "'", "`", "%", "<<") || hasPrefix(code, "fmt.Sprintf(", "String.format(")
}

func (s *site) isUnsafe(t template) bool {
	return slices.ContainsFunc(t.values, func(v value) bool { return !s.isHarmlessValue(v) })
}

func (s *site) isHarmlessValue(v value) bool {
	if s.language&(cFamily|php) != 0 {
		return s.isConstant(v.Range)
	}
	return isHarmless(v.expression)
}

// isHarmless goes by names, which are all that a diff shows: a CONSTANT, a number,
// a choice between two strings, or a value whose code says that it was made safe.
func isHarmless(expression string) bool {
	if strings.HasPrefix(expression, "#{") && strings.HasSuffix(expression, ".id}") { // A Rails record's key is a number.
		return true
	}
	if hasPrefix(strings.TrimLeft(expression, "( "), "int)", "float)") {
		return true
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
		contains(function, "quote", "escape", "saniti", "purif") && !matches(undoes, function) && !hasSuffix(function, "id")
}
