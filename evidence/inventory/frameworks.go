package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/sdk/language"
)

// Framework is a test framework, with the first file that shows it to be in use.
type Framework struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func isManifest(file string) bool { return language.OfManifest(file) != nil }

func frameworksIn(file, text string) (found []Framework) {
	family := cmp.Or(language.OfManifest(file), language.For(file)).Family
	for _, known := range language.Named(family).Frameworks {
		if slices.ContainsFunc(known.Marks, func(mark string) bool { return declares(text, mark) }) {
			found = append(found, Framework{known.Name, file})
		}
	}
	return found
}

// declares says whether mark stands on a line that is neither a comment nor an indirect dependency.
func declares(text, mark string) bool {
	if !strings.Contains(text, mark) {
		return false
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[")
		if strings.Contains(line, mark) && !isComment && !strings.HasSuffix(line, "// indirect") {
			return true
		}
	}
	return false
}
