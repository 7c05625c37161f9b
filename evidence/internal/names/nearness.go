package names

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/git"
)

// Nearness is higher the more surely f sees other: itself, what it names, its own folder, and then by the folders that they share.
func (f *File) Nearness(other *File) int {
	if f.Path == other.Path {
		return 1000
	}
	shared := 0
	for shared < min(len(f.Path), len(other.Path)) && f.Path[shared] == other.Path[shared] {
		shared++
	}
	nearness := min(strings.Count(f.Path[:shared], "/"), 20)
	if f.Folder == other.Folder {
		nearness += 100
	}
	if f.words.has(other.moduleHash) && f.Language.Family == other.Language.Family {
		nearness += 200
	}
	if f.Language.Family == "c" && other.isHeader() && f.imports().words[other.Module] {
		nearness += 50
	}
	if other.Generated || other.Test && !f.Test {
		nearness -= 400
	}
	return nearness
}

// Scope limits a search to the files of home's family of languages, and to those nearest to it. The zero Scope is all files.
type Scope struct {
	Home  *File
	Files int
}

func anyFile(*File) bool { return true }

// pick returns those of files that are in the scope and pass the test. The result may be shared.
// Where users are sought, a file that names home is near too.
func (s Scope) pick(files []*File, test func(*File) bool, users bool) []*File {
	inScope := func(f *File) bool { return (s.Home == nil || f.Language.Family == s.Home.Language.Family) && test(f) }
	if s.Home != nil && len(files) > s.Files && lists.Count(files, inScope) > s.Files {
		return s.nearest(files, inScope, users)
	}
	if !slices.ContainsFunc(files, func(f *File) bool { return !inScope(f) }) {
		return slices.Clip(files)
	}
	return lists.Where(files, inScope)
}

// nearest keeps the best as it goes, since a common word has thousands of files. Of equals, the earlier wins.
func (s Scope) nearest(files []*File, inScope func(*File) bool, users bool) []*File {
	best, scores := make([]*File, 0, s.Files+1), make([]int, 0, s.Files+1)
	for _, f := range files {
		if !inScope(f) {
			continue
		}
		score, at := s.Home.Nearness(f), len(best)
		if users && f.words.has(s.Home.moduleHash) {
			score += 250
		}
		for at > 0 && scores[at-1] < score {
			at--
		}
		if size := min(len(best)+1, s.Files); at < size {
			best, scores = slices.Insert(best, at, f)[:size], slices.Insert(scores, at, score)[:size]
		}
	}
	return best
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
