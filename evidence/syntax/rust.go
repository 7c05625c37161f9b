//go:build cgo

package syntax

import rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"

var _ = register("rust", rust.Language, roleNames{
	functionNode: "function_item function_signature_item macro_definition",
	typeNode:     "struct_item enum_item union_item trait_item impl_item type_item associated_type",
	groupNode:    "mod_item",
	bindingNode:  "const_item static_item",
	memberNode:   "field_declaration enum_variant",
	leadingNode:  "line_comment block_comment attribute_item",
})
