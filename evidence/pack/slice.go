package pack

import (
	"cmp"
	"hash/crc32"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
)

// Slice is a run of related files that one packet can hold.
type Slice struct {
	// Paths are the changed files that the slice holds, in whole or in part.
	Paths []string
	// HunklessPaths are those of Paths that have no hunks, and so are attested by path.
	HunklessPaths []string
	// Hunks are change-wide indexes. A hunk's position here is its local number.
	Hunks []int
	// Parts are what the slice holds of Hunks. Other slices may hold the rest.
	Parts []Part

	plan   *Plan
	budget int
	pieces []piece
	// held counts the pieces of each file.
	held map[string]int
	// withheld are the excluded and unreadable files that lie among the slice's.
	withheld []evidence.File
	// packets holds, for each View, a function that writes its packet once.
	packets sync.Map
}

// Part is one of the runs of lines into which a hunk is cut. Most hunks have one.
type Part struct {
	Hunk   int `json:"hunk"`
	Number int `json:"part"`
	Of     int `json:"of"`
}

// WholeHunks returns, in order, the hunks whose every part is among parts.
func WholeHunks(parts []Part) []int {
	parts = slices.Compact(slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return cmp.Or(a.Hunk-b.Hunk, a.Number-b.Number) }))
	var hunks []int
	for i, part := range parts {
		if first := i - part.Of + 1; part.Number == part.Of && first >= 0 && parts[first].Hunk == part.Hunk {
			hunks = append(hunks, part.Hunk)
		}
	}
	return hunks
}

func (p *Plan) cut(files []evidence.File, layouts []*layout, room int) {
	var pieces []piece
	for i, l := range layouts {
		if l.pieces[0].bond = 0; i > 0 {
			l.pieces[0].bond = kinship(layouts[i-1].File.Path, l.File.Path)
		}
		pieces = append(pieces, l.pieces...)
	}
	for _, run := range gather(pieces, room) {
		p.Slices = append(p.Slices, p.newSlice(run, p.options.SliceBytes))
	}
	p.Whole = p.newSlice(pieces, max(len(p.Slices), 1)*p.options.SliceBytes)
	home := 0
	for _, file := range files {
		if file.Reviewable() {
			continue
		}
		p.Whole.withheld = append(p.Whole.withheld, file)
		for home+1 < len(p.Slices) && p.Slices[home+1].Paths[0] < file.Path {
			home++
		}
		if home < len(p.Slices) {
			p.Slices[home].withheld = append(p.Slices[home].withheld, file)
		}
	}
}

// kinship is the bond between two files: each shared folder counts, and so does a shared name.
func kinship(a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	bond := 4 * strings.Count(a[:shared], "/")
	if path.Dir(a) == path.Dir(b) {
		bond++
		if name, _, _ := strings.Cut(path.Base(a), "."); strings.HasPrefix(path.Base(b), name) {
			bond++
		}
	}
	return bond
}

// gather joins pieces into runs of at most room bytes, across the strongest bonds first.
// Filling runs from left to right would let one edit move every later boundary. Here equal
// bonds are ordered by a hash of the path, so an edit moves only the boundaries beside it, and seldom those.
func gather(pieces []piece, room int) [][]piece {
	before := make([]int, len(pieces)+1) // The bytes before each piece.
	other := make([]int, len(pieces))    // For each end of a run, its other end.
	hashes := make([]uint32, len(pieces))
	var joints []int
	for i, p := range pieces {
		before[i+1], other[i], hashes[i] = before[i]+p.size(), i, crc32.ChecksumIEEE([]byte(p.path))
		if i > 0 {
			joints = append(joints, i)
		}
	}
	slices.SortFunc(joints, func(a, b int) int {
		return cmp.Or(pieces[b].bond-pieces[a].bond, cmp.Compare(hashes[a], hashes[b]), a-b)
	})
	for _, joint := range joints {
		if first, last := other[joint-1], other[joint]; before[last+1]-before[first] <= room || pieces[joint].bond == sameLine {
			other[first], other[last] = last, first
		}
	}
	var runs [][]piece
	for first := 0; first < len(pieces); first = other[first] + 1 {
		runs = append(runs, pieces[first:other[first]+1])
	}
	return runs
}

func (p *Plan) newSlice(pieces []piece, budget int) *Slice {
	s := &Slice{plan: p, budget: budget, pieces: pieces, held: map[string]int{}}
	for _, piece := range pieces {
		if s.held[piece.path]++; s.held[piece.path] == 1 {
			s.Paths = append(s.Paths, piece.path)
		}
		if piece.body == "" {
			s.HunklessPaths = append(s.HunklessPaths, piece.path)
		}
		if piece.part.Of > 0 {
			s.Parts, s.Hunks = append(s.Parts, piece.part), append(s.Hunks, piece.part.Hunk)
		}
	}
	s.Hunks = slices.Compact(s.Hunks)
	return s
}

func (s *Slice) holds(path string) bool { return s.held[path] > 0 }

func (s *Slice) holdsAll(path string) bool { return s.held[path] == len(s.plan.files[path].pieces) }

// extras returns the extras that bear on the slice.
func (s *Slice) extras() []extra {
	var extras []extra
	for _, e := range s.plan.extras {
		if len(e.Paths) == 0 || s == s.plan.Whole || slices.ContainsFunc(e.Paths, s.holds) {
			extras = append(extras, e)
		}
	}
	return extras
}

// sharedBytes is the room that a slice's mandatory text takes beside its files.
func (s *Slice) sharedBytes() int {
	shared := sizeOf(s.plan.opening) + omissionBytes
	for _, e := range s.extras() {
		if !e.Optional {
			shared += sizeOf(e.pieces)
		}
	}
	return shared
}

// checkSize refuses a slice whose mandatory text is over its budget.
func (s *Slice) checkSize() error {
	shared, own := s.sharedBytes(), sizeOf(s.pieces)
	switch {
	case shared+own <= s.budget:
		return nil
	case shared > own:
		return fault.Errorf("the text that a slice must hold, such as requirements and rules, takes %d bytes, which leaves no room in a slice of %d; shorten it, or raise --slice-bytes to %d or more",
			shared, s.budget, 2*shared+own)
	}
	return fault.Errorf("a line of %s needs a slice of %d bytes, and slices hold %d; raise --slice-bytes, or list the file under exclude in .qa-orch.yaml",
		s.Paths[0], shared+own, s.budget)
}
