package language

import (
	"slices"
	"strings"
)

// Names lists the languages.
func Names() (names []string) {
	for _, row := range table() {
		if row.Name != "" {
			names = append(names, row.Name)
		}
	}
	return slices.Compact(names)
}

// Named returns the name of the language that people call so, or by one of its extensions. It is "" for none.
func Named(spelling string) string {
	spelling = strings.NewReplacer("golang", "go", "c++", "cpp", "c#", "csharp").Replace(strings.ToLower(spelling))
	if slices.Contains(Names(), spelling) {
		return spelling
	}
	return Of("file." + spelling)
}

// Example is the name of some file in a language.
func Example(name string) string {
	rows := table()
	first, _, _ := strings.Cut(rows[slices.IndexFunc(rows, func(row Language) bool { return row.Name == name })].files, " ")
	return "example" + first
}
