//go:build cgo

package syntax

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
	groupNode          // A namespace.
	propertyNode       // A name with a value, which is a symbol only if that is a function.
	bindingNode        // A name with a value.
	wrapperNode        // Belongs to the declaration inside it: "export", or a list of decorators.
	leadingNode        // Belongs to the declaration after it: a comment or an attribute.
	decoratorNode      // A leading node that is also a call.
	callNode
	branchNode
	bareCallNode // A name, which is a call where it stands alone on its line.
)

// roleNames lists, for each role, the kinds of node that have it.
type roleNames map[role]string

// grammar is a language with the role of each kind of node, by the kind's id.
type grammar struct {
	language *sitter.Language
	roles    []role
	// The ids of fields, which are 0 where the language has no such field.
	name, key, left, value, right, typeName, body, arguments, block uint16
}

func newGrammar(table unsafe.Pointer, names roleNames) *grammar {
	useSystemAllocator()
	language := sitter.NewLanguage(table)
	id := language.FieldIdForName
	g := &grammar{
		language: language, roles: make([]role, language.NodeKindCount()),
		name: id("name"), key: id("key"), left: id("left"), value: id("value"), right: id("right"),
		typeName: id("type"), body: id("body"), arguments: id("arguments"), block: id("block"),
	}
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
		bindingNode:   "variable_declarator public_field_definition assignment_expression",
		propertyNode:  "pair",
		wrapperNode:   "export_statement lexical_declaration variable_declaration expression_statement",
		leadingNode:   "comment",
		decoratorNode: "decorator",
		callNode:      "call_expression new_expression",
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
			bareCallNode: "identifier",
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
			typeNode:     "struct_item enum_item union_item trait_item impl_item type_item",
			groupNode:    "mod_item",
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
	case language == "typescript", language == "javascript":
		return tsxGrammar()
	}
	return nil
}

func (g *grammar) roleOf(n node) role { return g.roles[n.kind()] }
