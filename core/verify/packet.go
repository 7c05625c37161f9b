package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qa-orch/qa-orch/evidence"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lazy"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
	"github.com/qa-orch/qa-orch/evidence/pack"
	"github.com/qa-orch/qa-orch/evidence/secret"
	"github.com/qa-orch/qa-orch/sdk/mask"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// row is a line of source as a packet shows it, with the rows that continue it joined on.
type row struct {
	// sign is '+', '-' or a space. It is '~' for the rest of a line that began in an earlier section.
	sign   byte
	number int
	text   string
}

func (r row) location(path string) report.Location {
	at := report.Location{Path: path, StartLine: r.number, Quote: r.text}
	if r.sign == '-' {
		at.Side = report.Base
	}
	return at
}

// A line that is split between sections may be split within a marker or an elision.
var (
	markerStart = lazy.Regexp(`\[(?:[adeiklms]{0,6}|masked:[a-z0-9-]*|elided:[0-9 bytes]*)$`)
	markerEnd   = lazy.Regexp(`^[a-z0-9: -]{0,40}\]`)
)

// shownLine names a line that a packet shows, and how.
type shownLine struct {
	path   string
	sign   byte
	number int
}

// checkPacket holds each line of source that the packets show against git. It reads their
// text and does not pack again, so that a file from another build or budget verifies too.
func (c *checking) checkPacket(ctx context.Context) {
	c.prove(func() string {
		changed, shown := c.changedLines(), map[shownLine]bool{}
		for i, slice := range c.file.slices {
			if slice.Packet == nil {
				continue
			}
			for j, section := range slice.Sections {
				if section.Kind == pack.Diff || section.Kind == pack.Neighbor {
					c.checkSection(ctx, fault.Pointer("/slices", i, "sections", j, "text"), section, changed, shown)
				}
			}
		}
		for _, hunk := range c.change.Hunks {
			for line := range hunk.Lines() {
				if line.Op != ' ' && !shown[lineOf(hunk, line)] {
					c.Faults.Add("/slices", "none shows all of hunk %d, of %s", hunk.Index, hunk.Path)
					break
				}
			}
		}
		return fmt.Sprintf("The packets show every changed line, and git has their %s of source.", terminal.Count(len(shown), "line"))
	})
}

func lineOf(hunk evidence.DiffHunk, line evidence.HunkLine) shownLine {
	return shownLine{hunk.Path, line.Op, cmp.Or(line.New, line.Old)}
}

// changedLines holds the text of each added and removed line.
func (c *checking) changedLines() map[shownLine]string {
	lines := map[shownLine]string{}
	for _, hunk := range c.change.Hunks {
		for line := range hunk.Lines() {
			if line.Op != ' ' {
				lines[lineOf(hunk, line)] = line.Text
			}
		}
	}
	return lines
}

func (c *checking) checkSection(ctx context.Context, at string, section pack.Section, changed map[shownLine]string, shown map[shownLine]bool) {
	rows, err := parseRows(section.Text)
	if !c.ok(at, err) {
		return
	}
	head := sync.OnceValues(func() (*evidence.Source, error) { return c.change.Read(ctx, report.Head, section.Path) })
	for i, r := range rows {
		line := shownLine{section.Path, r.sign, r.number}
		actual, found := changed[line]
		switch r.sign {
		case '~':
			actual, found = r.text, c.holdsText(ctx, section.Path, r.text)
		case ' ':
			source, err := head()
			if !c.ok(at, err) {
				return
			}
			if found = r.number <= len(source.Lines()); found {
				actual = strings.TrimSuffix(source.Lines()[r.number-1], "\n")
			}
		}
		if mask.In(r.text) && !strings.HasPrefix(actual, r.text) {
			c.maskedOtherwise++
		}
		if i == len(rows)-1 && r.text != actual { // It may go on in the next section.
			r.text = markerStart().ReplaceAllString(strings.TrimSuffix(r.text, "\r"), "") + secret.Hidden
		}
		if !found || r.text != actual && !c.change.Shows(ctx, r.location(section.Path)) {
			// Neither text is given: one may hold a secret, and the other is not git's where it is masked.
			c.Faults.Add(at, "shows line %d%c of %s otherwise than git has it", r.number, r.sign, section.Path)
			return
		}
		if r.sign != '~' {
			shown[line] = true
		}
	}
}

// holdsText says whether either version of a file has the text.
func (c *checking) holdsText(ctx context.Context, path, text string) bool {
	text = markerStart().ReplaceAllString(markerEnd().ReplaceAllString(text, ""), "")
	return slices.ContainsFunc([]report.Side{report.Head, report.Base}, func(side report.Side) bool {
		return c.change.Shows(ctx, report.Location{Path: path, Side: side, Quote: text})
	})
}

// parseRows reads the lines of a section that stand behind a gutter. The others are the tool's own.
func parseRows(text string) (rows []row, err error) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "== ") || strings.HasPrefix(line, "@@ ") {
			continue
		}
		gutter, body, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "|")
		if gutter = strings.TrimLeft(gutter, " "); gutter == "~" {
			if len(rows) == 0 {
				rows = append(rows, row{sign: '~'})
			}
			rows[len(rows)-1].text += body
			continue
		}
		digits := strings.TrimRight(gutter, " +-")
		number, err := strconv.Atoi(digits)
		if err != nil || number < 1 || len(gutter) != len(digits)+1 {
			return nil, fault.Errorf("has the line %.160q, which is neither the tool's nor numbered source", line)
		}
		rows = append(rows, row{gutter[len(digits)], number, body})
	}
	return rows, nil
}
