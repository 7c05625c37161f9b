package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "csharp", alias: "c#", Family: "csharp", files: ".cs", tests: classTests, Scoping: Scoping{SharesFolder: true},
	Syntax: lex.Syntax{Comments: slashes, Preprocessed: true, FormatMarks: ":", Quotes: []lex.Quote{
		raw(`"""""`, `"""""`, ""), raw(`$$""""`, `""""`, "{{"), raw(`$""""`, `""""`, "{"), raw(`""""`, `""""`, ""),
		raw(`$$$"""`, `"""`, "{{{"), raw(`$$"""`, `"""`, "{{"), raw(`$"""`, `"""`, "{"), raw(`"""`, `"""`, ""),
		verbatim(`$@"`, "{"), verbatim(`@$"`, "{"), verbatim(`@"`, ""), {Opening: `$"`, Closing: `"`, Hole: "{"}, double, single,
	}},
	Frameworks: []Framework{framework("xunit", "using Xunit"), framework("nunit", "using NUnit")},
})

func verbatim(opening, hole string) lex.Quote {
	return lex.Quote{Opening: opening, Closing: `"`, Hole: hole, Raw: true, Doubled: true, Reach: lex.RarelyManyLines}
}
