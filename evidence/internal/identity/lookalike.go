package identity

import (
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

const (
	// lookalikesEachWay bounds the lookalikes that a site remembers, before its line and after it.
	lookalikesEachWay = 8
	// neighboursEachWay is how many lines of code belong to a line's surroundings, and partLength the digits for each.
	neighboursEachWay = 2
	partLength        = 3
)

// File tells apart the lines of a file that have the same code, by what surrounds each.
type File struct {
	*scopedFile
	// code has the numbers of the lines of code, and groups those of each [Bare] line.
	code   []int
	groups map[string][]int
}

// Read takes in a file's text.
func Read(path, text string) *File {
	f := &File{scopedFile: newScopedFile(path, text), groups: map[string][]int{}}
	for i, line := range f.lines {
		if IsCode(line.text) {
			bare := f.Bare(line.text)
			f.code, f.groups[bare] = append(f.code, i+1), append(f.groups[bare], i+1)
		}
	}
	return f
}

func (f *File) groupOf(number int) []int {
	return f.groups[f.Bare(f.lines[number-1].text)]
}

// surroundings is a row of short digests: of a line's declaration, and of each line of code near it.
func (f *File) surroundings(number int) string {
	at, _ := slices.BinarySearch(f.code, number)
	parts := []string{digest.Bytes(f.lines[number-1].scope.id())[:partLength]}
	for i := at - neighboursEachWay; i <= at+neighboursEachWay; i++ {
		var neighbour string
		if i >= 0 && i < len(f.code) {
			neighbour = f.Bare(f.lines[f.code[i]-1].text)
		}
		if i != at {
			parts = append(parts, digest.Bytes(neighbour)[:partLength])
		}
	}
	return strings.Join(parts, "")
}

// describe gives a line's [Site.Lookalikes].
func (f *File) describe(number int) []string {
	group := f.groupOf(number)
	at, found := slices.BinarySearch(group, number)
	if !found || len(group) == 1 {
		return nil
	}
	rows := []string{f.surroundings(number)}
	for _, other := range group[max(0, at-lookalikesEachWay):min(len(group), at+1+lookalikesEachWay)] {
		if other != number {
			rows = append(rows, f.surroundings(other))
		}
	}
	return rows
}

// stoodBeside says whether a line is one of an earlier site's lookalikes, and so not its own. Each takes one line at most, and
// only one that resembles it more than it does the site. So a finding stands in a tie, and while no equal line has gone.
func (f *File) stoodBeside(site Site) func(number int) bool {
	taken := map[int]bool{}
	take := func(group []int) {
		rows := map[int]string{}
		for _, number := range group {
			rows[number], taken[number] = f.surroundings(number), false
		}
		for _, other := range site.Lookalikes[1:] {
			best, most := 0, 0
			for _, number := range group {
				if n := likeness(other, rows[number]); !taken[number] && n > max(most, likeness(site.Lookalikes[0], rows[number])) {
					best, most = number, n
				}
			}
			taken[best] = true
		}
	}
	return func(number int) bool {
		if _, known := taken[number]; !known && len(site.Lookalikes) > 1 {
			take(f.groupOf(number))
		}
		return taken[number]
	}
}

// likeness counts the parts that two surroundings share.
func likeness(a, b string) (shared int) {
	for end := partLength; end <= min(len(a), len(b)); end += partLength {
		if a[end-partLength:end] == b[end-partLength:end] {
			shared++
		}
	}
	return shared
}
