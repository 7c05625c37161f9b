package evidence

import (
	"context"
	"fmt"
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

// Anchor checks that a location's quote is in its lines, and widens a part of a line to the whole. A quote that
// stands once elsewhere in the file moves the location there. Anything else is bad input, and the error shows the real lines.
func (c *Change) Anchor(ctx context.Context, stated report.Location) (Anchored, error) {
	if file, isBare := c.bareFile(stated); isBare {
		record, err := c.citeDiff(file.Path)
		return Anchored{Location: file, Record: record}, err
	}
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
	found := q.findOrPart(source, first, last)
	if len(found) > 0 && last <= count && last-first < q.lines+widestLocation {
		return source.widened(source.quoted(found[0], q), first, last), nil
	}
	if len(found) == 0 {
		found = q.findOrPart(source, 1, count)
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

// bareFile takes a location with no quote for a whole file, if that has changed with no hunks: it is empty, or has a new mode or name.
func (c *Change) bareFile(stated report.Location) (report.Location, bool) {
	file, isChanged := c.File(strings.TrimPrefix(stated.Path, "./"))
	whole := report.Location{Path: file.Path, Side: report.Head}
	if file.Status == report.Deleted {
		whole.Side = report.Base
	}
	return whole, isChanged && file.Reviewable() && file.Hunks == 0 && strings.TrimSpace(stated.Quote) == ""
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
	return "The stated lines are:\n" + strings.TrimSuffix(s.numbered(stated.StartLine, last), "\n")
}

// adviseOn names the likely slip behind a quote that was not found.
func (c *Change) adviseOn(ctx context.Context, q quote, source *Source) string {
	other := report.Base
	if source.Side == report.Base {
		other = report.Head
	}
	if twin, err := c.Read(ctx, other, c.nameOn(other, source.Path)); err == nil {
		if found := q.findOrPart(twin, 1, len(twin.Lines())); len(found) > 0 {
			return fmt.Sprintf("it is at line %d of the %s version, so set side to %[2]s", found[0], other)
		}
	}
	return "copy whole lines exactly, without line numbers or diff prefixes"
}
