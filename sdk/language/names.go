package language

import (
	"maps"
	"slices"
	"strings"
)

// Names lists the languages that satisfy a condition, in the order of the alphabet.
func Names(where func(*Language) bool) (names []string) {
	for _, row := range table {
		if row.Name != "" && where(row) {
			names = append(names, row.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Named returns the language that people call so, or by one of its extensions. The result is never nil.
func Named(spelling string) *Language {
	spelling = strings.ToLower(spelling)
	for _, row := range table {
		if spelling != "" && (row.Name == spelling || row.alias == spelling) {
			return row
		}
	}
	return For("file." + spelling)
}

// Example is the name of some file in the language.
func (l *Language) Example() string {
	first, _, _ := strings.Cut(l.files, " ")
	return "example" + first
}

// Globs match a language's files by their extensions. Spaces part them.
func Globs(name string) string {
	var globs []string
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		if byFile[file].Name == name && file[0] == '.' {
			globs = append(globs, "*"+file)
		}
	}
	return strings.Join(globs, " ")
}

// IsSource says that names are followed in its files, and that these are no documents, which tools also write.
func (l *Language) IsSource() bool { return l.Family != "" && !l.Syntax.Plain }

// IsParsed says whether the host has a grammar for the language.
func (l *Language) IsParsed() bool { return l.Frames != nil }
