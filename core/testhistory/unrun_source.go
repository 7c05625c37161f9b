package testhistory

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/qa-orch/qa-orch/core/testhistory/testreport"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

// findLeftOut notes in the checkout the tests that the source declares, and says whether there are any.
// The source is a commit's, or the working tree's where that has the edits or the clone lacks the commit.
func (p *project) findLeftOut(ctx context.Context, at *Checkout, commit string, hasEdits bool, tests []Unrun) bool {
	if p.repo == nil || len(tests) == 0 {
		return false
	}
	paths, err := p.repo.PathsAt(ctx, commit)
	read := func(file string) ([]byte, error) { return p.repo.ReadFile(ctx, commit, file) }
	if hasEdits || err != nil {
		paths, read = p.paths(ctx), func(file string) ([]byte, error) { return fs.ReadFile(p.files(), file) }
	}
	find, isThere, sources := testFinder(func() []string { return paths }), lists.Set(paths), map[string]declarations{}
	packages := sync.OnceValue(func() map[string][]string { return goTestFiles(paths, read) })
	for _, test := range tests {
		var files []string
		if test.Runner == testreport.GoTest {
			files = packages()[test.Class]
		} else {
			files = []string{find(&test.Selector)}
		}
		if slices.ContainsFunc(files, func(file string) bool {
			if _, isRead := sources[file]; !isRead && isThere[file] {
				text, _ := read(file) // What cannot be read declares nothing.
				sources[file] = declarationsIn(language.For(file).Syntax.File(string(text)))
			}
			return sources[file].has(test)
		}) {
			at.LeftOut = append(at.LeftOut, test.Key)
		}
	}
	return len(at.LeftOut) > 0
}

// goTestFiles lists them by their package's import path, which is all that a report names.
func goTestFiles(paths []string, read func(string) ([]byte, error)) map[string][]string {
	modules, files := map[string]string{}, map[string][]string{}
	for _, file := range lists.Where(paths, func(file string) bool { return path.Base(file) == "go.mod" }) {
		text, _ := read(file) // What cannot be read names no module.
		modules[path.Dir(file)] = modfile.ModulePath(text)
	}
	for _, file := range lists.Where(paths, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		root := path.Dir(file)
		for modules[root] == "" && root != "." {
			root = path.Dir(root)
		}
		name := path.Join(modules[root], path.Dir(strings.TrimPrefix(file, root+"/")))
		files[name] = append(files[name], file)
	}
	return files
}

// declarations are the names of a file's functions, also as CLASS.NAME, and the titles of its tests.
type declarations struct {
	functions, methods, titles []string
	maySkip                    bool
}

var (
	functionStart = lazy.Regexp(`\b(?:func|def|fn|fun|function|void|Task)\s+([\pL\pN_]+)`)
	classOrMethod = lazy.Regexp(`(?m)^(?:class\s+(\w+)|[ \t]+(?:async )?def\s+(\w+)|(?:async )?def\b)`)
	neverBuilt    = lazy.Regexp(`(?m)^//go:build ignore\s*$`)
	titleStart    = lazy.Regexp(`(?:^|[^.\w])(?:it|test|specify)(?:\.\w+)*[(\s]+$`)
	skipWord      = lazy.Regexp(`\b(?:skip|skipIf|runIf|todo|xit|xtest|xdescribe)\b`)
)

func declarationsIn(source lex.Source) (d declarations) {
	const reach = 80
	if neverBuilt().MatchString(source.Text) {
		return d
	}
	d.maySkip = skipWord().MatchString(source.Code)
	for _, match := range functionStart().FindAllStringSubmatch(source.Code, -1) {
		d.functions = append(d.functions, match[1])
	}
	var class string
	for _, match := range classOrMethod().FindAllStringSubmatch(source.Code, -1) {
		if match[2] == "" {
			class = match[1]
		} else if class != "" {
			d.methods = append(d.methods, class+"."+match[2])
		}
	}
	for _, literal := range source.Literals {
		if titleStart().MatchString(source.Code[max(0, literal.Start-reach):literal.Start]) {
			d.titles = append(d.titles, strings.ReplaceAll(source.Text[literal.Body.Start:literal.Body.End], `\`, ""))
		}
	}
	return d
}

// has says whether a test is declared, and did not run under another name.
func (d declarations) has(test Unrun) bool {
	if test.Whole {
		return len(d.titles) > 0 || slices.ContainsFunc(d.functions, func(name string) bool { return name != "TestMain" && strings.HasPrefix(strings.ToLower(name), "test") })
	} else if test.Skipped && d.maySkip {
		return false
	}
	name := stem(test.Name)
	if test.Apart && slices.Contains(d.methods, test.Class[strings.LastIndex(test.Class, ".")+1:]+"."+name) {
		return true
	}
	return slices.Contains(d.functions, name) && !slices.Contains(test.Namesakes, name) || slices.ContainsFunc(d.titles, func(title string) bool {
		endsInTitle := func(name string) bool { return strings.HasSuffix(" "+name, " "+title) }
		return endsInTitle(name) && !slices.ContainsFunc(test.Namesakes, endsInTitle)
	})
}
