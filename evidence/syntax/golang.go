package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// goFile turns go/parser's positions into lines and source. It ignores //line directives.
type goFile struct {
	text string
	file *token.File
}

func parseGo(text string, options Options) Outline {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return Outline{Unparsed: Broken}
	}
	f := goFile{text, files.File(tree.Pos())}
	var outline Outline
	for _, declaration := range tree.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			outline.Symbols = append(outline.Symbols, f.function(declaration))
		case *ast.GenDecl:
			outline.Symbols = append(outline.Symbols, f.specs(declaration)...)
			outline.Details = append(outline.Details, f.members(declaration)...)
		}
	}
	if options.Tests {
		outline.Calls = f.calls(tree)
	}
	return outline
}

func (f goFile) line(pos token.Pos) int { return f.file.PositionFor(pos, false).Line }

func (f goFile) source(node ast.Node) string {
	return f.text[f.file.Offset(node.Pos()):f.file.Offset(node.End())]
}

func (f goFile) symbol(name *ast.Ident, kind Kind, doc *ast.CommentGroup, node ast.Node) Symbol {
	start := node.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	return Symbol{Name: name.Name, Kind: kind, Span: Span{f.line(start), f.line(node.End() - 1)}, Line: f.line(name.Pos())}
}

func (f goFile) function(declaration *ast.FuncDecl) Symbol {
	symbol := f.symbol(declaration.Name, Function, declaration.Doc, declaration)
	if declaration.Body != nil {
		symbol.Body = f.source(declaration.Body)
	}
	if declaration.Recv != nil && len(declaration.Recv.List) > 0 {
		for node := range ast.Preorder(declaration.Recv.List[0].Type) {
			if name, isName := node.(*ast.Ident); isName && symbol.Owner == "" {
				symbol.Owner = name.Name
			}
		}
	}
	return symbol
}

func (f goFile) specs(declaration *ast.GenDecl) []Symbol {
	var symbols []Symbol
	add := func(name *ast.Ident, kind Kind, doc *ast.CommentGroup, node ast.Node) {
		if !declaration.Lparen.IsValid() {
			doc, node = declaration.Doc, declaration
		}
		symbols = append(symbols, f.symbol(name, kind, doc, node))
	}
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			add(spec.Name, Type, spec.Doc, spec)
		case *ast.ValueSpec:
			kind := Value
			if slices.ContainsFunc(spec.Values, holdsFunction) {
				kind = Function
			}
			add(spec.Names[0], kind, spec.Doc, spec)
		}
	}
	return symbols
}

// members are the fields and methods of the types in a declaration. An embedded one has the name of its type.
func (f goFile) members(declaration *ast.GenDecl) (members []Symbol) {
	owner := ""
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			owner = node.Name.Name
		case *ast.ValueSpec:
			for _, name := range node.Names[1:] {
				members = append(members, f.symbol(name, Value, node.Doc, node))
			}
			return false
		case *ast.Field:
			kind, names := Field, node.Names
			if signature, isFunction := node.Type.(*ast.FuncType); isFunction && !signature.Func.IsValid() {
				kind = Signature
			}
			if names == nil {
				name, _, _ := strings.Cut(strings.TrimPrefix(f.source(node.Type), "*"), "[")
				names = []*ast.Ident{{NamePos: node.Pos(), Name: name}}
			}
			for _, name := range names {
				member := f.symbol(name, kind, node.Doc, node)
				member.setName(name.Name)
				member.Owner = owner
				members = append(members, member)
			}
		case *ast.FuncType:
			return false
		}
		return true
	})
	return members
}

func holdsFunction(value ast.Expr) bool {
	for node := range ast.Preorder(value) {
		if _, isFunction := node.(*ast.FuncLit); isFunction {
			return true
		}
	}
	return false
}

func (f goFile) calls(tree *ast.File) []Call {
	var calls []Call
	ast.PreorderStack(tree, nil, func(node ast.Node, parents []ast.Node) bool {
		expression, isCall := node.(*ast.CallExpr)
		if !isCall {
			return true
		}
		call := Call{
			Callee:      f.source(expression.Fun),
			Span:        Span{f.line(node.Pos()), f.line(node.End() - 1)},
			Conditional: isConditional(parents),
		}
		for _, argument := range expression.Args {
			if callback, isCallback := argument.(*ast.FuncLit); isCallback {
				call.Body = f.source(callback.Body)
			} else {
				call.Arguments = append(call.Arguments, f.source(argument))
			}
		}
		calls = append(calls, call)
		return true
	})
	return calls
}

func isConditional(parents []ast.Node) bool {
	for _, parent := range slices.Backward(parents) {
		switch parent.(type) {
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.CaseClause, *ast.CommClause:
			return true
		case *ast.FuncLit:
			return false
		}
	}
	return false
}
