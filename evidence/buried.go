package evidence

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
)

// BuriedSecret is a vendor's token, a private key or a credential file's secret that one of the change's commits adds, and that its head no longer has.
type BuriedSecret struct{ Path, Blob, Kind string }

// Buried finds them. The diff does not show such a secret, but whoever gets the commits gets it.
func (c *Change) Buried(ctx context.Context) (buried []BuriedSecret, err error) {
	head, err := c.lastCommit(ctx)
	if head == "" {
		return nil, err
	}
	kept := memo.Of("buried", c.commits.store.Dirs[0], c.BaseSHA, head, c.DiffSHA256, memo.Input(c.Paths))
	if kept.Load(&buried) {
		return buried, nil
	}
	steps, err := c.steps(ctx)
	if err != nil {
		return nil, err
	}
	if buried, err = c.onlyIn(ctx, steps); errors.Is(err, git.ErrMissing) {
		return nil, fault.Errorf("this clone lacks files of the change's commits, which are checked for secrets, and %w; "+
			"in a partial clone, `git log --stat %.12s..%.12s` fetches them", err, c.BaseSHA, head)
	} else if err != nil {
		return nil, err
	}
	if !c.commits.objects.Shallow() { // A deeper clone has more commits between the same two.
		kept.Save(&buried)
	}
	return buried, nil
}

// Staged finds the secrets that the index holds, and the working tree no longer does.
func (c *Change) Staged(ctx context.Context) ([]BuriedSecret, error) {
	if len(c.Shadowed) == 0 {
		return nil, nil
	}
	var steps []git.Delta
	for _, version := range c.Shadowed {
		step := git.Delta{New: git.Entry{Path: version.Path, Mode: git.PlainMode, ID: version.Blob}}
		if version.Committed != "" {
			step.Old = git.Entry{Path: version.Path, Mode: git.PlainMode, ID: version.Committed}
		}
		if !git.IsID(version.Blob) || !git.IsID(cmp.Or(version.Committed, version.Blob)) {
			return nil, fault.Errorf("the staged version of %.200q has no full id", version.Path)
		}
		steps = append(steps, step)
	}
	return c.onlyIn(ctx, steps)
}

// onlyIn finds the secrets that some steps add, and that neither end of the change has.
func (c *Change) onlyIn(ctx context.Context, steps []git.Delta) ([]BuriedSecret, error) {
	interim, outer := c.versionsIn(steps)
	found := map[string]BuriedSecret{}
	err := c.tokensIn(ctx, interim, func(entry git.Entry, value, kind string) { found[value] = BuriedSecret{entry.Path, entry.ID, kind} })
	if err == nil && len(found) > 0 {
		err = c.tokensIn(ctx, outer, func(_ git.Entry, value, _ string) { delete(found, value) })
	}
	byPlace := func(a, b BuriedSecret) int { return strings.Compare(a.Path+a.Blob+a.Kind, b.Path+b.Blob+b.Kind) }
	return slices.Compact(slices.SortedFunc(maps.Values(found), byPlace)), err
}

// versionsIn parts the files that only the commits in between hold from those that the change starts from or ends with.
func (c *Change) versionsIn(steps []git.Delta) (interim, outer []git.Entry) {
	seen, selected := map[string]bool{}, c.Selects()
	add := func(to *[]git.Entry, entry git.Entry) {
		if mayHoldText(entry) && !seen[entry.ID] {
			*to, seen[entry.ID] = append(*to, entry), true
		}
	}
	for _, delta := range c.deltas {
		add(&outer, delta.Old)
		add(&outer, delta.New)
	}
	for _, step := range steps {
		if selected(step.Path()) {
			add(&interim, step.New)
		}
	}
	for _, step := range steps {
		add(&outer, step.Old)
	}
	return interim, outer
}

func mayHoldText(entry git.Entry) bool {
	return strings.HasPrefix(entry.Mode, "100") && !isMedia(entry.Path)
}

func (c *Change) tokensIn(ctx context.Context, entries []git.Entry, visit func(entry git.Entry, value, kind string)) error {
	clean := func(entry git.Entry) memo.Result {
		return memo.Of("has no token", c.commits.store.Dirs[0], entry.ID, memo.Input(IsCredential(entry.Path)))
	}
	entries = slices.DeleteFunc(entries, func(entry git.Entry) bool { return clean(entry).Load(&struct{}{}) })
	return c.commits.objects.Blobs(ctx, blobIDs(entries), func(i int, blob git.Blob) error {
		if blob.Missing {
			return git.ErrMissing
		}
		isClean := true
		for value, kind := range secret.Tokens(decoded(blob.Text)) {
			visit(entries[i], value, kind)
			isClean = false
		}
		for _, value := range credentialsIn(entries[i], blob) {
			visit(entries[i], value, mask.Generic)
			isClean = false
		}
		if isClean {
			clean(entries[i]).Put("")
		}
		return nil
	})
}

// credentialsIn identifies the secrets of no known format in a credential file. A key store is one as a whole.
func credentialsIn(entry git.Entry, blob git.Blob) (digests []string) {
	if !IsCredential(entry.Path) || blob.Filtered() {
		return nil
	}
	if blob.Binary() {
		return []string{entry.ID}
	}
	traces, _ := screen(entry.Path, strings.NewReader(blob.Text)) // Memory does not fail.
	for _, trace := range traces {
		if strings.Contains(trace.Markers, mask.Generic) || strings.Contains(trace.Markers, mask.URLPassword) {
			digests = append(digests, trace.Digest)
		}
	}
	return digests
}
