package evidence

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/sdk/report"
)

const (
	// widestLocation is how many lines a location may span beyond its quote before it is cut down to it.
	widestLocation = 100
	// shownLines bounds the real lines, and the occurrences, that a refusal lists.
	shownLines = 12
)

// Anchored is a location that has been checked against git.
type Anchored struct {
	// Location has its side and last line set, and its quote is the real, masked text of the quoted lines.
	Location report.Location
	// Moved says that the location's lines are not the stated ones.
	Moved  bool
	Record Record
}

// Anchor checks that a location's quote is in its lines. A quote that stands once elsewhere in
// the file moves the location there. Anything else is bad input, and the error shows the real lines.
func (c *Change) Anchor(ctx context.Context, stated report.Location) (Anchored, error) {
	source, err := c.Read(ctx, stated.Side, c.nameOn(stated.Side, stated.Path))
	if err != nil {
		return Anchored{}, err
	}
	q := newQuote(stated.Quote)
	if q.lines == 0 {
		return Anchored{}, fault.Errorf("the quote is missing; copy one or more whole lines of %s. %s", source.Path, source.showAround(stated))
	}
	// A quote of several lines may run past the stated end, which is often left out.
	first, last, count := stated.StartLine, max(stated.LastLine(), stated.StartLine+q.lines-1), len(source.Lines())
	found := q.find(source, first, last)
	if len(found) > 0 && last <= count && last-first < q.lines+widestLocation {
		return source.widened(source.quoted(found[0], q), first, last), nil
	}
	if len(found) == 0 {
		found = q.find(source, 1, count)
	}
	switch len(found) {
	case 1:
		location := source.quoted(found[0], q)
		return Anchored{location, true, source.Record(location.StartLine, location.EndLine)}, nil
	case 0:
		return Anchored{}, fault.Errorf("the quote is not in %s at %s; %s. %s", source.Path, source.Side, c.adviseOn(ctx, q, source), source.showAround(stated))
	}
	return Anchored{}, fault.Errorf("the quote stands several times in %s, at lines %s; give the start_line that you mean. %s",
		source.Path, strings.ReplaceAll(strings.Trim(fmt.Sprint(found), "[]"), " ", ", "), source.showAround(stated))
}

// nameOn is a renamed file's name on a side, given either name. Other paths only lose a leading "./".
func (c *Change) nameOn(side report.Side, path string) string {
	path = strings.TrimPrefix(path, "./")
	if i, found := c.index(orHead(side), path); found && side == report.Base && c.Files[i].OldPath != "" {
		return c.Files[i].OldPath
	}
	return path
}

// quoted is the location of a quote that starts at the line first.
func (s *Source) quoted(first int, q quote) report.Location {
	last := first + q.lines - 1
	text := strings.TrimSuffix(strings.Join(s.Lines()[first-1:last], ""), "\n")
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\r")
	return report.Location{Path: s.Path, StartLine: first, EndLine: last, Side: s.Side, Quote: strings.TrimPrefix(text, byteOrderMark)}
}

// widened gives a quote the stated lines around it. The quote stays as short as it was,
// so that an edit to those lines neither changes a finding's fingerprint nor resolves it.
func (s *Source) widened(location report.Location, first, last int) Anchored {
	if location.StartLine > first {
		location.QuoteLine = location.StartLine
	}
	location.StartLine, location.EndLine = first, last
	return Anchored{location, false, s.Record(first, last)}
}

func (s *Source) showAround(stated report.Location) string {
	count := len(s.Lines())
	if stated.StartLine < 1 || stated.StartLine > count {
		return fmt.Sprintf("The file has %d lines.", count)
	}
	last := min(stated.LastLine(), stated.StartLine+shownLines-1, count)
	return "The stated lines are:\n" + strings.TrimSuffix(s.numbered(stated.StartLine, last, clip), "\n")
}

