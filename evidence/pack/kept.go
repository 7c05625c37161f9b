package pack

import (
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/memo"
)

// writeOnce is write with its result kept for later pushes. identity stands for the file's two versions.
func (l *layout) writeOnce(plan *Plan, room int, identity string) {
	given, first := *l, 0
	given.Head, given.Base, given.hunks = nil, nil, slices.Clone(l.hunks)
	for i, hunk := range l.hunks { // Another file's hunks may come and go before these.
		first = l.hunks[0].Index
		given.hunks[i].Index, given.hunks[i].Text, given.hunks[i].CheckText = hunk.Index-first, "", ""
	}
	key := memo.Of("layout", identity, memo.Input(given), memo.Input([]int{room, plan.pieceBytes}), memo.Input(plan.options.Lean))
	written := memo.Keep(key.Within(l.Head.Text), func() layout {
		written := *l
		written.write(plan, room)
		written.Head, written.Base, written.hunks = nil, nil, nil
		written.shiftHunks(-first)
		return written
	})
	written.Head, written.Base, written.hunks = l.Head, l.Base, l.hunks
	*l = written
	l.shiftHunks(first)
}

func (l *layout) shiftHunks(by int) {
	for i := range l.pieces {
		if part := &l.pieces[i].part; part.Of > 0 {
			part.Hunk += by
		}
	}
}
