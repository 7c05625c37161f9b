package sarif

import (
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

// tree finds the repository's file that a linter's address means. The linter may have run in another
// checkout, in a container, in a subfolder or on Windows.
type tree struct {
	root, folder, caller string
	byName               map[string][]string
	found                map[address][]string
}

func newTree(change Change) *tree {
	t := &tree{folder: change.Folder, caller: clean(change.Caller), byName: map[string][]string{}, found: map[address][]string{}}
	if change.Root != "" {
		t.root = strings.TrimSuffix(clean(change.Root), "/") + "/"
	}
	for _, p := range change.Paths {
		t.byName[path.Base(p)] = append(t.byName[path.Base(p)], p)
	}
	return t
}

// find returns the files that an address may mean.
func (t *tree) find(a address) []string {
	files, known := t.found[a]
	if !known {
		for _, name := range a.spellings() {
			if files = t.match(name, a.based); len(files) > 0 {
				break
			}
		}
		t.found[a] = files
	}
	return files
}

func (t *tree) match(name string, based bool) []string {
	candidates := t.byName[path.Base(name)]
	readings := []string{path.Join(t.folder, name), name}
	inside, isInside := strings.CutPrefix(name, t.root)
	switch isInside = isInside && t.root != ""; {
	case isInside:
		readings = []string{inside}
	case path.IsAbs(name):
		readings = t.tails(name)
	case strings.HasPrefix(name, "../"):
		readings = append(readings[:1], t.tails(name)...)
	case based:
		slices.Reverse(readings)
	}
	var files []string
	if i := slices.IndexFunc(readings, func(p string) bool { return slices.Contains(candidates, p) }); i >= 0 {
		files = append(files, readings[i])
	}
	if !path.IsAbs(name) && !strings.HasPrefix(t.caller+"/", t.root) { // The linter may have run there, or in the repository.
		files = append(files, lists.Where(candidates, func(p string) bool { return t.root+p == path.Join(t.caller, name) })...)
	}
	if len(files) > 0 {
		return slices.Compact(files)
	}
	if path.IsAbs(name) && !isInside {
		return mounted(candidates, name)
	}
	return endingIn(candidates, name)
}

// namesakes lists the other files that an address means if the linter ran in a subfolder, where neither the log nor the current folder tells.
func (t *tree) namesakes(a address, file string, couldRunIn func(folder string) bool) []string {
	if a.based || t.folder != "" || isAbsolute(a.uri) {
		return nil
	}
	return lists.Where(endingIn(t.byName[path.Base(file)], file), func(p string) bool { return couldRunIn(strings.TrimSuffix(p, file)) })
}

// spellings are an address as a URI, and as the path that some linters write where a URI belongs.
func (a address) spellings() []string {
	if decoded, err := url.PathUnescape(a.uri); err == nil && decoded != a.uri {
		return []string{clean(decoded), clean(a.uri)}
	}
	return []string{clean(a.uri)}
}

// sameName lists the files that have an address's last part.
func (t *tree) sameName(a address) []string { return t.byName[path.Base(a.spellings()[0])] }

// isOnDisk says whether an address names a file as it stands, such as a build's output, which git may not know.
func (t *tree) isOnDisk(a address) bool {
	name := a.spellings()[0]
	if !path.IsAbs(name) {
		name = t.root + t.folder + name
	}
	if t.root == "" || !strings.HasPrefix(path.Clean(name), t.root) {
		return false
	}
	_, err := os.Lstat(name)
	return err == nil
}

// folderTest rules out a folder that lacks a file which the run names from the top.
func (t *tree) folderTest(r run) func(folder string) bool {
	holdsAll := map[string]bool{}
	return func(folder string) bool {
		if _, known := holdsAll[folder]; !known {
			holdsAll[folder] = !slices.ContainsFunc(r.Results, func(result result) bool {
				return len(result.Locations) > 0 && t.lacks(folder, r.address(result.Locations[0].Physical.Artifact))
			})
		}
		return holdsAll[folder]
	}
}

func (t *tree) lacks(folder string, a address) bool {
	files := t.find(a)
	return len(files) == 1 && files[0] == clean(a.uri) && !slices.Contains(t.byName[path.Base(files[0])], folder+files[0])
}

// mounted reads a path whose top was a subfolder, as /app is in a package's container. Below any deeper top, a file's name alone says too little.
func mounted(candidates []string, name string) []string {
	_, tail, _ := strings.Cut(name[1:], "/")
	for {
		files := endingIn(candidates, tail)
		if _, tail, _ = strings.Cut(tail, "/"); len(files) > 0 || !strings.Contains(tail, "/") {
			return files
		}
	}
}

func endingIn(paths []string, tail string) []string {
	return lists.Where(paths, func(p string) bool { return strings.HasSuffix(p, "/"+tail) })
}

// tails reads a path of another machine, whose top may be the current folder or the repository's, longest first.
func (t *tree) tails(name string) (readings []string) {
	for _, tail, found := strings.Cut(name, "/"); found; _, tail, found = strings.Cut(tail, "/") {
		readings = append(readings, t.folder+tail, tail)
	}
	return readings
}

// clean writes a file URI or a system's path with slashes, and with one in front if it is absolute.
func clean(address string) string {
	name := strings.ReplaceAll(address, `\`, "/")
	if isAbsolute(name) {
		name = "/" + strings.TrimPrefix(name, "file:")
	}
	return path.Clean(name)
}

// isAbsolute is true of /a, file:///a and C:\a.
func isAbsolute(address string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(address, `\`, "/"), "/")
	return strings.HasPrefix(address, "/") || strings.HasSuffix(first, ":")
}
