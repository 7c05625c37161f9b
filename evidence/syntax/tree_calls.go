//go:build cgo

package syntax

import (
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

func (w *walker) arguments(call *sitter.Node) []sitter.Node {
	list := field(call, "arguments")
	if list == nil {
		return nil
	}
	cursor := list.Walk()
	defer cursor.Close()
	return list.NamedChildren(cursor)
}

// callback is the block or the last function that a call takes.
func (w *walker) callback(call *sitter.Node) *sitter.Node {
	if block := field(call, "block"); block != nil {
		return block
	}
	for _, argument := range slices.Backward(w.arguments(call)) {
		if w.roleOf(&argument) == lambdaNode {
			return &argument
		}
	}
	return nil
}

func (w *walker) call(node *sitter.Node) Call {
	end := node.EndByte()
	if after := field(node, "arguments", "block"); after != nil {
		end = after.StartByte()
	}
	call := Call{Callee: strings.TrimSpace(w.text[node.StartByte():end])}
	for _, argument := range w.arguments(node) {
		if role := w.roleOf(&argument); role != lambdaNode && role != leadingNode {
			call.Arguments = append(call.Arguments, w.source(&argument))
		}
	}
	if callback := w.callback(node); callback != nil {
		if call.Body = w.source(field(callback, "body")); call.Body == "" {
			call.Body = "{}"
		}
	}
	return call
}

func (w *walker) addCall(node *sitter.Node, role role, span Span, s scope) {
	var call Call
	switch {
	case role == callNode:
		call = w.call(node)
	case role == decoratorNode:
		call.Callee, _, _ = strings.Cut(w.source(node), "(")
	case role == keywordNode:
		call.Callee = w.source(node.Child(0))
	case w.grammar == rubyGrammar() && w.isBareCall(node, span):
		call.Callee = w.source(node)
	default:
		return
	}
	call.Span, call.Conditional = span, s.conditional
	w.outline.Calls = append(w.outline.Calls, call)
}

// isBareCall knows Ruby's calls without arguments, such as "skip", which parse as a name alone on its line.
func (w *walker) isBareCall(node *sitter.Node, span Span) bool {
	code, _, _ := strings.Cut(w.lines.Line(span.Start), "#")
	return strings.TrimSpace(code) == w.source(node) && node.Kind() == "identifier"
}

// block names a callback after the call that takes it: it("adds"), or app.get("/users").
func (w *walker) block(node *sitter.Node, s scope) Symbol {
	if s.inFunction && w.span(node).Len() == 1 {
		return Symbol{}
	}
	call := w.call(node)
	if call.Body == "" {
		return Symbol{}
	}
	symbol := Symbol{Name: shorten(call.Callee), Kind: Block, Body: call.Body}
	if len(call.Arguments) > 0 {
		symbol.Name = shorten(symbol.Name + " " + call.Arguments[0])
	} else if s.inFunction {
		return Symbol{}
	}
	if IsSuite(call.Callee) {
		symbol.Kind = Group
	} else if s.inFunction && !strings.ContainsAny(call.Arguments[0][:1], "\"'`") {
		return Symbol{}
	}
	return symbol
}
