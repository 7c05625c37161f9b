package export

import (
	"path"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// folderMap is one folder of the coverage map.
type folderMap struct {
	Name  string
	Files []fileMap
}

type fileMap struct {
	*file
	// Cells holds a class for each hunk, or one for a file that has none.
	Cells []string
}

// Shortfall counts what the review did not cover, or is empty.
func (p *page) Shortfall() string {
	var counts []string
	if n := len(p.CoverageGaps); n > 0 {
		counts = append(counts, terminal.Count(n, "coverage gap"))
	}
	missed := lists.Where(p.Files, func(f *file) bool { return f.State() == "unreadable" || f.State() == "unread" && p.askedModel() })
	for _, state := range groupBy(missed, (*file).State) {
		counts = append(counts, terminal.Count(len(state.members), state.name+" file"))
	}
	return strings.Join(counts, ", ")
}

// Dense says that the coverage map has too many files to name them.
func (p *page) Dense() bool { return len(p.Files) > maxListedFiles }

// Map is the coverage of every changed file and hunk.
func (p *page) Map() []folderMap {
	folders := groupBy(p.Files, func(f *file) string { return path.Dir(f.Path) + "/" })
	if p.Dense() {
		folders = byFolder(p.Files, maxFolders)
	}
	return lists.Map(folders, func(folder group[*file]) folderMap {
		return folderMap{folder.name, lists.Map(folder.members, func(f *file) fileMap { return fileMap{f, p.cells(f)} })}
	})
}

func (p *page) cells(f *file) []string {
	if len(f.hunks) == 0 {
		return []string{f.State()}
	}
	found := map[*hunk]bool{}
	for _, c := range p.cards[f] {
		for _, at := range c.Locations {
			for h := range p.fileAt(at).hunksAt(at) {
				found[h] = found[h] || c.IsFinding
			}
		}
	}
	cells := make([]string, len(f.hunks))
	for n := range f.hunks {
		cells[n] = "unread"
		if f.hunks[n].Attested {
			cells[n] = "read"
		}
		if found[&f.hunks[n]] {
			cells[n] += " found"
		}
	}
	return cells
}
