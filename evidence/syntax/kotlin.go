//go:build cgo

package syntax

import kotlin "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"

var _ = register("kotlin", kotlin.Language, roleNames{
	functionNode:   "function_declaration secondary_constructor anonymous_initializer",
	typeNode:       "class_declaration object_declaration type_alias",
	bindingNode:    "property_declaration",
	memberNode:     "enum_entry class_parameter",
	declaratorNode: "variable_declaration",
	nameNode:       "identifier",
	leadingNode:    "line_comment block_comment",
})
