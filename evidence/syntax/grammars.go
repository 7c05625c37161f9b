//go:build cgo

package syntax

/*
#include <stddef.h>
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
*/
import "C"

import (
	"path"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// role is what a kind of node means for an outline.
type role uint8

const (
	noRole        role = iota
	functionNode       // A named function.
	lambdaNode         // A function that takes its name from what it is bound or passed to.
	typeNode           // A class, interface, module or the like.
	bindingNode        // A name with a value.
	wrapperNode        // Belongs to the declaration inside it: "export", or a list of decorators.
	leadingNode        // Belongs to the declaration after it: a comment or an attribute.
	decoratorNode      // A leading node that is also a call.
	callNode
	keywordNode // A statement that acts as a call of its first word.
	branchNode
)

// roleNames lists, for each role, the kinds of node that have it.
type roleNames map[role]string

// grammar is a language with the role of each kind of node, by the kind's id.
type grammar struct {
	language *sitter.Language
	roles    []role
}

// useSystemAllocator undoes the bindings' allocator, which crosses from C to Go and back to reach the same malloc.
var useSystemAllocator = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })

func newGrammar(table unsafe.Pointer, names roleNames) *grammar {
	useSystemAllocator()
	language := sitter.NewLanguage(table)
	g := &grammar{language, make([]role, language.NodeKindCount())}
	for role, kinds := range names {
		for kind := range strings.FieldsSeq(kinds) {
			g.roles[language.IdForNodeKind(kind, true)] = role
		}
	}
	return g
}

func scriptRoles() roleNames {
	return roleNames{
		functionNode:  "function_declaration generator_function_declaration method_definition",
		lambdaNode:    "arrow_function function_expression generator_function",
		typeNode:      "class_declaration abstract_class_declaration class interface_declaration enum_declaration type_alias_declaration internal_module",
		bindingNode:   "variable_declarator public_field_definition pair assignment_expression",
		wrapperNode:   "export_statement lexical_declaration variable_declaration expression_statement",
		leadingNode:   "comment",
		decoratorNode: "decorator",
		callNode:      "call_expression new_expression",
		keywordNode:   "throw_statement",
		branchNode:    "if_statement switch_case ternary_expression catch_clause for_statement for_in_statement while_statement do_statement",
	}
}

var (
	typescriptGrammar = sync.OnceValue(func() *grammar { return newGrammar(typescript.LanguageTypescript(), scriptRoles()) })
	tsxGrammar        = sync.OnceValue(func() *grammar { return newGrammar(typescript.LanguageTSX(), scriptRoles()) })

	pythonGrammar = sync.OnceValue(func() *grammar {
		return newGrammar(python.Language(), roleNames{
			functionNode:  "function_definition",
			typeNode:      "class_definition",
			bindingNode:   "assignment",
			wrapperNode:   "decorated_definition expression_statement",
			leadingNode:   "comment",
			decoratorNode: "decorator",
			callNode:      "call",
			keywordNode:   "assert_statement raise_statement",
			branchNode:    "if_statement except_clause case_clause conditional_expression for_statement while_statement",
		})
	})
	rubyGrammar = sync.OnceValue(func() *grammar {
		return newGrammar(ruby.Language(), roleNames{
			functionNode: "method singleton_method",
			lambdaNode:   "do_block block lambda",
			typeNode:     "class module",
			bindingNode:  "assignment",
			leadingNode:  "comment",
			callNode:     "call",
			branchNode:   "if unless if_modifier unless_modifier when rescue while until while_modifier until_modifier for",
		})
	})
	javaGrammar = sync.OnceValue(func() *grammar {
		return newGrammar(java.Language(), roleNames{
			functionNode: "method_declaration constructor_declaration compact_constructor_declaration static_initializer",
			lambdaNode:   "lambda_expression",
			typeNode:     "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
			bindingNode:  "variable_declarator",
			wrapperNode:  "field_declaration constant_declaration",
			leadingNode:  "line_comment block_comment",
		})
	})
	rustGrammar = sync.OnceValue(func() *grammar {
		return newGrammar(rust.Language(), roleNames{
			functionNode: "function_item function_signature_item macro_definition",
			typeNode:     "struct_item enum_item union_item trait_item impl_item type_item mod_item",
			bindingNode:  "const_item static_item",
			leadingNode:  "line_comment block_comment attribute_item",
		})
	})
)

func grammarFor(language, file string) *grammar {
	switch {
	case language == "python":
		return pythonGrammar()
	case language == "ruby":
		return rubyGrammar()
	case language == "java":
		return javaGrammar()
	case language == "rust":
		return rustGrammar()
	case language == "typescript" && path.Ext(file) != ".tsx":
		return typescriptGrammar() // Here <T>x is a cast, and not an element.
	default:
		return tsxGrammar()
	}
}

// roleOf has no role for an error node, whose id lies outside the grammar.
func (g *grammar) roleOf(node *sitter.Node) role {
	if id := int(node.KindId()); id < len(g.roles) {
		return g.roles[id]
	}
	return noRole
}
