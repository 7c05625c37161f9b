package sarif

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// tree finds the repository's file that a linter's address means. The linter may have run in another
// checkout, in a container, in a subfolder or on Windows.
type tree struct {
	root   string
	byName map[string][]string
	found  map[string]string
}

func newTree(root string, paths []string) *tree {
	t := &tree{byName: map[string][]string{}, found: map[string]string{}}
	if root != "" {
		t.root = strings.TrimSuffix(clean(root), "/") + "/"
	}
	for _, p := range paths {
		t.byName[path.Base(p)] = append(t.byName[path.Base(p)], p)
	}
	return t
}

// find returns the file's path, or "" where there is none or more than one.
func (t *tree) find(address string) string {
	file, known := t.found[address]
	if !known {
		if decoded, err := url.PathUnescape(address); err == nil {
			file = t.match(clean(decoded))
		}
		if file == "" {
			file = t.match(clean(address)) // Some linters write a path where a URI belongs.
		}
		t.found[address] = file
	}
	return file
}

func (t *tree) match(name string) string {
	candidates := t.byName[path.Base(name)]
	inside, isInside := strings.CutPrefix(name, t.root)
	switch {
	case isInside && slices.Contains(candidates, inside):
		return inside
	case isInside && t.root != "":
		return ""
	case slices.Contains(candidates, name):
		return name
	case path.IsAbs(name) || strings.HasPrefix(name, "../"):
		return longestTail(name, candidates)
	}
	below := slices.DeleteFunc(slices.Clone(candidates), func(p string) bool { return !strings.HasSuffix(p, "/"+name) })
	if len(below) != 1 {
		return ""
	}
	return below[0]
}

func longestTail(name string, candidates []string) (longest string) {
	for _, candidate := range candidates {
		if len(candidate) > len(longest) && strings.HasSuffix(name, "/"+candidate) {
			longest = candidate
		}
	}
	return longest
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
