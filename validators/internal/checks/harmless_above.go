package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// maxFollowed bounds the assignments that are read for one trigger.
const maxFollowed = 32

// wasMadeHarmless says whether a variable of C or PHP is a number, or gets only harmless values above the trigger in its function.
func (s *site) wasMadeHarmless(variable string) (is bool) {
	if s.language&(cFamily|php) == 0 || s.firstLine > 1 || !matches(`^\$?\w+$`, variable) {
		return false
	}
	name, from := strings.TrimPrefix(variable, "$"), max(s.start-farBytes, 0)
	from += max(strings.LastIndex(s.Code[from:s.start], map[languages]string{php: "function ", cFamily: "\n}"}[s.language]), 0)
	var mentions []int
	for at, word := range lex.Words(s.Code[from:s.start]) {
		if start := from + at + len(word) - len(variable); word == name && start >= from && strings.HasPrefix(s.Code[start:], variable) && (s.language == php || !hasSuffix(s.Code[:start], ".", "->")) {
			mentions = append(mentions, start)
		}
	}
	lead := func(at int) string { return s.Code[max(from, at-nearBytes):at] }
	if s.language == cFamily && slices.ContainsFunc(mentions, func(at int) bool { return matches(numberType, lead(at)) }) {
		return true
	}
	defer func(start int) { s.start = start }(s.start)
	for _, at := range slices.Backward(mentions) {
		operator := compiled(`^(\[\w*\])?\s*(\.|\+|\?\?)?=[^=>]`).FindString(s.codeFrom(at + len(variable)))
		switch {
		case s.language == php && matches(numberType, lead(at)):
			return true
		case s.language == php && matches(`\b(function|fn|global|list|as|catch)\b[^;{}]*$|[;{}]\s*\[[^;]*$`, lead(at)), s.language == cFamily && operator == "":
			return false
		case operator != "":
			value := lex.Range{Start: s.skipSpace(at + len(variable) + len(operator) - 1)}
			if value.End = s.operandEnd(value.Start, ";"); value.End > s.start { // The trigger stands in this statement.
				continue
			}
			trigger := s.start
			s.start, s.followed = at, s.followed+1
			if is = s.followed <= maxFollowed && s.isConstant(value); !is || matches(`^\s*=`, operator) && sharesWord(s.code(value), wordsOf(variable)) {
				return is // As in $id = intval($id), which leaves nothing of what came before.
			}
			s.start = trigger
		}
	}
	return is
}

const numberType = `\b(u?int(\d+_t)?|long|short|unsigned|size_t|float|double|bool)\s+$`
