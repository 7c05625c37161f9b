package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/memo"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// shortQuote is the most lines of code in a quote of which each could be the one that is meant.
const shortQuote = 3

// WholeFile is the start of a location that wants a site that any edit of the file changes.
const WholeFile = -1

// Site says where a location's code stands, in terms that outlast edits elsewhere. It holds no text.
type Site struct {
	// Declaration is a digest of the names of the declarations around Line.
	Declaration string `json:"declaration,omitempty"`
	// Line is the faulty one: of the quoted lines, the first with code that the change touched.
	Line int `json:"line,omitempty"`
	// Keys identify Line and, after it, the other lines of a short quote. Each is a digest of
	// the path, the declaration, the unmasked line and its place among equal lines there.
	Keys []string `json:"keys,omitempty"`
	// Lookalikes is set where other lines of the file have Line's code. It has digests of what surrounds Line, and then the nearest of them.
	Lookalikes []string `json:"lookalikes,omitempty"`
	// Copies has a digest of the path for each time that the change adds Line's code to another file.
	Copies []string `json:"copies,omitempty"`
}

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
		if identity := c.Identity(at.path); identity != "" {
			kept[at] = memo.Of("sites", identity, memo.Input(at), memo.Input(pick(locations, numbers)))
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

func pick[T any](all []T, numbers []int) (picked []T) {
	for _, number := range numbers {
		picked = append(picked, all[number])
	}
	return picked
}

// findSites fills in what each file alone says of the sites of its locations, which inFile numbers.
func (c *Change) findSites(ctx context.Context, locations []report.Location, inFile map[place][]int, sites []Site) error {
	visit := func(at place, text string) {
		file := newScopedFile(text)
		changed, alike := changedLines(c.HunksOf(at.path), at.side), newLookalikes(at.path, file)
		for _, i := range inFile[at] {
			if sites[i] = file.site(at, locations[i], changed); sites[i].Line > 0 {
				sites[i].Lookalikes = alike.describe(sites[i].Line)
			}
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

func (f *scopedFile) site(at place, location report.Location, changed map[int]bool) Site {
	var lines []int
	for i := range strings.Count(location.Quote, "\n") + 1 {
		if number := location.QuoteStart() + i; number > 0 && number <= len(f.lines) {
			lines = append(lines, number)
		}
	}
	if len(lines) == 0 {
		return Site{}
	}
	slices.SortStableFunc(lines, func(a, b int) int { return f.weight(b, changed[b]) - f.weight(a, changed[a]) })
	others := slices.DeleteFunc(lines[1:], func(number int) bool { return !isCode(f.lines[number-1].text) })
	if len(others) >= shortQuote {
		others = nil
	}
	site := Site{Declaration: f.lines[lines[0]-1].scope.id(), Line: lines[0]}
	for _, number := range append([]int{site.Line}, others...) {
		line := f.lines[number-1]
		site.Keys = append(site.Keys, digest.JSON([]string{
			string(at.side), at.path, line.scope.id(), f.textFrom(number), fmt.Sprint(line.twin, f.twins[line.inScope]),
		}))
	}
	return site
}

// weight ranks the lines of a quote by how likely each is the one that is meant.
func (f *scopedFile) weight(number int, changed bool) (weight int) {
	line := f.lines[number-1]
	for _, likelier := range []bool{isCode(line.text), changed, !line.declares} {
		if weight *= 2; likelier {
			weight++
		}
	}
	return weight
}

// textFrom is a line without its layout. The line that opens a key is the same for all keys, so it takes in the rest.
func (f *scopedFile) textFrom(number int) string {
	const longestKey = 200
	text := f.lines[number-1].text
	if strings.Contains(text, "-----BEGIN") {
		for _, line := range f.lines[number:min(number+longestKey, len(f.lines))] {
			if !strings.Contains(text, "-----END") {
				text += line.text
			}
		}
	}
	return digest.Bytes(strings.Join(strings.Fields(text), " "))
}

func isCode(line string) bool { return hasWord(line) && !isComment(line) }

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func isComment(line string) bool {
	return slices.ContainsFunc([]string{"//", "#", "/*", "* ", "-- ", "<!--"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
