package neighbors

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/syntax"
	"github.com/qa-orch/qa-orch/sdk/language"
	"github.com/qa-orch/qa-orch/sdk/lex"
)

const (
	// maxFiles bounds the search in a large repository. The files nearest to the change are kept.
	maxFiles = 6000
	// maxFileBytes passes over bundles and tables.
	maxFileBytes = 512 << 10
	// maxUsesInFile is how many uses of one name a file contributes.
	maxUsesInFile = 4
)

// Corpus is the head's source files in the languages of a change.
type Corpus struct {
	files     []*file
	byPath    map[string]*file
	omissions []Omission
}

type file struct {
	path, folder string
	// module is the word by which other files import this one.
	module string
	lang   *language.Language
	test   bool
	// source is nil for a deleted file.
	source     *evidence.Source
	lines      func() syntax.Lines
	outline    func() syntax.Outline
	importsEnd func() int
	words      func() map[string]bool
}

func newFile(name string, source *evidence.Source) *file {
	f := &file{path: name, folder: path.Dir(name), module: stem(name), lang: language.For(name), test: language.IsTest(name), source: source}
	if f.lang.Family == "go" || f.module == "index" || f.module == "__init__" || f.module == "mod" {
		f.module = path.Base(f.folder)
	}
	if source != nil {
		f.lines = sync.OnceValue(func() syntax.Lines { return syntax.NewLines(source.Text) })
		f.outline = sync.OnceValue(func() syntax.Outline { return syntax.Parse(name, source.Text, syntax.Options{}) })
		f.words = sync.OnceValue(func() map[string]bool {
			words := map[string]bool{}
			for _, word := range lex.Words(source.Text) {
				words[word] = true
			}
			return words
		})
		f.importsEnd = sync.OnceValue(func() int {
			return max(strings.LastIndex(source.Text, " from '"), strings.LastIndex(source.Text, ` from "`), strings.LastIndex(source.Text, "require("))
		})
		if _, rest, found := strings.Cut("\n"+source.Text[:min(len(source.Text), 4096)], "\npackage "); found && f.lang.Family == "go" {
			f.module = strings.TrimSpace(rest[:max(0, strings.IndexAny(rest, " \n"))])
		}
	}
	return f
}

// stem is a file's name up to its first dot.
func stem(name string) string {
	before, _, _ := strings.Cut(path.Base(name), ".")
	return before
}

// speaksOf says whether the file holds word as a whole word, in code or in an import's path.
func (f *file) speaksOf(word string) bool {
	return f.words()[word]
}

// mayImport says whether a script names something before its last import. One with no imports may use any global.
func (f *file) mayImport(name string) bool {
	end := f.importsEnd()
	return end < 0 || strings.Contains(f.source.Text[:end], name)
}

// Load reads the files among which neighbours are sought.
func Load(ctx context.Context, change *evidence.Change) (*Corpus, error) {
	corpus := &Corpus{byPath: map[string]*file{}}
	families, folders := map[string]bool{}, map[string]bool{}
	for _, changed := range change.Files {
		if family := language.For(changed.Path).Family; changed.Reviewable() && family != "" {
			families[family] = true
			for folder := path.Dir(changed.Path); !folders[folder]; folder = path.Dir(folder) {
				folders[folder] = true
			}
		}
	}
	if len(families) == 0 {
		return corpus, nil
	}
	paths, err := change.HeadPaths(ctx)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return !families[language.For(name).Family] })
	if len(paths) > maxFiles {
		corpus.omissions = append(corpus.omissions, Omission{
			What: "source files far from the change", Reason: fmt.Sprintf("only the nearest %d were searched", maxFiles)})
		paths = nearest(paths, folders)
	}
	wanted := make(map[string]bool, len(paths))
	for _, name := range paths {
		wanted[name] = true
	}
	unread, err := change.Walk(ctx, func(name string) bool { return wanted[name] }, func(source *evidence.Source) error {
		if len(source.Text) <= maxFileBytes && !source.Generated() {
			corpus.byPath[source.Path] = newFile(source.Path, source)
			corpus.files = append(corpus.files, corpus.byPath[source.Path])
		}
		return nil
	})
	if unread.Missing > 0 {
		corpus.omissions = append(corpus.omissions, Omission{What: "neighbours in some source files", Reason: "this partial clone has not fetched them"})
	}
	slices.SortFunc(corpus.files, func(a, b *file) int { return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.path, b.path)) })
	return corpus, err
}

// nearest keeps the maxFiles paths that share the deepest folder with the change.
func nearest(paths []string, changedFolders map[string]bool) []string {
	closeness := make(map[string]int, len(paths))
	for _, name := range paths {
		folder, steps := path.Dir(name), 0
		for ; !changedFolders[folder]; folder = path.Dir(folder) {
			steps++
		}
		closeness[name] = 2*strings.Count(path.Join("/", folder, "x"), "/") - min(steps, 1)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(closeness[b], closeness[a]) })
	return paths[:maxFiles]
}

// place is a mention in a file.
type place struct {
	*file
	mention
}

// places holds where one name is defined and used, by folder and then by path.
type places struct{ definitions, uses []place }

// index finds the given names in one pass over the corpus.
func (c *Corpus) index(names map[string]map[string]*places) {
	found := make([][]mention, len(c.files))
	parallel(len(c.files), func(i int) {
		f, seen := c.files[i], map[string]int{}
		wanted := names[f.lang.Family]
		for m := range mentions(f.lang, f.source.Text, func(name string, _ int) bool { return wanted[name] != nil }) {
			if m.use != defines {
				if seen[m.name]++; seen[m.name] > maxUsesInFile {
					continue
				}
			}
			found[i] = append(found[i], m)
		}
	})
	for i, f := range c.files {
		for _, m := range found[i] {
			if entry := names[f.lang.Family][m.name]; m.use == defines {
				entry.definitions = append(entry.definitions, place{f, m})
			} else {
				entry.uses = append(entry.uses, place{f, m})
			}
		}
	}
}

func parallel(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // No work fails.
}
