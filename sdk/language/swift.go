package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "swift", Family: "swift", Role: Checked, files: ".swift", tests: classTests, Scoping: Scoping{SharesFolder: true, BlockCalls: true},
	Syntax: lex.Syntax{Comments: slashes, NestedComments: true, Regexes: true, Quotes: []lex.Quote{
		raw(`###"`, `"###`, `\###(`), raw(`##"""`, `"""##`, `\##(`), raw("##/", "/##", ""),
		raw(`#"""`, `"""#`, `\#(`), raw(`##"`, `"##`, `\##(`), raw(`#"`, `"#`, `\#(`), raw("#/", "/#", ""),
		{Opening: `"""`, Closing: `"""`, Hole: `\(`, Reach: lex.ManyLines}, {Opening: `"`, Closing: `"`, Hole: `\(`},
	}},
	Frameworks: []Framework{framework("xctest", "import XCTest")},
})
