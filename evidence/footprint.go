package evidence

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/git"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Footprint is what a reader with no clone needs, to tell what one change says of another's code. It holds no text.
type Footprint struct {
	git.Descent
	// Edited are the paths whose changes are not committed.
	Edited []string `json:"edited,omitempty"`
	// Lines has, for each reviewable path, the [LineMark] of each line that is added, or removed and no longer in the file.
	Lines map[string]string `json:"lines,omitempty"`
	// Bases tells apart what each changed file held before the change.
	Bases map[string]string `json:"bases,omitempty"`
}

const footprintLines = 5000

// AnyLines stands in a footprint for the lines of a file that it has no room for.
const AnyLines = "?"

// LineMark stands for a line that is added ('+') or removed ('-'), whatever its indentation.
func LineMark(op byte, text string) string {
	return string(op) + digest.Bytes(strings.TrimSpace(text))[:8]
}

// Footprint describes the change.
func (c *Change) Footprint(ctx context.Context) (f Footprint, err error) {
	work, err := c.Work(ctx)
	if err != nil {
		return f, err
	}
	for _, edit := range work.Edits {
		f.Edited = append(f.Edited, edit.Path)
	}
	room, shrunk := footprintLines, []string{}
	f.Lines, f.Bases = map[string]string{}, map[string]string{}
	for _, file := range c.Files {
		before, _, err := c.entry(ctx, report.Base, cmp.Or(file.OldPath, file.Path))
		if err != nil {
			return f, err
		}
		f.Bases[file.Path] = cmp.Or(git.ShortID(before.ID), "none")
		if size := file.Additions + file.Deletions; size > room || !file.Reviewable() {
			f.Lines[file.Path] = AnyLines
		} else if room, f.Lines[file.Path] = room-size, ""; file.Deletions > 0 && file.Status != report.Deleted {
			shrunk = append(shrunk, file.Path)
		}
	}
	heads, err := c.ReadMany(ctx, report.Head, shrunk)
	for path, marks := range f.Lines {
		if marks != AnyLines {
			f.Lines[path] = lineMarks(c.HunksOf(path), heads[path])
		}
	}
	var descentErr error
	if work.Commit != "" {
		f.Descent, descentErr = c.commits.objects.Descent(ctx, c.BaseSHA, work.Commit)
	}
	return f, errors.Join(err, descentErr)
}

func lineMarks(hunks []DiffHunk, head *Source) string {
	var marks strings.Builder
	remains := map[string]bool{}
	if head != nil {
		for _, text := range head.Lines() {
			remains[strings.TrimSpace(text)] = true
		}
	}
	for _, hunk := range hunks {
		for line := range hunk.Lines() {
			if line.Op == '+' || line.Op == '-' && !remains[strings.TrimSpace(line.Text)] {
				marks.WriteString(LineMark(line.Op, line.Text))
			}
		}
	}
	return marks.String()
}
