package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// Descent places a commit in history, for a reader that has no clone. Its lists are of short ids, newest first.
type Descent struct {
	Committed int64 `json:"committed,omitempty" doc:"In Unix seconds."`
	// Own are the change's own commits, and Below its base with the nearest ancestors.
	Own   []string `json:"own,omitempty"`
	Below []string `json:"below,omitempty"`
	// The stamps name the same commits by what a rebase keeps: author, date and subject.
	OwnStamps   []string `json:"own_stamps,omitempty"`
	BelowStamps []string `json:"below_stamps,omitempty"`
	// Cut says that Own lacks the oldest ones.
	Cut bool `json:"cut,omitempty"`
}

// ShortID is a commit as a Descent lists it.
func ShortID(commit string) string { return commit[:min(10, len(commit))] }

// Descent describes the commits from base to head. Either may be the empty tree.
func (o *Objects) Descent(ctx context.Context, base, head string) (d Descent, err error) {
	const mostOwn, mostBelow = 200, 50
	list := func(limit int, revisions ...string) (ids, stamps []string) {
		var output string
		if err == nil && revisions[0] != o.store.EmptyTree() {
			output, err = o.history().output(ctx, append([]string{"log", "--format=%H %ct %at %ae %s", fmt.Sprint("-n", limit)}, revisions...)...)
		}
		for line := range strings.Lines(output) {
			id, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			committed, kept, _ := strings.Cut(rest, " ")
			if ids, stamps = append(ids, ShortID(id)), append(stamps, ShortID(digest.Bytes(kept))); id == head {
				d.Committed, _ = strconv.ParseInt(committed, 10, 64) // A commit with no date counts as undated.
			}
		}
		return ids, stamps
	}
	d.Own, d.OwnStamps = list(mostOwn, o.since(base, head, "--topo-order")...)
	d.Below, d.BelowStamps = list(mostBelow, base)
	d.Cut = len(d.Own) == mostOwn
	return d, err
}
