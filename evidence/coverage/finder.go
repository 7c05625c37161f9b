package coverage

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// finder tells which of the head's files a report means. It would rather find none than a namesake.
type finder struct {
	root, folder string
	byName       map[string][]string
	// modules gives each Go module's folder.
	modules func() map[string]string

	// near are the folders that the current report's relative names may start from, the likeliest first.
	near     []string
	found    map[string]string
	foundAny bool
}

func newFinder(change Change) finder {
	f := finder{root: slashed(change.Root) + "/", folder: change.Folder, byName: map[string][]string{}}
	for _, file := range change.Paths {
		f.byName[path.Base(file)] = append(f.byName[path.Base(file)], file)
	}
	f.modules = sync.OnceValue(func() map[string]string {
		modules := map[string]string{}
		for _, file := range f.byName["go.mod"] {
			modules[modfile.ModulePath([]byte(change.Read(file)))] = path.Dir(file)
		}
		return modules
	})
	return f
}

func slashed(name string) string {
	return path.Clean(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"), "file://"))
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}

func (f *finder) startReport(report string) {
	f.near, f.found, f.foundAny = nil, map[string]string{}, false
	resolved, _ := filepath.EvalSymlinks(report) // Then it is taken to lie outside the repository.
	if inside, isInside := strings.CutPrefix(slashed(resolved), f.root); isInside {
		for folder := path.Dir(inside); folder != "."; folder = path.Dir(folder) {
			f.near = append(f.near, folder)
		}
	}
	f.near = append(f.near, f.folder, "")
}

// find returns the path of a file that the report names, below one of its roots if it gives any, or "".
func (f *finder) find(name string, roots []string) string {
	if found, isKnown := f.found[name]; isKnown {
		return found
	}
	var found string
	for _, root := range append(slices.Clip(roots), "") {
		full := slashed(name)
		if root != "" && !isAbsolute(full) {
			full = path.Join(slashed(root), full)
		}
		if found = f.resolve(full); found != "" {
			break
		}
	}
	f.found[name], f.foundAny = found, f.foundAny || found != ""
	return found
}

func (f *finder) resolve(name string) string {
	namesakes := f.byName[path.Base(name)]
	first := func(guesses ...string) string {
		if i := slices.IndexFunc(guesses, func(guess string) bool { return slices.Contains(namesakes, guess) }); i >= 0 {
			return guesses[i]
		}
		return ""
	}
	if inside, isInside := strings.CutPrefix(name, f.root); isInside || len(namesakes) == 0 {
		return first(inside)
	}
	var guesses []string
	if isAbsolute(name) { // It is another machine's, where the repository lay in a folder of unknown depth.
		for rest, more := name, !strings.Contains(name, "/node_modules/") && !strings.Contains(name, "/site-packages/"); more; _, rest, more = strings.Cut(rest, "/") {
			guesses = append(guesses, rest)
		}
		return first(guesses...)
	}
	for module := path.Dir(name); path.Ext(name) == ".go" && module != "."; module = path.Dir(module) {
		if folder, isModule := f.modules()[module]; isModule {
			return first(path.Join(folder, name[len(module):]))
		}
	}
	for _, folder := range f.near {
		guesses = append(guesses, path.Join(folder, name))
	}
	if endAlike := lists.Where(namesakes, func(file string) bool { return strings.HasSuffix(file, "/"+name) }); len(endAlike) == 1 {
		guesses = append(guesses, endAlike[0])
	}
	return first(guesses...)
}
