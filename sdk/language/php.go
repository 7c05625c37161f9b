package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var phpComments = append(slashes,
	lex.Comment{Opening: "#"}, lex.Comment{Opening: "__halt_compiler(", Closing: lex.Never}, lex.Comment{Opening: "__HALT_COMPILER(", Closing: lex.Never},
)

var _ = define(&Language{
	Name: "php", Family: "php", Role: Checked, files: ".php .phtml", interpreters: "php php[0-9]* <?php", tests: classTests, manifests: "composer.json",
	Syntax: lex.Syntax{Comments: phpComments, Heredoc: "<<<", Member: "->", Tags: true, Prose: true, CaselessCalls: true, Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "{$", Sigils: dollar, Reach: lex.RarelyManyLines},
		{Opening: "`", Closing: "`", Hole: "{$", Sigils: dollar},
		{Opening: "'", Closing: "'", Reach: lex.RarelyManyLines}, {Opening: "?>", Closing: "<?", Outside: true, Raw: true, Reach: lex.RarelyManyLines},
	}},
	Scoping: Scoping{SharesFolder: true, NamesReceiver: true, AssignmentDeclares: true},
	Frames: []Frame{
		{Before: "<?php try {} ", After: "\n", For: handlers}, {Before: "<?php ", After: "\nclass C {}", For: "#["},
		{Before: "<?php\n", After: "\n;"}, {Before: "<?php class C {\n", After: "\n}"},
	},
	Frameworks: []Framework{framework("phpunit", "phpunit/phpunit", `PHPUnit\Framework`)},
})
