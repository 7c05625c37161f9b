package syntax

import (
	"go/ast"
	"go/token"
	"slices"
)

func (w *goWriter) list(field string, values ...ast.Expr) {
	if len(values) > 0 {
		w.node("expression_list", field, values[0].Pos(), values[len(values)-1].End(), func() {
			for _, v := range values {
				w.value("", v)
			}
		})
	}
}

func (w *goWriter) value(field string, e ast.Expr) {
	is := func(kind string, children func()) { w.whole(kind, field, e, children) }
	switch e := e.(type) {
	case *ast.Ident:
		w.leaf(either(slices.Contains([]string{"nil", "true", "false", "iota"}, e.Name), e.Name, "identifier"), field, e)
	case *ast.BasicLit:
		kinds := [...]string{token.INT: "int", token.FLOAT: "float", token.IMAG: "imaginary", token.CHAR: "rune", token.STRING: "interpreted_string"}
		w.leaf(either(e.Value[0] == '`', "raw_string", kinds[e.Kind])+"_literal", field, e)
	case *ast.CallExpr:
		w.call(field, e)
	case *ast.SelectorExpr:
		is("selector_expression", func() { w.value("operand", e.X); w.leaf("field_identifier", "field", e.Sel) })
	case *ast.IndexExpr:
		is("index_expression", func() { w.value("operand", e.X); w.value("index", e.Index) })
	case *ast.SliceExpr:
		is("slice_expression", func() {
			w.value("operand", e.X)
			w.value("start", e.Low)
			w.value("end", e.High)
			w.value("capacity", e.Max)
		})
	case *ast.TypeAssertExpr:
		is("type_assertion_expression", func() { w.value("operand", e.X); w.typ("type", e.Type) })
	case *ast.ParenExpr:
		is("parenthesized_expression", func() { w.value("", e.X) })
	case *ast.StarExpr:
		is("unary_expression", func() { w.value("operand", e.X) })
	case *ast.UnaryExpr:
		is("unary_expression", func() { w.value("operand", e.X) })
	case *ast.BinaryExpr:
		is("binary_expression", func() { w.value("left", e.X); w.value("right", e.Y) })
	case *ast.FuncLit:
		is("func_literal", func() { w.signature(e.Type); w.block("body", e.Body) })
	case *ast.CompositeLit:
		if e.Type == nil {
			w.elements(field, e)
		} else {
			is("composite_literal", func() { w.typ("type", e.Type); w.elements("body", e) })
		}
	default:
		w.typ(field, e)
	}
}

func (w *goWriter) call(field string, call *ast.CallExpr) {
	switch call.Fun.(type) {
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.InterfaceType:
		if len(call.Args) == 1 {
			w.whole("type_conversion_expression", field, call, func() { w.typ("type", call.Fun); w.value("operand", call.Args[0]) })
			return
		}
	}
	name, _ := call.Fun.(*ast.Ident)
	w.whole("call_expression", field, call, func() {
		w.value("function", call.Fun)
		w.node("argument_list", "arguments", call.Lparen, call.End(), func() {
			for i, argument := range call.Args {
				switch {
				case i == 0 && (name.String() == "make" || name.String() == "new"):
					w.typ("", argument)
				case i == len(call.Args)-1 && call.Ellipsis.IsValid():
					w.node("variadic_argument", "", argument.Pos(), call.Ellipsis+token.Pos(len("...")), func() { w.value("", argument) })
				default:
					w.value("", argument)
				}
			}
		})
	})
}

func (w *goWriter) elements(field string, literal *ast.CompositeLit) {
	element := func(field string, e ast.Expr) { w.whole("literal_element", field, e, func() { w.value("", e) }) }
	w.node("literal_value", field, literal.Lbrace, literal.End(), func() {
		for _, e := range literal.Elts {
			if pair, isKeyed := e.(*ast.KeyValueExpr); isKeyed {
				w.whole("keyed_element", "", pair, func() { element("key", pair.Key); element("value", pair.Value) })
			} else {
				element("", e)
			}
		}
	})
}

