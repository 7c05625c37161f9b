package sdk

import (
	"cmp"
	"sort"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/sdk/match"
	"github.com/qa-orch/qa-orch/sdk/report"
	"github.com/qa-orch/qa-orch/sdk/tree"
)

// span is where a changed line starts and ends in one side's text. A line of the other side is an empty span where it would stand.
type span struct{ start, end int }

type edits []span

// editsOf finds the edits in one side's text. That side lacks the lines with the mark.
func editsOf(file report.File, text string, lacks byte) (all edits) {
	offset, number := 0, 1
	next := func() {
		line, _, _ := strings.Cut(text[offset:], "\n")
		offset, number = min(offset+len(line)+1, len(text)), number+1
	}
	for _, hunk := range file.Hunks {
		for lacks == '-' && number < hunk.NewStart || lacks == '+' && number < hunk.OldStart {
			next()
		}
		for line := range Lines(hunk) {
			start := offset
			if line.Mark != lacks {
				next()
			}
			if line.Mark != ' ' {
				all = append(all, span{start, offset})
			}
		}
	}
	return all
}

// before counts the edits that end before a node.
func (all edits) before(n tree.Node) int {
	return sort.Search(len(all), func(i int) bool { return all[i].end > n.Start() })
}

func (all edits) areIn(n tree.Node) bool {
	i := all.before(n)
	return i < len(all) && all[i].start < n.End()
}

// areNear also counts an edit that only the rest of a line and blank ones part from the node, as it may have cut the node short.
func (all edits) areNear(n tree.Node) bool {
	isGap := func(from, to int) bool {
		_, below, _ := strings.Cut(n.Source()[from:max(from, to)], "\n")
		return strings.TrimLeft(below, " \t\r\n") == ""
	}
	i := all.before(n)
	return i < len(all) && isGap(n.End(), all[i].start) || i > 0 && strings.TrimRight(n.Source()[all[i-1].end:n.Start()], " \t\r\n") == ""
}

// compareWithBase has an index count only the matches that hold an edit, or that the base does not have.
// An edit anywhere can make one: it may take away a guard, or wrap it in a loop.
func (c *Call) compareWithBase(index *match.Index, file report.File, text string) {
	all, old := editsOf(file, text, '-'), map[*match.Matcher]map[span]bool{}
	var inBase edits
	base := sync.OnceValue(func() *match.Index {
		root, err := c.tree("base-tree:"+cmp.Or(file.OldPath, file.Path), file.Path)
		if err != nil { // A pending look-up makes the check run again, returned or not.
			return nil
		}
		inBase = editsOf(file, root.Source(), '+')
		return match.NewIndex(root)
	})
	index.Edited, index.Near = all.areIn, all.areNear
	index.IsOld = func(m *match.Matcher, n tree.Node) bool {
		if base() == nil { // Nothing shows the match to be new.
			return true
		}
		if old[m] == nil {
			old[m] = map[span]bool{}
			for _, found := range m.Find(base()) {
				old[m][span{found.Start(), found.End()}] = true
			}
		}
		shift := 0
		if i := all.before(n); i > 0 {
			shift = inBase[i-1].end - all[i-1].end
		}
		return old[m][span{n.Start() + shift, n.End() + shift}]
	}
}
