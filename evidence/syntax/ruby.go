//go:build cgo

package syntax

import ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"

var _ = register("ruby", ruby.Language, roleNames{
	functionNode: "method singleton_method",
	lambdaNode:   "do_block block lambda",
	typeNode:     "class module",
	bindingNode:  "assignment",
	memberNode:   "alias",
	leadingNode:  "comment",
	callNode:     "call",
	bareCallNode: "identifier",
	branchNode:   "if unless if_modifier unless_modifier when rescue while until while_modifier until_modifier for",
})
