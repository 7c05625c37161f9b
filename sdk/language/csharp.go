package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "csharp", alias: "c#", Family: "csharp", files: ".cs", tests: classTests, Scoping: Scoping{SharesFolder: true},
	Syntax: lex.Syntax{Comments: slashes, Quotes: []lex.Quote{
		triple, {Opening: `@"`, Closing: `"`, Raw: true, Reach: lex.RarelyManyLines}, {Opening: `$"`, Closing: `"`, Hole: "{"}, double, single,
	}},
	Frameworks: []Framework{framework("xunit", "using Xunit"), framework("nunit", "using NUnit")},
})
