// Package names finds where a name is defined and used at the head of a change, and which definition a use means.
//
// It needs no compiler. A filter of each file's words picks the files to parse, and declarations, imports and
// receivers tie a use to a definition. It can miss an alias or a computed name, and take a namesake for the real thing.
package names

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// Index is the source files at a head that the read gate lets a search see. It is safe for concurrent use.
type Index struct {
	// Files are in the order of their paths.
	Files []*File
	// Unread counts the source files that the gate refused, and Distant those over the limit.
	Unread  evidence.Unread
	Distant int

	// These remember answers.
	holders, types, bases, receivers sync.Map
}

// Open indexes the files whose family of languages is wanted. Of more than limit, it keeps those nearest to the change.
func Open(ctx context.Context, change *evidence.Change, wanted func(family string) bool, limit int) (*Index, error) {
	entries, excluded, err := change.Searchable(ctx, func(name string) bool {
		family := language.For(name).Family
		return family != "" && wanted(family)
	})
	if err != nil {
		return nil, err
	}
	x := &Index{Distant: max(0, len(entries)-limit)}
	if x.Distant > 0 {
		entries = nearest(entries, change.Files)[:limit]
	}
	home, lacking := change.Handle().Home, map[string]git.Entry{}
	for i, f := range gather(entries, func(entry git.Entry) []*File { return []*File{recall(home, entry)} }) {
		if f != nil {
			x.Files = append(x.Files, f)
		} else {
			lacking[entries[i].Path] = entries[i]
		}
	}
	var filtering errgroup.Group
	filtering.SetLimit(runtime.GOMAXPROCS(0))
	x.Unread, err = change.Walk(ctx, func(name string) bool { return lacking[name].ID != "" }, func(source *evidence.Source) error {
		f := NewFile(source.Path, source.Text)
		f.Generated, x.Files = source.Generated(), append(x.Files, f)
		filtering.Go(func() error {
			f.words = newFilter(f.Text, f.Language)
			save(home, lacking[f.Path], f)
			return nil
		})
		return nil
	})
	x.Unread.Excluded += excluded
	slices.SortFunc(x.Files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	return x, cmp.Or(filtering.Wait(), err)
}

// nearest puts first the entries that share the deepest folder with a changed file.
func nearest(entries []git.Entry, changed []evidence.File) []git.Entry {
	folders := map[string]bool{".": true}
	for _, file := range changed {
		for folder := path.Dir(file.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	closeness := make(map[string]int, len(entries))
	for _, entry := range entries {
		folder, steps := path.Dir(entry.Path), 0
		for ; !folders[folder]; folder = path.Dir(folder) {
			steps++
		}
		closeness[entry.Path] = 2*strings.Count(path.Join("/", folder, "x"), "/") - min(steps, 1)
	}
	slices.SortStableFunc(entries, func(a, b git.Entry) int { return cmp.Compare(closeness[b.Path], closeness[a.Path]) })
	return entries
}

// File is nil for a path that is not indexed.
func (x *Index) File(name string) *File {
	if i, found := slices.BinarySearchFunc(x.Files, name, func(f *File, name string) int { return cmp.Compare(f.Path, name) }); found {
		return x.Files[i]
	}
	return nil
}

// Holders are the files that may hold a word, with a few that do not. The result is shared.
func (x *Index) Holders(word string) []*File {
	return remember(&x.holders, word, func() (files []*File) {
		hash := hashOf(word)
		for _, f := range x.Files {
			if f.words.has(hash) {
				files = append(files, f)
			}
		}
		return files
	})
}

// Scope limits a search to the files of home's family of languages, and to those nearest to it. The zero Scope is all files.
type Scope struct {
	Home  *File
	Files int
}

// pick returns those of files that are in the scope and pass the test.
func (s Scope) pick(files []*File, test func(*File) bool) (picked []*File) {
	for _, f := range files {
		if (s.Home == nil || f.Language.Family == s.Home.Language.Family) && test(f) {
			picked = append(picked, f)
		}
	}
	if s.Home == nil || len(picked) <= s.Files {
		return picked
	}
	nearness := make(map[*File]int, len(picked))
	for _, f := range picked {
		nearness[f] = s.Home.Nearness(f)
	}
	slices.SortStableFunc(picked, func(a, b *File) int { return cmp.Compare(nearness[b], nearness[a]) })
	return picked[:s.Files]
}

// gather joins what find gives for each file, in their order.
func gather[F, T any](files []F, find func(F) []T) []T {
	found := make([][]T, len(files))
	var group sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), len(files))
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(files); i += workers {
				found[i] = find(files[i])
			}
		})
	}
	group.Wait()
	return slices.Concat(found...)
}

func remember[T any](memory *sync.Map, key any, work func() T) T {
	value, isKnown := memory.Load(key)
	if !isKnown {
		value, _ = memory.LoadOrStore(key, work())
	}
	return value.(T)
}
