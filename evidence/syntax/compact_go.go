package syntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/tree"
)

// compactGo gives go/parser's tree the shape and the names of tree-sitter's grammar for Go, which rules are
// written for. The text may be a file, its declarations, or statements.
func compactGo(text string) string {
	w := goWriter{text: text}
	w.scan()
	w.Open("source_file", "", true, 0, len(text))
	if !w.parse("", "", w.file) && !w.parse("package p;", "", w.declarations) && !w.parse("package p;func _(){", "\n}", w.body) {
		w.Open(tree.Error, "", true, 0, len(text))
		w.Close()
		w.tokens = nil
	}
	w.flush(len(text))
	w.Close()
	return w.String()
}

// goWriter writes the nodes that it is given, and between them the tokens that they leave out.
type goWriter struct {
	tree.Builder
	text   string
	tokens []goToken
	// origin is the position of the text's first byte.
	origin token.Pos
}

type goToken struct {
	token.Token
	start, end int
}

func (w *goWriter) scan() {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(w.text))
	s.Init(file, []byte(w.text), nil, scanner.ScanComments)
	for pos, t, literal := s.Scan(); t != token.EOF; pos, t, literal = s.Scan() {
		start, size := file.Offset(pos), len(literal)
		switch {
		case literal == "\n":
			continue
		case literal == "":
			size = len(t.String())
		case strings.HasPrefix(literal, "/*"): // The scanner drops its carriage returns.
			size = strings.Index(w.text[start+2:], "*/") + len("/**/")
		}
		w.tokens = append(w.tokens, goToken{t, start, start + size})
	}
}

func (w *goWriter) parse(before, after string, write func(*ast.File)) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", before+w.text+after, parser.SkipObjectResolution)
	// A pattern may end its parameters with a bare variable.
	mistakes, _ := errors.AsType[scanner.ErrorList](err)
	if slices.ContainsFunc(mistakes, func(e *scanner.Error) bool { return e.Msg != "missing parameter type" }) || after != "" && len(file.Decls) != 1 {
		return false
	}
	w.origin = file.FileStart + token.Pos(len(before))
	write(file)
	return true
}

func (w *goWriter) file(file *ast.File) {
	w.node("package_clause", "", file.Package, file.Name.End(), func() { w.leaf("package_identifier", "", file.Name) })
	w.declarations(file)
}

func (w *goWriter) declarations(file *ast.File) {
	for _, d := range file.Decls {
		w.declaration(d)
	}
}

func (w *goWriter) body(file *ast.File) {
	for _, s := range file.Decls[0].(*ast.FuncDecl).Body.List {
		w.statement("", s)
	}
}

func (w *goWriter) offset(pos token.Pos) int { return min(max(int(pos-w.origin), 0), len(w.text)) }

// flush writes the tokens that start before an offset.
func (w *goWriter) flush(before int) {
	for ; len(w.tokens) > 0 && w.tokens[0].start < before; w.tokens = w.tokens[1:] {
		if t := w.tokens[0]; t.Token == token.COMMENT {
			w.Open("comment", "", true, t.start, t.end)
		} else {
			w.Open(t.String(), "", false, t.start, t.end)
		}
		w.Close()
	}
}

func (w *goWriter) node(kind, field string, pos, end token.Pos, children func()) {
	w.flush(w.offset(pos))
	w.Open(kind, field, true, w.offset(pos), w.offset(end))
	children()
	w.flush(w.offset(end))
	w.Close()
}

func (w *goWriter) leaf(kind, field string, n ast.Node) {
	w.node(kind, field, n.Pos(), n.End(), func() {
		w.tokens = w.tokens[min(1, len(w.tokens)):]
		if literal, isText := strings.CutSuffix(kind, "_string_literal"); isText {
			start, end := w.offset(n.Pos()), w.offset(n.End())
			w.mark(start)
			if end-start > 2 {
				w.Open(literal+"_string_literal_content", "", true, start+1, end-1)
				w.Close()
			}
			w.mark(end - 1)
		}
	})
}

func (w *goWriter) mark(at int) {
	w.Open(w.text[at:at+1], "", false, at, at+1)
	w.Close()
}

func (w *goWriter) names(kind, field string, names ...*ast.Ident) {
	for _, name := range names {
		if name != nil {
			w.leaf(kind, field, name)
		}
	}
}

func goKinds() []string {
	return strings.Fields(`ERROR source_file comment package_clause package_identifier identifier field_identifier type_identifier
		blank_identifier label_name dot nil true false iota int_literal float_literal imaginary_literal rune_literal
		interpreted_string_literal interpreted_string_literal_content raw_string_literal raw_string_literal_content
		import_declaration import_spec_list import_spec const_declaration const_spec var_declaration var_spec_list var_spec
		type_declaration type_spec type_alias function_declaration method_declaration parameter_list parameter_declaration
		variadic_parameter_declaration type_parameter_list type_parameter_declaration field_declaration_list field_declaration
		method_elem type_elem type_arguments generic_type qualified_type pointer_type parenthesized_type negated_type slice_type array_type
		map_type channel_type function_type struct_type interface_type block statement_list expression_statement send_statement inc_statement
		dec_statement assignment_statement short_var_declaration go_statement defer_statement return_statement break_statement
		continue_statement goto_statement fallthrough_statement labeled_statement if_statement for_statement for_clause range_clause
		expression_switch_statement type_switch_statement select_statement expression_case type_case communication_case default_case
		receive_statement expression_list call_expression argument_list variadic_argument type_conversion_expression selector_expression
		index_expression slice_expression type_assertion_expression parenthesized_expression unary_expression binary_expression
		composite_literal literal_value literal_element keyed_element func_literal`)
}

func goFields() []string {
	return strings.Fields(`alias alternative arguments body capacity channel communication condition consequence element end field function
		index initializer key label left length name operand package parameters path receiver result right start tag type type_arguments
		type_parameters update value`)
}
