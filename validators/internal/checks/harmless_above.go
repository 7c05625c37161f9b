package checks

import (
	"iter"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// maxMentions bounds the mentions of variables that are read for one trigger.
const maxMentions = 24

const (
	numberName = `(u?int(\d+_t)?|long|short|unsigned|size_t|float|double|bool|null)`
	// numberType ends the code before a number's name. In a union of PHP, each member must be one.
	numberType = `(^|[^\w|\s]|[^|\s]\s+)` + numberName + `(\s*\|\s*` + numberName + `)*$`
	// cType ends the code before a name that is declared: alone, after others, or in a structured binding.
	cType = `((^|[(,:\n])\s*\w[\w: ]*(<.*>)?|^\w[\w:<>]*[\s*&]+\w[^()]*,|\bauto[\s&]*\[[\w, ]*)[\s*&]*(const)?$`
	// sharedInPHP names the variables that a function can set outside itself.
	sharedInPHP = `\buse\s*\([^)]*&[^)]*|\bglobal\s[^;]*`
)

// bindsInPHP says whether the code before a variable gives it a value with no plain assignment.
func bindsInPHP(lead string) bool {
	words := []string{"function", "fn", "global", "list", "as", "catch"}
	return strings.HasPrefix(lead, "[") || contains(lead, words...) && sharesWord(lead, words)
}

// wasMadeHarmless says whether a variable of C or PHP is a number, or gets only harmless values above the trigger in its function.
func (s *site) wasMadeHarmless(variable string) (is bool) {
	if s.language&(cFamily|php) == 0 || s.firstLine > 1 || !matches(`^\$?\w+$`, variable) {
		return false
	}
	trigger, onlyAssigned := s.start, true
	defer func() { s.start = trigger }()
	for at, lead := range s.mentionsAbove(variable) {
		operator := compiled(`^(\[\w*\])?\s*(\.|\+|\?\?)?=[^=>]`).FindString(s.codeFrom(at + len(variable)))
		isNumber, inScope := lex.LastWord(lead) != "" && matches(numberType, lead) && s.Code[at+len(variable)] != '[', func() bool { return staysInScope(s.Code[at:trigger]) }
		isDeclared := isNumber || s.endsInCType(lead)
		switch s.mentions++; {
		case s.mentions > maxMentions:
			return false
		case isDeclared && !inScope() && s.language == cFamily: // Another variable of that name.
			continue
		case isNumber:
			return inScope()
		case s.language == php && bindsInPHP(lead):
			return false
		case operator == "":
			onlyAssigned = onlyAssigned && s.language == php // In C, any call may fill it.
		default:
			value := lex.Range{Start: s.skipSpace(at + len(variable) + len(operator) - 1)}
			if value.End = s.operandEnd(value.Start, ";"); value.End > trigger { // The trigger stands in this statement.
				continue
			}
			s.start = at
			is = s.isConstant(value)
			onlyAssigned = onlyAssigned && is
			is = is && (inScope() || s.language == php) // In C, a closed block may be a lambda.
			if s.language == php && (!is || strings.TrimSpace(operator)[0] == '=' && inScope() && !hasSuffix(lead, ")", "else") && sharesWord(s.code(value), wordsOf(variable))) {
				return is // $id = intval($id) leaves nothing of what came before.
			}
		}
		if isDeclared {
			break
		}
	}
	return is && onlyAssigned
}

// endsInCType says whether the code before a name declares it, in C or C++.
func (s *site) endsInCType(lead string) bool {
	return s.language == cFamily && matches(cType, lead) && !matches(`\b(return|else|do|case|delete|throw)[\s*&]*$|\b(if|while) ?\(\w+ [*&]+$`, lead)
}

// staysInScope says whether a name that is declared where the code starts is still known where it ends.
// One in round brackets, such as a parameter, lasts for the block or statement that follows them.
func staysInScope(code string) bool {
	depth, isInHeader := 0, false
	for i := range len(code) {
		switch c := code[i]; {
		case c == '(' || c == '{':
			depth++
		case c == ')' && depth == 0:
			isInHeader = true
		case c == ')' || c == '}':
			depth--
		}
		ends := code[i] == ';' || code[i] == '}' && !hasPrefix(strings.TrimLeft(code[i+1:], " \t\n"), ",", "{") // Not a member's initializer.
		if depth < 0 || depth == 0 && isInHeader && ends {
			return false
		}
	}
	return true
}

// mentionsAbove yields the offsets of a variable from the trigger back to its function's start, each with the code before it in its statement.
func (s *site) mentionsAbove(variable string) iter.Seq2[int, string] {
	from, code := s.ownCodeAbove(variable)
	return func(yield func(int, string) bool) {
		for at := strings.LastIndex(code, variable); at >= 0; at = strings.LastIndex(code[:at], variable) {
			isPart := lex.IsWordByte(s.Code[from+at+len(variable)]) || s.language == cFamily && (lex.LastWord(code[:at]) != "" || hasSuffix(code[:at], ".", "->"))
			near := code[max(at-nearBytes, 0):at]
			if !isPart && !yield(from+at, strings.TrimSpace(near[strings.LastIndexAny(near, ";{}")+1:])) {
				return
			}
		}
	}
}

// ownCodeAbove is the code of the trigger's function, or of the top level, up to the trigger. PHP's other functions
// and closures are struck out of it, unless they share the variable.
func (s *site) ownCodeAbove(variable string) (from int, code string) {
	first := max(s.start-farBytes, 0)
	from, own := first, []byte(s.Code[first:s.start])
	for at := first; at < s.start; at++ {
		if s.language == cFamily {
			if strings.HasPrefix(s.Code[at:], "\n}") && !hasPrefix(s.Code[at+2:], ";", ",", ")", "(") { // Not a lambda's end.
				from = at
			}
			continue
		}
		switch end, isArrow := s.functionEnd(at); {
		case end == 0, end > s.start && isArrow: // An arrow function sees the variables around it.
		case end > s.start:
			from = at
		case !sharesWord(strings.Join(compiled(sharedInPHP).FindAllString(s.Code[at:end], -1), " "), wordsOf(variable)):
			copy(own[at-first:], strings.Repeat(";", end-at))
			at = end - 1
		}
	}
	return from, string(own[from-first:])
}

// functionEnd is where a function of PHP ends that starts at an offset, or else 0.
func (s *site) functionEnd(at int) (end int, isArrow bool) {
	if s.Code[at] != 'f' && s.Code[at] != 'F' || at > 0 && lex.IsWordByte(s.Code[at-1]) || hasSuffix(s.Code[:at], "$", "->", "::") {
		return 0, false
	}
	head := compiled(`^(?i:function|fn)\b[\s&]*[^\s(;]*\s*\(`).FindString(s.codeFrom(at))
	if head == "" {
		return 0, false
	}
	end = s.operandEnd(at+len(head), "")
	if strings.EqualFold(head[:2], "fn") {
		return s.operandEnd(end+1, ",;"), true
	} else if opening := compiled(`^[^;{]*\{`).FindString(s.codeFrom(end)); opening != "" {
		return s.operandEnd(end+len(opening), ""), false
	}
	return end, false
}
