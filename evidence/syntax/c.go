//go:build cgo

package syntax

import (
	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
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
