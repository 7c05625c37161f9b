//go:build cgo

package syntax

import php "github.com/tree-sitter/tree-sitter-php/bindings/go"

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
