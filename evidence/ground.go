package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/internal/identity"
	"github.com/qa-orch/qa-orch/sdk/report"
)

// Ground is a run of lines on which a verdict rests, in terms that need no commit and outlast edits elsewhere. It holds no text.
type Ground struct {
	Path  string `json:"path"`
	Lines int    `json:"lines"`
	// Start is a digest of the first line and its declaration, so that an equal guard in another function is another. Sum is of all the lines.
	Start string `json:"start"`
	Sum   string `json:"sum"`
}

func shortDigest(text string) string { return digest.Bytes(text)[:16] }

// lineStarts gives each line's [Ground.Start].
func (s *Source) lineStarts() (starts []string) {
	place := identity.Places(s.Path, s.Text)
	for i, line := range s.Lines() {
		starts = append(starts, shortDigest(place(i+1)+strings.TrimSpace(line)))
	}
	return starts
}

// ground counts lines from 0, and leaves out the one at to.
func (s *Source) ground(from, to int) Ground {
	return Ground{s.Path, to - from, s.starts()[from], shortDigest(strings.TrimRight(strings.Join(s.Lines()[from:to], ""), "\r\n"))}
}

// Grounds are those of the locations whose lines the head has. A location with no lines is its whole file.
func (c *Change) Grounds(ctx context.Context, locations []report.Location) (grounds []Ground, err error) {
	for _, at := range locations {
		source, err := c.Read(ctx, at.Side, at.Path)
		if errors.Is(err, fault.ErrBad) {
			continue
		} else if err != nil {
			return nil, err
		}
		lines := source.Lines()
		from, to := max(at.StartLine-1, 0), len(lines)
		if at.LastLine() > 0 {
			to = min(to, at.LastLine())
		}
		for from < to && !identity.HasWord(lines[from]) {
			from++
		}
		if from >= to {
			continue
		}
		ground := source.ground(from, to)
		if stands, err := c.Has(ctx, ground); err != nil {
			return nil, err
		} else if stands && !slices.Contains(grounds, ground) {
			grounds = append(grounds, ground)
		}
	}
	return grounds, nil
}

// Has says whether the head has the lines of all these grounds.
func (c *Change) Has(ctx context.Context, grounds ...Ground) (bool, error) {
	for _, ground := range grounds {
		source, err := c.Read(ctx, report.Head, ground.Path)
		if errors.Is(err, fault.ErrBad) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		from := slices.Index(source.starts(), ground.Start)
		if from < 0 || ground.Lines < 1 || ground.Lines > len(source.Lines())-from || source.ground(from, from+ground.Lines) != ground {
			return false, nil
		}
	}
	return true, nil
}
