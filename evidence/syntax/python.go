//go:build cgo

package syntax

import python "github.com/tree-sitter/tree-sitter-python/bindings/go"

var _ = register("python", python.Language, roleNames{
	functionNode:   "function_definition",
	typeNode:       "class_definition",
	bindingNode:    "assignment type_alias_statement",
	patternNode:    "pattern_list tuple_pattern list_pattern list_splat_pattern",
	declaratorNode: "type generic_type",
	nameNode:       "identifier",
	wrapperNode:    "decorated_definition expression_statement",
	leadingNode:    "comment",
	decoratorNode:  "decorator",
	callNode:       "call",
	branchNode:     "if_statement except_clause case_clause conditional_expression for_statement while_statement",
})
