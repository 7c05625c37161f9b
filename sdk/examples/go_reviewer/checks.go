package main

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

func (c *checker) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.AssignStmt:
		c.lostCancel(node)
	case *ast.BlockStmt:
		c.deferBeforeCheck(node.List)
		c.replyAfterError(node.List)
	case *ast.DeferStmt:
		c.deferMisuse(node)
	case *ast.ForStmt:
		c.breakInSelect(node)
	case *ast.FuncDecl:
		c.uncheckedRows(node)
	case *ast.FuncType:
		c.copiedLock(node)
	case *ast.GoStmt:
		c.goroutineMisuse(node)
	}
	return true
}

func (c *checker) lostCancel(assign *ast.AssignStmt) {
	makers := []string{"context.WithCancel", "context.WithTimeout", "context.WithDeadline"}
	if len(assign.Lhs) == 2 && name(assign.Lhs[1]) == "_" && slices.Contains(makers, callee(assign.Rhs[0])) {
		c.warn(assign, "lost-cancel", "The cancel function is dropped, so the context lives until its parent ends; defer it.")
	}
}

// deferBeforeCheck finds `resp, err := get(); defer resp.Body.Close(); if err != nil`.
func (c *checker) deferBeforeCheck(block []ast.Stmt) {
	for i := 2; i < len(block); i++ {
		assign, isAssign := block[i-2].(*ast.AssignStmt)
		deferred, isDefer := block[i-1].(*ast.DeferStmt)
		test, isIf := block[i].(*ast.IfStmt)
		if !isAssign || !isDefer || !isIf || len(assign.Lhs) != 2 {
			continue
		}
		condition, isBinary := test.Cond.(*ast.BinaryExpr)
		if isBinary && condition.Op == token.NEQ && name(condition.X) == name(assign.Lhs[1]) && callee(deferred.Call) == name(assign.Lhs[0])+".Body.Close" {
			c.warn(deferred, "defer-before-check", "The response is nil on an error, so this panics; check the error first.")
		}
	}
}

// replyAfterError finds an `if` that ends in http.Error and falls into the rest of the handler.
func (c *checker) replyAfterError(block []ast.Stmt) {
	for i := 1; i < len(block); i++ {
		test, isIf := block[i-1].(*ast.IfStmt)
		if _, returns := block[i].(*ast.ReturnStmt); returns || !isIf || test.Else != nil {
			continue
		}
		if end := last(test.Body.List); callee(end) == "http.Error" {
			c.warn(end, "missing-return", "http.Error does not end the handler, which runs on; return after it.")
		}
	}
}

func (c *checker) deferMisuse(deferred *ast.DeferStmt) {
	if callee(deferred.Call) == "recover" {
		c.warn(deferred, "deferred-recover", "A recover that is itself deferred stops no panic; call it inside a deferred function.")
	}
	for _, argument := range deferred.Call.Args {
		inspect(argument, func(node ast.Node) {
			if callee(node) == "time.Since" {
				c.warn(node, "early-duration", "A deferred call's arguments are evaluated at once, so this measures nothing; wrap the call in a function.")
			}
		})
	}
}

// breakInSelect finds a case of `for { select { ... } }` that ends in a bare break.
func (c *checker) breakInSelect(loop *ast.ForStmt) {
	choice, isSelect := last(loop.Body.List).(*ast.SelectStmt)
	if !isSelect || loop.Cond != nil {
		return
	}
	for _, clause := range choice.Body.List {
		if jump, ok := last(clause.(*ast.CommClause).Body).(*ast.BranchStmt); ok && jump.Tok == token.BREAK && jump.Label == nil {
			c.warn(jump, "break-in-select", "This leaves the select and not the loop; return, or label the loop.")
		}
	}
}

// uncheckedRows finds a function that runs a query and reads its rows, and never asks why they ended.
func (c *checker) uncheckedRows(function *ast.FuncDecl) {
	var loops []*ast.ForStmt
	called, queried := map[string]bool{}, map[string]bool{}
	ast.Inspect(function, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			called[callee(node)] = true
		case *ast.ForStmt:
			loops = append(loops, node)
		case *ast.AssignStmt:
			if query := callee(node.Rhs[0]); strings.HasSuffix(query, ".Query") || strings.HasSuffix(query, ".QueryContext") {
				queried[name(node.Lhs[0])] = true
			}
		}
		return true
	})
	for _, loop := range loops {
		if rows, ok := strings.CutSuffix(callee(loop.Cond), ".Next"); ok && queried[rows] && called[rows+".Scan"] && !called[rows+".Err"] {
			c.warn(loop, "unchecked-rows", "A failure part-way through looks like the last row; check "+rows+".Err() after the loop.")
		}
	}
}

func (c *checker) copiedLock(function *ast.FuncType) {
	for _, parameter := range function.Params.List {
		if kind := name(parameter.Type); slices.Contains([]string{"sync.Mutex", "sync.RWMutex", "sync.WaitGroup", "sync.Once"}, kind) {
			c.warn(parameter, "copied-lock", "A "+kind+" passed by value is a copy, which guards nothing; pass a pointer.")
		}
	}
}

func (c *checker) goroutineMisuse(start *ast.GoStmt) {
	function, isLiteral := start.Call.Fun.(*ast.FuncLit)
	if !isLiteral {
		return
	}
	body := function.Body.List
	if len(body) > 1 {
		group, adds := strings.CutSuffix(callee(body[0]), ".Add")
		if deferred, ok := body[1].(*ast.DeferStmt); adds && ok && callee(deferred.Call) == group+".Done" {
			c.warn(body[0], "late-add", "Wait can return before this goroutine starts; call Add before the go statement.")
		}
	}
	inspect(function.Body, func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && slices.Contains([]string{"t.Fatal", "t.Fatalf", "t.FailNow"}, callee(call)) {
			c.warn(call, "fatal-in-goroutine", "This ends the goroutine and not the test, which may hang; use t.Error and return.")
		}
	})
}
