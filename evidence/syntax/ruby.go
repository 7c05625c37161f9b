//go:build cgo

package syntax

import (
	"strings"

	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
)

var _ = register("ruby", ruby.Language, roleNames{
	functionNode: "method singleton_method",
	lambdaNode:   "do_block block lambda",
	typeNode:     "class module",
	bindingNode:  "assignment",
	memberNode:   "alias",
	leadingNode:  "comment",
	callNode:     "call",
	bareCallNode: "identifier",
	branchNode:   "if unless if_modifier unless_modifier when rescue while until while_modifier until_modifier for",
})

var shiftOrHeredoc = lazy.Regexp(`\bclass *<<|<<(?:[\pL\w]+|".*?"|'.*?')`)

// withShiftsTurned is text with >> for each << whose operand ends no heredoc.
// The grammar takes list<<item for the start of one, which would hide the rest of the file.
func withShiftsTurned(text string) []byte {
	data := []byte(text)
	if !strings.Contains(text, "<<") {
		return data
	}
	lastAt, offset := map[string]int{}, 0
	for line := range strings.Lines(text) {
		lastAt[strings.TrimRight(line, "\r\n")] = offset
		offset += len(line)
	}
	for _, at := range shiftOrHeredoc().FindAllStringIndex(text, -1) {
		if name, isShift := strings.CutPrefix(text[at[0]:at[1]], "<<"); isShift && lastAt[strings.Trim(name, `"'`)] < at[1] {
			copy(data[at[0]:], ">>")
		}
	}
	return data
}

// addAttributes adds the fields that attr_reader and its kin declare, and the name that alias_method gives.
func (w *walker) addAttributes(call node, s scope) {
	isAlias := strings.HasPrefix(w.source(call), "alias_method")
	if s.owner == "" || !isAlias && !strings.HasPrefix(w.source(call), "attr_") {
		return
	}
	for argument := range call.field(w.arguments).children() {
		if strings.HasPrefix(w.source(argument), ":") {
			field := w.named(Field, argument, nil, s)
			field.Span = Span{s.start, call.span().End}
			w.outline.Details = append(w.outline.Details, field)
		}
		if isAlias {
			break
		}
	}
}
