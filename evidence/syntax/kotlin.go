//go:build cgo

package syntax

import (
	"slices"

	kotlin "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"
)

var _ = register("kotlin", kotlin.Language, roleNames{
	functionNode:   "function_declaration secondary_constructor anonymous_initializer",
	typeNode:       "class_declaration object_declaration type_alias",
	bindingNode:    "property_declaration",
	memberNode:     "enum_entry class_parameter",
	declaratorNode: "variable_declaration",
	nameNode:       "identifier",
	leadingNode:    "line_comment block_comment",
})

// liftPrefixes mends the grammar, which reads !a.b() as (!a).b().
func liftPrefixes(g *grammar, nodes node) {
	kindOf := func(name string) int { return int(g.language.IdForNodeKind(name, true)) }
	unary := kindOf("unary_expression")
	postfix := []int{kindOf("call_expression"), kindOf("navigation_expression"), kindOf("index_expression"), unary}
	for top := range nodes {
		at := top
		for at+2 < len(nodes) && slices.Contains(postfix, nodes[at:].kind()) && bool(nodes[at+1].named) {
			at++
		}
		if at == top || at+2 >= len(nodes) || nodes[at:].kind() != unary {
			continue
		}
		prefix, operator, operand := nodes[at], nodes[at+1], &nodes[at+2]
		for i := top; i == top || i < len(nodes) && nodes[i].depth > nodes[top].depth-1 && nodes[i].start < nodes[top].end; i++ {
			if i < at {
				nodes[i].start = operand.start
			}
			if i < at || nodes[i].start >= prefix.end {
				nodes[i].depth++
			}
		}
		prefix.end, prefix.depth, operator.depth = nodes[top].end, nodes[top].depth-1, nodes[top].depth
		prefix.field, nodes[top].field, operand.field = nodes[top].field, operand.field, prefix.field
		copy(nodes[top+2:], nodes[top:at])
		nodes[top], nodes[top+1] = prefix, operator
	}
}
