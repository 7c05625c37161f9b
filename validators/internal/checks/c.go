package checks

import "github.com/qa-orch/qa-orch/sdk/report"

// cChecks are for C and C++.
var cChecks = []check{
	{
		id: "c-unbounded-input", level: report.Warning, scope: outsideTests,
		message: "Input of any length is written to a buffer of fixed size. Use fgets, snprintf, or a width such as %63s.",
		patterns: []pattern{
			{in: cFamily, on: "gets(", before: cCall, then: `[^,()]+\)`},
			{in: cFamily, on: "scanf(|fscanf(", argument: `^"([^"%]|%[^s\[])*%[s\[]`},
			{in: cFamily, on: "strcpy(|strcat(|sprintf(", before: cCall, argument: `^(argv\[|getenv\()`},
		},
	},
	{
		id: "c-format-string", level: report.Warning, scope: outsideTests,
		message: `A value is used as the format, so a % in it reads or writes memory. Pass "%s" first.`,
		patterns: []pattern{
			{in: cFamily, on: "printf(", before: cCall, then: cValue + `\)`},
			{in: cFamily, on: "fprintf(|dprintf(|syslog(|sprintf(", before: cCall, then: cArgument + cValue + `\)`},
			{in: cFamily, on: "snprintf(", before: cCall, then: cArgument + cArgument + cValue + `\)`},
		},
	},
	{
		id: "c-double-free", level: report.Warning,
		message: "This pointer was freed above, and not set since. Free it once, or set it to NULL in between.",
		patterns: []pattern{
			{in: cFamily, on: "free(|kfree(|g_free(", is: again(node{Pattern: "$FREE($P)", Constraints: frees}, "$FREE($P);")},
			{in: cFamily, on: "free((|kfree((|g_free((", is: again(node{Pattern: "$FREE((void *)$P)", Constraints: frees}, "$FREE((void *)$P);")},
			{in: cFamily, on: "delete ", is: again(node{Pattern: "delete $P"}, "delete $P;")},
			{in: cFamily, on: "delete[]|delete []", is: again(node{Pattern: "delete[] $P"}, "delete[] $P;")},
		},
	},
}

var frees = map[string]node{"FREE": {Regex: `^(k|g_|(std)?::)?free$`}}

const (
	// cCall stands before a call of the library's function, and not before a method or a declaration of that name.
	cCall = `(^|[^\w.>: *&]|(std|^|[^\w>])::|\b(return|else) |: |[^:]:| > |&&)\s*`
	// cArgument is an argument that is no string, with its comma.
	cArgument = `([^,()"]|\([^,()"]*\))+,\s*`
	// cValue is a variable, but no CONSTANT or kConstant.
	cValue = `([a-jl-z]|(k|_+)[a-z])[\w.>\[\]-]*(\.c_str\(\))?`
)

// again matches a release of $P that the same statement comes before, alone or in an if that carries on.
// $OWNER is the variable that $P starts with, and $INDEX its subscript, or else $P: whatever may change those may change $P.
func again(release node, statement string) *node {
	owner := node{Pattern: "$OWNER", Any: []node{{Kind: "identifier"}, {Regex: `^this$`}}}
	isOwner := node{Pattern: "$OWNER", StopBy: "neighbor"}
	indexed := node{Pattern: "$_[$INDEX]"}
	part := node{Any: []node{{Pattern: "$P"}, {Pattern: "$OWNER"}, {Pattern: "$INDEX"}}, StopBy: "neighbor"}
	// holder is a node of a kind around $OWNER, where $P is only a part of that.
	holder := func(kind string) node {
		return node{Kind: kind, Has: &isOwner, Not: &node{Has: &node{Pattern: "$P", StopBy: "neighbor"}}}
	}
	method := node{Any: []node{holder("field_expression")}, Field: "function", StopBy: "neighbor"}
	target := node{Any: []node{{Any: part.Any}, holder("pointer_expression"), holder("subscript_expression")}, Field: "left", StopBy: "neighbor"}
	renews := node{Any: []node{
		{Kind: "assignment_expression", Has: &target}, {Kind: "pointer_expression", Regex: `^&`, Has: &part},
		{Kind: "call_expression", Regex: `(?i)^[\w:]*(swap|for_?each|(?-i:NULL|ALLOC))`, Has: &node{Pattern: "$OWNER"}}, {Kind: "call_expression", Has: &method},
		{Kind: "init_declarator", Has: &node{Pattern: "$P"}}, {Kind: "update_expression", Has: &part},
		{Pattern: "$INDEX", Inside: &node{Field: "declarator", StopBy: "neighbor", Any: []node{{Kind: "init_declarator"}, {Kind: "for_range_loop"}}}},
		{Pattern: "$OWNER", Inside: &node{StopBy: "neighbor", Any: []node{{Has: &node{Pattern: "$OWNER", Field: "declarator", StopBy: "neighbor"}}, {Regex: `^&`}}}},
	}}
	lends := holder("argument_list")
	leaves := node{Regex: `^(return|goto|break|continue|throw|\w*exit|abort)\b`}
	parts := &node{Any: []node{renews, leaves, {Kind: "statement_identifier"}}}
	computed := node{Any: []node{{Kind: "update_expression"}, {Kind: "binary_expression"}, {Kind: "call_expression"}}}
	release.All = []node{{Has: &node{Pattern: "$P", Not: &node{Has: &computed}, All: []node{
		{Any: []node{owner, {Has: &owner, Any: []node{{Kind: "field_expression"}, {Kind: "subscript_expression"}, {Kind: "pointer_expression"}}}}},
		{Any: []node{indexed, {Has: &indexed}, {Pattern: "$INDEX"}}},
	}}}}
	function := node{Kind: "function_definition"} // In C++, a loop macro with its block reads as one.
	inBlock := &node{StopBy: "neighbor", Any: []node{{Kind: "compound_statement"}, {Kind: "case_statement"}, {Kind: "preproc_if"}, {Kind: "preproc_ifdef"}, {Kind: "preproc_else"}}}
	release.Inside = &node{Inside: inBlock, Not: &node{Any: []node{{Has: &renews}, {Regex: `^#\s*el`}, function}}, Until: &function, Follows: &node{
		Any: []node{
			{Pattern: statement}, {Kind: "labeled_statement", Has: &node{Pattern: statement, StopBy: "neighbor"}},
			{Kind: "if_statement", Has: &node{Pattern: statement}, Not: &node{Has: parts}},
		},
		Until: &node{Any: []node{{Has: &renews}, {Has: &lends}, leaves, {Kind: "labeled_statement"}}},
	}}
	return &release
}
