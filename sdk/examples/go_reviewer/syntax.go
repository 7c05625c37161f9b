package main

import "go/ast"

// name spells an identifier or a chain of selectors, such as "resp.Body". Anything else is "?".
func name(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return name(expression.X) + "." + expression.Sel.Name
	}
	return "?"
}

// callee names what a call, or a statement that is one, calls. For any other node it is "".
func callee(node ast.Node) string {
	switch node := node.(type) {
	case *ast.ExprStmt:
		return callee(node.X)
	case *ast.CallExpr:
		return name(node.Fun)
	}
	return ""
}

func last(block []ast.Stmt) ast.Stmt {
	if len(block) == 0 {
		return nil
	}
	return block[len(block)-1]
}

// inspect visits what runs with root, which leaves out the functions that it defines.
func inspect(root ast.Node, visit func(ast.Node)) {
	ast.Inspect(root, func(node ast.Node) bool {
		visit(node)
		_, isFunction := node.(*ast.FuncLit)
		return !isFunction
	})
}
