package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/core/proof/internal/sandbox"
	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// nodeTest takes the runner that the test imports, or else the one that the nearest project names, and runs it in that project.
func (l *Lab) nodeTest(test review.ProofTest) *testRunner {
	choices := []testreport.Runner{testreport.Vitest, testreport.Jest}
	if regexp.MustCompile(`["']vitest["']`).MatchString(test.Content) {
		choices = choices[:1]
	} else if strings.Contains(test.Content, "@jest/globals") {
		choices = choices[1:]
	}
	r := &testRunner{Runner: choices[len(choices)-1], lab: l}
	r.dir = l.nearest(path.Dir(test.Path), "package.json")
	for _, folder := range upwards(path.Dir(test.Path)) {
		if i := slices.IndexFunc(choices, func(name testreport.Runner) bool {
			return l.holds(folder, string(name)+".config.*") || regexp.MustCompile(`["\s]`+string(name)+`["\s]`).MatchString(l.read(path.Join(folder, "package.json")))
		}); i >= 0 {
			r.Runner, r.dir = choices[i], folder
			break
		}
	}
	verb := map[testreport.Runner]string{testreport.Vitest: "run", testreport.Jest: "--runTestsByPath"}[r.Runner]
	r.suite = func(files []string) []string {
		if files = below(r.dir, files...); files == nil {
			return nil
		}
		return append([]string{verb}, files...)
	}
	r.one = r.suite([]string{test.Path})
	r.takes = func(file string) bool {
		isScript := slices.Contains([]string{"javascript", "typescript"}, language.Of(file))
		return isScript && (strings.Contains(file, ".test.") || strings.Contains(file, ".spec.") || path.Base(path.Dir(file)) == "__tests__")
	}
	r.equip = func(context.Context) (toolchain, error) { return l.nodeToolchain(r.dir, string(r.Runner)) }
	return r
}

func (l *Lab) nodeToolchain(dir, runner string) (t toolchain, err error) {
	if _, err = t.find(l, "node"); err != nil {
		return t, err
	}
	if strings.Contains(l.read(path.Join(dir, "package.json")), "--experimental-vm-modules") {
		t.env = []string{"NODE_OPTIONS=--experimental-vm-modules"}
	}
	for _, modules := range l.shareNodeModules(dir, &t) {
		if exists(filepath.Join(modules, ".bin", runner)) {
			t.program = []string{filepath.Join(modules, ".bin", runner)}
			return t, nil
		}
	}
	program, err := t.find(l, runner)
	if err != nil {
		return t, fmt.Errorf("%s is not installed; install the project's dependencies", runner)
	}
	if above, _, found := strings.Cut(program, "/node_modules/"); found {
		t.show(above+"/node_modules", true)
	}
	t.program = []string{program}
	return t, nil
}

// shareNodeModules gives the copy the packages that are installed in the work tree, and shows those above it.
// It returns the folders in which Node.js looks from dir, the nearest first.
func (l *Lab) shareNodeModules(dir string, t *toolchain) (folders []string) {
	projects := upwards(dir)
	for _, file := range l.files {
		if path.Base(file) == "package.json" && !slices.Contains(projects, path.Dir(file)) {
			projects = append(projects, path.Dir(file))
		}
	}
	for i, project := range projects {
		name := path.Join(project, "node_modules")
		// A link, which the work tree's commit may have brought, is followed only to a folder of the same kind.
		resolved, err := filepath.EvalSymlinks(l.inside(name))
		if err != nil || filepath.Base(resolved) != "node_modules" || !l.isFree(name) {
			continue
		}
		shelf := path.Join(name, ".installed", "node_modules")
		if l.copy.MkdirAll(shelf, 0o700) == nil && l.linkEach(resolved, name, l.inside(shelf)) == nil {
			t.mounts = append(t.mounts, sandbox.Mount{Host: resolved, Inside: l.inside(shelf)})
		}
		if i < len(upwards(dir)) {
			folders = append(folders, l.inside(name))
		}
	}
	for above := l.checkout; above != filepath.Dir(above); above = filepath.Dir(above) {
		modules := filepath.Join(filepath.Dir(above), "node_modules")
		if exists(modules) {
			t.show(modules, false)
			folders = append(folders, modules)
		}
	}
	return folders
}

// linkEach fills a folder of the copy with links to the packages on a read-only shelf. Runners write
// their caches into node_modules, so that cannot be the shelf itself. A link is copied, and so leads into the copy.
func (l *Lab) linkEach(installed, folder, shelf string) error {
	entries, err := os.ReadDir(installed)
	for _, entry := range entries {
		name, link := entry.Name(), path.Join(folder, entry.Name())
		target, linkErr := os.Readlink(filepath.Join(installed, name))
		switch {
		case linkErr == nil:
			err = errors.Join(err, l.copy.Symlink(target, link))
		case entry.IsDir() && (name == ".bin" || name[0] == '@'):
			err = errors.Join(err, l.copy.Mkdir(link, 0o700), l.linkEach(filepath.Join(installed, name), link, filepath.Join(shelf, name)))
		case name != ".cache" && name != ".tmp" && !strings.HasPrefix(name, ".vite"):
			err = errors.Join(err, l.copy.Symlink(filepath.Join(shelf, name), link))
		}
	}
	return err
}
