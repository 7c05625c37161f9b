package testhistory

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
)

// portablePaths spells an absolute path alike on every machine: by its last part where the class names it too,
// else by its path in the project, else by as many last parts as tell it from the batch's other files.
func (p *project) portablePaths(batch *testreport.Batch) func(testreport.Group) testreport.Group {
	namesakes := sync.OnceValue(func() map[string][]string {
		byName, seen := map[string][]string{}, map[string]bool{}
		for _, report := range batch.Reports {
			for _, c := range report.Cases {
				if !seen[c.File] && testreport.IsAbsolute(c.File) {
					seen[c.File], byName[path.Base(c.File)] = true, append(byName[path.Base(c.File)], c.File)
				}
			}
		}
		return byName
	})
	return func(g testreport.Group) testreport.Group {
		if testreport.IsAbsolute(g.Suite) && path.Ext(g.Suite) != "" {
			g.Suite = path.Base(g.Suite)
		}
		switch name := path.Base(g.File); {
		case !testreport.IsAbsolute(g.File):
		case spells(g.Class, name):
			g.File = name
		case p.locate(g.File, "") != g.File:
			g.File = p.locate(g.File, "")
		default:
			g.File = distinctEnd(g.File, namesakes()[name])
		}
		return g
	}
}

func distinctEnd(file string, others []string) string {
	start := strings.LastIndexByte(file, '/')
	for _, other := range others {
		for other != file && start > 0 && strings.HasSuffix(other, file[start:]) {
			start = max(0, strings.LastIndexByte(file[:start], '/'))
		}
	}
	return strings.TrimPrefix(file[start:], "/")
}

// locate turns the path of a file on another machine, or in a Go package, into its path in the project.
func (p *project) locate(file string, runner testreport.Runner) string {
	if file == "" || !testreport.IsAbsolute(file) && runner != testreport.GoTest {
		return file
	}
	if found, known := p.located[file]; known {
		return found
	}
	p.located[file] = file
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if info, err := fs.Stat(p.files(), rest); err == nil && !info.IsDir() {
			p.located[file] = rest
			break
		}
	}
	return p.located[file]
}

// paths are those in git's index. Without them, only the paths in the reports are known.
func (p *project) paths(ctx context.Context) (paths []string) {
	if p.repo != nil {
		paths, _ = p.repo.Paths(ctx)
	}
	return paths
}

// testFinder goes by a test's file, its class or where it failed, and for Go at last by its package's folder.
func testFinder(paths func() []string) func(*Selector) string {
	index := sync.OnceValue(func() pathIndex { return newPathIndex(paths()) })
	return func(s *Selector) string {
		if s.File != "" && slices.Contains(index()[path.Base(withoutExtension(s.File))], s.File) {
			return s.File
		}
		if s.Runner != testreport.GoTest && !strings.Contains(s.Class, "/") {
			return cmp.Or(index().holding(s.Group, s.FailedIn), s.File, s.FailedIn)
		}
		best := ""
		for _, file := range paths() {
			if file == s.FailedIn && strings.HasSuffix(file, "_test.go") {
				return file
			}
			if strings.HasSuffix(file, "_test.go") && strings.HasSuffix("/"+s.Class, "/"+path.Dir(file)) && (best == "" || len(path.Dir(file)) > len(path.Dir(best))) {
				best = file
			}
		}
		return cmp.Or(best, s.FailedIn, s.File)
	}
}

// pathIndex holds paths by their name without its extension.
type pathIndex map[string][]string

func newPathIndex(files []string) pathIndex {
	index := pathIndex{}
	for _, file := range files {
		if stem := withoutExtension(path.Base(file)); stem != "" {
			index[stem] = append(index[stem], file)
		}
	}
	return index
}

// holding returns the path that holds a test, going by its file, its class or where it failed, or "".
func (index pathIndex) holding(group testreport.Group, failedIn string) string {
	class, _, _ := strings.Cut(dotted(group.Class), "$")
	class = strings.ReplaceAll(class, ".", "/")
	if strings.HasSuffix(failedIn, ".go") { // Its class is a package, after which no file of tests is named.
		class = ""
	}
	for _, guess := range []string{withoutExtension(group.File), class, path.Dir(class), withoutExtension(failedIn)} {
		for _, file := range index[path.Base(guess)] {
			if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
				continue
			}
			if stem := "/" + withoutExtension(file); strings.HasSuffix(stem, "/"+guess) || strings.HasSuffix("/"+guess, stem) {
				return file
			}
		}
	}
	return ""
}
