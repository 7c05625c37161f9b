package checks

import (
	"strings"

	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/validators/internal/lex"
)

// languages is a set of the kinds of file that a pattern applies to.
type languages uint16

const (
	golang languages = 1 << iota
	python
	ruby
	script // TypeScript and JavaScript
	java
	kotlin
	swift
	shell
	recipe // Dockerfiles and Makefiles
	yaml
	workflow // GitHub Actions
	xml
	prose // documents and data, where any text may stand
	otherCode

	jvm      = java | kotlin
	commands = shell | recipe | yaml | workflow
	programs = golang | python | ruby | script | jvm | swift
	anyFile  = ^languages(0)
)

var plainText lex.Syntax

func languageOf(file *report.File) (languages, *lex.Syntax) {
	switch file.Language {
	case "go":
		return golang, &lex.Go
	case "python":
		return python, &lex.Python
	case "ruby":
		if strings.HasSuffix(file.Path, ".erb") {
			return ruby, &lex.ERB
		}
		return ruby, &lex.Ruby
	case "typescript", "javascript", "vue", "svelte":
		return script, &lex.JavaScript
	case "java":
		return java, &lex.Java
	case "kotlin":
		return kotlin, &lex.Kotlin
	case "swift":
		return swift, &lex.Swift
	case "shell":
		return shell, &lex.Shell
	case "dockerfile", "make":
		return recipe, &lex.Config
	case "yaml":
		if strings.Contains(file.Path, ".github/workflows/") || hasSuffix("/"+file.Path, "/action.yml", "/action.yaml") {
			return workflow, &lex.Config
		}
		return yaml, &lex.Config
	case "xml", "html":
		return xml, &lex.XML
	case "markdown":
		return prose, &lex.Markdown
	case "", "json", "toml":
		if strings.HasSuffix(file.Path, ".plist") {
			return xml, &lex.XML
		}
		return prose, &plainText
	}
	return otherCode, &plainText
}
