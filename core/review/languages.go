package review

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/language"
)

const (
	// checkedLanguages have built-in checks of their own.
	checkedLanguages = "go python ruby typescript javascript vue svelte java kotlin swift c cpp php shell dockerfile make yaml xml html"
	// plainData needs none.
	plainData = "markdown json toml *.txt *.rst *.adoc *.csv *.tsv *.svg *.snap *.mod *.golden *.plist"
)

// HasChecks says whether a file's language has built-in checks of its own.
func HasChecks(file string) bool {
	return slices.Contains(strings.Fields(checkedLanguages), language.Of(file))
}

// LanguagesWithoutChecks names the languages of a change that only the checks of any text see.
// An unknown one goes by its extension.
func LanguagesWithoutChecks(files []evidence.File) (names []string) {
	known := strings.Fields(checkedLanguages + " " + plainData)
	for _, file := range files {
		name := language.Of(file.Path)
		if base := path.Base(file.Path); name == "" && path.Ext(base[1:]) != "" {
			name = "*" + strings.ToLower(path.Ext(base))
		} else if name == "" && unicode.IsLower(rune(base[0])) { // Such as bin/deploy, and not LICENSE or .gitignore.
			name = "files with no extension"
		}
		if file.Hunks > 0 && name != "" && !slices.Contains(known, name) {
			known, names = append(known, name), append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
