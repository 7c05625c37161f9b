package language

import "github.com/qa-orch/qa-orch/sdk/lex"

// What several languages have in common.
const (
	suffixTests = "*_test *_unittest"
	classTests  = "*Test *Tests"
	handlers    = "catch finally"
)

var (
	slashes = []lex.Comment{{Opening: "//"}, {Opening: "/*", Closing: "*/"}}
	hashes  = []lex.Comment{{Opening: "#"}}
	angles  = []lex.Comment{{Opening: "<!--", Closing: "-->"}}
	dollar  = []string{"$"}

	single = lex.Quote{Opening: "'", Closing: "'"}
	double = lex.Quote{Opening: `"`, Closing: `"`}
	triple = lex.Quote{Opening: `"""`, Closing: `"""`, Reach: lex.ManyLines}

	alone       = Frame{After: "\n"}
	afterTry    = Frame{Before: "try {} ", After: "\n", For: handlers}
	inSwitch    = Frame{Before: "switch (a) {\n", After: "\n;}", For: "case default"}
	inClass     = Frame{Before: "class C {\n", After: "\n}"}
	beforeClass = Frame{After: "\nclass C {}\n", For: "@"}
)

// asType reads the likes of a.B, *C, D<E> and F[] as types, and asPair reads a: b as an entry, which alone is a label or a declaration.
func asType(before, after, kinds string) Frame {
	return Frame{Before: before, After: after, Also: kinds, Shape: `^[^(=]*[.*<\[][^(=]*$`}
}

func asPair(before, after, kind string) Frame {
	return Frame{Before: before, After: after, Also: kind, Shape: `^[^ (]+ ?(:[^:=]|=>)`}
}

// raw is a string of many lines with no escapes.
func raw(opening, closing, hole string) lex.Quote {
	return lex.Quote{Opening: opening, Closing: closing, Hole: hole, Raw: true, Reach: lex.ManyLines}
}

// filled is a string with $name and ${expression} in it.
func filled(mark string, reach lex.Reach) lex.Quote {
	return lex.Quote{Opening: mark, Closing: mark, Hole: "${", Sigils: dollar, Reach: reach}
}
