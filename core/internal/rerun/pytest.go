package rerun

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// pytest leaves out the tests of a file that is named whole: given both, pytest 8 runs those tests alone.
func pytest(project fs.FS, tests []Test) command {
	if folder, err := fs.Sub(project, path.Clean(tests[0].From)); err == nil {
		project = folder
	}
	ids := selectors(tests, func(t Test) string { return nodeID(project, t) })
	isNamed := lists.Set(ids)
	return append(command{"pytest"}, lists.Where(ids, func(id string) bool {
		file, _, isPart := strings.Cut(id, "::")
		return !isPart || !isNamed[file]
	})...)
}

func nodeID(project fs.FS, t Test) string {
	if t.Class == "" && t.File == "" { // A module that could not be collected, or a test that is named as its file is.
		file, _ := splitPytestClass(project, t.Name, t.FailedIn)
		return file
	}
	if t.Class == "" && strings.ReplaceAll(t.Name, ".", "/")+".py" == t.File {
		return t.File
	}
	file, classes := splitPytestClass(project, t.Class, t.FailedIn)
	if t.Class == "" || !exists(project, file) && t.File != "" {
		file = t.File
	}
	return strings.Join(slices.Concat([]string{file}, classes, []string{t.Name}), "::")
}

// splitPytestClass undoes the dotted name that pytest makes of a file and the classes in it.
// The name starts at pytest's root: the folder that it runs in, one on the way to the failure, or one above.
func splitPytestClass(project fs.FS, dotted, failedIn string) (file string, classes []string) {
	parts := strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' })
	for end, r := range "/" + failedIn {
		if r != '/' {
			continue
		}
		if file, classes := findDotted(project, failedIn[:end], parts); file != "" {
			return file, classes
		}
	}
	for start := range parts {
		if file, classes := findDotted(project, "", parts[start:]); file != "" {
			return file, classes
		}
	}
	n := len(parts)
	for n > 1 && unicode.IsUpper(rune(parts[n-1][0])) {
		n--
	}
	return path.Join(parts[:n]...) + ".py", parts[n:]
}

// findDotted returns the file below a folder that the first parts spell, and the other parts.
// A dot may belong to a name, as in "v1.2" or "usage.rst".
func findDotted(project fs.FS, folder string, parts []string) (file string, rest []string) {
	const mostInAName = 8
	for n := 1; n <= min(len(parts), mostInAName); n++ {
		name := path.Join(folder, strings.Join(parts[:n], "."))
		info, err := fs.Stat(project, name)
		if err == nil && info.IsDir() {
			if file, rest := findDotted(project, name, parts[n:]); file != "" {
				return file, rest
			}
		}
		if exists(project, name+".py") {
			return name + ".py", parts[n:]
		} else if n > 1 && exists(project, name) {
			return name, parts[n:]
		}
	}
	return "", nil
}
