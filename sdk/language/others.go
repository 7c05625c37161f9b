package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var (
	dartSyntax = lex.Syntax{Comments: slashes, NestedComments: true, Quotes: []lex.Quote{
		raw(`r"""`, `"""`, ""), raw("r'''", "'''", ""), {Opening: `r"`, Closing: `"`, Raw: true}, {Opening: "r'", Closing: "'", Raw: true},
		filled(`"""`, lex.ManyLines), filled("'''", lex.ManyLines), filled(`"`, lex.OneLine), filled("'", lex.OneLine),
	}}
	groovySyntax = lex.Syntax{Comments: slashes, Regexes: true, RegexHole: "${", Member: ".", Quotes: []lex.Quote{
		filled(`"""`, lex.ManyLines), {Opening: "'''", Closing: "'''", Reach: lex.ManyLines}, filled(`"`, lex.OneLine), single,
		{Opening: "$/", Closing: "/$", Hole: "${", Sigils: dollar, Raw: true, Reach: lex.ManyLines},
	}}
	// Perl's q// and s/// are not known, so its strings end with their line.
	perlSyntax = lex.Syntax{SpacedComments: true, Prose: true, Quotes: []lex.Quote{double, single}, Comments: []lex.Comment{
		{Opening: "#"}, {Opening: "=pod", Closing: "\n=cut"}, {Opening: "=head", Closing: "\n=cut"}, {Opening: "=item", Closing: "\n=cut"},
	}}
	rSyntax = lex.Syntax{Comments: hashes, Quotes: []lex.Quote{
		raw(`r"(`, `)"`, ""), {Opening: `"`, Closing: `"`, Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Reach: lex.RarelyManyLines},
		{Opening: "`", Closing: "`", Names: true},
	}}
	tomlSyntax   = lex.Syntax{Comments: hashes, Quotes: []lex.Quote{triple, raw("'''", "'''", ""), double, {Opening: "'", Closing: "'", Raw: true}}}
	scalaSyntax  = lex.Syntax{Comments: slashes, NestedComments: true, Characters: true, Interpolators: true, Quotes: kotlinSyntax.Quotes}
	zigSyntax    = lex.Syntax{Comments: []lex.Comment{{Opening: "//"}}, Quotes: []lex.Quote{{Opening: `\\`, Raw: true}, {Opening: `@"`, Closing: `"`, Names: true}, double, single}}
	markupSyntax = lex.Syntax{Comments: angles}
	// A fenced block counts as a string: it shows code and does not run it.
	markdownSyntax = lex.Syntax{Quotes: []lex.Quote{{Opening: "```", Closing: "```", Raw: true, Reach: lex.ManyLines}}}
)

// These take one row each.
var _ = define([]*Language{
	{Name: "scala", Family: "java", files: ".scala .sbt", tests: classTests, Syntax: scalaSyntax, Scoping: Scoping{SharesFolder: true, BlockCalls: true}},
	{Name: "groovy", Family: "java", files: ".groovy .gradle jenkinsfile", tests: classTests, Syntax: groovySyntax, Scoping: Scoping{SharesFolder: true, BlockCalls: true, TypeFirst: true}},
	{Name: "dart", Family: "dart", files: ".dart", tests: suffixTests, Syntax: dartSyntax},
	{Name: "zig", Family: "zig", files: ".zig", Syntax: zigSyntax},
	{Name: "solidity", Family: "solidity", files: ".sol", Syntax: javaSyntax},
	{Name: "perl", files: ".pl .pm", interpreters: "perl*", Syntax: perlSyntax}, {Name: "r", files: ".r", Syntax: rSyntax},
	{Name: "fsharp", files: ".fs"}, {Name: "erlang", files: ".erl"}, {Name: "haskell", files: ".hs"}, {Name: "clojure", files: ".clj .cljs"},
	{Name: "lua", files: ".lua"}, {Name: "sql", files: ".sql"}, {Name: "powershell", files: ".ps1 .psm1"}, {Name: "batch", files: ".bat .cmd"},
	{Name: "cython", files: ".pyx .pxd"}, {Name: "julia", files: ".jl"}, {Name: "visualbasic", files: ".vb .vbs"}, {Name: "coffeescript", files: ".coffee"},
	{Name: "cmake", files: ".cmake cmakelists.txt"}, {Name: "terraform", files: ".tf .tfvars .hcl"},
	{Name: "css", files: ".css .scss .sass .less"}, {Name: "graphql", files: ".graphql .gql"}, {Name: "protobuf", files: ".proto"},
	{Name: "xml", Role: Checked, files: ".xml", Syntax: markupSyntax},
	{Name: "markdown", Role: Data, files: ".md .mdx .markdown", Syntax: markdownSyntax},
	{Name: "json", Role: Data, files: ".json .jsonc"}, {Name: "toml", Role: Data, files: ".toml", Syntax: tomlSyntax},
	{Role: Data, files: ".plist", Syntax: markupSyntax}, {Role: Data, files: ".txt .rst .adoc .csv .tsv .svg .snap .mod .golden"},
}...)
