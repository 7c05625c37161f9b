package syntax

import (
	"go/ast"
	"go/token"
	"strings"
)

func (w *goWriter) whole(kind, field string, n ast.Node, children func()) {
	w.node(kind, field, n.Pos(), n.End(), children)
}

func (w *goWriter) declaration(d ast.Decl) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		kind, name := "function_declaration", "identifier"
		if d.Recv != nil {
			kind, name = "method_declaration", "field_identifier"
		}
		w.whole(kind, "", d, func() {
			w.fields("parameter", "receiver", d.Recv)
			w.leaf(name, "name", d.Name)
			w.signature(d.Type)
			w.block("body", d.Body)
		})
	case *ast.GenDecl:
		specs := func() {
			for _, spec := range d.Specs {
				w.spec(d.Tok.String()+"_spec", spec)
			}
		}
		w.whole(d.Tok.String()+"_declaration", "", d, func() {
			if d.Lparen.IsValid() && (d.Tok == token.IMPORT || d.Tok == token.VAR) {
				w.node(d.Tok.String()+"_spec_list", "", d.Lparen, d.End(), specs)
			} else {
				specs()
			}
		})
	}
}

func (w *goWriter) spec(kind string, spec ast.Spec) {
	switch s := spec.(type) {
	case *ast.ImportSpec:
		name := map[string]string{"_": "blank_identifier", ".": "dot"}[s.Name.String()]
		if name == "" {
			name = "package_identifier"
		}
		w.whole(kind, "", s, func() { w.names(name, "name", s.Name); w.value("path", s.Path) })
	case *ast.ValueSpec:
		w.whole(kind, "", s, func() { w.names("identifier", "name", s.Names...); w.typ("type", s.Type); w.list("value", s.Values...) })
	case *ast.TypeSpec:
		if s.Assign.IsValid() {
			kind = "type_alias"
		}
		w.whole(kind, "", s, func() {
			w.typ("name", s.Name)
			w.fields("type_parameter", "type_parameters", s.TypeParams)
			w.typ("type", s.Type)
		})
	}
}

func (w *goWriter) block(field string, b *ast.BlockStmt) {
	if b != nil {
		w.whole("block", field, b, func() { w.statements(b.List) })
	}
}

func (w *goWriter) statements(list []ast.Stmt) {
	if len(list) > 0 {
		w.node("statement_list", "", list[0].Pos(), w.endWithComment(list[len(list)-1]), func() {
			for _, s := range list {
				w.statement("", s)
			}
		})
	}
}

// endWithComment takes in a comment that ends the node's last line.
func (w *goWriter) endWithComment(n ast.Node) token.Pos {
	rest := w.text[w.offset(n.End()):]
	if !strings.HasPrefix(strings.TrimLeft(rest, " \t"), "//") {
		return n.End()
	}
	comment, _, _ := strings.Cut(rest, "\n")
	return n.End() + token.Pos(len(comment))
}

func (w *goWriter) statement(field string, s ast.Stmt) {
	is := func(kind string, children func()) { w.whole(kind, field, s, children) }
	switch s := s.(type) {
	case *ast.DeclStmt:
		w.declaration(s.Decl)
	case *ast.BlockStmt:
		w.block(field, s)
	case *ast.ExprStmt:
		is(either(field == "communication", "receive_statement", "expression_statement"), func() { w.value("", s.X) })
	case *ast.SendStmt:
		is("send_statement", func() { w.value("channel", s.Chan); w.value("value", s.Value) })
	case *ast.IncDecStmt:
		is(either(s.Tok == token.INC, "inc_statement", "dec_statement"), func() { w.value("", s.X) })
	case *ast.AssignStmt:
		if field == "communication" {
			is("receive_statement", func() { w.list("left", s.Lhs...); w.value("right", s.Rhs[0]) })
		} else {
			is(either(s.Tok == token.DEFINE, "short_var_declaration", "assignment_statement"), func() { w.list("left", s.Lhs...); w.list("right", s.Rhs...) })
		}
	case *ast.GoStmt:
		is("go_statement", func() { w.value("", s.Call) })
	case *ast.DeferStmt:
		is("defer_statement", func() { w.value("", s.Call) })
	case *ast.ReturnStmt:
		is("return_statement", func() { w.list("", s.Results...) })
	case *ast.BranchStmt:
		is(s.Tok.String()+"_statement", func() { w.names("label_name", "", s.Label) })
	case *ast.LabeledStmt:
		is("labeled_statement", func() { w.leaf("label_name", "label", s.Label); w.statement("", s.Stmt) })
	case *ast.IfStmt:
		is("if_statement", func() {
			w.statement("initializer", s.Init)
			w.value("condition", s.Cond)
			w.block("consequence", s.Body)
			w.statement("alternative", s.Else)
		})
	case *ast.ForStmt:
		is("for_statement", func() { w.forClause(s); w.block("body", s.Body) })
	case *ast.RangeStmt:
		is("for_statement", func() { w.rangeClause(s); w.block("body", s.Body) })
	case *ast.SwitchStmt:
		is("expression_switch_statement", func() {
			w.statement("initializer", s.Init)
			w.value("value", s.Tag)
			w.cases("expression_case", s.Body)
		})
	case *ast.TypeSwitchStmt:
		is("type_switch_statement", func() { w.statement("initializer", s.Init); w.typeGuard(s.Assign); w.cases("type_case", s.Body) })
	case *ast.SelectStmt:
		is("select_statement", func() { w.cases("communication_case", s.Body) })
	}
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func (w *goWriter) forClause(s *ast.ForStmt) {
	if s.Init == nil && s.Post == nil {
		w.value("", s.Cond)
		return
	}
	w.flush(w.offset(s.For) + 1)
	header := strings.TrimRight(w.text[:w.offset(s.Body.Pos())], " \t")
	w.node("for_clause", "", w.origin+token.Pos(w.tokens[0].start), w.origin+token.Pos(len(header)), func() {
		w.statement("initializer", s.Init)
		w.value("condition", s.Cond)
		w.statement("update", s.Post)
	})
}

func (w *goWriter) rangeClause(s *ast.RangeStmt) {
	start, left := s.Range, []ast.Expr{}
	if s.Key != nil {
		start, left = s.Key.Pos(), append(left, s.Key)
	}
	if s.Value != nil {
		left = append(left, s.Value)
	}
	w.node("range_clause", "", start, s.X.End(), func() { w.list("left", left...); w.value("right", s.X) })
}

func (w *goWriter) typeGuard(guard ast.Stmt) {
	if named, hasAlias := guard.(*ast.AssignStmt); hasAlias {
		w.list("alias", named.Lhs...)
		w.value("value", named.Rhs[0].(*ast.TypeAssertExpr).X)
	} else {
		w.value("value", guard.(*ast.ExprStmt).X.(*ast.TypeAssertExpr).X)
	}
}

func (w *goWriter) cases(kind string, body *ast.BlockStmt) {
	for _, clause := range body.List {
		isDefault := strings.HasPrefix(w.text[w.offset(clause.Pos()):], "default")
		w.node(either(isDefault, "default_case", kind), "", clause.Pos(), w.endWithComment(clause), func() {
			switch c := clause.(type) {
			case *ast.CommClause:
				w.statement("communication", c.Comm)
				w.statements(c.Body)
			case *ast.CaseClause:
				if kind == "type_case" {
					w.typ("type", c.List...)
				} else {
					w.list("value", c.List...)
				}
				w.statements(c.Body)
			}
		})
	}
}
