package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "rust", Family: "rust", files: ".rs", tests: "tests *_test *_tests", manifests: "Cargo.toml",
	Syntax: lex.Syntax{Comments: slashes, NestedComments: true, Characters: true, Quotes: []lex.Quote{
		raw(`r####"`, `"####`, ""), raw(`r###"`, `"###`, ""), raw(`r##"`, `"##`, ""), raw(`r#"`, `"#`, ""),
		{Opening: `r"`, Closing: `"`, Raw: true, Reach: lex.RarelyManyLines},
		{Opening: `"`, Closing: `"`, Reach: lex.RarelyManyLines}, single,
	}},
	Scoping:      Scoping{NamesReceiver: true},
	Frames:       []Frame{alone, {Before: "fn f() {\n", After: "\n}"}, asType("type T = ", ";", "generic_type"), asPair("const A: T = T{", "};", "field_initializer")},
	TestCommands: []TestCommand{{"Cargo.toml", "", "cargo test"}},
	Frameworks:   []Framework{framework("cargo test", "#[test]", "#[tokio::test")},
	TestMarks:    []string{"#[test]", "#[tokio::test", "#[rstest"}, InlineTests: true,
})
