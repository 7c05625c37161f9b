//go:build cgo

package syntax

import (
	"fmt"

	php "github.com/tree-sitter/tree-sitter-php/bindings/go"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
)

var _ = register("php", php.LanguagePHP, roleNames{
	functionNode:  "function_definition method_declaration",
	lambdaNode:    "anonymous_function arrow_function",
	typeNode:      "class_declaration interface_declaration trait_declaration enum_declaration",
	memberNode:    "property_element const_element enum_case",
	parameterNode: "property_promotion_parameter",
	nameNode:      "name",
	wrapperNode:   "property_declaration const_declaration",
	leadingNode:   "comment",
})

var enumPart = lazy.Regexp(`[{}]|\benum\s+\w|\b((?:(?:final|public|protected|private) +)*const [\w \t?|\\]*?)\w+\s*=`)

// withEnumConstantsAsCases mends the grammar, which allows no constant in an enum.
func withEnumConstantsAsCases(text string) string {
	data, depth := []byte(text), -1 // Of the braces in an enum.
	for _, at := range enumPart().FindAllStringSubmatchIndex(language.Named("php").Syntax.File(text).Code, -1) {
		switch c := text[at[0]]; {
		case c == 'e':
			depth = 0
		case c == '{' && depth >= 0:
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '}':
			depth = -1
		case depth == 1:
			copy(data[at[2]:], fmt.Sprintf("%-*s", at[3]-at[2], "case"))
		}
	}
	return string(data)
}
