package evidence

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/glob"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// rootedPaths makes the paths that narrow a change relative to the repository's top.
// A path is read from the opened folder where it starts with a dot folder or exists there.
func rootedPaths(repo *git.Repo, given []string) ([]string, error) {
	var rooted []string
	for _, name := range given {
		clean := path.Clean(filepath.ToSlash(name))
		_, missing := os.Lstat(filepath.Join(repo.WorkTree, repo.Prefix, name))
		switch {
		case strings.TrimSpace(name) == "":
			return nil, fault.Errorf("one of paths is empty; give a file, a folder or a glob")
		case filepath.IsAbs(name):
			clean = belowWorkTree(repo, name)
		case missing == nil || strings.HasPrefix(name, "./") || strings.HasPrefix(clean, ".."):
			clean = path.Join(repo.Prefix, clean)
		}
		if clean == ".." || strings.HasPrefix(clean, "../") {
			return nil, fault.Errorf("the path %q is outside the repository; give one relative to its top", name)
		}
		rooted = append(rooted, clean)
	}
	return rooted, nil
}

// belowWorkTree is an absolute path as seen from the top of the work tree. It starts with .. where it is outside.
func belowWorkTree(repo *git.Repo, name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	relative, err := filepath.Rel(repo.WorkTree, name)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(relative)
}

// Selects returns the test for a path that one of the pin's paths names: as itself, as a folder above it, or as a glob.
func (p Pin) Selects() func(path string) bool {
	if len(p.Paths) == 0 || slices.Contains(p.Paths, ".") {
		return func(string) bool { return true }
	}
	var globs []glob.Set
	named := make(map[string]bool, len(p.Paths))
	for _, name := range p.Paths {
		named[name] = true
		// What is no valid glob can still be a file's name.
		if set, err := glob.Compile([]string{name}); err == nil && isGlob(name) {
			globs = append(globs, set)
		}
	}
	return func(file string) bool {
		for folder := file; folder != "." && folder != "/"; folder = path.Dir(folder) {
			if named[folder] {
				return true
			}
		}
		return slices.ContainsFunc(globs, func(set glob.Set) bool { return set.Match(file) })
	}
}

// checkPaths refuses each path that names nothing in either commit, for that is a slip and not a clean change.
func (r *Range) checkPaths(ctx context.Context) error {
	stray, known := slices.Clone(r.Paths), []string{}
	for _, side := range []report.Side{report.Base, report.Head} {
		if len(stray) == 0 {
			break
		}
		files, err := r.tree(ctx, side)
		if err != nil {
			return err
		}
		paths := files.paths()
		known, stray = append(known, paths...), slices.DeleteFunc(stray, func(name string) bool {
			_, isFile := files.find(name)
			i, _ := slices.BinarySearch(paths, name+"/")
			isFolder := name == "." || i < len(paths) && strings.HasPrefix(paths[i], name+"/")
			return isFile || isFolder || isGlob(name) && slices.ContainsFunc(paths, Pin{Paths: []string{name}}.Selects())
		})
	}
	if len(stray) == 0 || len(known) == 0 {
		return nil
	}
	return fault.Errorf("paths %.200q match no file in either version; the nearest is %s", stray, nearestPath(stray[0], known))
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

// nearestPath compares only the paths that end in the same name, if there are any, since a wrong folder is the usual slip.
func nearestPath(name string, known []string) string {
	namesakes := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return !strings.EqualFold(path.Base(other), path.Base(name))
	})
	if len(namesakes) > 0 {
		known = namesakes
	}
	return fault.Nearest(name, known, 1)[0]
}
