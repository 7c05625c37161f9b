//go:build cgo

package syntax

import java "github.com/tree-sitter/tree-sitter-java/bindings/go"

var _ = register("java", java.Language, roleNames{
	functionNode: "method_declaration constructor_declaration compact_constructor_declaration static_initializer",
	lambdaNode:   "lambda_expression",
	typeNode:     "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
	bindingNode:  "variable_declarator",
	memberNode:   "enum_constant annotation_type_element_declaration formal_parameter",
	wrapperNode:  "field_declaration constant_declaration",
	leadingNode:  "line_comment block_comment",
})
