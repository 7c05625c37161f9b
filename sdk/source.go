//go:build !wasip1

package sdk

import "embed"

// Source is the SDK's own code, which `qa-orch profile new` copies into a project.
//
//go:embed abi.go call.go check.go doc.go edits.go lines.go profile.go serve.go wire.go
//go:embed language/*.go lex/fragment.go lex/heredoc.go lex/lex.go lex/literal.go lex/markup.go lex/preprocessor.go lex/special.go lex/syntax.go lex/unclosed.go lex/word.go lex/yaml.go
//go:embed mask/mask.go match/compile.go match/find.go match/fix.go match/language.go match/pattern.go match/unify.go tree/tree.go
//go:embed report/check.go report/edit.go report/hunkrange.go report/report.go report/rule.go
var Source embed.FS
