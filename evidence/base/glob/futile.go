package glob

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Futile explains each ! pattern that does not take back the files that it names. As in .gitignore,
// one for a folder leaves the files that are matched by name, and none reaches into a folder that is matched.
func Futile(patterns []string) (remarks []string) {
	for i, pattern := range patterns {
		named, isNegated := strings.CutPrefix(pattern, "!")
		if !isNegated || named == "*/" || named == "**/" { // These two let later patterns reach into folders.
			continue
		}
		earlier := slices.DeleteFunc(slices.Clone(patterns[:i]), isNegation)
		later := slices.DeleteFunc(slices.Clone(patterns[i:]), func(p string) bool { return !isNegation(p) })
		if len(earlier) == 0 {
			remarks = append(remarks, fmt.Sprintf("%s takes nothing back, as no glob comes before it; move it to the end", pattern))
		} else if file, other := survivor(named, earlier, slices.Concat(patterns[:i], later)); file != "" {
			if strings.HasPrefix(file, sample(named)+"/") || strings.HasSuffix(named, "/") {
				named = strings.TrimSuffix(strings.TrimRight(named, "*"), "/") + "/**"
			}
			remarks = append(remarks, fmt.Sprintf("%s does not take back what %s matches; write ['!*/', '!%s'] in its place, "+
				"after globs that match the files themselves, such as '*.py' or 'src/**'", pattern, other, named))
		}
	}
	return remarks
}

func isNegation(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// survivor makes up files that a pattern names, and returns one that all the patterns still match, with the glob that it was made for.
func survivor(named string, earlier, all []string) (file, glob string) {
	names, _ := Compile([]string{named})
	set, _ := Compile(all)
	for _, other := range earlier {
		own, theirs := sample(named), sample(other)
		folder := theirs
		if !namesFolder(other) {
			folder = path.Dir(theirs)
		}
		files := []string{own, path.Join(folder, own)}
		if namesFolder(named) {
			files = []string{path.Join(own, path.Base(theirs)), path.Join(folder, own, path.Base(theirs))}
		}
		if i := slices.IndexFunc(files, func(file string) bool { return names.Match(file) && set.Match(file) }); i >= 0 {
			return files[i], other
		}
	}
	return "", ""
}

// namesFolder goes by the look of a pattern, as one with an extension could name a folder too.
func namesFolder(pattern string) bool {
	return strings.HasSuffix(pattern, "/") || !strings.Contains(path.Base(pattern), ".")
}

// sample is a path that a pattern matches.
func sample(pattern string) string {
	pattern = regexp.MustCompile(`\{([^,}]*),[^}]*\}|\[(\w)[^\]]*\]`).ReplaceAllString(pattern, "$1$2")
	return strings.NewReplacer("**", "x", "*", "x", "?", "x").Replace(strings.Trim(pattern, "/"))
}
