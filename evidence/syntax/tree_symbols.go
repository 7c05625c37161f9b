//go:build cgo

package syntax

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
)

// addLaterNames adds what a declaration names after its first, as in "int a, b", "a, b = f()" and "a = b = 1".
func (w *walker) addLaterNames(n node, symbol Symbol) {
	names := w.bound(n.field(w.name, w.left))
	if w.declarator != 0 {
		names = slices.DeleteFunc(slices.Collect(n.children()), func(child node) bool { return uint16(child[0].field) != w.declarator })
	}
	names = names[min(1, len(names)):]
	for next := n.field(w.right); symbol.Kind == Value && next != nil && w.roleOf(next) == bindingNode; next = next.field(w.right) {
		if left := next.field(w.left); left != nil {
			names = append(names, left)
		}
	}
	for _, name := range names {
		if len(w.bare(name)) == 1 {
			symbol.setName(w.source(w.bare(name)))
			symbol.Line = name.span().Start
			w.outline.Details = append(w.outline.Details, symbol)
		}
	}
}

// addOwnName adds a function expression's name, as in run(function name() {}), unless its declaration repeats it.
func (w *walker) addOwnName(n node, s scope) {
	if name := n.field(w.name); name != nil && w.source(name) != s.function {
		w.outline.Details = append(w.outline.Details, Symbol{Name: shorten(w.source(name)), Kind: Function, Span: n.span(), Line: name.span().Start})
	}
}

// bound lists the names that a pattern declares: a, c and d in {a = 1, b: [c], ...d}.
func (w *walker) bound(pattern node) (names []node) {
	if pattern == nil || w.roleOf(pattern) != patternNode {
		return nil
	}
	only := pattern.field(w.value, w.left)
	for child := range pattern.children() {
		switch {
		case only != nil && &only[0] != &child[0], w.roleOf(child) == leadingNode:
		case len(child) == 1:
			names = append(names, child)
		default:
			names = append(names, w.bound(child)...)
		}
	}
	return names
}

// symbol returns what a node declares, which has no kind where it declares nothing.
func (w *walker) symbol(n node, role role, s scope) Symbol {
	if block, isCall := w.macroCall(n, role, s); isCall {
		return block
	}
	switch role {
	case functionNode:
		return w.named(Function, w.nameOf(n), n.field(w.body), s)
	case typeNode:
		return w.named(Type, w.bare(n.field(w.name, w.declarator, w.typeName)), nil, s)
	case bodiedTypeNode:
		if n.field(w.name) != nil && n.field(w.body) != nil {
			return w.named(Type, n.field(w.name), nil, s)
		}
	case memberNode:
		return w.member(n, s)
	case parameterNode:
		if name := n.field(w.name, w.pattern); name != nil && fieldModifier().MatchString(w.text[n.start():name.start()]) {
			return w.named(Field, name, nil, scope{owner: s.class})
		}
	case groupNode:
		return w.named(Group, n.field(w.name), nil, s)
	case bindingNode, propertyNode:
		return w.binding(n, role, s)
	case lambdaNode:
		if isSuite := s.suite != nil && &s.suite[0] == &n[0]; !s.inFunction && !isSuite && n.span().Len() > 1 {
			return w.named(Block, n.field(w.name), n.field(w.body), s)
		}
	case callNode:
		return w.callbackSymbol(n, s)
	}
	return Symbol{}
}

func (w *walker) binding(n node, role role, s scope) Symbol {
	if function := w.boundFunction(n.field(w.value, w.right)); function != nil && (n.span().Len() > 1 || !s.inFunction && (!s.inValue || role == propertyNode)) {
		symbol, key := w.named(Function, w.nameOf(n), function.field(w.body), s), w.source(w.nameOf(n))
		if role == propertyNode && strings.IndexAny(key, `"'`) == 0 && lex.WordLength(key[1:]) < len(key)-2 {
			symbol.Kind, symbol.Name = Block, shorten(key) // A key such as 'db:migrate' declares none of its words.
		}
		return symbol
	}
	if role == bindingNode && !s.inFunction && !s.inValue && !strings.HasSuffix(w.source(w.nameOf(n)), "]") {
		return w.named(Value, w.nameOf(n), nil, s)
	}
	return Symbol{}
}

// member leaves out local variables, and the fields of a local type.
func (w *walker) member(n node, s scope) Symbol {
	name := w.nameOf(n)
	if len(n) == 1 {
		name = n
	}
	if name == nil || s.inFunction && s.owner == "" || s.inValue {
		return Symbol{}
	}
	symbol := w.named(Value, name, nil, s)
	if strings.HasPrefix(w.text[name.end():], "(") && !isUpper(symbol.Name) {
		symbol.Kind = Signature
	} else if s.owner != "" {
		symbol.Kind = Field
	}
	return symbol
}

func (w *walker) nameOf(n node) node {
	name := n.field(w.name, w.key, w.left, w.declarator)
	for child := range n.children() {
		if role := w.roleOf(child); name == nil && (role == nameNode || role == declaratorNode) {
			name = child
		}
	}
	return w.bare(name)
}

// bare finds the name inside a declarator, such as *name[4], or the first of a pattern.
func (w *walker) bare(name node) node {
	if names := w.bound(name); len(names) > 0 {
		return names[0]
	}
	if name != nil && w.roleOf(name) == declaratorNode {
		return w.nameOf(name)
	}
	return name
}

func (w *walker) named(kind Kind, name, body node, s scope) Symbol {
	symbol := Symbol{Name: Unnamed, Owner: s.owner, Kind: kind, Body: w.source(body)}
	if name != nil {
		symbol.setName(w.spelling(name))
		symbol.Line = name.span().Start
	}
	return symbol
}

// spelling mends "API int (name)(void)", in which C's grammar takes the macro for the type, and the type for the name.
func (w *walker) spelling(name node) string {
	if w.declarator != 0 && !strings.HasSuffix(strings.TrimRight(w.text[:name.start()], " \t"), "define") {
		if match := bracketedNext().FindStringSubmatch(w.text[name.end():]); match != nil {
			return match[1]
		}
	}
	return w.source(name)
}

// boundFunction finds the function in a value, also under wrappers such as memo(forwardRef(...)).
func (w *walker) boundFunction(value node) node {
	switch {
	case value == nil:
	case w.roleOf(value) == lambdaNode:
		return value
	case w.roleOf(value) == callNode:
		if callback := w.callback(value); callback != nil {
			return callback
		}
		for first := range value.field(w.arguments).children() {
			return w.boundFunction(first)
		}
	}
	return nil
}
