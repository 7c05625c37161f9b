package language

import "github.com/qa-orch/qa-orch/sdk/lex"

func table() []Language {
	const (
		suffixTests = "*_test *_unittest"
		classTests  = "*Test *Tests"
		scriptTests = "test *.test *.spec *.cy *.e2e *-spec *-test *_test spec/"
		rubyTests   = "test_* *_test *_spec spec/"
	)
	return []Language{
		{Name: "go", Family: "go", files: ".go", tests: suffixTests, Syntax: golang, SharesFolder: true, NamesReceiver: true},
		{Name: "python", Family: "python", files: ".py .pyi .pyw", tests: "test_* *_test *_tests tests conftest", Syntax: python, NamesReceiver: true},
		{Name: "ruby", Family: "ruby", files: ".rb .rake .gemspec .ru .jbuilder gemfile rakefile podfile fastfile", tests: rubyTests, Syntax: ruby, BareCalls: true},
		{Name: "ruby", Family: "ruby", files: ".erb", tests: rubyTests, Syntax: erb, BareCalls: true},
		{Name: "typescript", Family: "javascript", files: ".ts .tsx .mts .cts", tests: scriptTests, Syntax: script, NamesReceiver: true},
		{Name: "javascript", Family: "javascript", files: ".js .jsx .mjs .cjs", tests: scriptTests, Syntax: script, NamesReceiver: true},
		{Name: "vue", Family: "javascript", files: ".vue", Syntax: script, NamesReceiver: true},
		{Name: "svelte", Family: "javascript", files: ".svelte", Syntax: script, NamesReceiver: true},
		{Name: "java", Family: "java", files: ".java", tests: classTests, Syntax: java, SharesFolder: true},
		{Name: "kotlin", Family: "java", files: ".kt .kts", tests: classTests, Syntax: kotlin, SharesFolder: true},
		{Name: "scala", Family: "java", files: ".scala .sbt", tests: classTests, Syntax: kotlin, SharesFolder: true},
		{Name: "groovy", Family: "java", files: ".groovy .gradle jenkinsfile", tests: classTests, Syntax: kotlin, SharesFolder: true},
		{Name: "c", Family: "c", files: ".c .h", tests: suffixTests, Syntax: c, SharesFolder: true},
		{Name: "cpp", Family: "c", files: ".cc .cpp .cxx .hh .hpp .hxx .inl .ipp .tpp .cu .cuh", tests: suffixTests, Syntax: c, SharesFolder: true},
		{Name: "objective-c", Family: "c", files: ".m .mm", tests: classTests, Syntax: c, SharesFolder: true},
		{Name: "rust", Family: "rust", files: ".rs", tests: "tests *_test *_tests", Syntax: rust, NamesReceiver: true},
		{Name: "swift", Family: "swift", files: ".swift", tests: classTests, Syntax: swift, SharesFolder: true},
		{Name: "csharp", Family: "csharp", files: ".cs", tests: classTests, Syntax: csharp, SharesFolder: true},
		{Name: "php", Family: "php", files: ".php .phtml", tests: classTests, Syntax: php, SharesFolder: true, NamesReceiver: true},
		{Name: "dart", Family: "dart", files: ".dart", tests: suffixTests, Syntax: kotlin},
		{Name: "elixir", Family: "elixir", files: ".ex .exs", tests: suffixTests, Syntax: python},
		{Name: "zig", Family: "zig", files: ".zig", Syntax: c},
		{Name: "solidity", Family: "solidity", files: ".sol", Syntax: java},
		{Name: "shell", files: ".sh .bash .zsh", tests: suffixTests, Syntax: shell},
		{Name: "dockerfile", files: ".dockerfile dockerfile dockerfile. containerfile", Syntax: config},
		{Name: "make", files: ".mk makefile gnumakefile", Syntax: config},
		{Name: "yaml", files: ".yaml .yml", Syntax: config},
		{Name: "html", files: ".html .htm", Syntax: xml}, {Name: "xml", files: ".xml", Syntax: xml}, {files: ".plist", Syntax: xml},
		{Name: "markdown", files: ".md .mdx .markdown", Syntax: markdown},
		{Name: "fsharp", files: ".fs"}, {Name: "erlang", files: ".erl"}, {Name: "haskell", files: ".hs"}, {Name: "clojure", files: ".clj .cljs"},
		{Name: "lua", files: ".lua"}, {Name: "perl", files: ".pl .pm"}, {Name: "r", files: ".r"}, {Name: "sql", files: ".sql"},
		{Name: "powershell", files: ".ps1 .psm1"}, {Name: "batch", files: ".bat .cmd"}, {Name: "cmake", files: ".cmake cmakelists.txt"},
		{Name: "css", files: ".css .scss .sass .less"}, {Name: "graphql", files: ".graphql .gql"}, {Name: "protobuf", files: ".proto"},
		{Name: "terraform", files: ".tf .tfvars .hcl"}, {Name: "json", files: ".json .jsonc"}, {Name: "toml", files: ".toml"},
	}
}

