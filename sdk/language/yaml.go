package language

import "github.com/qa-orch/qa-orch/sdk/lex"

var _ = define(&Language{
	Name: "yaml", Role: Checked, files: ".yaml .yml",
	Syntax: lex.Syntax{Comments: hashes, SpacedComments: true, Prose: true, Quotes: looseQuotes, Scripts: &shellSyntax, Keys: &lex.Keys{
		Commands: []string{"run", "script", "scripts", "command", "commands", "cmd", "cmds", "args", "shell", "entrypoint", "install", "bash", ".sh"},
		Prose:    []string{"description", "summary", "title", "body", "message", "comment", "notes", "placeholder"},
	}},
})
