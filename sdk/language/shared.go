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

	single = lex.Quote{Opening: "'", Closing: "'"}
	double = lex.Quote{Opening: `"`, Closing: `"`}
	triple = lex.Quote{Opening: `"""`, Closing: `"""`, Reach: lex.ManyLines}

	alone       = Frame{After: "\n"}
	afterTry    = Frame{Before: "try {} ", After: "\n", For: handlers}
	inClass     = Frame{Before: "class C {\n", After: "\n}"}
	beforeClass = Frame{After: "\nclass C {}\n", For: "@"}
)