func (w *goWriter) typ(field string, types ...ast.Expr) {
	for _, e := range types {
		is := func(kind string, children func()) { w.whole(kind, field, e, children) }
		switch e := e.(type) {
		case *ast.Ident:
			w.leaf("type_identifier", field, e)
		case *ast.SelectorExpr:
			if name, isPackage := e.X.(*ast.Ident); isPackage {
				is("qualified_type", func() { w.leaf("package_identifier", "package", name); w.typ("name", e.Sel) })
			} else {
				w.value(field, e)
			}
		case *ast.StarExpr:
			is("pointer_type", func() { w.typ("", e.X) })
		case *ast.ParenExpr:
			is("parenthesized_type", func() { w.typ("", e.X) })
		case *ast.UnaryExpr:
			is("negated_type", func() { w.typ("", e.X) })
		case *ast.BinaryExpr:
			w.typ(field, e.X, e.Y)
		case *ast.Ellipsis:
			w.typ(field, e.Elt)
		case *ast.ArrayType:
			is(either(e.Len == nil, "slice_type", "array_type"), func() { w.value("length", e.Len); w.typ("element", e.Elt) })
		case *ast.MapType:
			is("map_type", func() { w.typ("key", e.Key); w.typ("value", e.Value) })
		case *ast.ChanType:
			is("channel_type", func() { w.typ("value", e.Value) })
		case *ast.FuncType:
			is("function_type", func() { w.signature(e) })
		case *ast.StructType:
			is("struct_type", func() { w.fields("field", "", e.Fields) })
		case *ast.InterfaceType:
			is("interface_type", func() { w.methods(e.Methods.List) })
		case *ast.IndexExpr:
			is("generic_type", func() { w.typ("type", e.X); w.typeArguments(e.Lbrack, e.End(), e.Index) })
		case *ast.IndexListExpr:
			is("generic_type", func() { w.typ("type", e.X); w.typeArguments(e.Lbrack, e.End(), e.Indices...) })
		case *ast.CallExpr, *ast.BasicLit, *ast.CompositeLit, *ast.FuncLit, *ast.SliceExpr, *ast.TypeAssertExpr: // As in new(1).
			w.value(field, e)
		}
	}
}

func (w *goWriter) typeArguments(pos, end token.Pos, types ...ast.Expr) {
	w.node("type_arguments", "type_arguments", pos, end, func() {
		for _, t := range types {
			w.whole("type_elem", "", t, func() { w.typ("", t) })
		}
	})
}

func (w *goWriter) methods(list []*ast.Field) {
	for _, f := range list {
		if signature, isMethod := f.Type.(*ast.FuncType); isMethod && len(f.Names) > 0 {
			w.whole("method_elem", "", f, func() { w.names("field_identifier", "name", f.Names...); w.signature(signature) })
		} else {
			w.whole("type_elem", "", f, func() { w.typ("", f.Type) })
		}
	}
}

func (w *goWriter) signature(t *ast.FuncType) {
	w.fields("type_parameter", "type_parameters", t.TypeParams)
	w.fields("parameter", "parameters", t.Params)
	if t.Results != nil && !t.Results.Opening.IsValid() {
		w.typ("result", t.Results.List[0].Type)
	} else {
		w.fields("parameter", "result", t.Results)
	}
}

// fields writes a list of parameters, of type parameters, or of a struct's fields.
func (w *goWriter) fields(of, field string, list *ast.FieldList) {
	if list == nil {
		return
	}
	w.whole(either(of == "field", "field_declaration", of)+"_list", field, list, func() {
		for _, f := range list.List {
			_, isVariadic := f.Type.(*ast.Ellipsis)
			end := f.End()
			if _, isUntyped := f.Type.(*ast.BadExpr); isUntyped && len(f.Names) > 0 {
				end = f.Names[len(f.Names)-1].End()
			}
			w.node(either(isVariadic, "variadic_", "")+of+"_declaration", "", f.Pos(), end, func() {
				w.names(either(of == "field", "field_identifier", "identifier"), "name", f.Names...)
				if embedded, isPointer := f.Type.(*ast.StarExpr); isPointer && of == "field" && f.Names == nil {
					w.typ("type", embedded.X)
				} else {
					w.typ("type", f.Type)
				}
				if f.Tag != nil {
					w.value("tag", f.Tag)
				}
			})
		}
	})
}
