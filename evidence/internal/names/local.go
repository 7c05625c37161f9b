package names

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// localLines is how far above a use its variable's declaration is sought.
const localLines = 400

// BoundAt is the line at which a use's name last became a parameter or a local variable, or 0 where it is neither.
func (u Use) BoundAt() (line int) {
	if u.Qualifier != "" || u.Key || isCapitalised(u.Name) || u.Arity() >= 0 {
		return 0
	}
	for function := range u.Outline().Around(u.Line) {
		if function.Kind != syntax.Function || u.Line < function.Line { // A decorator is outside its function's scope.
			continue
		}
		header, span := Definition{u.File, function}.Header(), syntax.Span{Start: max(function.Line, u.Line-localLines), End: u.Line}
		code, start := u.Code().Whole(), u.Code().Offset(span.Start)
		for at := range offsetsOf(code[start:u.Code().Offset(span.End+1)], u.Name) {
			number, before, after := u.beside(start+at, u.Name)
			if before = strings.TrimSpace(before); before == "global" || before == "extern" {
				return 0
			} else if u.binds(before, after, number <= header.End) {
				line = number
			}
		}
		if line > 0 {
			break
		}
	}
	return line
}

// binds says whether the text around a name declares it, in a function's header or in its body.
func (u Use) binds(before, after string, inHeader bool) bool {
	if u.Language.TypeFirst {
		kind := lex.LastWord(strings.TrimRight(before, "*&>[] "))
		isExpression := strings.HasSuffix(before, "->") || !inHeader && strings.ContainsAny(before, "=(") && !strings.HasPrefix(before, "for")
		return kind != "" && !isExpression && !slices.Contains([]string{"return", "else", "case", "delete", "throw"}, kind) &&
			after != "" && strings.IndexByte("=;,):[", after[0]) >= 0 && !strings.HasPrefix(after, "==")
	}
	lead := strings.TrimRight(before, "*&$")
	switch {
	case inHeader && (lead == "" || strings.HasSuffix(lead, "(") || strings.HasSuffix(lead, ",")):
		return !strings.HasPrefix(after, "(") && !strings.HasPrefix(after, ".")
	case u.Language.Family == "go" && strings.Contains(after, ":="):
		return !strings.ContainsAny(before, "=.(") && (strings.HasPrefix(after, ":=") || strings.HasPrefix(after, ","))
	case u.Language.AssignmentDeclares:
		return lead == "" && strings.HasPrefix(after, "= ")
	}
	return slices.Contains([]string{"let", "var", "val", "const"}, lex.LastWord(strings.TrimSuffix(before, " mut")))
}
