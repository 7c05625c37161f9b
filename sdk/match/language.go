package match

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Languages lists those that the host parses.
func Languages() []string {
	return []string{"c", "cpp", "go", "java", "javascript", "kotlin", "php", "python", "ruby", "rust", "typescript"}
}

// Applies says whether a rule is for a file's language.
func Applies(rule report.Rule, file report.File) bool {
	if rule.Match != nil {
		return Dialect(rule.Language, file) != ""
	}
	return len(rule.Language) == 0 || slices.Contains(rule.Language, file.Language) || isHeaderOf(rule.Language, file)
}

// Dialect is the language in which patterns are read for a file. It is "" unless the host
// parses the file, and the file is in one of the languages, if any are given.
func Dialect(languages []string, file report.File) string {
	switch extension := path.Ext(file.Path); {
	case isHeaderOf(languages, file):
		return "cpp"
	case len(languages) > 0 && !slices.Contains(languages, file.Language), !slices.Contains(Languages(), file.Language), extension == ".erb":
		return ""
	case extension == ".tsx":
		return "javascript" // Whose grammar is that of TypeScript with elements.
	}
	return file.Language
}

func isHeaderOf(languages []string, file report.File) bool {
	return path.Ext(file.Path) == ".h" && slices.Contains(languages, "cpp")
}

// A frame is the code around a pattern that makes it a file.
type frame struct{ before, after string }

// framesOf lists them in the order in which they are tried.
func framesOf(language string) []frame {
	switch language {
	case "c", "cpp":
		return []frame{{"void f() {\n", "\n;}"}, {"", "\n"}, {"class C {\n", "\n};"}}
	case "php":
		return []frame{{"<?php\n", "\n;"}, {"<?php class C {\n", "\n}"}}
	case "java":
		return []frame{{"", "\n;"}, {"class C {\n", "\n}"}}
	case "rust":
		return []frame{{"", "\n"}, {"fn f() {\n", "\n}"}}
	case "javascript", "typescript":
		return []frame{{"", " {}\n"}, {"", "\n"}, {"class C {\n", "\n}"}} // Without a body, a function would be a mere signature.
	case "python":
		return []frame{{"", "\n"}, {"", ": pass\n"}}
	}
	return []frame{{"", "\n"}}
}

// partFrames are for code whose first word shows it to be a part of something: a handler, an annotation or a field.
// Alone it would not parse, or would pass for a call or a local variable, and so never match.
func partFrames(language, code string) []frame {
	word := code[:lex.WordLength(code)]
	isHandler := word == "catch" || word == "finally" || word == "except"
	switch {
	case language == "python" && isHandler:
		return []frame{{"try: pass\n", "\n"}, {"try: pass\n", ": pass\n"}}
	case language == "ruby" && (word == "rescue" || word == "ensure"):
		return []frame{{"begin\n", "\nend\n"}}
	case language == "php" && isHandler:
		return []frame{{"<?php try {} ", "\n"}}
	case language == "php" && strings.HasPrefix(code, "#["):
		return []frame{{"<?php ", "\nclass C {}"}}
	case language == "cpp" && isHandler:
		return []frame{{"void f() { try {} ", "\n}"}}
	case isHandler:
		return []frame{{"try {} ", "\n"}}
	case language == "python" && strings.HasPrefix(code, "@"):
		return []frame{{"", "\nclass C: pass\n"}}
	case language == "java" && (strings.HasPrefix(code, "@") || slices.Contains([]string{"public", "protected", "private", "static"}, word)):
		return []frame{{"class C {\n", "\n;}"}, {"", "\nclass C {}\n"}}
	case language != "ruby" && strings.HasPrefix(code, "@"):
		return []frame{{"", "\nclass C {}\n"}}
	}
	return nil
}
