// Package coverage reads LCOV, Cobertura and Go cover profiles, and tells which of a change's added lines no test ran.
package coverage

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/plaintext"
	"github.com/qa-orch/qa-orch/sdk/language"
)

// MaxBytes is the most that one report may hold.
const MaxBytes = 512 << 20

// Change is what reports are held against.
type Change struct {
	// Root is the work tree's top folder, and Folder the way from there to where the command ran.
	Root, Folder string
	// Paths are all of the head's files. Read returns one's text, or "".
	Paths []string
	Read  func(path string) string
	// Added lists, by path and in order, the numbers of the added lines.
	Added map[string][]int
}

// File is what the reports say of one file's added lines. A line that holds no code is in neither count.
type File struct {
	Path  string
	Run   int
	Unrun []int
}

// Result is sorted by path.
type Result struct {
	Files []File
	// Unmeasured have added lines and are of a kind that the reports measure, but are in none of them.
	Unmeasured []string
	// Stale have a line in a report that they do not have at the head, and so count for nothing.
	Stale []string
}

// tally gathers the reports. A line has run if it did in any.
type tally struct {
	Change
	finder
	ran map[string]map[int]bool
	// last is the highest line that is reported of each file with added lines.
	last  map[string]int
	kinds map[string]bool
}

// Read joins reports, as of several shards or languages.
func Read(reports []string, change Change) (Result, error) {
	t := tally{Change: change, finder: newFinder(change), ran: map[string]map[int]bool{}, last: map[string]int{}, kinds: map[string]bool{}}
	for _, report := range reports {
		data, err := plaintext.ReadFile(report, MaxBytes)
		if err != nil {
			return Result{}, err
		}
		t.startReport(report)
		if err := t.parse(bytes.TrimSpace(data)); err != nil {
			return Result{}, fault.Errorf("%s: %w", report, err)
		}
		if !t.foundAny {
			return Result{}, fault.Errorf("%s measures no file of this repository; give the report of the code under review, and run qa-orch in the folder where its tests ran", report)
		}
	}
	return t.result(), nil
}

// file returns what takes in the lines of a file that a report names.
func (t *tally) file(name string, roots ...string) func(first, last int, ran bool) {
	found := t.find(name, roots)
	if found != "" {
		t.kinds[path.Ext(found)] = true
	}
	added := t.Added[found]
	if len(added) == 0 {
		return func(int, int, bool) {}
	}
	if t.ran[found] == nil {
		t.ran[found] = map[int]bool{}
	}
	lines := t.ran[found]
	return func(first, last int, ran bool) {
		t.last[found] = max(t.last[found], last)
		for i, _ := slices.BinarySearch(added, first); i < len(added) && added[i] <= last; i++ {
			lines[added[i]] = lines[added[i]] || ran
		}
	}
}

func (t *tally) result() (result Result) {
	for _, name := range slices.Sorted(maps.Keys(t.Added)) {
		ran, isMeasured := t.ran[name]
		if !isMeasured {
			if t.kinds[path.Ext(name)] && len(t.Added[name]) > 0 {
				result.Unmeasured = append(result.Unmeasured, name)
			}
			continue
		}
		text := strings.Split(language.For(name).Syntax.File(t.Read(name)).Code, "\n")
		if t.last[name] > len(text) {
			result.Stale = append(result.Stale, name)
			continue
		}
		file := File{Path: name}
		for _, line := range slices.Sorted(maps.Keys(ran)) {
			switch {
			case !holdsCode(text[line-1]):
			case ran[line]:
				file.Run++
			default:
				file.Unrun = append(file.Unrun, line)
			}
		}
		result.Files = append(result.Files, file)
	}
	return result
}

// holdsCode leaves out the blank lines, comments and closing brackets that Go and V8 count with their block.
func holdsCode(code string) bool { return strings.Trim(code, " \t\r(){}[];,") != "" }
