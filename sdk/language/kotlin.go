package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var kotlinSyntax = lex.Syntax{Comments: slashes, NestedComments: true, Quotes: []lex.Quote{
	{Opening: `"""`, Closing: `"""`, Hole: "${", BareHoles: true, Raw: true, Reach: lex.ManyLines},
	raw(`$$"""`, `"""`, "$${"), {Opening: `$$"`, Closing: `"`, Hole: "$${"},
	filled(`"`, lex.OneLine), single, {Opening: "`", Closing: "`", Names: true},
}}

var _ = define(&Language{
	Name: "kotlin", Family: "java", Role: Checked, files: ".kt .kts", tests: classTests, Syntax: kotlinSyntax,
	Scoping: Scoping{SharesFolder: true, BlockCalls: true, FreeMembers: true}, Frames: []Frame{{After: " finally {}\n", For: "try"}, afterTry, beforeClass, alone}, TestMarks: junitMarks,
})
