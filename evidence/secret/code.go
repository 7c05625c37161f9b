package secret

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

const brackets = "()[]{}"

// code is the text without its strings and comments.
func (s *scan) code() string {
	if s.lexed == "" {
		s.lexed = language.For(s.file).Syntax.File(s.text).Code
	}
	return s.lexed
}

// spareCode cuts each find that holds a program's own brackets, as a string with a hole does, down to its literals.
func (s *scan) spareCode() {
	if !language.For(s.file).IsSource() {
		return
	}
	var kept []span
	for _, found := range s.found {
		if found.kind != numbers && slices.Contains(vague, found.kind) && s.holdsCode(found) {
			kept = append(kept, s.literalsIn(found)...)
		} else {
			kept = append(kept, found)
		}
	}
	s.found = kept
}

func (s *scan) holdsCode(found span) bool {
	has := func(text string) bool {
		return strings.ContainsAny(text[found.start:found.end], brackets) || strings.HasPrefix(text[found.end:], "(")
	}
	if !has(s.text) || !has(s.code()) {
		return false
	}
	// No word follows a closing quote, so there the lexer has lost track of the strings.
	return found.start == 0 || !isQuote(s.text[found.start-1]) || !isAlphanumeric(s.code()[found.start])
}

var longNumber = lazy.Regexp(`\b\d{4,}\b`)

func (s *scan) literalsIn(found span) (literals []span) {
	code := s.code()
	for _, at := range longNumber().FindAllStringIndex(code[found.start:found.end], -1) {
		literals = append(literals, span{found.start + at[0], found.start + at[1], numbers})
	}
	for at := found.start; at < found.end; at++ {
		start := at
		for at < found.end && (code[at] == lex.Filler || code[at] != s.text[at]) {
			at++
		}
		switch text := s.text[start:at]; {
		case text == "" || text == "~" || strings.HasPrefix(code[at:], "}"): // An operator, or a hole's format.
		case isLikePassword(text):
			literals = append(literals, span{start, at, found.kind})
		default:
			literals = append(literals, span{start, at, unaccused})
		}
	}
	return literals
}
