package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var shellSyntax = lex.Syntax{
	Comments: hashes, SpacedComments: true, Heredoc: "<<", Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "$(", Expands: true, Reach: lex.RarelyManyLines},
		{Opening: "$'", Closing: "'", Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Raw: true, Reach: lex.RarelyManyLines},
	},
}

// configSyntax fits the files where prose and shell commands stand unquoted.
var configSyntax = lex.Syntax{Comments: hashes, SpacedComments: true, Prose: true, QuotedCommands: true, Scripts: &shellSyntax, Quotes: []lex.Quote{
	{Opening: `"`, Closing: `"`, Hole: "$("}, {Opening: "'", Closing: "'", Raw: true},
}}

var _ = define(
	&Language{Name: "shell", Role: Checked, files: ".sh .bash .zsh", interpreters: "sh ash bash dash ksh zsh", tests: suffixTests, Syntax: shellSyntax},
	&Language{Name: "dockerfile", Role: Checked, files: ".dockerfile dockerfile dockerfile. containerfile", Syntax: configSyntax},
	&Language{Name: "make", Role: Checked, files: ".mk makefile gnumakefile", Syntax: configSyntax},
	&Language{Name: "yaml", Role: Checked, files: ".yaml .yml", Syntax: configSyntax},
)
