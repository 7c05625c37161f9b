package review

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// LanguagesWithoutChecks names the languages of a change that only the checks of any text see.
// An unknown one goes by its extension.
func LanguagesWithoutChecks(files []evidence.File) (names []string) {
	for _, file := range files {
		name := language.Of(file.Path)
		if base := path.Base(file.Path); name == "" && path.Ext(base[1:]) != "" {
			name = "*" + strings.ToLower(path.Ext(base))
		} else if name == "" && unicode.IsLower(rune(base[0])) { // Such as bin/deploy, and not LICENSE or .gitignore.
			name = "files with no extension"
		}
		if file.Hunks > 0 && name != "" && language.For(file.Path).Role == language.Unchecked {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
