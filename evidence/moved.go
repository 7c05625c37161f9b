package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// commonLine is how many copies in other files make a line too common to follow there.
const commonLine = 8

// additions has the places of the lines of code that a change adds, by their [identity.Bare] form.
type additions map[string][]report.Location

func (c *Change) additions() additions {
	added := additions{}
	for _, hunk := range c.Hunks {
		bareOf := identity.Bare(hunk.Path)
		for line := range hunk.Lines() {
			if line.Op == '+' && identity.IsCode(strings.TrimSpace(line.Text)) {
				bare := bareOf(line.Text)
				added[bare] = append(added[bare], report.Location{Path: hunk.Path, StartLine: line.New})
			}
		}
	}
	return added
}

// copies lists where other files gain a location's faulty line, up to [commonLine], and a digest of each one's path.
func (a additions) copies(of report.Location, faulty int) (places []report.Location, files []string) {
	lines, at := strings.Split(of.Quote, "\n"), faulty-of.QuoteStart()
	if of.Side == report.Base || faulty == 0 || at < 0 || at >= len(lines) {
		return nil, nil
	}
	for _, place := range a[identity.Bare(of.Path)(lines[at])] {
		if place.Path != of.Path && len(places) < commonLine {
			places, files = append(places, place), append(files, digest.Bytes(place.Path)[:6])
		}
	}
	return places, files
}

// movedAway finds a faulty line in a file that has gained a copy of it since the earlier review.
func (c *Change) movedAway(ctx context.Context, earlier report.Location, site Site, searched []string) (report.Location, bool, error) {
	places, files := c.additions().copies(earlier, site.Line)
	if len(files) <= len(site.Copies) {
		return earlier, false, nil
	}
	known := slices.Clone(site.Copies)
	for i, place := range places {
		if n := slices.Index(known, files[i]); n >= 0 {
			known = slices.Delete(known, n, n+1)
		} else if !slices.Contains(searched, place.Path) {
			source, err := c.Read(ctx, report.Head, place.Path)
			if err != nil {
				return earlier, false, err
			}
			return source.quoted(place.StartLine, quote{lines: 1}), true, nil
		}
	}
	return earlier, false, nil
}
