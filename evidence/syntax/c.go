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
