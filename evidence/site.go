package evidence

import (
	"context"
	"slices"
	"sync"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// WholeFile is the start of a location that wants a site that any edit of the file changes.
const WholeFile = -1

// Site says where a location's code stands, in terms that outlast edits elsewhere. It holds no text.
type Site = identity.Site

// Sites finds the site of each location, also in an excluded file. Where there is no such line, the site is zero.
func (c *Change) Sites(ctx context.Context, locations []report.Location) ([]Site, error) {
	inFile := map[place][]int{}
	for i, location := range locations {
		if at := (place{orHead(location.Side), location.Path}); location.StartLine != 0 || IsCredential(at.path) {
			inFile[at] = append(inFile[at], i)
		}
	}
	sites := make([]Site, len(locations))
	kept := map[place]memo.Result{}
	for at, numbers := range inFile {
		if blobs := c.Identity(at.path); blobs != "" {
			kept[at] = memo.Of("sites", blobs, memo.Input(len(c.HunksOf(at.path))), memo.Input(at), memo.Input(pick(locations, numbers)))
		}
		if found := []Site(nil); kept[at].Load(&found) {
			for i, number := range numbers {
				sites[number] = found[i]
			}
			delete(inFile, at)
		}
	}
	if err := c.findSites(ctx, locations, inFile, sites); err != nil {
		return nil, err
	}
	for at, numbers := range inFile {
		kept[at].Save(new(pick(sites, numbers)))
	}
	added := sync.OnceValue(c.additions)
	for i, location := range locations {
		if location.Quote != "" {
			_, sites[i].Copies = added().copies(location, sites[i].Line)
		}
	}
	return sites, c.screenedSites(ctx, locations, sites)
}

func pick[T any](all []T, numbers []int) []T {
	return lists.Map(numbers, func(number int) T { return all[number] })
}

// findSites fills in what each file alone says of the sites of its locations, which inFile numbers.
func (c *Change) findSites(ctx context.Context, locations []report.Location, inFile map[place][]int, sites []Site) error {
	visit := func(at place, text string) {
		file, changed := identity.Read(at.path, text), changedLines(c.HunksOf(at.path), at.side)
		for _, i := range inFile[at] {
			sites[i] = file.Site(locations[i], changed)
		}
	}
	isWhole := func(n int) bool { return locations[n].StartLine <= 0 }
	var unread []place
	var ids []string
	for at := range inFile {
		if source := c.heldSource(at.side, at.path); source != nil && !slices.ContainsFunc(inFile[at], isWhole) {
			visit(at, source.raw)
		} else if entry, found, err := c.entry(ctx, at.side, at.path); err != nil {
			return err
		} else if found && entry.Mode != git.SubmoduleMode {
			unread, ids = append(unread, at), append(ids, entry.ID)
		}
	}
	return c.commits.objects.Blobs(ctx, ids, func(i int, blob git.Blob) error {
		at := unread[i]
		visit(at, decoded(blob.Text))
		for _, n := range inFile[at] {
			if isWhole(n) { // It goes by its content, so that no other can take a dismissed one's place.
				sites[n].Keys = []string{digest.Bytes(at.path + c.contentDigest(blob))}
			}
		}
		return nil
	})
}

// contentDigest is the same for a file and for its stand-in in a snapshot.
func (c *Change) contentDigest(blob git.Blob) string {
	if standIn, found := blob.StandIn(); found && c.Snapshot {
		return standIn.ID
	}
	return digest.Bytes(blob.Text)
}

func changedLines(hunks []DiffHunk, side report.Side) map[int]bool {
	changed := map[int]bool{}
	for _, hunk := range hunks {
		for line := range hunk.Lines() {
			if line.Op == '+' && side == report.Head || line.Op == '-' && side == report.Base {
				changed[line.New+line.Old] = true
			}
		}
	}
	return changed
}
