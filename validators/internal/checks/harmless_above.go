package checks

import (
	"iter"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// maxMentions bounds the mentions of variables that are read for one trigger.
const maxMentions = 24

// wasMadeHarmless says whether a variable of C or PHP is a number, or gets only harmless values above the trigger in its function.
func (s *site) wasMadeHarmless(variable string) (is bool) {
	if s.language&(cFamily|php) == 0 || s.firstLine > 1 || !matches(`^\$?\w+$`, variable) {
		return false
	}
	trigger, onlyAssigned := s.start, true
	defer func() { s.start = trigger }()
	for at, lead := range s.mentionsAbove(variable) {
		operator := compiled(`^(\[\w*\])?\s*(\.|\+|\?\?)?=[^=>]`).FindString(s.codeFrom(at + len(variable)))
		switch s.mentions++; {
		case s.mentions > maxMentions:
			return false
		case matches(`^(u?int(\d+_t)?|long|short|unsigned|size_t|float|double|bool)$`, lex.LastWord(lead)):
			return true
		case s.language == php && (strings.HasPrefix(lead, "[") || sharesWord(lead, []string{"function", "fn", "global", "list", "as", "catch"})):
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
			if s.language == php && (!is || strings.TrimSpace(operator)[0] == '=' && sharesWord(s.code(value), wordsOf(variable))) {
				return is // $id = intval($id) leaves nothing of what came before.
			}
		}
	}
	return is && onlyAssigned
}

// mentionsAbove yields the offsets of a variable from the trigger back to its function's start, each with the code before it in its statement.
func (s *site) mentionsAbove(variable string) iter.Seq2[int, string] {
	from, end := max(s.start-farBytes, 0), s.start
	from += max(strings.LastIndex(s.Code[from:end], map[languages]string{php: "function ", cFamily: "\n}"}[s.language]), 0)
	code := s.Code[from:end]
	return func(yield func(int, string) bool) {
		for at := strings.LastIndex(code, variable); at >= 0; at = strings.LastIndex(code[:at], variable) {
			isPart := lex.IsWordByte(s.Code[from+at+len(variable)]) || s.language == cFamily && (lex.LastWord(code[:at]) != "" || hasSuffix(code[:at], ".", "->"))
			if !isPart && !yield(from+at, strings.TrimSpace(code[strings.LastIndexAny(code[:at], ";{}")+1:at])) {
				return
			}
		}
	}
}
