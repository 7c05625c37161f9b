//go:build cgo

package syntax

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// readBytes is how much the parser gets at a time. The bindings copy all that they are given, at each read.
const readBytes = 16 << 10

func parseTree(language, path, text string, withCalls bool) Outline {
	grammar := grammarFor(language, path)
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(grammar.language); err != nil {
		return Outline{Unparsed: NoParser}
	}
	data := []byte(text)
	read := func(offset int, _ sitter.Point) []byte {
		return data[min(offset, len(data)):min(offset+readBytes, len(data))]
	}
	// Recovery from an error can take very long, and its result would not be used.
	stopAtError := &sitter.ParseOptions{ProgressCallback: func(state sitter.ParseState) bool { return state.HasError }}
	tree := parser.ParseWithOptions(read, nil, stopAtError)
	if tree == nil {
		return Outline{Unparsed: Broken}
	}
	defer tree.Close()
	if tree.RootNode().HasError() {
		return Outline{Unparsed: Broken}
	}
	w := walker{grammar: grammar, cursor: tree.Walk(), text: text, lines: NewLines(text), withCalls: withCalls}
	defer w.cursor.Close()
	w.visitChildren(scope{})
	slices.SortStableFunc(w.outline.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Start, b.Start) })
	return w.outline
}

// walker reads an outline from a tree.
type walker struct {
	*grammar
	cursor    *sitter.TreeCursor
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
}

func (w *walker) source(node *sitter.Node) string {
	if node == nil {
		return ""
	}
	return w.text[node.StartByte():node.EndByte()]
}

func (w *walker) span(node *sitter.Node) Span {
	start, end := node.ByteRange()
	return Span{w.lines.At(int(start)), w.lines.At(max(int(start), int(end)-1))}
}

// field returns the first of the named children that node has.
func field(node *sitter.Node, names ...string) *sitter.Node {
	for _, name := range names {
		if child := node.ChildByFieldName(name); child != nil {
			return child
		}
	}
	return nil
}

func (w *walker) visitChildren(outer scope) {
	if !w.cursor.GotoFirstChild() {
		return
	}
	var leading Span
	for more := true; more; more = w.cursor.GotoNextSibling() {
		node := w.cursor.Node()
		if !node.IsNamed() {
			continue
		}
		role, span, inner := w.roleOf(node), w.span(node), outer
		start := span.Start
		if leading.Start > 0 && leading.End+1 >= span.Start {
			start = leading.Start
		}
		leading = Span{}
		if role == decoratorNode || role == leadingNode && w.beginsLine(node, span.Start) {
			leading = Span{start, span.End}
		}
		inner.start = cmp.Or(outer.start, start)
		w.visit(node, role, span, inner)
	}
	w.cursor.GotoParent()
}

func (w *walker) beginsLine(node *sitter.Node, line int) bool {
	return strings.Trim(w.text[w.lines.Offset(line):node.StartByte()], " \t\ufeff") == ""
}

func (w *walker) visit(node *sitter.Node, role role, span Span, s scope) {
	if w.withCalls {
		w.addCall(node, role, span, s)
	}
	if role == functionNode || role == lambdaNode {
		s.conditional = false
	}
	s.conditional = s.conditional || role == branchNode
	if symbol := w.symbol(node, role, s); symbol.Kind != "" {
		symbol.Span, symbol.Line = Span{s.start, span.End}, cmp.Or(symbol.Line, span.Start)
		w.outline.Symbols = append(w.outline.Symbols, symbol)
		switch symbol.Kind {
		case Function, Block:
			s.owner, s.inFunction, s.inShort = "", true, symbol.Len() <= longFunction
		case Type:
			s.owner = symbol.Name
		case Value:
			s.inValue = true
		}
	}
	if role != wrapperNode {
		s.start = 0
	}
	if w.withCalls || !s.inShort && (span.Len() > 1 || !s.inFunction && !s.inValue) {
		w.visitChildren(s)
	}
}

// symbol returns what node declares, which has no kind where it declares nothing.
func (w *walker) symbol(node *sitter.Node, role role, s scope) Symbol {
	if s.inShort {
		return Symbol{}
	}
	switch role {
	case functionNode:
		return w.named(Function, field(node, "name"), field(node, "body"), s)
	case typeNode:
		if node.Kind() == "mod_item" {
			return w.named(Group, field(node, "name"), nil, s)
		}
		return w.named(Type, field(node, "name", "type"), nil, s)
	case bindingNode:
		name, value := field(node, "name", "key", "left"), field(node, "value", "right")
		if function := w.boundFunction(value); function != nil {
			return w.named(Function, name, field(function, "body"), s)
		}
		if !s.inFunction && !s.inValue && node.Kind() != "pair" {
			return w.named(Value, name, nil, s)
		}
	case lambdaNode:
		if !s.inFunction && node.Kind() != "do_block" && node.Kind() != "block" && s.start < w.span(node).End && !w.isArgument() {
			return w.named(Block, field(node, "name"), field(node, "body"), s)
		}
	case callNode:
		return w.block(node, s)
	}
	return Symbol{}
}

// isArgument says whether the cursor's node is passed to a call, which then speaks for it.
func (w *walker) isArgument() bool {
	parent := w.cursor.Copy()
	defer parent.Close()
	return parent.GotoParent() && parent.Node().Kind() == "arguments"
}

func (w *walker) named(kind Kind, name, body *sitter.Node, s scope) Symbol {
	symbol := Symbol{Name: "(unnamed)", Owner: s.owner, Kind: kind, Body: w.source(body)}
	if name != nil {
		text, _, _ := strings.Cut(w.source(name), "<")
		symbol.Name = shorten(strings.Trim(text[strings.LastIndexAny(text, ".:")+1:], `"'`))
		symbol.Line = w.span(name).Start
	}
	return symbol
}

// boundFunction finds the function in a value, also under wrappers such as memo(forwardRef(...)).
func (w *walker) boundFunction(value *sitter.Node) *sitter.Node {
	for value != nil && w.roleOf(value) == callNode {
		if callback := w.callback(value); callback != nil {
			return callback
		}
		if value = field(value, "arguments"); value != nil {
			value = value.NamedChild(0)
		}
	}
	if value == nil || w.roleOf(value) != lambdaNode {
		return nil
	}
	return value
}

// shorten makes source fit to name something: one line of at most 80 characters.
func shorten(source string) string {
	if end := strings.IndexFunc(source, func(r rune) bool { return !unicode.IsGraphic(r) }); end >= 0 {
		source = source[:end]
	}
	characters := 0
	for offset := range source {
		if characters++; characters > 80 {
			return source[:offset]
		}
	}
	return source
}
