package checks

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// cChecks are for C and C++.
var cChecks = []check{
	{
		id: "c-unbounded-input", level: report.Warning, scope: outsideTests,
		message: "Input of any length is written to a buffer of fixed size. Use fgets, snprintf, or a width such as %63s.",
		patterns: []pattern{
			{in: cFamily, on: "gets(", before: cCall, then: cValue},
			{in: cFamily, on: "scanf(|fscanf(", argument: `^"([^%]|%[^s\[])*%l?[s\[]`},
			{in: cFamily, on: "strcpy(|strcat(|sprintf(", before: cCall, when: copiesInput},
		},
	},
	{
		id: "c-format-string", level: report.Warning, scope: outsideTests,
		message: `A value is used as the format, so a % in it reads or writes memory. Pass "%s" first.`,
		patterns: []pattern{
			{in: cFamily, on: "printf(", before: cCall, then: cValue, when: endsInVariable},
			{in: cFamily, on: "fprintf(|dprintf(|syslog(|sprintf(", before: cCall, then: cArgument + cValue, when: endsInVariable},
			{in: cFamily, on: "snprintf(", before: cCall, then: cArgument + cArgument + cValue, when: endsInVariable},
		},
	},
	{
		id: "c-double-free", level: report.Warning,
		message:  "This pointer was freed above, and not set since. Free it once, or set it to NULL in between.",
		patterns: []pattern{{in: cFamily, on: "free(|kfree(|kvfree(|vfree(|g_free(|delete", among: doubleFrees}},
	},
}

const (
	// cCall stands before a call of the library's function, and not before a method or a declaration of that name.
	cCall = `(^|[^\w.>: *&]|(std|^|[^\w>])::|\b(return|else|do) |(=|\breturn\b)[^;{]*[*&]|\([^()]*[*&]|: |[^:]:| > |&&)\s*`
	// cArgument is an argument that is no string, with its comma.
	cArgument = `([^,()"]|\(([^()]|\([^()]*\))*\))+,\s*`
	// cValue is a variable or a part of one, but no declaration.
	cValue = `\s*` + cCast + `([*&]?(\+\+)?\w[\w.>\[\]-]*(\+\+\]?)?(\.c_str\(\)| ?\+ ?\w+)?|(std::)?getenv\([^()]*\))\s*\)`
	// cUnbounded is a format with a %s that has no precision. A width only pads.
	cUnbounded = `^([^%]|%.)*%[-+ #*$\d]*l?s`
	cCast      = `(\([\w ]+\*\) ?)?`
)

// copiesInput says whether an argument of the program or a variable of its environment is copied whole, into a buffer not made to its length.
func copiesInput(s *site) bool {
	arguments := s.arguments()
	if len(arguments) < 2 || startsString(s.code(arguments[1])) && !matches(cUnbounded, s.text(arguments[1])) {
		return false
	}
	return slices.ContainsFunc(arguments[1:], func(r lex.Range) bool {
		return matches(`^`+cCast+`(argv\[|\*[(+]*argv\b|(std::)?getenv\()`, s.code(r)) && !strings.Contains(s.Text[max(s.start-nearBytes, 0):s.start], "strlen("+s.text(r))
	})
}

func endsInVariable(s *site) bool {
	arguments := s.arguments()
	return len(arguments) > 0 && !s.isConstant(arguments[len(arguments)-1])
}
