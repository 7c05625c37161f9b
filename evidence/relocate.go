package evidence

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// FindQuote looks in this change for the code that an earlier review's location quoted, and follows renames.
// The code stands as long as the site's faulty line is in its declaration, whatever its layout or comment, or has moved to another declaration or file.
// Failing that, an edit of that line stands for it, or else the other added lines of the quote.
// An equal line that stood there already is not that line.
// A quote of removed code counts as present while the change still removes it.
// Where nothing can be said, as of a file that can no longer be read, the error is bad input.
func (c *Change) FindQuote(ctx context.Context, earlier report.Location, site Site) (report.Location, bool, error) {
	if earlier.StartLine == 0 {
		whole, stands := c.bareFile(earlier)
		return whole, stands, nil
	}
	side := orHead(earlier.Side)
	paths, err := c.mayHold(ctx, side, earlier)
	if err != nil {
		return earlier, false, err
	}
	var rest []report.Location
	for _, path := range paths {
		source, err := c.Read(ctx, side, path)
		if err != nil && (c.mayBeSameFile(path, earlier.Path) || !errors.Is(err, fault.ErrBad)) {
			return earlier, false, err
		} else if err != nil {
			continue
		}
		file := identity.Read(source.Path, source.raw)
		for _, location := range source.standing(file, earlier, site) {
			if side == report.Head || c.Touches(location) {
				return location, true, nil
			}
		}
		if side == report.Head && c.mayBeSameFile(path, earlier.Path) {
			lines := source.Lines()
			rest = append(rest, c.addedOf(source, append(file.MovedTo(earlier, site, lines), file.EditsOf(earlier, site)...))...)
			if others := c.addedOf(source, file.RestOf(earlier, site, lines)); len(others) > 0 {
				first := others[0].StartLine
				others = slices.DeleteFunc(others, func(at report.Location) bool { return at.StartLine >= first+newQuote(earlier.Quote).lines })
				rest = append(rest, source.quoted(first, quote{lines: others[len(others)-1].StartLine - first + 1}))
			}
		}
	}
	if moved, found, err := c.movedAway(ctx, earlier, site, paths); found || err != nil || len(rest) == 0 {
		return moved, found, err
	}
	return rest[0], true, nil
}

// From is the change, on all paths, from another base to this one's head.
func (c *Change) From(ctx context.Context, dataDir, base string) (*Change, error) {
	if base == c.BaseSHA && len(c.Paths) == 0 {
		return c, nil
	}
	r, err := rangeOf(dataDir, Pin{BaseSHA: base, HeadSHA: c.HeadSHA, Snapshot: c.Snapshot}, c.commits.store, c.commits.workTree)
	if err != nil {
		return nil, err
	}
	return r.Diff(ctx, c.exclude)
}

// addedOf quotes those of a file's lines that the change adds.
func (c *Change) addedOf(source *Source, numbers []int) (lines []report.Location) {
	added := changedLines(c.HunksOf(source.Path), report.Head)
	for _, number := range numbers {
		if added[number] {
			lines = append(lines, source.quoted(number, quote{lines: 1}))
		}
	}
	return lines
}

// mayHold lists the files in which an earlier location's code may be now.
func (c *Change) mayHold(ctx context.Context, side report.Side, earlier report.Location) ([]string, error) {
	name := c.nameOn(side, earlier.Path)
	_, exists, err := c.entry(ctx, side, name)
	switch {
	case err != nil:
		return nil, err
	case newQuote(earlier.Quote).lines == 0:
		return nil, fault.Errorf("it quotes no code")
	case exists:
		return []string{name}, nil
	}
	return c.newNames(side, earlier.Path), nil
}

// standing lists where an earlier location's code is now: the whole quote before its faulty line alone, and the nearest first.
func (s *Source) standing(file *identity.File, earlier report.Location, site Site) (locations []report.Location) {
	q, holds := newQuote(earlier.Quote), file.Holds(site)
	add := func(starts []int, q quote, faultyAt int) {
		slices.SortStableFunc(starts, func(a, b int) int { return distance(a, earlier.QuoteStart()) - distance(b, earlier.QuoteStart()) })
		for _, first := range starts {
			if holds(first + faultyAt) {
				locations = append(locations, s.quoted(first, q))
			}
		}
	}
	faulty, faultyAt := site.Faulty(earlier)
	faultyAt = min(faultyAt, q.lines-1)
	add(append(q.find(s, earlier.StartLine, earlier.LastLine()), q.find(s, 1, len(s.Lines()))...), q, faultyAt)
	if len(locations) == 0 {
		add(q.maskedOtherwise(s), q, faultyAt)
	}
	if site.Line == 0 {
		return locations
	}
	var starts []int
	faulty = file.Bare(faulty)
	for i, line := range s.Lines() {
		if faulty != "" && file.Bare(line) == faulty {
			starts = append(starts, i+1)
		}
	}
	add(starts, quote{lines: 1}, 0)
	return locations
}

// newNames lists what a vanished file may now be called. Git pairs only the names in this
// change's two commits, so a file that an earlier head added may be any of the added ones.
func (c *Change) newNames(side report.Side, path string) (names []string) {
	if file, found := c.File(path); side == report.Head && found && file.Status == report.Renamed {
		return []string{file.Path}
	}
	for _, file := range c.Files {
		if side == report.Head && (file.Status == report.Added || file.Status == report.Renamed) {
			names = append(names, file.Path)
		}
	}
	return names
}

// mayBeSameFile says whether a path is another, its new name, or its namesake in another folder.
func (c *Change) mayBeSameFile(now, earlier string) bool {
	file, _ := c.File(now)
	return file.OldPath == earlier || file.Path == earlier || path.Base(now) == path.Base(earlier)
}

func distance(a, b int) int { return max(a-b, b-a) }
