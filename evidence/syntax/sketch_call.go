package syntax

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// isCall tells a call before a brace from a function's head, which has a result type unless it is a constructor's.
func (w headWord) isCall(head string, row *language.Language, around *brace) bool {
	lead := head[:w.at]
	switch {
	case row.Family != "c" && lex.LastWord(strings.TrimSpace(lead)) == "new":
		return true
	case w.text == around.owner, strings.Contains(w.text, "::"), around.inType && w.is("init subscript constructor"):
		return false
	case row.Family == "javascript" && !around.inType && isInBrackets(head):
		return true
	case row.BlockCalls:
		return !row.TypeFirst || !endsInType(lead[strings.LastIndexByte(lead, '\n')+1:], w.text)
	}
	return (row.Family == "c" || !around.inType && isInBrackets(head)) && !endsInType(lead, w.text)
}

// endsInType says whether a result type leads up to a name. Before a macro, another that ends its line or has arguments is none.
func endsInType(lead, name string) bool {
	trimmed := strings.TrimSpace(lead)
	last := lex.LastWord(trimmed)
	if isUpper(name) && (last == "static" || strings.HasSuffix(trimmed, ")") || last != "" && isUpper(last) && strings.Contains(lead[strings.LastIndex(lead, last):], "\n")) {
		return false
	}
	return strings.HasPrefix(name, "operator") || strings.HasSuffix(trimmed, "::") || strings.TrimRight(trimmed, ">])*&?~") != trimmed ||
		last != "" && !(headWord{text: last}).is("await return new throw else in")
}

// callName names a block after the call that takes it, with its arguments: all of them, or the first where the block is one too.
func (d declared) callName(head, text string) string {
	start := d.at + strings.IndexByte(head[d.at:], '(') + 1
	size := strings.LastIndexByte(head[start:], ')')
	if isInBrackets(head) {
		size = strings.IndexByte(head[start:], ',')
	}
	return shorten(strings.Join(append([]string{d.name}, strings.Fields(text[start:start+max(size, 0)])...), " "))
}
