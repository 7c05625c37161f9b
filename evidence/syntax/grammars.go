//go:build cgo

package syntax

import (
	"path"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// role is what a kind of node means for an outline.
type role uint8

const (
	noRole         role = iota
	functionNode        // A named function.
	lambdaNode          // A function that takes its name from what it is bound or passed to.
	typeNode            // A class, interface, module or the like.
	bodiedTypeNode      // A type where it has a body, and otherwise only a mention of one, as C's "struct a" is.
	groupNode           // A namespace.
	propertyNode        // A name with a value, which is a symbol only if that is a function.
	bindingNode         // A name with a value.
	memberNode          // A field, a variant or a signature.
	parameterNode       // A field too, where it has a modifier such as "private".
	enumNode            // Each bare name in it is a member.
	patternNode         // The names that one binding declares.
	declaratorNode      // Holds the name of the declaration around it.
	nameNode            // The name of a declaration that has no field for it.
	wrapperNode         // Belongs to the declaration inside it: "export", or a list of decorators.
	leadingNode         // Belongs to the declaration after it: a comment or an attribute.
	decoratorNode       // A leading node that is also a call.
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
	name, key, left, declarator, value, right, typeName, body, arguments, block, pattern uint16
}

func newGrammar(table unsafe.Pointer, names roleNames) *grammar {
	useSystemAllocator()
	language := sitter.NewLanguage(table)
	id := language.FieldIdForName
	g := &grammar{
		language: language, roles: make([]role, language.NodeKindCount()),
		name: id("name"), key: id("key"), left: id("left"), declarator: id("declarator"), value: id("value"), right: id("right"),
		typeName: id("type"), body: id("body"), arguments: id("arguments"), block: id("block"), pattern: id("pattern"),
	}
	for role, kinds := range names {
		for kind := range strings.FieldsSeq(kinds) {
			g.roles[language.IdForNodeKind(kind, true)] = role
		}
	}
	return g
}

// grammars are by the name of their language, or by an extension that needs its own.
var grammars = map[string]func() *grammar{}

// register is all that a language's file does. The grammar is loaded when it is first needed.
//
//nolint:unparam // The result lets a file call it in a declaration.
func register(keys string, table func() unsafe.Pointer, names roleNames) bool {
	load := sync.OnceValue(func() *grammar { return newGrammar(table(), names) })
	for key := range strings.FieldsSeq(keys) {
		grammars[key] = load
	}
	return true
}

// grammarFor is nil for a language that has none.
func grammarFor(language, file string) *grammar {
	for _, key := range []string{path.Ext(file), language} {
		if load := grammars[key]; load != nil {
			return load()
		}
	}
	return nil
}

func (g *grammar) roleOf(n node) role { return g.roles[n.kind()] }
