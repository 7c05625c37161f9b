//go:build cgo

package syntax

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// readBytes is how much the parser gets at a time. The bindings copy all that they are given, at each read.
const readBytes = 4 << 10

func parseTree(language, path, text string, options Options) Outline {
	w := walker{grammar: grammarFor(language, path), text: text, lines: NewLines(text), withCalls: options.Tests}
	if w.grammar == nil {
		return Outline{Unparsed: NoParser}
	}
	root := w.parse()
	if root == nil {
		return Outline{Unparsed: Broken}
	}
	w.visitChildren(root, scope{})
	return w.outline
}

// parse returns nil for broken syntax.
func (w *walker) parse() node {
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(w.language) != nil {
		return nil
	}
	data := []byte(w.text)
	read := func(offset int, _ sitter.Point) []byte {
		return data[min(offset, len(data)):min(offset+readBytes, len(data))]
	}
	// Recovery from an error can take very long, and its result would not be used.
	stopAtError := &sitter.ParseOptions{ProgressCallback: func(state sitter.ParseState) bool { return state.HasError }}
	tree := parser.ParseWithOptions(read, nil, stopAtError)
	if tree == nil {
		return nil
	}
	defer tree.Close()
	if tree.RootNode().HasError() {
		return nil
	}
	return flatten(tree)
}

// walker reads an outline from a tree.
type walker struct {
	*grammar
	text      string
	lines     Lines
	withCalls bool
	outline   Outline
}

// scope is what the nodes around a node say about it.
type scope struct {
	owner string
	// start is the line at which a declaration here begins, where a wrapper or a comment comes first.
	start       int
	inValue     bool
	inFunction  bool
	inShort     bool // Inside a function that is always shown whole.
	conditional bool
	// suite is the callback of the suite around the node, which is no function of its own.
	suite node
}

func (w *walker) source(n node) string {
	if n == nil {
		return ""
	}
	return w.text[n.start():n.end()]
}

func (w *walker) visitChildren(parent node, outer scope) {
	var leading Span
	for n := range parent.children() {
		role, span, inner := w.roleOf(n), n.span(), outer
		start := span.Start
		if leading.Start > 0 && leading.End+1 >= span.Start {
			start = leading.Start
		}
		leading = Span{}
		if role == decoratorNode || role == leadingNode && w.beginsLine(n) {
			leading = Span{start, span.End}
		}
		inner.start = cmp.Or(outer.start, start)
		w.visit(n, role, inner)
	}
}

func (w *walker) beginsLine(n node) bool {
	return strings.TrimRight(w.text[w.lines.Offset(n.span().Start):n.start()], " \t\ufeff") == ""
}

func (w *walker) visit(n node, role role, s scope) {
	if w.withCalls {
		w.addCall(n, role, s)
	}
	if role == functionNode || role == lambdaNode {
		s.conditional = false
	}
	s.conditional = s.conditional || role == branchNode
	if symbol := w.symbol(n, role, s); symbol.Kind != "" {
		symbol.Span, symbol.Line = Span{s.start, n.span().End}, cmp.Or(symbol.Line, n.span().Start)
		w.outline.Symbols = append(w.outline.Symbols, symbol)
		switch symbol.Kind {
		case Function, Block:
			s.owner, s.inFunction, s.inShort = "", true, symbol.Len() <= longFunction
		case Type:
			s.owner = symbol.Name
		case Value:
			s.inValue = true
		case Group:
			s.inFunction, s.inValue = false, false
			s.suite = w.callback(n)
		}
	}
	if role != wrapperNode {
		s.start = 0
	}
	if w.withCalls || !s.inShort {
		w.visitChildren(n, s)
	}
}

// symbol returns what a node declares, which has no kind where it declares nothing.
func (w *walker) symbol(n node, role role, s scope) Symbol {
	if s.inShort {
		return Symbol{}
	}
	switch role {
	case functionNode:
		return w.named(Function, n.field(w.name), n.field(w.body), s)
	case typeNode:
		return w.named(Type, n.field(w.name, w.typeName), nil, s)
	case groupNode:
		return w.named(Group, n.field(w.name), nil, s)
	case bindingNode, propertyNode:
		name := n.field(w.name, w.key, w.left)
		if function := w.boundFunction(n.field(w.value, w.right)); function != nil && (n.span().Len() > 1 || !s.inFunction && !s.inValue) {
			return w.named(Function, name, function.field(w.body), s)
		}
		if role == bindingNode && !s.inFunction && !s.inValue {
			return w.named(Value, name, nil, s)
		}
	case lambdaNode:
		if isSuite := s.suite != nil && &s.suite[0] == &n[0]; !s.inFunction && !isSuite && n.span().Len() > 1 {
			return w.named(Block, n.field(w.name), n.field(w.body), s)
		}
	case callNode:
		return w.callbackSymbol(n, s)
	}
	return Symbol{}
}

func (w *walker) named(kind Kind, name, body node, s scope) Symbol {
	symbol := Symbol{Name: "(unnamed)", Owner: s.owner, Kind: kind, Body: w.source(body)}
	if name != nil {
		text, _, _ := strings.Cut(w.source(name), "<")
		symbol.Name = shorten(strings.Trim(text[strings.LastIndexAny(text, ".:")+1:], `"'`))
		symbol.Line = name.span().Start
	}
	return symbol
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

// shorten makes source fit to name something: one line of at most 80 characters.
func shorten(source string) string {
	if end := strings.IndexFunc(source, func(r rune) bool { return !unicode.IsGraphic(r) }); end >= 0 {
		source = source[:end]
	}
	return fmt.Sprintf("%.80s", source)
}
