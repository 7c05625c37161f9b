//go:build cgo

package syntax

import (
	"strings"

	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

var (
	_ = register("c", c.Language, cRoles)
	_ = register("cpp .h", cpp.Language, cRoles) // A header may be either, and the larger grammar reads most C.
)

var cRoles = roleNames{
	functionNode:   "function_definition preproc_function_def",
	typeNode:       "type_definition alias_declaration",
	bodiedTypeNode: "struct_specifier union_specifier enum_specifier class_specifier",
	groupNode:      "namespace_definition",
	memberNode:     "declaration field_declaration enumerator preproc_def",
	declaratorNode: "function_declarator pointer_declarator reference_declarator array_declarator init_declarator parenthesized_declarator attributed_declarator",
	nameNode:       "identifier field_identifier type_identifier qualified_identifier operator_name",
	wrapperNode:    "template_declaration",
	leadingNode:    "comment",
}

// macroCall knows a call that the grammars take for a declaration. Outside a function, its block is a symbol.
func (w *walker) macroCall(n node, role role, s scope) (block Symbol, isCall bool) {
	if !w.isC || role != functionNode && (role != memberNode || s.inFunction) || w.text[n.start()] == '#' {
		return Symbol{}, false
	}
	text, body := w.source(n), n.field(w.body)
	if body != nil {
		text = w.text[n.start():body.start()]
	}
	if text = text[:min(len(text), maxHeadBytes)]; !strings.Contains(text, "(") {
		return Symbol{}, false
	}
	row := language.Named("cpp")
	head, _, _ := strings.Cut(plainC(row.Syntax.File(text).Code), "{")
	found := declaredBy(head, row, &brace{owner: s.owner})
	if found.kind == Block && body != nil && !s.inFunction {
		block = Symbol{Name: found.callName(head, text), Kind: Block, Body: w.source(body), Line: w.lines.At(n.start() + found.at)}
		if block.Line > n.span().Start { // What passed for its type ends the block before it.
			block.Start = block.Line
		}
	}
	return block, found.kind == Block || found.kind == "" && s.inFunction && s.owner == ""
}

// withoutQuotedSlashes is text with no slash inside C's strings and line comments. The grammars know neither in a macro's body,
// so #define GLOB "/*" would open a comment, and hide the code up to the next one's end with no error.
func withoutQuotedSlashes(name, text string) []byte {
	data := []byte(text)
	code, inLineComment := language.Named(name).Syntax.File(text).Code, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\n':
			inLineComment = false
		case text[i] != '/' || code[i] == '/':
		case code[i] == lex.Filler || inLineComment:
			data[i] = '_'
		case strings.HasPrefix(text[i:], "//"):
			i, inLineComment = i+1, true
		case strings.HasPrefix(text[i:], "/*"):
			comment, _, _ := strings.Cut(text[i+2:], "*/")
			i += len(comment) + len("/**/") - 1
		}
	}
	return data
}
