//go:build cgo

package syntax

import (
	"cmp"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// readBytes is how much the parser gets at a time. The bindings copy all that they are given, at each read.
const readBytes = 4 << 10

var (
	closesLine       = lazy.Regexp(`([^\s{;]) }`)
	fieldModifier    = lazy.Regexp(`\b(?:public|protected|private|readonly)\s`)
	bracketedNext    = lazy.Regexp(`^ *\((\w+)\) *\([^*]`)
	genericSignature = lazy.Regexp(`[\w>)\]}'"]\s*\n[ \t]+<`)
)

// respellings write sound code on which a grammar trips in a way that it reads. Every offset stays as it is.
var respellings = map[string]func(text string) string{
	"php": withEnumConstantsAsCases,
	// A member must end before its class does, also on one line.
	"kotlin": func(text string) string { return closesLine().ReplaceAllString(text, "$1;}") },
	// A signature that begins with <T> needs a semicolon before it, and "export type *" is unknown.
	"typescript": func(text string) string {
		respelled := []byte(strings.ReplaceAll(text, "export type *", "export      *"))
		for _, at := range genericSignature().FindAllStringIndex(language.Named("typescript").Syntax.File(text).Code, -1) {
			respelled[at[1]-2] = ';'
		}
		return string(respelled)
	},
}

// parserInput respells what a grammar would misread with no error. Every offset stays as it is.
func parserInput(name, text string) []byte {
	switch name {
	case "c", "cpp":
		return withoutQuotedSlashes(name, text)
	case "ruby":
		return withShiftsTurned(text)
	}
	return []byte(text)
}

func parseTree(name, path, text string, options Options) Outline {
	w := walker{grammar: grammarFor(name, path), text: text, lines: NewLines(text), withCalls: options.Tests, isC: name == "c" || name == "cpp"}
	if w.grammar == nil {
		return Outline{Unparsed: NoParser}
	}
	room := rooms.Get().(*node)
	defer rooms.Put(room)
	root := w.parse(parserInput(name, text), room)
	if respell := respellings[name]; root == nil && respell != nil {
		root = w.parse([]byte(respell(text)), room)
	}
	if root == nil {
		return Outline{Unparsed: Broken}
	}
	w.visitChildren(root, scope{})
	return w.outline
}

// parse returns nil for broken syntax.
func (w *walker) parse(data []byte, room *node) node {
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(w.language) != nil {
		return nil
	}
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
	return copyTree(tree, false, room)
}

// walker reads an outline from a tree.
type walker struct {
	*grammar
	text      string
	lines     Lines
	withCalls bool
	isC       bool
	outline   Outline
}

// scope is what the nodes around a node say about it.
type scope struct {
	owner string
	// class is the nearest type, which is still known inside its methods.
	class string
	// value names the nearest variable, which owns the fields of a struct that has no other name.
	value string
	// function names the nearest function.
	function string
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
		if role == noRole && w.roleOf(parent) == enumNode {
			role = memberNode
		}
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
	if role == callNode {
		w.addAttributes(n, s)
	}
	if role == functionNode || role == lambdaNode {
		s.conditional = false
	}
	s.conditional = s.conditional || role == branchNode
	if symbol := w.symbol(n, role, s); symbol.Kind != "" && (!s.inShort || role == parameterNode || symbol.Kind == Function || symbol.Kind == Type) {
		symbol.Span, symbol.Line = Span{cmp.Or(symbol.Start, s.start), n.span().End}, cmp.Or(symbol.Line, n.span().Start)
		if s.inShort || symbol.Kind == Field || symbol.Kind == Signature || s.inValue && role == propertyNode && n.span().Len() == 1 {
			w.outline.Details = append(w.outline.Details, symbol)
		} else {
			w.outline.Symbols = append(w.outline.Symbols, symbol)
		}
		w.addLaterNames(n, symbol)
		if symbol.Kind == Function {
			s.function = symbol.Name
		}
		switch symbol.Kind {
		case Function, Block:
			s.owner, s.inFunction, s.inShort = "", true, s.inShort || symbol.Len() <= longFunction
		case Type:
			s.owner, s.class = symbol.Name, symbol.Name
		case Value:
			s.inValue, s.value = true, symbol.Name
		case Group:
			s.inFunction, s.inValue = false, false
			s.suite = w.callback(n)
		}
	}
	if role == lambdaNode {
		w.addOwnName(n, s)
	}
	if role == bodiedTypeNode && s.inValue {
		s.inValue, s.owner = false, cmp.Or(w.source(n.field(w.name)), s.value)
	}
	if role != wrapperNode {
		s.start = 0
	}
	w.visitChildren(n, s)
}