var (
	slashes = []lex.Comment{{Opening: "//"}, {Opening: "/*", Closing: "*/"}}
	hashes  = []lex.Comment{{Opening: "#"}}
	angles  = []lex.Comment{{Opening: "<!--", Closing: "-->"}}
	single  = lex.Quote{Opening: "'", Closing: "'"}
	double  = lex.Quote{Opening: `"`, Closing: `"`}
	triple  = lex.Quote{Opening: `"""`, Closing: `"""`, Reach: lex.ManyLines}

	golang = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{double, single, {Opening: "`", Closing: "`", Raw: true, Reach: lex.ManyLines}}}
	java   = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{triple, double, single}}
	c      = lex.Syntax{Comments: slashes, Characters: true, Quotes: []lex.Quote{{Opening: `R"(`, Closing: `)"`, Raw: true, Reach: lex.ManyLines}, double, single}}
	python = lex.Syntax{Comments: hashes, FormatPrefix: true, Quotes: []lex.Quote{triple, {Opening: "'''", Closing: "'''", Reach: lex.ManyLines}, double, single}}
	script = lex.Syntax{Comments: append(slashes, angles...), Regexes: true, Markup: true, Quotes: []lex.Quote{
		double, single, {Opening: "`", Closing: "`", Hole: "${", Reach: lex.ManyLines},
	}}
	ruby = lex.Syntax{Comments: append(hashes, lex.Comment{Opening: "=begin", Closing: "\n=end"}), Regexes: true, Heredoc: "<<", PercentLiterals: true, Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "#{", Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Reach: lex.RarelyManyLines}, {Opening: "`", Closing: "`", Hole: "#{"},
	}}
	erb = lex.Syntax{Comments: []lex.Comment{{Opening: "#", Closing: "%>"}}, Template: true, Quotes: []lex.Quote{
		{Opening: "%>", Closing: "<%", Raw: true, Reach: lex.ManyLines}, {Opening: `"`, Closing: `"`, Hole: "#{"}, single,
	}}
	kotlin = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{
		{Opening: `"""`, Closing: `"""`, Hole: "${", BareHoles: true, Raw: true, Reach: lex.ManyLines},
		{Opening: `"`, Closing: `"`, Hole: "${", BareHoles: true}, single, {Opening: "`", Closing: "`"},
	}}
	swift = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{
		{Opening: `"""`, Closing: `"""`, Hole: `\(`, Reach: lex.ManyLines}, {Opening: `"`, Closing: `"`, Hole: `\(`},
	}}
	rust = lex.Syntax{Comments: slashes, Characters: true, Quotes: []lex.Quote{
		{Opening: `r#"`, Closing: `"#`, Raw: true, Reach: lex.ManyLines}, {Opening: `r"`, Closing: `"`, Raw: true, Reach: lex.RarelyManyLines},
		{Opening: `"`, Closing: `"`, Reach: lex.RarelyManyLines}, single,
	}}
	csharp = lex.Syntax{Comments: slashes, Quotes: []lex.Quote{
		triple, {Opening: `@"`, Closing: `"`, Raw: true, Reach: lex.RarelyManyLines}, {Opening: `$"`, Closing: `"`, Hole: "{"}, double, single,
	}}
	php = lex.Syntax{Comments: append(slashes, hashes...), Heredoc: "<<<", Markup: true, Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "{$", BareHoles: true, Reach: lex.RarelyManyLines},
		{Opening: "'", Closing: "'", Reach: lex.RarelyManyLines}, {Opening: "?>", Closing: "<?", Raw: true, Reach: lex.RarelyManyLines},
	}}
	shell = lex.Syntax{Comments: hashes, SpacedComments: true, Heredoc: "<<", Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "$(", Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Raw: true, Reach: lex.RarelyManyLines},
	}}
	// config fits YAML, Dockerfiles and Makefiles, where prose and shell commands stand unquoted.
	config = lex.Syntax{Comments: hashes, SpacedComments: true, Markup: true, Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "$("}, {Opening: "'", Closing: "'", Raw: true},
	}}
	xml = lex.Syntax{Comments: angles}
	// markdown counts a fenced block as a string: it shows code and does not run it.
	markdown = lex.Syntax{Quotes: []lex.Quote{{Opening: "```", Closing: "```", Raw: true, Reach: lex.ManyLines}}}
)
