package sdk

import (
	"cmp"
	"slices"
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

// touch says whether an edit is in a node, or only space lies between them.
func (all edits) touch(n tree.Node) bool {
	isBlank := func(from, to int) bool { return strings.TrimSpace(n.Source()[from:max(from, to)]) == "" }
	i := all.before(n)
	return i < len(all) && isBlank(n.End(), all[i].start) || i > 0 && isBlank(all[i-1].end, n.Start())
}

// changedIndex holds the nodes with an edit in them. Lines at a node's edge, such as an annotation or
// the last of a Python block, may or may not have been part of it, so a match there counts unless the base has it too.
func (c *Call) changedIndex(file report.File, root tree.Node) *match.Index {
	all := editsOf(file, root.Source(), '-')
	var inBase edits
	base := sync.OnceValue(func() tree.Node {
		root, err := c.tree("base-tree:" + cmp.Or(file.OldPath, file.Path))
		if err == nil { // A pending look-up makes the check run again, returned or not.
			inBase = editsOf(file, root.Source(), '+')
		}
		return root
	})
	index := match.NewIndex(root, all.areIn)
	index.Widen(all.touch, func(m *match.Matcher, n tree.Node) bool {
		if !base().Exists() {
			return false
		}
		start := n.Start()
		if i := all.before(n); i > 0 {
			start += inBase[i-1].end - all[i-1].end
		}
		end := start + len(n.Text())
		around := match.NewIndex(base(), func(o tree.Node) bool { return o.Start() <= start && end <= o.End() })
		return !slices.ContainsFunc(m.Find(around), func(o match.Found) bool { return o.Start() == start && o.End() == end })
	})
	return index
}