// adviseOn names the likely slip behind a quote that was not found.
func (c *Change) adviseOn(ctx context.Context, q quote, source *Source) string {
	other := report.Base
	if source.Side == report.Base {
		other = report.Head
	}
	if twin, err := c.Read(ctx, other, c.nameOn(other, source.Path)); err == nil {
		if found := q.find(twin, 1, len(twin.Lines())); len(found) > 0 {
			return fmt.Sprintf("it is at line %d of the %s version, so set side to %[2]s", found[0], other)
		}
	}
	if part := strings.TrimSpace(q.text); q.lines == 1 {
		if i := slices.IndexFunc(source.Lines(), func(line string) bool { return strings.Contains(line, part) }); i >= 0 {
			return fmt.Sprintf("it is only a part of line %d, so quote that whole line: %s", i+1, clip(strings.TrimSpace(source.Lines()[i])))
		}
	}
	return "copy whole lines exactly, without line numbers or diff prefixes"
}

// FindQuote looks in this change for the code that an earlier review's location quoted, and follows renames.
// A quote of removed code counts as present while the change still removes it.
// Where nothing can be said, as of a file that can no longer be read, the error is bad input.
func (c *Change) FindQuote(ctx context.Context, earlier report.Location) (report.Location, bool, error) {
	side, q := orHead(earlier.Side), newQuote(earlier.Quote)
	paths := []string{c.nameOn(side, earlier.Path)}
	_, exists, err := c.entry(ctx, side, paths[0])
	switch {
	case err != nil:
		return earlier, false, err
	case q.lines == 0:
		return earlier, false, fault.Errorf("it quotes no code")
	case !exists && c.Snapshot && !c.Selects()(earlier.Path): // The snapshot would lack an untracked file.
		return earlier, false, fault.Errorf("%s is outside the paths of this review", earlier.Path)
	case !exists:
		paths = c.newNames(side, earlier.Path)
	}
	for _, path := range paths {
		source, err := c.Read(ctx, side, path)
		if err != nil && (c.mayBeSameFile(path, earlier.Path) || !errors.Is(err, fault.ErrBad)) {
			return earlier, false, err
		} else if err != nil {
			continue
		}
		found := append(q.find(source, earlier.StartLine, earlier.LastLine()), q.find(source, 1, len(source.Lines()))...)
		slices.SortStableFunc(found, func(a, b int) int { return distance(a, earlier.QuoteStart()) - distance(b, earlier.QuoteStart()) })
		for _, first := range found {
			if location := source.quoted(first, q); side == report.Head || c.Touches(location) {
				return location, true, nil
			}
		}
	}
	return earlier, false, nil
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

// quote is whole lines, compared without the white space at either end of each.
type quote struct {
	// text starts and ends with a newline, so that it can match only whole lines.
	text  string
	lines int
}

func newQuote(text string) quote {
	if text = strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)); text == "" {
		return quote{}
	}
	lines := splitLines(text)
	return quote{trimmed(lines), len(lines)}
}

func trimmed(lines []string) string {
	var text strings.Builder
	text.WriteByte('\n')
	for _, line := range lines {
		text.WriteString(strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)))
		text.WriteByte('\n')
	}
	return text.String()
}

// find lists the first few lines at which the quote starts, lying within first to last.
// A host that read the file itself quotes a secret unmasked, and that is accepted too.
func (q quote) find(source *Source, first, last int) []int {
	if last = min(last, len(source.Lines())); first < 1 || first > last {
		return nil
	}
	found := q.occurrences(source.Lines()[first-1:last], first)
	if len(found) == 0 && source.Masked() {
		return q.occurrences(source.rawLines()[first-1:last], first)
	}
	return found
}

func (q quote) occurrences(lines []string, number int) (found []int) {
	for text := trimmed(lines); len(found) < shownLines; number++ {
		at := strings.Index(text, q.text)
		if at < 0 {
			break
		}
		number += strings.Count(text[:at], "\n")
		found, text = append(found, number), text[at+1:]
	}
	return found
}
