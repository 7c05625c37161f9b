//go:build cgo

package syntax

import "strings"

// callback is the block or the last function that a call takes.
func (w *walker) callback(call node) node {
	callback := call.field(w.block)
	for argument := range call.field(w.arguments).children() {
		if w.roleOf(argument) == lambdaNode {
			callback = argument
		}
	}
	return callback
}

func (w *walker) call(n node) Call {
	end := n.end()
	if after := n.field(w.arguments, w.block); after != nil {
		end = after.start()
	}
	call := Call{Callee: strings.TrimSpace(w.text[n.start():end])}
	for argument := range n.field(w.arguments).children() {
		if role := w.roleOf(argument); role != lambdaNode && role != leadingNode && argument.end() > argument.start() {
			call.Arguments = append(call.Arguments, w.source(argument))
		}
	}
	if callback := w.callback(n); callback != nil {
		if call.Body = w.source(callback.field(w.body)); call.Body == "" {
			call.Body = "{}"
		}
	}
	return call
}

func (w *walker) addCall(n node, role role, s scope) {
	var call Call
	switch {
	case role == callNode:
		call = w.call(n)
	case role == decoratorNode:
		call.Callee, _, _ = strings.Cut(w.source(n), "(")
	case role == bareCallNode && w.standsAlone(n):
		call.Callee = w.source(n)
	default:
		return
	}
	call.Span, call.Conditional = n.span(), s.conditional
	w.outline.Calls = append(w.outline.Calls, call)
}

func (w *walker) standsAlone(n node) bool {
	rest := strings.TrimLeft(w.text[n.end():], " \t\r")
	return (rest == "" || rest[0] == '\n' || rest[0] == '#') && w.beginsLine(n)
}

// callbackSymbol names a callback after the call that takes it: it("adds"), or app.get("/users").
// Inside a function, only one that its call labels with a string stands by itself.
func (w *walker) callbackSymbol(n node, s scope) Symbol {
	if w.callback(n) == nil || s.inFunction && n.span().Len() == 1 {
		return Symbol{}
	}
	call := w.call(n)
	symbol := Symbol{Name: shorten(call.Callee), Kind: Block, Body: call.Body}
	labelled := false
	if len(call.Arguments) > 0 {
		symbol.Name, labelled = shorten(symbol.Name+" "+call.Arguments[0]), strings.ContainsAny(call.Arguments[0][:1], "\"'`")
	}
	if IsSuite(call.Callee) {
		symbol.Kind = Group
	} else if s.inFunction && !labelled {
		return Symbol{}
	}
	return symbol
}
