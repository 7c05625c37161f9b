package checks

import (
	"cmp"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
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
	cFamily // C and C++
	php
	prose // documents and data, where any text may stand
	otherCode

	jvm      = java | kotlin
	commands = shell | recipe | yaml | workflow
	programs = golang | python | ruby | script | jvm | swift
	anyFile  = ^languages(0)
)

var languagesByName = map[string]languages{
	"go": golang, "python": python, "ruby": ruby, "typescript": script, "javascript": script, "vue": script, "svelte": script, "astro": script, "html": script,
	"java": java, "kotlin": kotlin, "swift": swift, "shell": shell, "dockerfile": recipe, "make": recipe, "yaml": yaml,
	"c": cFamily, "cpp": cFamily, "php": php,
	"xml": xml, "markdown": prose, "json": prose, "toml": prose, "": prose,
}

func languageOf(file *report.File) (languages, *lex.Syntax) {
	kind := cmp.Or(languagesByName[file.Language], otherCode)
	if kind == yaml && (language.IsWorkflow(file.Path) || hasSuffix("/"+file.Path, "/action.yml", "/action.yaml")) {
		kind = workflow
	} else if strings.HasSuffix(file.Path, ".plist") {
		kind = xml
	}
	return kind, &match.LanguageOf(*file).Syntax
}
