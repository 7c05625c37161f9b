//go:build cgo

package syntax

import typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

var (
	_ = register("typescript", typescript.LanguageTypescript, scriptRoles) // Here <T>x is a cast, and not an element.
	_ = register("javascript .tsx", typescript.LanguageTSX, scriptRoles)
)

var scriptRoles = roleNames{
	functionNode:  "function_declaration generator_function_declaration method_definition",
	lambdaNode:    "arrow_function function_expression generator_function",
	typeNode:      "class_declaration abstract_class_declaration class interface_declaration enum_declaration type_alias_declaration internal_module",
	bindingNode:   "variable_declarator public_field_definition assignment_expression",
	memberNode:    "property_signature method_signature abstract_method_signature function_signature enum_assignment",
	parameterNode: "required_parameter optional_parameter",
	enumNode:      "enum_body",
	patternNode:   "object_pattern array_pattern pair_pattern rest_pattern assignment_pattern object_assignment_pattern",
	propertyNode:  "pair",
	wrapperNode:   "export_statement lexical_declaration variable_declaration expression_statement",
	leadingNode:   "comment",
	decoratorNode: "decorator",
	callNode:      "call_expression new_expression",
	branchNode:    "if_statement switch_case ternary_expression catch_clause for_statement for_in_statement while_statement do_statement",
}
