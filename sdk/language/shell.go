package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var shellSyntax = lex.Syntax{
	Comments: hashes, SpacedComments: true, Heredoc: "<<", Quotes: []lex.Quote{
		{Opening: `"`, Closing: `"`, Hole: "$(", Expands: true, Reach: lex.RarelyManyLines},
		{Opening: "$'", Closing: "'", Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Raw: true, Reach: lex.RarelyManyLines},
	},
}

// looseQuotes end with their line, for files where prose and shell commands stand unquoted.
var looseQuotes = []lex.Quote{{Opening: `"`, Closing: `"`, Hole: "$("}, {Opening: "'", Closing: "'", Raw: true}}

var _ = define(&Language{
	Name: "shell", Role: Checked, files: ".sh .bash .zsh", interpreters: "sh ash bash dash ksh zsh", tests: suffixTests, Syntax: shellSyntax,
}, &Language{
	Name: "dockerfile", Role: Checked, files: ".dockerfile dockerfile dockerfile. containerfile",
	Syntax: lex.Syntax{Comments: hashes, SpacedComments: true, Prose: true, Quotes: looseQuotes, Heredoc: "<<", Scripts: &shellSyntax},
}, &Language{
	Name: "make", Role: Checked, files: ".mk makefile gnumakefile", Syntax: lex.Syntax{Comments: hashes, SpacedComments: true, Prose: true, Quotes: looseQuotes},
})
