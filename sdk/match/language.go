package match

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Languages lists those that the host parses.
func Languages() []string { return language.Names((*language.Language).IsParsed) }

// LanguageOf is the one that a file's name shows, or else the one that the host knew by its first line.
func LanguageOf(file report.File) *language.Language {
	if row := language.For(file.Path); row.Name == file.Language || file.Language == "" {
		return row
	}
	return language.Named(file.Language)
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
	embedded := language.For(file.Path).Embedded.Languages
	switch extension := path.Ext(file.Path); {
	case slices.ContainsFunc(embedded, func(name string) bool { return len(languages) == 0 || slices.Contains(languages, name) }):
		return embedded[0]
	case isHeaderOf(languages, file):
		return "cpp"
	case len(languages) > 0 && !slices.Contains(languages, file.Language), !LanguageOf(file).IsParsed():
		return ""
	case extension == ".tsx":
		return "javascript" // Whose grammar is that of TypeScript with elements.
	}
	return file.Language
}

func isHeaderOf(languages []string, file report.File) bool {
	return path.Ext(file.Path) == ".h" && slices.Contains(languages, "cpp")
}

var shapes = sync.OnceValue(func() map[string]*regexp.Regexp {
	all := map[string]*regexp.Regexp{}
	for _, name := range Languages() {
		for _, f := range language.Named(name).Frames {
			if all[f.Shape] == nil {
				all[f.Shape] = regexp.MustCompile(f.Shape)
			}
		}
	}
	return all
})

// framesFor lists those of a language's frames that suit some code.
func framesFor(name, code string) []language.Frame {
	word := code[:lex.WordLength(code)]
	begins := func(start string) bool { return start == word || word == "" && strings.HasPrefix(code, start) }
	return slices.DeleteFunc(slices.Clone(language.Named(name).Frames), func(f language.Frame) bool {
		return f.For != "" && !slices.ContainsFunc(strings.Fields(f.For), begins) || !shapes()[f.Shape].MatchString(code)
	})
}
