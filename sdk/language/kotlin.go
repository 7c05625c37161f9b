package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var kotlinSyntax = lex.Syntax{Comments: slashes, NestedComments: true, Quotes: []lex.Quote{
	{Opening: `"""`, Closing: `"""`, Hole: "${", Sigils: dollar, Raw: true, Reach: lex.ManyLines},
	multiDollar("$$$", `"""`), multiDollar("$$$", `"`), multiDollar("$$", `"""`), multiDollar("$$", `"`),
	filled(`"`, lex.OneLine), single, {Opening: "`", Closing: "`", Names: true},
}}

// multiDollar is a string whose holes take as many dollar signs as stand before it.
func multiDollar(dollars, mark string) lex.Quote {
	quote := lex.Quote{Opening: dollars + mark, Closing: mark, Hole: dollars + "{", Sigils: []string{dollars}}
	if mark == `"""` {
		quote.Raw, quote.Reach = true, lex.ManyLines
	}
	return quote
}

var _ = define(&Language{
	Name: "kotlin", Family: "java", Role: Checked, files: ".kt .kts", tests: classTests, Syntax: kotlinSyntax,
	Scoping: Scoping{SharesFolder: true, BlockCalls: true, FreeMembers: true}, Frames: []Frame{{After: " finally {}\n", For: "try"}, afterTry, beforeClass, alone}, TestMarks: junitMarks,
})
