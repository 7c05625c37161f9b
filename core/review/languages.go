package review

import (
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/language"
)

const (
	// checkedLanguages have built-in checks of their own.
	checkedLanguages = "go python ruby typescript javascript vue svelte java kotlin swift shell dockerfile make yaml xml html"
	// plainData needs none.
	plainData = "markdown json toml *.txt *.rst *.adoc *.csv *.tsv *.svg *.snap *.mod *.golden *.plist"
)

// LanguagesWithoutChecks names the languages of a change that only the checks of any text see.
// An unknown one goes by its extension.
func LanguagesWithoutChecks(files []evidence.File) (names []string) {
	known := strings.Fields(checkedLanguages + " " + plainData)
	for _, file := range files {
		name := language.Of(file.Path)
		if extension := path.Ext(strings.TrimPrefix(path.Base(file.Path), ".")); name == "" && extension != "" {
			name = "*" + strings.ToLower(extension)
		}
		if file.Hunks > 0 && name != "" && !slices.Contains(known, name) {
			known, names = append(known, name), append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
